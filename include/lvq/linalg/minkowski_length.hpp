#pragma once

#include <cmath>

#include "lvq/core/finite.hpp"
#include "lvq/kernel/rows.hpp"

namespace lvq::detail {

/// Spares p = 1 the cost of std::pow.
inline double power(double base, double exponent) {
  if (exponent == 0) return 1;
  return exponent == 1 ? base : std::pow(base, exponent);
}

/// |a - b|_p over n entries.
template <class T>
T minkowski_length(const T* a, const T* b, Index n, double p) {
  if (p == 2) return std::sqrt(kernel::squared_distance(a, b, n));
  const T largest = kernel::dispatch([&](auto cpu) { return largest_gap(cpu, a, b, n); });
  if (!is_finite(p) || largest == 0) return largest;
  double sum = 0;  // relative to the largest gap, so that a large p does not overflow
  for (Index j = 0; j < n; ++j) sum += power(static_cast<double>(std::abs(a[j] - b[j])) / largest, p);
  return static_cast<T>(largest * power(sum, 1 / p));
}

}  // namespace lvq::detail
