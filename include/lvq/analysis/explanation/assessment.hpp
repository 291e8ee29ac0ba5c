#pragma once

// How good a model is, as far as some labelled samples can say so without flattering it. New samples are
// simply predicted. The model's own training set is cross-validated with the recipe that gave the model;
// where that cannot be done, or not soon, there are no figures.
//
//     const lvq::Assessment found = lvq::assess(model, x, y);
//     if (found.figures) std::cout << found.figures->accuracy << '\n'; else std::cout << found.remark <<
//     '\n';

#include <chrono>

#include "lvq/analysis/explanation/refit.hpp"
#include "lvq/analysis/robustness/rejection.hpp"

namespace lvq {

struct AssessOptions {
  std::optional<Index> folds = {};
  double seconds = 30;
  std::uint64_t seed = 0;

  void fields(const Archive& archive) {
    archive(
        "folds", folds,
        {"folds", "Cross-validates the model's recipe on these data, however long that takes", at_least(2)});
    archive("seconds", seconds,
            {"seconds", "Otherwise its training data get 5 folds if those take no longer than this",
             at_least(0).at_most(1e6)});
    archive("seed", seed, {"seed", "Of the folds"});
  }
};

struct CalibrationBin {
  Index samples = 0;
  double probability = 0;  ///< the mean of those given
  double observed = 0;     ///< the share that came true
  Interval interval = {};  ///< 95 %, of that share
};

struct Assessment {
  bool on_training_data = false;
  Index folds = 0;     ///< of the cross-validation, if there was one
  std::string remark;  ///< where the figures come from; or why there are none, and how to get them

  /// The rest is empty without these.
  std::optional<Evaluation> figures = {};
  Predictions predictions = {};  ///< an entry per sample
  List<double> margins = {};     ///< (c_2 - c_1) / (c_2 + c_1) of each
  /// By rising probability: of the positive class if there is one, and else of the predicted class.
  List<CalibrationBin> calibration = {};
  /// Of up to 1,000 samples, for images and narrow tables in one unit.
  std::optional<Certificates> certificates = {};
  Norm norm = Norm::euclidean;
};

/// If the catalog chose the model, `chooser` is the learner() of Recipe::that_chose(model). Throws
/// OptionError if `folds` is given and the cross-validation cannot be done.
template <class T>
Assessment assess(const Model<T>& model, const std::type_identity_t<Samples<T>>& x, const Labels& y,
                  const AssessOptions& options = {}, const std::type_identity_t<Learner<T>>& chooser = {});

#ifdef LVQ_COMPILED
extern template Assessment assess(const Model<float>&, const Samples<float>&, const Labels&,
                                  const AssessOptions&, const Learner<float>&);
#endif

namespace detail {

/// Prediction i's score for a label; 0 if it was not kept.
inline double score_of(const Predictions& p, Index i, int label) {
  for (const Predictions::Score& score : p.scores_of(i)) {
    if (score.label == label && is_finite(score.value)) return score.value;
  }
  return 0;
}

/// Up to ten bins. Equal counts would hide the few uncertain calls of a good model, and equal widths the low
/// risks of a rare class, so a bin ends once its shares of the samples and of the scale sum to a fifth.
inline List<CalibrationBin> calibration_of(const Predictions& p, std::optional<int> positive,
                                           const Sampling& sampling) {
  const Index n = p.size(), least = std::max<Index>(10, n / 200);
  const auto subject = [&](Index i) { return positive.value_or(p.predicted[i]); };
  List<double> doubts(n);
  for (Index i = 0; i < n; ++i) doubts[i] = -score_of(p, i, subject(i));
  const List<Index> order = by_falling(doubts);
  List<CalibrationBin> bins;
  for (Index first = 0, end = 0; first < n; first = end) {
    const auto span = [&] {
      return static_cast<double>(end - first) / static_cast<double>(n) + doubts[order[first]] -
             doubts[order[end]];
    };
    while (end < n && (end - first < least || n - end < least || span() < 0.2)) ++end;
    const auto count = static_cast<double>(end - first);
    const auto came_true = [&](Index at) { return p.truth[order[at]] == subject(order[at]) ? 1.0 : 0.0; };
    CalibrationBin bin = {end - first};
    List<Index> groups;
    for (Index at = first; at < end; ++at) {
      bin.probability -= doubts[order[at]] / count;
      bin.observed += came_true(at);
      groups.push_back(sampling.group_of[order[at]]);
    }
    bin.observed /= count;
    Influence influence(sampling);
    for (Index at = first; at < end; ++at) influence.add(order[at], (came_true(at) - bin.observed) / count);
    std::sort(groups.begin(), groups.end());
    bin.interval = influence.of_share(
        bin.observed, count, static_cast<double>(std::unique(groups.begin(), groups.end()) - groups.begin()));
    bins.push_back(bin);
  }
  return bins;
}

/// Adds what a model says of some rows that it has not seen, beside their predictions.
template <class T>
void add_held_out(Assessment& found, const Model<T>& model, const Samples<T>& x, const List<int>& y,
                  const List<Index>& rows) {
  const List<double> margins = confidence(model, x.select(rows), Confidence::relative_margin);
  for (Index i = 0; i < rows.size(); ++i) found.margins[rows[i]] = margins[i];
  const std::optional<Geometry> geometry = model.geometry();
  const bool one_unit =
      model.input().has_common_unit() && model.features() <= 256 && model.labels().size() <= 100;
  if (!geometry || rows.empty() || (!one_unit && model.description().image.empty())) return;
  const List<Index> some =
      select_rows(rows, spread_rows(rows.size(), ceil_div(1000 * rows.size(), x.size())));
  found.norm = is_finite(geometry->shape().p) ? Norm::euclidean : Norm::maximum;
  const Certificates proved = certify(model, x.select(some), select_rows(y, some), {.norm = found.norm});
  if (!found.certificates)
    found.certificates = {.radius = {}, .exact = {}, .witnesses = {}, .method = proved.method};
  Certificates& all = *found.certificates;
  all.accuracy += (proved.accuracy - all.accuracy) * static_cast<double>(some.size()) /
                  static_cast<double>(std::ssize(all.radius) + some.size());
  all.radius.insert(all.radius.end(), proved.radius.begin(), proved.radius.end());
  all.exact.insert(all.exact.end(), proved.exact.begin(), proved.exact.end());
  all.holds_fixed = all.holds_fixed || proved.holds_fixed;
}

/// Stops the folds' fits when their time is up, or once the pace of one shows that it will be.
class Deadline {
 public:
  Deadline(double seconds, Index folds) : seconds_(seconds), folds_(static_cast<double>(folds)) {}

  bool passed() const { return passed_; }

  void watch(FitOptions& options) {
    options.on_search = [this](double /*done*/) { return go_on(0); };
    options.on_step = [this, first = std::optional<double>()](const Progress& at) mutable {
      const double now = elapsed(), spent = now - first.value_or(now);
      if (!first) first = now;
      const double whole =
          spent * static_cast<double>(at.steps) / static_cast<double>(std::max<Index>(at.step, 1));
      return go_on(spent > 1 ? whole * folds_ : 0);
    };
  }

 private:
  double elapsed() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }
  bool go_on(double foreseen) {
    if (elapsed() >= seconds_ || foreseen > 2 * seconds_) passed_ = true;
    return !passed_;
  }

  double seconds_, folds_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::atomic<bool> passed_ = false;
};

/// Fills in the figures, or returns why it cannot.
template <class T>
std::string assess_by_folds(Assessment& found, const Model<T>& model, const Samples<T>& x, const Labels& y,
                            const AssessOptions& options, const Learner<T>& chooser) {
  const Refit<T> refit(model, x, y, chooser);
  const Index folds = options.folds.value_or(std::min<Index>(5, group_rows(x).groups));
  if (!options.folds && !refit.obstacle().empty()) return refit.obstacle();
  if (folds < 2) return "all rows are of one group";
  const List<int> labels = model.own_labels(y);
  Deadline deadline(options.seconds, folds);
  const auto inspect = [&](const Model<T>& fitted, const Samples<T>& training) {
    List<Index> seen(training.size()), rows = indices(x.size());
    for (Index i = 0; i < training.size(); ++i) seen[i] = training.source(i);
    std::sort(seen.begin(), seen.end());
    std::erase_if(rows, [&](Index i) { return std::binary_search(seen.begin(), seen.end(), x.source(i)); });
    add_held_out(found, fitted, x, labels, rows);
  };
  try {
    CrossValidation run = refit.run({.folds = folds, .seed = options.seed}, inspect, [&](FitOptions& fit) {
      if (!options.folds) deadline.watch(fit);
    });
    found.folds = folds;
    found.figures = std::move(run.pooled);
    found.predictions = std::move(run.out_of_fold);
    if (found.predictions.are_probabilities)
      found.calibration = calibration_of(found.predictions, found.figures->positive, run.sampling);
    return {};
  } catch (const Error& error) {
    if (options.folds) throw;
    return deadline.passed()
               ? concat("it takes more than ", options.seconds, " seconds, so ask for it with --folds 5")
               : error.what();
  }
}

}  // namespace detail

template <class T>
Assessment assess(const Model<T>& model, const std::type_identity_t<Samples<T>>& x, const Labels& y,
                  const AssessOptions& options, const std::type_identity_t<Learner<T>>& chooser) {
  AssessOptions(options).fields(Archive::checking());
  require(model.fitted(), "the model is not fitted: call fit first");
  detail::require_labelled(x, y.size());
  Assessment found = {
      .on_training_data = is_training_set(model, x), .remark = {}, .margins = List<double>(x.size(), 0.0)};
  if (found.on_training_data || options.folds) {
    const std::string start = found.on_training_data ? "These are the model's training data. " : "";
    const std::string obstacle = detail::assess_by_folds(found, model, x, y, options, chooser);
    found.remark = detail::concat(
        start, "The figures come from ", found.folds,
        "-fold cross-validation: its recipe was trained again without each fold, and judged on that.");
    if (obstacle.empty()) return found;
    return {true, 0,
            start +
                "Its accuracy on them would flatter it, so none is given. Use data that it has not seen, "
                "or cross-validate, which was not done here: " +
                obstacle + '.'};
  }
  found.remark = model.provenance().digest ? "These data are not the model's training set. The figures hold "
                                             "for new data unless some of these rows were in it."
                                           : "The model does not know its training set. The figures hold for "
                                             "new data only if it was not trained on these.";
  const Grouping grouping = group_rows(x);
  const detail::Sampling sampling = detail::sampling_of(grouping, x.size(), 1, 1);
  found.predictions = predictions(model, x, y);
  Evaluation& figures = found.figures.emplace(
      detail::Evaluator::run(found.predictions, sampling, model.labels(), model.provenance().positive));
  figures.grouping = grouping.summary;
  if (model.has_probabilities())
    found.calibration = detail::calibration_of(found.predictions, figures.positive, sampling);
  detail::add_held_out(found, model, x, found.predictions.truth, detail::indices(x.size()));
  return found;
}

}  // namespace lvq
