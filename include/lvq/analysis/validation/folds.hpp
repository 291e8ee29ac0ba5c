#pragma once

#include "lvq/analysis/cross_validation.hpp"

namespace lvq {
namespace detail {

/// The folds' models share training rows, so their errors vary together. benchmarks/coverage.cpp checks this.
inline constexpr double shared_training_inflation = 1.5;

/// Labels under the hypothesis that they have nothing to do with the samples. Groups of one class swap their
/// labels, and a mixed group shuffles its own.
inline List<int> permuted(const List<int>& y, const Grouping& grouping, Random random) {
  const List<List<Index>> groups =
      group_by_class(grouping.of_row.empty() ? indices(y.size()) : grouping.of_row, grouping.groups);
  List<int> shuffled = y, of_pure;
  List<const List<Index>*> pure;
  for (const List<Index>& rows : groups) {
    List<int> own = select_rows(y, rows);
    if (std::count(own.begin(), own.end(), own[0]) == own.size()) {
      pure.push_back(&rows);
      of_pure.push_back(own[0]);
      continue;
    }
    random.shuffle(own);
    for (Index i = 0; i < rows.size(); ++i) shuffled[rows[i]] = own[i];
  }
  random.shuffle(of_pure);
  for (Index g = 0; g < pure.size(); ++g) {
    for (const Index row : *pure[g]) shuffled[row] = of_pure[g];
  }
  return shuffled;
}

template <class T>
class FoldRunner {
 public:
  FoldRunner(const Learner<T>& learner, const Samples<T>& x, const FoldOptions& folds,
             const FitOptions& options)
      : learner_(learner),
        x_(x),
        folds_(folds),
        options_(options),
        grouping_(group_rows(x)),
        watch_(options, FloatMode().outer()) {}

  const Grouping& grouping() const { return grouping_; }

  CrossValidation run(const Labels& y, const InspectFold<T>& inspect) {
    const Index n = x_.size();
    const List<int> labels = distinct_labels(y.values);
    List<Split> splits;
    List<int> truth;
    for (Index repeat = 0; repeat < folds_.repeats; ++repeat) {
      for (Split& split :
           stratified_folds(y, folds_.folds, Random(folds_.seed).fork(repeat).bits(), grouping_))
        splits.push_back(std::move(split));
      truth.insert(truth.end(), y.values.begin(), y.values.end());
    }
    CrossValidation result;
    result.out_of_fold = blank_predictions(truth, labels.size(), false);
    result.fold_of = List<Index>(truth.size());
    // Folds run side by side, unless a step is large enough to share out. Callbacks for single steps belong
    // to the calling thread.
    const bool large = x_.ragged() || (x_.cols() > 128 && n * x_.cols() > (n > 256 ? 1 << 22 : 1 << 23));
    const Index wave = options_.on_step || options_.on_epoch || large ? 1 : 64;
    for (Index first = 0; first < splits.size(); first += wave) {
      List<std::unique_ptr<Model<T>>> models(std::min(wave, splits.size() - first));
      parallel_tasks(models.size(), 1, [&](Index f) { models[f] = fit_fold(y, splits[first + f].training); });
      for (Index f = 0; f < models.size(); ++f) {
        const Split& split = splits[first + f];
        const Index base = (first + f) / folds_.folds * n;
        if (models[f] && !std::exchange(any_model_, true)) probabilities_ = models[f]->has_probabilities();
        result.out_of_fold.are_probabilities = probabilities_;
        if (models[f])
          predict_into(result.out_of_fold, *models[f], x_.select(split.held_out),
                       [&](Index i) { return base + split.held_out[i]; });
        if (models[f] && inspect) inspect(*models[f], x_.select(split.training));
        record(result, split, base, (first + f) % folds_.folds,
               models[f] ? std::nullopt : std::optional(y.values[split.training[0]]));
      }
    }
    result.accuracy = spread_of(result.fold_accuracy);
    result.sampling = sampling_of(grouping_, n, folds_.repeats, shared_training_inflation);
    result.pooled = Evaluator::run(result.out_of_fold, result.sampling, labels, options_.positive);
    result.pooled.grouping = grouping_.summary;
    return result;
  }

 private:
  /// Null if the rows are all of one class.
  std::unique_ptr<Model<T>> fit_fold(const Labels& y, const List<Index>& rows) {
    const Labels own(select_rows(y.values, rows), y.names);
    if (distinct_labels(own.values).size() < 2) return nullptr;
    FitOptions options = narrowed(options_, rows, own.values);
    if (options.on_search) options.on_search = [this](double /*done*/) { return watch_.go_on(); };
    std::unique_ptr<Model<T>> model = learner_(x_.select(rows), own, options);
    watch_.done = static_cast<double>(++finished_) /
                  static_cast<double>(folds_.folds * folds_.repeats * (1 + folds_.permutations));
    require(!model->history().interrupted && watch_.go_on(), "the cross-validation was stopped");
    return model;
  }

  /// A class that the fold never saw gets the chance that one more sample would have had.
  static void record(CrossValidation& result, const Split& split, Index base, Index fold,
                     std::optional<int> only_label) {
    Predictions& p = result.out_of_fold;
    double right = 0;
    for (const Index row : split.held_out) {
      const Index i = base + row;
      if (only_label) p.predicted[i] = *only_label;
      right += p.predicted[i] == p.truth[i] ? 1 : 0;
      result.fold_of[i] = fold;
      const double chance = 1 / static_cast<double>(split.training.size() + 2);
      if (!is_finite(p.own_scores[i])) p.own_scores[i] = p.predicted[i] == p.truth[i] ? 1 - chance : chance;
    }
    if (!split.held_out.empty())
      result.fold_accuracy.push_back(right / static_cast<double>(split.held_out.size()));
  }

  const Learner<T>& learner_;
  const Samples<T>& x_;
  const FoldOptions& folds_;
  const FitOptions& options_;
  Grouping grouping_;
  SearchWatch watch_;
  std::atomic<Index> finished_ = 0;
  bool any_model_ = false, probabilities_ = false;
};

}  // namespace detail

template <class T>
CrossValidation cross_validate(const Learner<T>& learner, const std::type_identity_t<Samples<T>>& x,
                               const Labels& y, const FoldOptions& folds, const FitOptions& options,
                               const std::type_identity_t<InspectFold<T>>& inspect) {
  const ThreadLimit limit(options.threads);
  detail::require_labelled(x, y.size());
  FoldOptions(folds).fields(Archive::checking());
  require(!options.warm_start,
          "cross-validation cannot start warm: the model would have seen the held-out samples");
  require<DataError>(options.sample_weights.empty() || std::ssize(options.sample_weights) == x.size(),
                     "there are ", x.size(), " samples but ", options.sample_weights.size(),
                     " sample weights");
  const List<int> labels = detail::distinct_labels(y.values);
  require<DataError>(labels.size() >= 2,
                     "training needs at least 2 classes, but every sample is of one class");
  for (const auto* by_label : {&options.class_weights, &options.costs}) {
    for (const auto& entry : *by_label)
      require(detail::find_class(labels, entry.first) >= 0, "a weight or cost names the label ", entry.first,
              ", which is not one of the classes");
  }
  FitOptions same_positive = options;  // whichever class is the rarer in a fold
  const auto size = [&](Index c) { return std::count(y.values.begin(), y.values.end(), labels[c]); };
  if (labels.size() == 2 && !options.positive) same_positive.positive = labels[size(0) < size(1) ? 0 : 1];
  detail::FoldRunner<T> runner(learner, x, folds, same_positive);
  CrossValidation result = runner.run(y, inspect);
  double as_high = 1;
  for (Index p = 0; p < folds.permutations; ++p) {
    const Labels shuffled(detail::permuted(y.values, runner.grouping(), Random(folds.seed).fork(-1 - p)),
                          y.names);
    as_high += runner.run(shuffled, {}).pooled.auc.value_or(1) >= result.pooled.auc.value_or(0) ? 1 : 0;
  }
  if (folds.permutations > 0) result.p_value = as_high / static_cast<double>(folds.permutations + 1);
  return result;
}

}  // namespace lvq
