#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "lvq/core/error.hpp"
#include "lvq/core/list.hpp"

namespace lvq {

struct Spread {
  double mean = 0;
  double deviation = 0;  ///< the sample standard deviation; 0 for one value
};

namespace detail {

inline Spread spread_of(const std::vector<double>& values) {
  require<DataError>(!values.empty(), "there are no samples");
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return {mean, std::sqrt(squares / std::max(count - 1, 1.0))};
}

/// The middle value, or the mean of the two middle ones.
inline double median(std::vector<double> values) {
  require<DataError>(!values.empty(), "there are no samples");
  std::sort(values.begin(), values.end());
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

/// The fraction of the values that exceed the threshold.
inline double fraction_above(const std::vector<double>& values, double threshold) {
  require<DataError>(!values.empty(), "there are no samples");
  const auto count =
      std::count_if(values.begin(), values.end(), [&](double value) { return value > threshold; });
  return static_cast<double>(count) / static_cast<double>(values.size());
}

/// Positions by falling score.
inline List<Index> by_falling(const List<double>& scores) {
  List<Index> order = indices(scores.size());
  sort_by(order, [&](Index a, Index b) { return scores[a] > scores[b]; });
  return order;
}

}  // namespace detail
}  // namespace lvq
