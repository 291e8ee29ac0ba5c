#pragma once

#include "lvq/analysis/metrics.hpp"
#include "lvq/analysis/statistics.hpp"

namespace lvq {

struct FoldOptions {
  Index folds = 5;
  Index repeats = 1;  ///< each with other folds
  std::uint64_t seed = 0;
};

struct CrossValidation {
  std::vector<double> fold_accuracy;
  Spread accuracy;    ///< over the folds
  Evaluation pooled;  ///< of all held-out predictions together, without ROC curves
};

/// Fits a copy of the model, its scaling included, on each fold's training part. `inspect` sees each fitted
/// copy and its training samples. A class of one sample is absent while that is held out, which counts as an
/// error.
template <class T>
CrossValidation cross_validate(
    const Model<T>& model, const std::type_identity_t<Samples<T>>& x, const std::vector<int>& y,
    const FoldOptions& folds = {}, const FitOptions& options = {},
    const std::type_identity_t<std::function<void(const Model<T>&, const Samples<T>&)>>& inspect = {}) {
  require_labelled(x, y);
  require_finite(x);
  require(folds.repeats >= 1, "repeats must be >= 1, but is ", folds.repeats);
  require(!options.warm_start,
          "cross-validation cannot start warm: the model would have seen the held-out samples");
  const List<int> labels = distinct_labels(y);
  require(labels.size() >= 2, "training needs at least 2 classes, but every label is ", labels[0]);
  for (const auto& entry : options.class_weights) {
    require(find_class(labels, entry.first) >= 0, "class_weights names the label ", entry.first,
            ", which is not one of the classes");
  }
  CrossValidation result;
  std::vector<int> all_predicted, all_true;
  for (Index repeat = 0; repeat < folds.repeats; ++repeat) {
    for (const Split& split : stratified_folds(y, folds.folds, Random(folds.seed).fork(repeat).bits())) {
      const Subset<T> training(x, y, split.training), held_out(x, y, split.held_out);
      std::vector<int> predicted(held_out.y.size(), training.y.front());
      if (distinct_labels(training.y).size() > 1) {
        const auto copy = model.clone();
        copy->fit(training.x(), training.y, training.narrowed(options));
        predicted = copy->predict(held_out.x(), options.threads);
        if (inspect) inspect(*copy, training.x());
      }
      result.fold_accuracy.push_back(accuracy(predicted, held_out.y));
      all_predicted.insert(all_predicted.end(), predicted.begin(), predicted.end());
      all_true.insert(all_true.end(), held_out.y.begin(), held_out.y.end());
    }
  }
  result.accuracy = spread_of(result.fold_accuracy);
  result.pooled = compare_labels(all_predicted, all_true);
  return result;
}

struct PrototypeSearch {
  Index best = 0;  ///< the count with the highest mean accuracy; of equals, the earliest
  std::vector<CrossValidation> results;
};

/// Cross-validates make(count), which returns a model or a pointer to one, for each count, on the same folds.
template <class Make, class Data>
PrototypeSearch search_prototype_counts(const Make& make, const List<Index>& counts, const Data& x,
                                        const std::vector<int>& y, const FoldOptions& folds = {},
                                        const FitOptions& options = {}) {
  require(!counts.empty(), "there are no prototype counts to try");
  PrototypeSearch search;
  double highest = -1;
  for (const Index count : counts) {
    const auto made = make(count);
    if constexpr (requires { *made; }) {
      search.results.push_back(cross_validate(*made, x, y, folds, options));
    } else {
      search.results.push_back(cross_validate(made, x, y, folds, options));
    }
    if (search.results.back().accuracy.mean <= highest) continue;
    highest = search.results.back().accuracy.mean;
    search.best = count;
  }
  return search;
}

}  // namespace lvq
