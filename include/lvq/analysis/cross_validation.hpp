#pragma once

// Repeated stratified k-fold validation. All that is learned, the input map and every search included, is
// learned inside each fold, and the rows of a group, like identical rows, share one.
//
//     const lvq::CrossValidation folds = lvq::cross_validate(lvq::Gmlvq<float>(), x, y, {.folds = 10});
//     folds.pooled.accuracy, folds.pooled.accuracy_interval

#include "lvq/analysis/metrics.hpp"
#include "lvq/analysis/statistics.hpp"

namespace lvq {

struct FoldOptions {
  Index folds = 5;
  Index repeats = 1;
  std::uint64_t seed = 0;
  Index permutations = 0;

  void fields(const Archive& archive) {
    archive("folds", folds, {"folds", "The parts into which the rows are dealt", at_least(2)});
    archive("repeats", repeats, {"repeats", "Each with other folds", at_least(1).at_most(1000)});
    archive("seed", seed, {"seed", "The same seed gives the same model"});
    archive(
        "permutations", permutations,
        {"permutations", "Gives a p-value from this many runs on shuffled labels", at_least(0).at_most(1e5)});
  }
};

struct CrossValidation {
  std::vector<double> fold_accuracy;
  Spread accuracy;          ///< over the folds
  Evaluation pooled;        ///< of all held-out predictions together
  Predictions out_of_fold;  ///< those predictions
  List<Index> fold_of;      ///< for each of them
  /// The share of the runs, this one counted in, whose AUC on shuffled labels was at least as high.
  std::optional<double> p_value;
  detail::Sampling sampling;
};

/// Makes a fitted model from samples. It may be called from several threads at once.
template <class T>
using Learner = std::function<std::unique_ptr<Model<T>>(const Samples<T>&, const Labels&, const FitOptions&)>;

/// Sees each fold's model and its training samples, one at a time.
template <class T>
using InspectFold = std::function<void(const Model<T>&, const Samples<T>&)>;

/// Fits copies of the model, which must outlive it.
template <class T>
Learner<T> learner_of(const Model<T>& model) {
  return [&model](const Samples<T>& x, const Labels& y, const FitOptions& options) {
    auto copy = model.clone();
    copy->fit(x, y, options);
    return copy;
  };
}

/// A class that is absent from a fold's training rows counts as an error there. Throws OptionError if the
/// groups are fewer than the folds, or if a callback stops a fit.
template <class T>
CrossValidation cross_validate(const Learner<T>& learner, const std::type_identity_t<Samples<T>>& x,
                               const Labels& y, const FoldOptions& folds = {}, const FitOptions& options = {},
                               const std::type_identity_t<InspectFold<T>>& inspect = {});

template <class T>
CrossValidation cross_validate(const Model<T>& model, const std::type_identity_t<Samples<T>>& x,
                               const Labels& y, const FoldOptions& folds = {}, const FitOptions& options = {},
                               const std::type_identity_t<InspectFold<T>>& inspect = {}) {
  return cross_validate(learner_of(model), x, y, folds, options, inspect);
}

struct Comparison {
  double difference = 0;  ///< the first's accuracy less the second's
  Interval interval;      ///< 95 %
};

/// Throws OptionError unless both used the same folds.
inline Comparison compare(const CrossValidation& first, const CrossValidation& second) {
  const Predictions &a = first.out_of_fold, &b = second.out_of_fold;
  require(first.fold_of == second.fold_of && a.truth == b.truth,
          "only runs on the same folds can be compared");
  const double difference = first.pooled.accuracy - second.pooled.accuracy;
  detail::Influence influence(first.sampling);
  for (Index i = 0; i < a.size(); ++i) {
    const double lead = (a.predicted[i] == a.truth[i] ? 1 : 0) - (b.predicted[i] == b.truth[i] ? 1 : 0);
    influence.add(i, (lead - difference) / static_cast<double>(a.size()));
  }
  return {difference, {difference - influence.half_width(), difference + influence.half_width()}};
}

struct PrototypeSearch {
  Index best = 0;  ///< the count with the highest mean accuracy; of equals, the earliest
  std::vector<CrossValidation> results;
};

/// Cross-validates make(count), which returns a model or a pointer to one, for each count, on the same folds.
/// The best count's figure is flattered by having been chosen; for one to publish, cross-validate the whole
/// search.
template <class Make, class Data>
PrototypeSearch search_prototype_counts(const Make& make, const List<Index>& counts, const Data& x,
                                        const Labels& y, const FoldOptions& folds = {},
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

#ifdef LVQ_COMPILED
extern template CrossValidation cross_validate(const Learner<float>&, const Samples<float>&, const Labels&,
                                               const FoldOptions&, const FitOptions&,
                                               const InspectFold<float>&);
#endif

}  // namespace lvq

#include "lvq/analysis/validation/folds.hpp"
