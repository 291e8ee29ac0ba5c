#pragma once

// The cells of a table that are no numbers. Both are NaN, so neither can pass for a measurement: a gap is
// plain NaN, and a category's level rides in the payload, where it survives a cast between float and double.

#include "lvq/core/finite.hpp"

namespace lvq {
namespace detail {

inline constexpr Index most_levels = (Index{1} << 22U) - 1;

template <class T>
T nan_with_payload(Index payload) {
  constexpr unsigned shift = sizeof(T) == 4 ? 0 : 29;
  const volatile auto bits =
      static_cast<Bits<T>>(exponent_bits<T> | static_cast<Bits<T>>(payload + most_levels + 1) << shift);
  return std::bit_cast<T>(Bits<T>{bits});
}

}  // namespace detail

/// A missing value.
template <class T>
T gap() {
  return detail::nan_with_payload<T>(0);
}

/// The cell for a position in its column's list of levels; there may be 4 million.
template <class T>
T level(Index position) {
  return detail::nan_with_payload<T>(position + 1);
}

/// That position, or -1 for a number or a gap.
template <class T>
Index level_of(T cell) {
  if (!detail::is_nan(cell)) return -1;
  return (static_cast<Index>(detail::bits_of(cell) >> (sizeof(T) == 4 ? 0U : 29U)) & detail::most_levels) - 1;
}

}  // namespace lvq
