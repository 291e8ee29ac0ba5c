#pragma once

// Class probabilities: softmax(-sharpness * relative costs). One number is fitted, so few held-out samples
// suffice, and the most probable class is always the predicted one.

#include "lvq/analysis/scores.hpp"
#include "lvq/analysis/splits.hpp"

namespace lvq {

namespace detail {
inline Matrix<double> softmin(Matrix<double> costs, double sharpness) {
  for (Index i = 0; i < costs.rows(); ++i) {
    const double lowest = costs.row(i).minCoeff();
    for (Index c = 0; c < costs.cols(); ++c) costs(i, c) = std::exp(sharpness * (lowest - costs(i, c)));
    costs.row(i) /= costs.row(i).sum();
  }
  return costs;
}
}  // namespace detail

/// Fits the sharpness to samples that the model was not trained on, by least log loss. As in Platt's scaling,
/// each label is doubted by 1 / (samples + 2), so that a set without errors does not give certainty.
template <class T>
void calibrate(Model<T>& model, const std::type_identity_t<Samples<T>>& x, const std::vector<int>& y) {
  require_labelled(x, y);
  const Matrix<double> costs = relative_costs(model, x);
  const List<Index> classes = classes_of(model.labels(), y, "sample");
  const double doubt = 1 / static_cast<double>(x.size() + 2);
  double observed = 0;
  for (Index i = 0; i < x.size(); ++i) {
    RowVector<double> others = costs.row(i);
    const double own = std::exchange(others(classes[i]), infinity);
    observed += (1 - doubt) * own + doubt * others.minCoeff();
  }
  // The loss is convex, and least where the expected cost equals the observed one.
  double low = 1e-3, high = 1e5;
  for (int i = 0; i < 32; ++i) {
    const double middle = std::sqrt(low * high);
    (detail::softmin(costs, middle).cwiseProduct(costs).sum() > observed ? low : high) = middle;
  }
  model.description().sharpness = low;
}

/// The sharpness that a copy of the model gets on a held-out fraction after training on the rest; none if a
/// callback stops that training.
template <class T>
std::optional<double> held_out_sharpness(const Model<T>& model, const std::type_identity_t<Samples<T>>& x,
                                         const std::vector<int>& y, const FitOptions& options = {},
                                         double fraction = 0.2) {
  require_labelled(x, y);
  require_finite(x);
  const Split split = stratified_split(y, fraction, options.seed);
  const Subset<T> training(x, y, split.training), held_out(x, y, split.held_out);
  const auto trial = model.clone();
  if (trial->fit(training.x(), training.y, training.narrowed(options)).interrupted) return std::nullopt;
  calibrate(*trial, held_out.x(), held_out.y);
  return trial->description().sharpness;
}

/// Fits the model on all samples, and gives it the held_out_sharpness().
template <class T>
History fit_calibrated(Model<T>& model, const std::type_identity_t<Samples<T>>& x, const std::vector<int>& y,
                       const FitOptions& options = {}, double fraction = 0.2) {
  const std::optional<double> sharpness = held_out_sharpness(model, x, y, options, fraction);
  History history = model.fit(x, y, options);
  if (!history.interrupted) model.description().sharpness = sharpness;
  return history;
}

/// A column per class of a calibrated model; rows sum to 1.
template <class T>
Matrix<double> class_probabilities(const Model<T>& model, const std::type_identity_t<Samples<T>>& x) {
  const std::optional<double>& sharpness = model.description().sharpness;
  if (!sharpness) detail::fail("the model has no probabilities: calibrate it first");
  return detail::softmin(relative_costs(model, x), *sharpness);
}

}  // namespace lvq
