#pragma once

// Colours that stay apart under the common forms of colour blindness.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <string>

#include "lvq/core/list.hpp"

namespace lvq::plot::detail {

using namespace lvq::detail;

/// 0xRRGGBB
using Color = std::uint32_t;

inline constexpr Color white = 0xFFFFFF, black = 0x000000, ink = 0x222222, grey = 0xAAAAAA, faint = 0xE6E6E6;
/// For what belongs to no class.
inline constexpr Color slate = 0x4A5560, silver = 0xB4BBC2;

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

inline constexpr Index categories = 10;

/// A class's colour, in every picture: six of Okabe and Ito's, and four darker ones. Beyond them, markers
/// change shape.
inline Color category(Index c) {
  constexpr Color colors[categories] = {0x0072B2, 0xD55E00, 0x009E73, 0xCC79A7, 0xE69F00,
                                        0x56B4E9, 0x882255, 0x999933, 0x332288, 0x7A4B2A};
  return colors[c % categories];
}

/// From white at 0 to dark slate at 1.
inline Color sequential(double t) { return mix(white, 0x1F2A35, t); }

/// Blue at -1, white at 0, red at 1.
inline Color diverging(double t) { return mix(white, t < 0 ? 0x2166AC : 0xB2182B, std::abs(t)); }

/// Grey from 0 to 1, turning blue below and red above.
inline Color marked_grey(double t) {
  if (t < 0) return mix(black, 0x2F7BFF, -4 * t);
  return t > 1 ? mix(white, 0xE01010, 4 * (t - 1)) : mix(black, white, t);
}

}  // namespace lvq::plot::detail
