#pragma once

// A vector model's distances by their plain formulas, in double, on scaled features.

#include "lvq/dissimilarity/minkowski.hpp"
#include "lvq/kernel/product.hpp"
#include "lvq/models/prototype_model.hpp"

namespace lvq {

/// `purpose` names what needs it, for the error.
template <class T>
Geometry geometry_of(const Model<T>& model, const char* purpose) {
  require(model.fitted(), "the model is not fitted: call fit first");
  std::optional<Geometry> geometry = model.geometry();
  if (!geometry) detail::fail("a model of kind ", model.kind(), " has no ", purpose);
  return std::move(*geometry);
}

template <class T>
Matrix<double> scaled_rows(const Geometry& geometry, const Samples<T>& x, std::span<const Index> rows) {
  require(!x.ragged() && x.cols() == geometry.features(), "the samples have ", x.cols(),
          " features, but the model has ", geometry.features());
  Matrix<double> z(std::ssize(rows), x.cols());
  for (Index i = 0; i < z.rows(); ++i) {
    x.require_finite(rows.data()[i]);
    const T* const row = x[rows.data()[i]].data;
    for (Index j = 0; j < z.cols(); ++j) z(i, j) = (row[j] - geometry.center(j)) / geometry.scale(j);
  }
  return z;
}

namespace detail {

/// Rows u = z - w become the residuals to prototype k's subspace or orthotope.
inline void to_residuals(const MetricShape& metric, Index k, View<double> u) {
  const Matrix<double>& basis = metric.matrix(k);
  Matrix<double> theta = kernel::product<double>(u, kernel::transposed(basis));
  for (Index i = 0; i < theta.rows(); ++i) {
    for (Index j = 0; j < theta.cols(); ++j) {
      const bool bounded = metric.kind == MetricShape::Kind::orthotope;
      theta(i, j) = bounded ? -std::max(-metric.bounds(k, j), std::min(theta(i, j), metric.bounds(k, j)))
                            : -theta(i, j);
    }
  }
  kernel::multiply_add<double>(theta, basis, u);
}

}  // namespace detail

/// Unsquared distances, a column per prototype.
inline Matrix<double> plain_lengths(const Geometry& geometry, Matrix<double> z) {
  using Kind = MetricShape::Kind;
  const MetricShape& metric = geometry.metric;
  const bool shared_map =
      metric.kind == Kind::diagonal || (metric.kind == Kind::quadratic && metric.matrices.size() == 1);
  const auto map = [&](const Matrix<double>& rows) -> Matrix<double> {
    if (metric.kind == Kind::diagonal) return rows * metric.relevances.cwiseSqrt().asDiagonal();
    return kernel::product<double>(rows, kernel::transposed(metric.matrices[0]));
  };
  const Matrix<double> mapped = shared_map ? map(geometry.prototypes) : Matrix<double>();
  const Matrix<double>& w = shared_map ? mapped : geometry.prototypes;
  if (shared_map) z = map(z);

  const Index n = z.cols();
  Matrix<double> lengths(z.rows(), w.rows()), u;
  for (Index k = 0; k < w.rows(); ++k) {
    if (shared_map || metric.matrices.empty()) {
      for (Index i = 0; i < z.rows(); ++i) {
        lengths(i, k) = metric.kind == Kind::minkowski
                            ? minkowski_length(&z(i, 0), &w(k, 0), n, metric.p)
                            : std::sqrt(kernel::squared_distance(&z(i, 0), &w(k, 0), n));
      }
      continue;
    }
    u.resize(z.rows(), n);
    for (Index i = 0; i < z.rows(); ++i) kernel::difference(&u(i, 0), 1.0, &z(i, 0), &w(k, 0), n);
    if (metric.kind == Kind::quadratic) {
      u = kernel::product<double>(u, kernel::transposed(metric.matrix(k)));
    } else {
      detail::to_residuals(metric, k, u);
    }
    for (Index i = 0; i < z.rows(); ++i) lengths(i, k) = std::sqrt(kernel::squared_norm(&u(i, 0), u.cols()));
  }
  return lengths;
}

/// Half the gradient of prototype k's squared distance, given u = z - w. Not for Minkowski norms.
inline RowVector<double> half_gradient(const MetricShape& metric, Index k, RowVector<double> u) {
  const View<double> row(u.data(), 1, u.size());
  if (metric.kind == MetricShape::Kind::diagonal) return u.cwiseProduct(metric.relevances);
  if (metric.kind == MetricShape::Kind::quadratic) {
    kernel::multiply<double>(kernel::product<double>(row, kernel::transposed(metric.matrix(k))),
                             metric.matrix(k), row);
  } else if (!metric.matrices.empty()) {
    detail::to_residuals(metric, k, row);
  }
  return u;
}

}  // namespace lvq
