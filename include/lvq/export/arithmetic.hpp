#pragma once

// The numbers of an exported header. Each stage of the export writes its C and runs the same steps here, on
// doubles, which hold every integer of that code exactly.
//
// The integer forms cannot overflow, because of three limits:
//
//     a feature and a weight are at most 8191 in size, so 16 products with a difference fit into 31 bits
//     a matrix is scaled for the worst features, so that a difference after it is below 2^15; 4 squares fit
//     the sum of each such block is shifted, so that a distance stays below 2^30

#include <cmath>

#include "lvq/export/options.hpp"

namespace lvq::detail::c_export {

inline constexpr double most_value = 8191;
/// Ranges are scaled to this, which leaves room for rounding.
inline constexpr double full_range = 8100;
inline constexpr double most_distance = 0x1p30;

inline double power_of_two(Index exponent) { return std::ldexp(1.0, static_cast<int>(exponent)); }

/// C's value >> bits.
inline double shifted(double value, Index bits) { return std::floor(value * power_of_two(-bits)); }

/// The greatest e with size * 2^e <= limit, but at most `cap`.
inline Index exponent_within(double size, double limit, Index cap) {
  return size * power_of_two(cap) <= limit ? cap : std::ilogb(limit / size);
}

/// The least shift that brings a size within a limit.
inline Index shift_within(double size, double limit) { return -exponent_within(size, limit, 0); }

inline double largest_size(const double* values, Index count) {
  double largest = 0;
  for (Index i = 0; i < count; ++i) largest = std::max(largest, std::abs(values[i]));
  return largest;
}
inline double largest_size(const Matrix<double>& values) {
  return largest_size(values.data(), values.size());
}

struct Arithmetic {
  Precision precision = Precision::floating;
  bool doubles = false;  ///< the model's scalar

  bool integer() const { return precision != Precision::floating; }
  double most_weight() const { return precision == Precision::int8 ? 127 : most_value; }
  static bool is_tiny(Index entries) { return entries <= 32; }
  /// For a table of weights or prototypes. A tiny one keeps 16 bits: each of its entries counts for more, and
  /// its scales would take back what the bytes save.
  Arithmetic of_table(Index entries) const {
    return {integer() && is_tiny(entries) ? Precision::int16 : precision, doubles};
  }
  /// Above every distance and cost. Two of them can be added.
  double most_cost() const { return integer() ? 0x7F000000 : rounded(1e37); }

  /// The nearest number that the header has.
  double rounded(double value) const {
    if (integer()) return std::round(value);
    return doubles ? value : static_cast<float>(value);
  }
};

}  // namespace lvq::detail::c_export
