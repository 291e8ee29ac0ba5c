#pragma once

#include <bit>
#include <cstdint>
#include <limits>

#include "lvq/core/matrix.hpp"

namespace lvq {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// Tests the exponent's bits, which -ffast-math cannot assume away as it does std::isfinite.
template <class T>
bool is_finite(T value) {
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  constexpr auto exponent = static_cast<Bits>(sizeof(T) == 4 ? 0x7F800000U : 0x7FF0000000000000U);
  const volatile Bits bits = std::bit_cast<Bits>(value);
  return (bits & exponent) != exponent;
}

/// The position of the first NaN or infinity, or `count`.
template <class T>
Index first_non_finite(const T* values, Index count) {
  return std::find_if_not(values, values + count, is_finite<T>) - values;
}

/// An interval that holds every feature, in the user's units.
struct Box {
  double low = 0;
  double high = 1;
};

}  // namespace lvq
