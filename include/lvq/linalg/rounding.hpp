#pragma once

#include <limits>

#include "lvq/core/list.hpp"

namespace lvq::detail {

/// Bounds the relative error of a term that passes n roundings, so a sum of n products, in any order, is off
/// by at most this times the sum of the terms' magnitudes. Proof: |(1 + u)^n - 1| <= n u / (1 - n u) for the
/// unit roundoff u. The 8 in the denominator pays for the rounding of the bound itself and of the norms in
/// it.
template <class T>
constexpr T rounding_bound(Index n) {
  const double first_order = static_cast<double>(n) * std::numeric_limits<T>::epsilon() / 2;
  return static_cast<T>(first_order < 0.1 ? first_order / (1 - 8 * first_order) : 1e6);
}

/// Covers what up to 2^30 operations lose where their results underflow and are flushed to zero.
template <class T>
inline constexpr T underflow_bound = std::numeric_limits<T>::min() * 0x1p32F;

}  // namespace lvq::detail
