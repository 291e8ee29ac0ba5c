#pragma once

#include "lvq/analysis/plain_geometry.hpp"

namespace lvq {

/// How far the model's own arithmetic may move an unsquared distance. Prediction settles close calls by the
/// plain formula, whose error is relative to the lengths of the sample and the prototype, since no metric
/// stretches.
class RoundingRoom {
 public:
  explicit RoundingRoom(const Geometry& geometry) {
    const MetricShape& metric = geometry.metric;
    const auto n = static_cast<double>(geometry.features());
    // Sums run in at least 8 lanes; sets take their tangents off one after another.
    relative_ = geometry.epsilon * (16 + n / 8);
    if (metric.kind == MetricShape::Kind::minkowski && metric.p < 2)
      relative_ *= std::pow(n, 1 / metric.p - 0.5);
    if (metric.kind == MetricShape::Kind::minkowski && !detail::is_finite(metric.p))
      relative_ = 4 * geometry.epsilon;
    if (metric.kind == MetricShape::Kind::tangent || metric.kind == MetricShape::Kind::orthotope) {
      double defect = 0;  // bases are orthonormal only up to rounding
      for (const Matrix<double>& basis : metric.matrices) {
        Matrix<double> gram = kernel::product<double>(basis, kernel::transposed(basis));
        gram.diagonal().array() -= 1;
        defect = std::max(defect, gram.norm());
      }
      relative_ = relative_ * std::sqrt(1 + static_cast<double>(metric.matrices[0].rows())) + 2 * defect;
    }
    longest_ = geometry.prototypes.rowwise().norm().maxCoeff();
  }

  /// For any sample whose scaled Euclidean length is at most this.
  double operator()(double length) const { return relative_ * (length + longest_); }

 private:
  double relative_ = 0;
  double longest_ = 0;
};

}  // namespace lvq
