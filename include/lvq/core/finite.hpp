#pragma once

// Tests on a number's bits, which -ffast-math cannot assume away as it does std::isfinite.

#include <bit>
#include <cstdint>
#include <cstring>
#include <limits>

#include "lvq/core/matrix.hpp"

namespace lvq {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// An interval that holds every feature, in the user's units.
struct Box {
  double low = 0;
  double high = 1;
};

namespace detail {

template <class T>
using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

template <class T>
Bits<T> bits_of(T value) {
  const volatile auto bits = std::bit_cast<Bits<T>>(value);
  return bits;
}

template <class T>
inline constexpr auto exponent_bits = static_cast<Bits<T>>(sizeof(T) == 4 ? 0x7F800000U
                                                                          : 0x7FF0000000000000U);

template <class T>
bool is_finite(T value) {
  return (bits_of(value) & exponent_bits<T>) != exponent_bits<T>;
}

template <class T>
bool is_nan(T value) {
  return static_cast<Bits<T>>(bits_of(value) << 1U) > static_cast<Bits<T>>(exponent_bits<T> << 1U);
}

inline bool same_bits(double a, double b) { return bits_of(a) == bits_of(b); }

/// The position of the first NaN or infinity, or `count`.
template <class T>
Index first_non_finite(const T* values, Index count) {
  constexpr Index block = 64;  // a loop of fixed length without an exit takes vectors
  Index first = 0;
  for (Bits<T> carries = 0; first + block <= count; first += block) {
    // Adding one to the exponent overflows only if that is all ones.
    constexpr Bits<T> one = exponent_bits<T> & ~(exponent_bits<T> << 1U);
    Bits<T> bits[block];
    std::memcpy(bits, values + first, sizeof(bits));
    for (const Bits<T> entry : bits) carries |= (entry & exponent_bits<T>)+one;
    if (carries > (exponent_bits<T> | (one - 1))) break;
  }
  return std::find_if_not(values + first, values + count, is_finite<T>) - values;
}

}  // namespace detail
}  // namespace lvq
