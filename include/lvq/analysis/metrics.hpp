#pragma once

// How well a fitted model does on labelled samples.
//
//     const lvq::Evaluation figures = lvq::evaluate(model, x, y);
//     figures.accuracy, figures.accuracy_interval.low, figures.auc

#include "lvq/analysis/validation/calibration.hpp"
#include "lvq/analysis/validation/evaluator.hpp"
#include "lvq/analysis/validation/splits.hpp"

namespace lvq {

/// Whether these are the model's training samples, in any order.
template <class T>
bool is_training_set(const Model<T>& model, const std::type_identity_t<Samples<T>>& x) {
  return model.provenance().digest == detail::digest_of(detail::sum_of(detail::row_hashes(x, true)));
}

template <class T>
Predictions predictions(const Model<T>& model, const std::type_identity_t<Samples<T>>& x, const Labels& y) {
  require(model.fitted(), "the model is not fitted: call fit first");
  detail::require_labelled(x, y.size());
  Predictions found =
      detail::blank_predictions(model.own_labels(y), model.labels().size(), model.has_probabilities());
  detail::predict_into(found, model, x, [](Index i) { return i; });
  return found;
}

/// A label that the model never saw counts as an error.
template <class T>
Evaluation evaluate(const Model<T>& model, const std::type_identity_t<Samples<T>>& x, const Labels& y) {
  const Predictions found = predictions(model, x, y);
  const List<std::uint64_t> hashes = detail::row_hashes(x, true);
  const Grouping grouping = detail::grouping_of(x, hashes);
  Evaluation result = detail::Evaluator::run(found, detail::sampling_of(grouping, x.size(), 1, 1),
                                             model.labels(), model.provenance().positive);
  result.grouping = grouping.summary;
  result.on_training_data = model.provenance().digest == detail::digest_of(detail::sum_of(hashes));
  return result;
}

template <class T>
Evaluation evaluate(const Model<T>& model, const Dataset<T>& data) {
  return evaluate(model, data, Labels(data));
}

/// The share of the samples whose class is among the k with the least costs. Throws OptionError unless k
/// >= 1.
template <class T>
double top_k_accuracy(const Model<T>& model, const std::type_identity_t<Samples<T>>& x, const Labels& y,
                      Index k) {
  require(k >= 1, "`top` must be >= 1, but is ", k);
  detail::require_labelled(x, y.size());
  const List<int> truth = model.own_labels(y);
  const Decision::Rule rule = model.decision().rule(model.labels().size());
  std::atomic<Index> hits = 0;
  model.visit_distances(x, [&](Index i, const T* distances, Index predicted) {
    const Index own = detail::find_class(model.labels(), truth[i]);
    if (own < 0) return;
    const auto place = [&](Index c) { return std::tuple(c != predicted, rule.cost(c, distances[c]), c); };
    Index ahead = 0;
    for (Index c = 0; c < model.labels().size(); ++c) ahead += place(c) < place(own) ? 1 : 0;
    if (ahead < k) ++hits;
  });
  return static_cast<double>(hits) / static_cast<double>(x.size());
}

#ifdef LVQ_COMPILED
extern template Evaluation evaluate(const Model<float>&, const Samples<float>&, const Labels&);
#endif

}  // namespace lvq
