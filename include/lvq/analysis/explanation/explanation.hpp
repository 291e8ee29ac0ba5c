#pragma once

// One sample's distances to the two prototypes that compete for it, divided among the columns. For reasons,
// changes and doubts, and for CBC, see explain_rows(). It throws OptionError for a dissimilarity without a
// shape().

#include "lvq/analysis/geometry.hpp"

namespace lvq {

/// Why one sample got its label.
struct Explanation {
  Index winner = 0;     ///< the nearest prototype, under the weights of the decision
  Index runner_up = 0;  ///< the nearest of any other class
  int label = 0, runner_up_label = 0;
  double distance = 0, runner_up_distance = 0;
  /// Each column's part of runner_up_distance - distance; a positive one speaks for the winner.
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
  const Index winner = model.winners(sample)[0];
  const Matrix<double> z = detail::features_of(model, sample),
                       lengths = detail::plain_lengths<detail::RowProducts>(*geometry.metric, z);
  Index other = -1;
  for (Index k = 0; k < lengths.cols(); ++k) {
    if (geometry.classes[k] == geometry.classes[winner]) continue;
    if (other < 0 || geometry.cost(k, lengths(k)) < geometry.cost(other, lengths(other))) other = k;
  }
  const double unit = geometry.metric->power(model.input().unit());
  const RowVector<double> near = unit * detail::distance_terms(*geometry.metric, z, winner),
                          far = unit * detail::distance_terms(*geometry.metric, z, other);
  List<double> shares(model.features(), 0.0);
  for (Index f = 0; f < z.cols(); ++f) shares[model.input().column_of(f)] += far(f) - near(f);
  return {winner,
          other,
          model.labels()[geometry.classes[winner]],
          model.labels()[geometry.classes[other]],
          near.sum(),
          far.sum(),
          std::move(shares)};
}

}  // namespace lvq
