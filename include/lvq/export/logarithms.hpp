#pragma once

// Logarithms and powers of two in integers. They stand in for every root, power, exponential and quotient of
// the integer forms. A logarithm has 24 bits after the point.

#include <numbers>

#include "lvq/export/c_text.hpp"

namespace lvq::detail::c_export {

inline constexpr double log_unit = 0x1p24;

/// Of max(value, 1). Squaring the mantissa doubles its logarithm, and so gives the next bit.
inline double fixed_log2(double value) {
  std::uint64_t mantissa = std::max<std::uint64_t>(static_cast<std::uint64_t>(value), 1), log = 31;
  for (; mantissa < 0x80000000U; mantissa <<= 1U) --log;
  for (int bit = 0; bit < 24; ++bit) {
    mantissa = mantissa * mantissa >> 31U;
    log = 2 * log + (mantissa >> 32U);
    mantissa >>= mantissa >> 32U;
  }
  return static_cast<double>(log);
}

/// 2^30 ln(2)^k / k!
inline std::uint64_t decay_term(int k) {
  return static_cast<std::uint64_t>(std::round(0x1p30 * std::pow(std::numbers::ln2, k) / std::tgamma(k + 1)));
}
inline constexpr int decay_terms = 9;

/// 2^(30 - max(e, 0)) for a logarithm e, by Taylor's series.
inline double fixed_decay(double e) {
  if (e >= 31 * log_unit) return 0;
  static const List<std::uint64_t> terms = [] {
    List<std::uint64_t> all;
    for (int k = decay_terms - 1; k >= 0; --k) all.push_back(decay_term(k));
    return all;
  }();
  const auto bits = static_cast<std::uint64_t>(std::max(e, 0.0));
  std::uint64_t sum = 0;
  for (const std::uint64_t term : terms) sum = term - (sum * (bits & 0xFFFFFFU) >> 24U);
  return static_cast<double>(sum >> (bits >> 24U));
}

/// C's (int64_t)a * b >> bits.
inline double wide_product(double a, double b, Index bits) {
  return static_cast<double>(static_cast<std::int64_t>(a) * static_cast<std::int64_t>(b) >> bits);
}

inline void write_logarithms(CText& out) {
  if (!out.first_use("logarithms")) return;
  out.code(R"(
/* log2(max(v, 1)), with 24 bits after the point. */
static inline int32_t @_log2(uint32_t v) {
  int32_t found = 31;
  int bit;
  for (v |= v == 0; v < 0x80000000u; v <<= 1) --found;
  for (bit = 0; bit < 24; ++bit) {
    const uint64_t square = (uint64_t)v * v >> 31;
    found += found + (int32_t)(square >> 32);
    v = (uint32_t)(square >> 32 ? square >> 1 : square);
  }
  return found;
}

/* 2 ^ (30 - max(e, 0)), where e has 24 bits after the point. */
static inline uint32_t @_decay(int64_t e) {
  const uint32_t bits = e < 0 ? 0 : (uint32_t)e, fraction = bits & 0xFFFFFFu;
  uint32_t sum = 0;
  if (e >= (int32_t)31 << 24) return 0;
)");
  for (int k = decay_terms - 1; k >= 0; --k)
    out.code("  sum = $term - (uint32_t)((uint64_t)sum * fraction >> 24);\n",
             {{"term", concat(decay_term(k), 'u')}});
  out.code("  return sum >> (bits >> 24);\n}\n");
}

}  // namespace lvq::detail::c_export
