#pragma once

#include "lvq/analysis/geometry.hpp"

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

/// Terms that sum to prototype k's distance, one per feature. Two features split what they contribute
/// together evenly.
inline RowVector<double> distance_terms(const PlainMetric& metric, const Matrix<double>& z, Index k) {
  const RowVector<double> v = residual_of(metric, k, z.data()), origin = 0 * v;
  const double length = minkowski_length(v.data(), origin.data(), v.size(), metric.shape.p),
               largest = v.cwiseAbs().maxCoeff();
  if (length == 0) return RowVector<double>::Zero(z.size());
  const RowVector<double> weights =
      metric.shape.has_map()
          ? metric.map_back(v.data(), k).cwiseProduct(z - metric.prototypes.row(k)).eval()
          : v.unaryExpr([&](double gap) { return std::pow(std::abs(gap) / largest, metric.shape.p); }).eval();
  return weights * (metric.power(length) / weights.sum());
}

}  // namespace detail

template <class T>
Explanation explain(const VectorModel<T>& model, const std::type_identity_t<Samples<T>>& sample) {
  require(sample.size() == 1, "explain takes one sample, not ", sample.size());
  const detail::Geometry geometry = detail::geometry_of(model, "explanation");
  const Matrix<T> distances = model.distances(sample);
  const Index winner = model.winners(sample)[0];
  Index other = -1;
  for (Index k = 0; k < distances.cols(); ++k) {
    if (geometry.classes[k] != geometry.classes[winner] && (other < 0 || distances(k) < distances(other)))
      other = k;
  }
  const Matrix<double> z = detail::features_of(model, sample);
  const double unit = geometry.metric->power(model.input().unit());
  const RowVector<double> near = unit * detail::distance_terms(*geometry.metric, z, winner),
                          far = unit * detail::distance_terms(*geometry.metric, z, other);
  const RowVector<double> shares = far - near;
  return {winner,
          other,
          model.labels()[geometry.classes[winner]],
          model.labels()[geometry.classes[other]],
          near.sum(),
          far.sum(),
          {shares.data(), shares.data() + shares.size()}};
}

}  // namespace lvq
