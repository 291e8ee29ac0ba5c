#pragma once

// A vector model's plain formula on many samples at once.

#include "lvq/kernel/product.hpp"
#include "lvq/models/vector/vector_model.hpp"

namespace lvq::detail {

struct BlockProducts {
  static void project(ConstView<double> a, ConstView<double> b, View<double> c) {
    kernel::multiply(a, kernel::transposed(b), c);
  }
  static void combine(ConstView<double> a, ConstView<double> b, View<double> c) {
    kernel::multiply_add(a, b, c);
  }
};

/// `purpose` names what needs it, for the error.
template <class T>
Geometry geometry_of(const Model<T>& model, const char* purpose) {
  require(model.fitted(), "the model is not fitted: call fit first");
  std::optional<Geometry> geometry = model.geometry();
  if (!geometry) fail("a model of kind ", model.kind(), " has no ", purpose);
  return std::move(*geometry);
}

/// The features just as the model computes them.
template <class T>
Matrix<double> features_of(const Model<T>& model, const Samples<T>& x) {
  if (x.size() > 0) trainable(model).check_shape(x);
  return std::move(unstack(Mapper<T>(model.input(), x).all(), 1)[0]);
}

/// Unsquared distances, a column per prototype.
template <class Products = BlockProducts>
Matrix<double> plain_lengths(const PlainMetric& metric, ConstView<double> z) {
  Matrix<double> lengths(z.rows, metric.size());
  Buffer<double> scratch(z.rows, metric.scratch_size());
  metric.lengths<Products>(
      z, [](Index /*k*/) { return true; }, scratch.data(),
      [&](Index i, Index k, double length) { lengths(i, k) = length; });
  return lengths;
}

/// Prototype k's residual: what the norm is taken of.
inline RowVector<double> residual_of(const PlainMetric& metric, Index k, const double* z) {
  Buffer<double> scratch(1, metric.scratch_size());
  const ConstView<double> mapped = metric.map<RowProducts>({z, 1, metric.features()}, k, scratch.data());
  return metric.residuals<RowProducts>(mapped, k, scratch.data() + metric.features() + metric.width()).copy();
}

/// Half the gradient of prototype k's squared distance, for p = 2 and no angle.
inline RowVector<double> half_gradient(const PlainMetric& metric, Index k, const double* z) {
  return metric.map_back(residual_of(metric, k, z).data(), k);
}

}  // namespace lvq::detail
