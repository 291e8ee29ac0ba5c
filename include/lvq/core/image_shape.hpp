#pragma once

#include "lvq/core/error.hpp"
#include "lvq/core/list.hpp"

namespace lvq {

/// How a row of a matrix holds an image: entry (y * width + x) * channels + c. The default is "no image".
struct ImageShape {
  Index height = 0;
  Index width = 0;
  Index channels = 1;

  Index pixels() const { return height * width; }
  Index size() const { return pixels() * channels; }
  bool empty() const { return height == 0 && width == 0; }
  /// Positive sides, small enough that their product cannot overflow.
  bool valid() const {
    const auto fits = [](Index side) { return side >= 1 && side <= (1 << 20); };
    return fits(height) && fits(width) && fits(channels);
  }

  bool operator==(const ImageShape&) const = default;
  std::string text() const { return detail::concat(height, 'x', width, 'x', channels); }
};

}  // namespace lvq
