#pragma once

// What happens to one series or spectrum before the input map.

#include <cmath>

#include "lvq/core/finite.hpp"

namespace lvq::detail {

/// Z-scores the entries of one sample; constant ones become 0.
template <class T>
void standardise_entries(T* values, Index count) {
  const double mean = std::accumulate(values, values + count, 0.0) / static_cast<double>(count);
  double variance = 0;
  for (Index j = 0; j < count; ++j)
    variance += (values[j] - mean) * (values[j] - mean) / static_cast<double>(count);
  const double factor = variance > 1e-30 * mean * mean ? 1 / std::sqrt(variance) : 0;
  for (Index j = 0; j < count; ++j) values[j] = static_cast<T>((values[j] - mean) * factor);
}

/// Bridges each gap of a channel by a straight line, or at an end by the nearest value. A channel without any
/// value takes `empty`.
template <class T>
void bridge_gaps(View<T> steps, Index channel, T empty) {
  for (Index t = 0, before = -1; t <= steps.rows; ++t) {
    if (t < steps.rows && !is_finite(steps(t, channel))) continue;
    const T first = before >= 0 ? steps(before, channel) : (t < steps.rows ? steps(t, channel) : empty);
    const T last = t < steps.rows ? steps(t, channel) : first;
    for (Index s = before + 1; s < t; ++s)
      steps(s, channel) = first + (last - first) * static_cast<T>(s - before) / static_cast<T>(t - before);
    before = t;
  }
}

}  // namespace lvq::detail
