#pragma once

// Colours that stay apart under the common forms of colour blindness.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <string>

#include "lvq/core/list.hpp"

namespace lvq::plot {

namespace detail {
using namespace lvq::detail;
}

/// 0xRRGGBB
using Color = std::uint32_t;

inline constexpr Color white = 0xFFFFFF, black = 0x000000, ink = 0x222222, grey = 0xAAAAAA, faint = 0xE6E6E6;
inline constexpr Color blue = 0x0072B2, red = 0xD55E00;

inline std::string hex(Color color) {
  char text[10];
  std::snprintf(text, sizeof(text), "#%06x", color);
  return text;
}

inline Color mix(Color from, Color to, double share) {
  const double t = share > 0 ? std::min(share, 1.0) : 0;
  Color mixed = 0;
  for (const unsigned shift : {0U, 8U, 16U}) {
    mixed |= static_cast<Color>(std::lround((1 - t) * (from >> shift & 255U) + t * (to >> shift & 255U)))
             << shift;
  }
  return mixed;
}

inline constexpr Index categories = 7;

/// Okabe and Ito's palette, without its faint yellow. Beyond it, markers change shape.
inline Color category(Index i) {
  constexpr Color colors[categories] = {blue, red, 0x009E73, 0xCC79A7, 0xE69F00, 0x56B4E9, 0x444444};
  return colors[i % categories];
}

/// From white at 0 to dark blue at 1.
inline Color sequential(double t) {
  return t < 0.5 ? mix(white, 0x6BAED6, 2 * t) : mix(0x6BAED6, 0x08306B, 2 * t - 1);
}

/// Blue at -1, white at 0, red at 1.
inline Color diverging(double t) { return mix(white, t < 0 ? 0x2166AC : 0xB2182B, std::abs(t)); }

/// Grey from 0 to 1, turning blue below and red above.
inline Color marked_grey(double t) {
  if (t < 0) return mix(black, 0x2F7BFF, -4 * t);
  return t > 1 ? mix(white, 0xE01010, 4 * (t - 1)) : mix(black, white, t);
}

}  // namespace lvq::plot
