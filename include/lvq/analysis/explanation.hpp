#pragma once

#include "lvq/analysis/plain_geometry.hpp"

namespace lvq {

/// Why one sample got its label.
struct Explanation {
  Index winner = 0;     ///< the nearest prototype
  Index runner_up = 0;  ///< the nearest of any other class
  int label = 0, runner_up_label = 0;
  double distance = 0, runner_up_distance = 0;
  /// Each feature's part of runner_up_distance - distance; a positive one speaks for the winner.
  std::vector<double> shares = {};
};

namespace detail {

/// Terms that sum to the distance, one per feature. Two features split what they contribute together evenly.
inline RowVector<double> distance_terms(const Geometry& geometry, const Matrix<double>& z, Index k) {
  const MetricShape& metric = geometry.metric;
  const RowVector<double> u = z - geometry.prototypes.row(k);
  if (metric.kind != MetricShape::Kind::minkowski) {
    const RowVector<double> half = half_gradient(metric, k, u);
    const bool set = metric.kind == MetricShape::Kind::tangent || metric.kind == MetricShape::Kind::orthotope;
    return half.cwiseProduct(set ? half : u);
  }
  const double length = minkowski_length(z.data(), &geometry.prototypes(k, 0), u.size(), metric.p),
               largest = u.cwiseAbs().maxCoeff();
  if (length == 0) return RowVector<double>::Zero(u.size());
  const RowVector<double> weights =
      u.unaryExpr([&](double gap) { return std::pow(std::abs(gap) / largest, metric.p); });
  return weights * (length / weights.sum());
}

}  // namespace detail

template <class T>
Explanation explain(const VectorModel<T>& model, const std::type_identity_t<Samples<T>>& sample) {
  require(sample.size() == 1, "explain takes one sample, not ", sample.size());
  const Geometry geometry = geometry_of(model, "explanation");
  const Matrix<T> distances = model.distances(sample);
  const Index winner = model.winners(sample)[0];
  Index other = -1;
  for (Index k = 0; k < distances.cols(); ++k) {
    if (geometry.classes[k] != geometry.classes[winner] && (other < 0 || distances(k) < distances(other)))
      other = k;
  }
  const Matrix<double> z = scaled_rows(geometry, sample, detail::indices(1));
  const double unit =
      std::pow(model.scaler().unit(), geometry.metric.kind == MetricShape::Kind::minkowski ? 1 : 2);
  const RowVector<double> near = unit * detail::distance_terms(geometry, z, winner),
                          far = unit * detail::distance_terms(geometry, z, other);
  const RowVector<double> shares = far - near;
  return {winner,
          other,
          geometry.labels[geometry.classes[winner]],
          geometry.labels[geometry.classes[other]],
          near.sum(),
          far.sum(),
          {shares.data(), shares.data() + shares.size()}};
}

}  // namespace lvq
