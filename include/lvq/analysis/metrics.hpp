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

#ifdef LVQ_COMPILED
extern template Evaluation evaluate(const Model<float>&, const Samples<float>&, const Labels&);
#endif

}  // namespace lvq
