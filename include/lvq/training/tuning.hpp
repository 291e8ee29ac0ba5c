#pragma once

// What a fit learns from inner folds before it begins: the strength of the pull, and the decision.
//
// Each fold's model walks from a strong pull to a weak one, a short run at each, until the held-out log loss
// rises. A large table has one short trial at a mild strength instead.

#include <thread>

#include "lvq/training/fit_decision.hpp"
#include "lvq/training/groups.hpp"
#include "lvq/training/splits.hpp"
#include "lvq/training/trainer.hpp"

namespace lvq::detail {

inline constexpr double mild_pull = 4;
inline constexpr Index most_searched_rows = 10'000;

struct Tuning {
  double pull = 0;
  Decision decision = {};
  bool weighs_classes = false;
  HeldOut held_out = {};  ///< empty if there were no inner folds
  HeldOutScore score = {};
  bool interrupted = false;
};

/// Lets on_search stop the inner fits, whichever thread they run on. Only the calling thread calls it.
class SearchWatch {
 public:
  SearchWatch(const FitOptions& options, std::uint64_t callers_mode)
      : callback_(options.on_search), mode_(callers_mode) {}

  bool go_on() {
    if (callback_ && !stopped_ && std::this_thread::get_id() == caller_) {
      const FloatMode mode(mode_);
      try {
        stopped_ = !callback_(done);
      } catch (...) {
        stopped_ = true;
        throw;
      }
    }
    return !stopped_ && (!deadline || std::chrono::steady_clock::now() < *deadline);
  }
  bool stopped() const { return stopped_; }

  std::atomic<double> done = 0;
  /// From then on go_on() is false, though nobody has stopped() the search.
  std::optional<std::chrono::steady_clock::time_point> deadline;

 private:
  std::function<bool(double)> callback_;
  std::uint64_t mode_;
  std::thread::id caller_ = std::this_thread::get_id();
  std::atomic<bool> stopped_ = false;
};

/// The inner splits of some rows. A class with one group only is never held out.
struct InnerSplits {
  List<Split> splits;
  bool informative = false;  ///< there is enough to choose a strength and class weights by

  /// With `fraction`, one split holds that out.
  [[gnu::cold]] InnerSplits(const List<Index>& classes, const List<Index>& groups, Index class_count,
                            std::optional<double> fraction, Random random) {
    List<Index> sizes;
    const SplitUnits units(classes, groups, random);
    for (const List<Index>& own : units.by_class) sizes.push_back(own.size());
    const auto classes_with = [&](Index least) {
      return std::count_if(sizes.begin(), sizes.end(), [&](Index s) { return s >= least; });
    };
    if (classes_with(2) < 2) return;
    informative = classes_with(4) >= 2 && 2 * classes_with(4) >= class_count && classes.size() >= 16;
    const Index folds = fraction ? 0 : 4;
    if (fraction) splits = {hold_out(classes, groups, *fraction, random)};
    for (Index repeat = 0; repeat < (informative && classes.size() < 250 ? 2 : 1) && folds > 0; ++repeat) {
      const List<Index> fold_of = deal_folds(classes, groups, folds, random.fork(repeat));
      for (Index f = 0; f < folds; ++f) splits.push_back(split_at(fold_of, f));
    }
    for (Split& split : splits) {
      List<char> trained(class_count, 0);
      for (const Index i : split.training) trained[classes[i]] = 1;
      std::erase_if(split.held_out, [&](Index i) {
        if (trained[classes[i]] == 0) split.training.push_back(i);
        return trained[classes[i]] == 0;
      });
      split.held_out = select_rows(
          split.held_out,
          spread_rows(split.held_out.size(), ceil_div(HeldOut::most_rows(class_count), splits.size())));
    }
    std::erase_if(splits, [](const Split& split) { return split.held_out.empty(); });
  }
};

template <class T>
HeldOut held_out_of(const Trainable<T>& model, const LabelledRows<T>& all) {
  const LabelledRows<T> rows =
      all.select(spread_rows(all.size(), HeldOut::most_rows(model.state.labels.size())));
  HeldOut held = {Matrix<double>(rows.size(), model.state.labels.size()), rows.classes, rows.weights};
  model.class_distances(rows.x, held.distances);
  if (held.weights.empty()) held.weights = List<double>(rows.size(), 1.0);
  const double total = std::accumulate(held.weights.begin(), held.weights.end(), 0.0);
  kernel::scale(held.weights.data(), static_cast<double>(rows.size()) / total, held.weights.data(),
                rows.size());
  return held;
}

/// A copy of the model on each inner split.
template <class T>
class InnerFits {
 public:
  /// Without `input`, the copies go on from the model's own map and parameters.
  InnerFits(const Trainable<T>& model, const LabelledRows<T>& rows, const List<Split>& splits,
            FitOptions options, const std::optional<InputOptions>& input, bool weighs_classes,
            SearchWatch& watch)
      : options_(std::move(options)), folds_(splits.size()), classes_(model.state.labels.size()) {
    options_.patience.reset();
    options_.on_epoch = {};
    options_.on_step = [&watch](const Progress& /*progress*/) { return watch.go_on(); };
    parallel_tasks(splits.size(), 1, [&](Index f) {
      Fold& fold = folds_[f];
      const LabelledRows<T> training = rows.select(splits[f].training);
      fold.model = model.copy();
      fold.model->state.decision = {};
      if (input) fold.model->fit_input(training, *input);
      fold.trainer.emplace(*fold.model, training, options_);
      if (input) fold.trainer->start(weighs_classes, true);
      fold.trainer->anchor();
      fold.held_out.emplace(rows.select(splits[f].held_out));
      if (!fold.trainer->in_span()) return;
      fold.coordinates = fold.trainer->stay_in_span(fold.held_out->x);
      fold.held_out->x = Samples<T>::of_features(fold.coordinates);
    });
  }

  /// Trains on for that share of a fit's steps, and pools the held-out distances.
  HeldOut run(double pull, double share) {
    List<HeldOut> parts(folds_.size());
    parallel_tasks(folds_.size(), 1, [&](Index f) {
      Fold& fold = folds_[f];
      const FloatMode mode;
      fold.model->state.run.begin_anew();
      fold.model->state.history = {};
      fold.trainer->run({.pull = pull, .share = share, .callers_mode = mode.outer()});
      fold.model->touch();
      parts[f] =
          held_out_of(fold.trainer->in_span() ? *fold.trainer->widened() : *fold.model, *fold.held_out);
    });
    HeldOut all;
    List<double> distances;
    for (const HeldOut& part : parts) {
      distances.insert(distances.end(), part.distances.data(), part.distances.data() + part.distances.size());
      all.classes.insert(all.classes.end(), part.classes.begin(), part.classes.end());
      all.weights.insert(all.weights.end(), part.weights.begin(), part.weights.end());
    }
    all.distances = ConstView<double>(distances.data(), all.classes.size(), classes_).copy();
    return all;
  }

 private:
  struct Fold {
    std::unique_ptr<Trainable<T>> model;
    std::optional<Trainer<T>> trainer;
    std::optional<LabelledRows<T>> held_out;
    Matrix<T> coordinates;  // of those, if it trains in a span
  };

  FitOptions options_;
  List<Fold> folds_;
  Index classes_;
};

/// Tries the strengths in turn, and keeps the one with the least held-out log loss.
template <class T>
Tuning walk(InnerFits<T>& fits, const List<double>& pulls, double first_share, Calibration kind,
            SearchWatch& watch, bool reports_progress = true) {
  Tuning best;
  for (Index i = 0, worse = 0; i < pulls.size() && worse < 2; ++i) {
    HeldOut held = fits.run(pulls[i], i == 0 ? first_share : 0.3);
    if (!watch.go_on()) return {.interrupted = true};
    if (reports_progress) watch.done = static_cast<double>(i + 1) / static_cast<double>(pulls.size());
    const Decision decision = fit_decision(held, kind);
    HeldOutScore scored = score(held, decision);
    if (i > 0 && scored.log_loss > best.score.log_loss) {
      worse += scored.log_loss > 1.02 * best.score.log_loss ? 2 : 1;
      continue;
    }
    worse = 0;
    best = {pulls[i], decision, kind == Calibration::free, std::move(held), std::move(scored)};
  }
  return best;
}

/// The inner folds' decision for the final model, whose distances to its own training rows are given. Those
/// rows should do better than held-out ones. If they do not, its distances differ from the inner models', and
/// the decision is fitted to them, with a sharpness that is lowered by how much they flatter.
[[gnu::cold]] inline Decision carried_over(const Tuning& tuning, const HeldOut& own) {
  if (score(own, tuning.decision).log_loss <= tuning.score.log_loss) return tuning.decision;
  Decision refitted = fit_decision(own, Calibration::free);
  const double share = std::clamp(score(own, refitted).log_loss / tuning.score.log_loss, 0.01, 1.0);
  refitted.sharpness = refitted.sharpness.value_or(1) * std::pow(share, 0.25);
  return refitted;
}

inline List<double> searched_pulls() { return {256, 64, 16, 4, 1, 0.25}; }

}  // namespace lvq::detail
