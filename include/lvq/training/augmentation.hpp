#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

#include "lvq/core/archive.hpp"
#include "lvq/core/random.hpp"
#include "lvq/training/series_augmentation.hpp"

namespace lvq {

/// Each time a training image is used, it is shifted, turned and mirrored at random. The border repeats
/// outwards.
struct Augmentation {
  ImageShape image = {};  ///< by default the model's or the data's
  int shift = 0;          ///< by whole pixels, up to this many along each axis
  double degrees = 0;     ///< about the centre, up to this angle either way, with bilinear interpolation
  bool mirror = false;    ///< left and right change places half of the time

  SeriesAugmentation series = {};

  bool moves_images() const { return shift != 0 || degrees != 0 || mirror; }

  void fields(const Archive& archive) {
    series.fields(archive);
    archive("image", image);
    archive("shift", shift,
            {"shift", "Shifts training images at random by up to this many pixels", at_least(0)});
    archive("degrees", degrees, {"degrees", "Turns them by up to this angle", at_least(0).at_most(180)});
    archive("mirror", mirror, {"mirror", "Swaps their left and right half of the time"});
  }

  void check(Index features, bool sequences) const {
    require(!moves_images() || (!sequences && image.valid() && image.size() == features),
            "`shift`, `degrees` and `mirror` need images: an image shape with the data's ", features,
            " features");
  }

  template <class T>
  void apply(const T* source, T* target, Random random) const {
    const Index down = random.below(2 * Index{shift} + 1) - shift,
                right = random.below(2 * Index{shift} + 1) - shift;
    if (degrees == 0) {
      move(source, target, down, right);
    } else {
      turn(source, target, random.uniform(-degrees, degrees) * std::numbers::pi / 180, down, right);
    }
    if (mirror && random.below(2) == 1) flip(target);
  }

 private:
  template <class T>
  void flip(T* pixels) const {
    const Index c = image.channels, line = image.width * c;
    for (Index y = 0; y < image.height; ++y, pixels += line) {
      for (Index left = 0, right = line - c; left < right; left += c, right -= c)
        std::swap_ranges(pixels + left, pixels + left + c, pixels + right);
    }
  }

  template <class T>
  void move(const T* source, T* target, Index down, Index right) const {
    const Index c = image.channels, width = image.width;
    const Index first = std::clamp<Index>(right, 0, width), last = std::clamp<Index>(width + right, 0, width);
    for (Index y = 0; y < image.height; ++y, target += width * c) {
      const T* const row = source + std::clamp<Index>(y - down, 0, image.height - 1) * width * c;
      for (Index i = 0; i < first * c; ++i) target[i] = row[c == 1 ? 0 : i % c];
      if (first < last) std::copy_n(row + (first - right) * c, (last - first) * c, target + first * c);
      for (Index i = last * c; i < width * c; ++i) target[i] = row[(width - 1) * c + (c == 1 ? 0 : i % c)];
    }
  }

  /// Source positions are stepped in 16.16 fixed point, which spares each pixel two conversions.
  template <class T>
  void turn(const T* source, T* target, double angle, Index down, Index right) const {
    constexpr Index one = 1 << 16;
    const Index c = image.channels, line = image.width * c;
    const Index cosine = std::lround(std::cos(angle) * one), sine = std::lround(std::sin(angle) * one);
    const Index last_x = (image.width - 1) * one, last_y = (image.height - 1) * one;
    for (Index y = 0; y < image.height; ++y) {
      // Twice the offset from the centre.
      const Index dx = 1 - image.width - 2 * right, dy = 2 * (y - down) + 1 - image.height;
      Index from_x = (last_x + cosine * dx + sine * dy) / 2, from_y = (last_y - sine * dx + cosine * dy) / 2;
      for (Index x = 0; x < image.width; ++x, from_x += cosine, from_y -= sine) {
        const Index u = std::clamp<Index>(from_x, 0, last_x), v = std::clamp<Index>(from_y, 0, last_y);
        const T across = static_cast<T>(u & (one - 1)) / one, below = static_cast<T>(v & (one - 1)) / one;
        const T* top = source + (v >> 16) * line + (u >> 16) * c;
        const Index next = u < last_x ? c : 0, under = v < last_y ? line : 0;
        for (Index i = 0; i < c; ++i, ++top) {
          const T upper = top[0] + across * (top[next] - top[0]);
          const T lower = top[under] + across * (top[under + next] - top[under]);
          *target++ = upper + below * (lower - upper);
        }
      }
    }
  }
};

}  // namespace lvq
