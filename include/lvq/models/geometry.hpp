#pragma once

#include "lvq/dissimilarity/plain_metric.hpp"
#include "lvq/training/decision.hpp"

namespace lvq::detail {

/// A fitted vector model as plain numbers in double, whatever its policies. For the features that its input
/// map computes, it predicts the class of the prototype with the least rule.cost(); ties go to the earlier
/// one.
struct Geometry {
  std::shared_ptr<const PlainMetric> metric;
  List<Index> classes;  ///< of each prototype
  Decision::Rule rule;

  const MetricShape& shape() const { return metric->shape; }
  double cost(Index prototype, double length) const {
    return rule.cost(classes[prototype], metric->power(length));
  }
};

/// Nudges the entries that rounding has made no larger than the winner's, so that an argmin finds the winner.
template <class T>
void keep_least(T* row, Index count, Index winner) {
  for (Index k = 0; k < count; ++k) {
    if (k < winner ? row[k] <= row[winner] : row[k] < row[winner])
      row[k] = std::max(row[winner] * (1 + std::numeric_limits<T>::epsilon()), std::numeric_limits<T>::min());
  }
}

}  // namespace lvq::detail
