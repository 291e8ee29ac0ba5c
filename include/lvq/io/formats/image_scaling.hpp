#pragma once

// Scales an image with a triangle filter, which widens as the image shrinks so that every pixel counts.

#include "lvq/io/formats/image.hpp"

namespace lvq::io::detail {

/// The source pixels, from `first` on, that make one pixel along an axis.
struct Taps {
  Index first;
  List<float> weights;

  Taps(Index pixel, Index from, Index to) {
    const double ratio = static_cast<double>(from) / static_cast<double>(to), radius = std::max(ratio, 1.0);
    const double centre = (static_cast<double>(pixel) + 0.5) * ratio - 0.5;
    first = std::max<Index>(0, static_cast<Index>(std::ceil(centre - radius)));
    float total = 0;
    for (Index k = first; k < from && static_cast<double>(k) < centre + radius; ++k)
      total +=
          weights.emplace_back(static_cast<float>(1 - std::abs(static_cast<double>(k) - centre) / radius));
    for (float& weight : weights) weight /= total;
  }
};

/// `out` has room for `to`, whose channels are the image's.
inline void scale_image(const Pixels& image, const ImageShape& to, unsigned char* out) {
  if (image.shape == to) {
    std::copy(image.values.begin(), image.values.end(), out);
    return;
  }
  List<Taps> across;
  for (Index x = 0; x < to.width; ++x) across.emplace_back(x, image.shape.width, to.width);
  List<float> row(image.shape.width * to.channels);
  for (Index y = 0; y < to.height; ++y) {
    const Taps down(y, image.shape.height, to.height);
    std::fill(row.begin(), row.end(), 0.5F);  // which rounds the result, since the weights sum to 1
    for (Index k = 0; k < down.weights.size(); ++k) {
      const unsigned char* const source = image.values.data() + (down.first + k) * row.size();
      for (Index j = 0; j < row.size(); ++j) row[j] += down.weights[k] * static_cast<float>(source[j]);
    }
    for (const Taps& taps : across) {
      for (Index c = 0; c < to.channels; ++c) {
        float sum = 0;
        for (Index k = 0; k < taps.weights.size(); ++k)
          sum += taps.weights[k] * row[(taps.first + k) * to.channels + c];
        *out++ = static_cast<unsigned char>(std::min(sum, 255.0F));
      }
    }
  }
}

}  // namespace lvq::io::detail
