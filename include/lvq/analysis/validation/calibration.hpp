#pragma once

// Class probabilities. On a table, `fit` gives them by itself; see training/decision.hpp for the formula.

#include "lvq/analysis/validation/scores.hpp"

namespace lvq {

/// Fits the probabilities to samples that the model was not trained on. The predicted labels stay as they
/// are, unless `options` has costs, a threshold or a sensitivity; its other entries are not used.
template <class T>
void calibrate(Model<T>& model, const std::type_identity_t<Samples<T>>& x, const Labels& y,
               const FitOptions& options = {}) {
  require(model.fitted(), "the model is not fitted: call fit first");
  detail::require_labelled(x, y.size());
  FitOptions(options).fields(Archive::checking());
  const Index classes = model.labels().size();
  const detail::LabelledRows<T> rows = {x, detail::classes_of(model.labels(), model.own_labels(y), "sample")};
  const detail::HeldOut held = detail::held_out_of(
      trainable(model), rows.select(detail::spread_rows(x.size(), detail::HeldOut::most_rows(classes))));
  detail::Fitted<T> next;
  next.labels = model.labels();
  next.provenance = model.provenance();
  const Decision::Rule rule = model.decision().rule(classes);
  const bool relative = rule.plain() && !model.input().is_table() && !options.moves_decision();
  next.decision =
      detail::fit_decision(held, relative ? detail::Calibration::relative : detail::Calibration::same_rule,
                           {.shift = model.decision().shift,
                            .weights = rule.factors,
                            .further_shifts = model.decision().further_shifts});
  if (options.moves_decision()) {
    next.decision = detail::fit_decision(held, detail::Calibration::weighted);
    List<double> sizes(classes, 0.0);
    for (const Index c : rows.classes) ++sizes[c];
    next.provenance.positive = detail::positive_label(model.labels(), sizes, options);
    next.decision.stakes = detail::stakes_for(next, options, {}, held);
  }
  trainable(model).state.decision = next.decision;
  trainable(model).state.provenance = next.provenance;
  model.refresh();
}

/// `fit` with FitOptions::calibrate set.
template <class T>
History fit_calibrated(Model<T>& model, const std::type_identity_t<Samples<T>>& x, const Labels& y,
                       FitOptions options = {}) {
  options.calibrate = true;
  return model.fit(x, y, options);
}

/// A column per class; rows sum to 1. Throws OptionError unless the model has_probabilities().
template <class T>
Matrix<double> class_probabilities(const Model<T>& model, const std::type_identity_t<Samples<T>>& x) {
  require(!model.fitted() || model.has_probabilities(),
          "the model has no probabilities: train it with `calibrate`");
  Matrix<double> p(x.size(), model.labels().size());
  detail::visit_scores(
      model, x, true, [&](Index i, const double* row, Index /*c*/) { std::copy_n(row, p.cols(), &p(i, 0)); });
  return p;
}

/// A column per class: the best other class's cost less this one's, over the sum of the two least. Only the
/// predicted class's is positive.
template <class T>
Matrix<double> class_scores(const Model<T>& model, const std::type_identity_t<Samples<T>>& x) {
  Matrix<double> scores(x.size(), model.labels().size());
  detail::visit_scores(model, x, false, [&](Index i, const double* row, Index /*c*/) {
    std::copy_n(row, scores.cols(), &scores(i, 0));
  });
  return scores;
}

}  // namespace lvq
