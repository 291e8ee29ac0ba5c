#pragma once

// What `auto` does with series. Fixed filters are the prior choice: they are the fastest, and on most sets
// the most accurate. The other encoders, and GMLVQ if the series have one length, race against them on the
// same inner folds. A rival takes over only if it gets clearly more of the held-out series right, and leaves
// the race once it cannot.

#include "lvq/catalog/candidates.hpp"

namespace lvq::detail {

/// Counts of held-out series, weighted, on which a rival and the prior choice differ.
struct Duel {
  double lead = 0;      ///< those that only the rival gets right, less those that only the prior does
  double variance = 0;  ///< of that, if both are equally good

  /// A sign test at two and a half standard errors, since several rivals try; that takes at least seven
  /// series.
  bool clear() const { return lead > 2.5 * std::sqrt(variance); }
  /// Not even if the rival got right all that the prior is going to miss.
  bool hopeless(const Duel& at_best) const {
    return !Duel{lead + at_best.lead, variance + at_best.variance}.clear();
  }
  void add(double difference) {
    lead += difference;
    variance += difference * difference;
  }
};

template <class T>
class SeriesChoice {
 public:
  /// The arguments must outlive it.
  SeriesChoice(const Settings& own, const Samples<T>& x, const Labels& y, const FitOptions& options,
               SearchWatch& watch)
      : own_(own), x_(x), y_(y), options_(options), watch_(watch) {}

  /// The fitted model, which has probabilities whichever it is. `scored` receives the candidates that were
  /// compared, the chosen one first. Half of the budget's seconds are left for the final fit.
  std::unique_ptr<Model<T>> run(std::optional<double> budget, List<Candidate>& scored) {
    if (budget)
      watch_.deadline =
          std::chrono::steady_clock::now() + std::chrono::microseconds(std::llround(0.5e6 * *budget));
    scored = compare();
    std::unique_ptr<Model<T>> model = make(scored.empty() ? series_prior() : scored[0]);
    FitOptions options = options_;
    options.calibrate = options.calibrate.value_or(true);
    const Tuning interrupted = {.interrupted = true};
    Fit<T>(trainable(*model), x_, y_, nullptr, options, RunKind::fresh)
        .run(trainable(*model), watch_.stopped() ? &interrupted : nullptr);
    return model;
  }

 private:
  std::unique_ptr<Model<T>> make(const Candidate& candidate) const {
    Settings settings = own_;
    settings.insert(candidate.settings.begin(), candidate.settings.end());
    if (candidate.model != "reclvq") settings.erase("channels");
    return lvq::make_model<T>(candidate.model, settings);
  }

  /// Empty if no rival had a chance.
  List<Candidate> compare() {
    const List<int> labels = distinct_labels(y_.values);
    require<DataError>(options_.sample_weights.empty() || std::ssize(options_.sample_weights) == x_.size(),
                       "there are ", x_.size(), " samples but ", options_.sample_weights.size(),
                       " sample weights");
    lay_out_folds(labels);
    Entry prior = {series_prior()};
    while (prior.folds < splits_.size() && watch_.go_on()) play(prior);
    if (prior.folds < splits_.size() || splits_.empty()) return {};
    List<Entry> rivals = rival_entries();
    for (Index r = 0; r < rivals.size(); ++r) {
      watch_.done = static_cast<double>(r + 1) / static_cast<double>(rivals.size() + 1);
      race(rivals[r], prior);
    }
    List<Candidate> found = {summary(prior)};
    double lead = 0;
    for (const Entry& rival : rivals) {
      if (rival.folds == 0) continue;
      found.push_back(summary(rival));
      if (rival.folds < splits_.size() || !rival.duel.clear() || rival.duel.lead <= lead) continue;
      lead = rival.duel.lead;
      std::swap(found.front(), found.back());
    }
    return found.size() > 1 ? found : List<Candidate>();
  }

  struct Entry {
    Candidate candidate;
    Index folds = 0;  ///< that it has played
    List<double> costs = {};
    List<char> right = {};
    Duel duel = {};
  };

  void lay_out_folds(const List<int>& labels) {
    const LabelledRows<T> all = {x_, classes_of(labels, y_.values, "sample"), options_.sample_weights};
    const List<double> factors = class_factors(all, labels, options_);
    classes_ = labels.size();
    List<Index> counted = indices(all.size());
    std::erase_if(counted, [&](Index i) { return !(all.weight(i) * factors[all.classes[i]] > 0); });
    if (counted.empty()) return;
    splits_ = first_folds(all.select(counted), classes_, 5, 400, Random(options_.seed).fork(3));
    for (Split& split : splits_) {
      split = {select_rows(counted, split.training), select_rows(counted, split.held_out)};
      for (const Index i : split.held_out) {
        held_.classes.push_back(all.classes[i]);
        held_.weights.push_back(all.weight(i) * factors[all.classes[i]]);
      }
    }
  }

  /// The cheapest first.
  List<Entry> rival_entries() const {
    List<Entry> rivals;
    bool one_length = true;
    for (Index i = 0; i < x_.size(); ++i) one_length = one_length && x_.length(i) == x_.length(0);
    if (one_length) rivals.push_back({Candidate{"gmlvq"}});
    for (const char* encoder : {"convolution", "recurrent"})
      rivals.push_back({Candidate{"reclvq", {{"encoder", encoder}}}});
    return rivals;
  }

  /// A rival that is not ahead by the time the prior has missed five series is unlikely to end far ahead. One
  /// that the options do not suit, or that diverges, is out.
  void race(Entry& rival, const Entry& prior) try {
    while (rival.folds < splits_.size() && watch_.go_on()) {
      const Index seen = rival.right.size();
      Duel at_best;
      for (Index i = seen; i < prior.right.size(); ++i)
        at_best.add(prior.right[i] != 0 ? 0 : held_.weights[i]);
      const bool tried = std::count(prior.right.begin(), prior.right.begin() + seen, 0) >= 5;
      if (rival.duel.hopeless(at_best) || (tried && rival.duel.lead <= 0)) return;
      play(rival);
      for (Index i = seen; i < rival.right.size(); ++i)
        rival.duel.add(held_.weights[i] * (rival.right[i] - prior.right[i]));
    }
  } catch (const OptionError&) {
    rival.folds = 0;
  } catch (const DivergenceError&) {
    rival.folds = 0;
  }

  /// Its next fold, unless the search is stopped meanwhile.
  void play(Entry& entry) {
    const Split& split = splits_[entry.folds];
    FitOptions options = options_;
    options.validation_fraction.reset();
    options.patience.reset();
    options.on_epoch = {};
    options.on_step = [&](const Progress& /*progress*/) { return watch_.go_on(); };
    options.on_search = [&](double /*done*/) { return watch_.go_on(); };
    if (!options.sample_weights.empty())
      options.sample_weights = select_rows(options.sample_weights, split.training);
    const std::unique_ptr<Model<T>> model = make(entry.candidate);
    Labels y = y_;
    y.values = select_rows(y_.values, split.training);
    if (model->fit(x_.select(split.training), y, options).interrupted) return;
    const Matrix<T> costs = model->costs(x_.select(split.held_out));
    entry.costs.insert(entry.costs.end(), costs.data(), costs.data() + costs.size());
    for (Index i = 0; i < costs.rows(); ++i)
      entry.right.push_back(kernel::argmin(&costs(i, 0), classes_) == held_.classes[entry.right.size()] ? 1
                                                                                                        : 0);
    ++entry.folds;
  }

  /// On the folds that it has played.
  Candidate summary(const Entry& entry) const {
    const List<Index> played = indices(entry.right.size());
    HeldOut held = {ConstView<double>(entry.costs.data(), played.size(), classes_).copy(),
                    select_rows(held_.classes, played), select_rows(held_.weights, played)};
    const double total = std::accumulate(held.weights.begin(), held.weights.end(), 0.0);
    for (double& weight : held.weights) weight *= static_cast<double>(played.size()) / total;
    const HeldOutScore found = score(held, fit_decision(held, Calibration::relative));
    Candidate candidate = entry.candidate;
    candidate.accuracy = found.accuracy;
    candidate.log_loss = found.log_loss;
    return candidate;
  }

  const Settings& own_;
  const Samples<T>& x_;
  const Labels& y_;
  const FitOptions& options_;
  SearchWatch& watch_;
  Index classes_ = 0;
  List<Split> splits_;
  HeldOut held_;  // the classes and weights of the held-out series, fold after fold
};

}  // namespace lvq::detail
