#pragma once

// What the image layers pass to their loops.

#include "lvq/core/list.hpp"

namespace lvq::kernel {

enum class Activation { none, relu, swish };

/// What a convolution may do to its outputs while they are still in registers, in this order.
struct Finish {
  Activation activation = Activation::none;
  bool pools = false;  ///< the maximum of 2 x 2 pixels, at a stride of 2
};

namespace winograd {

/// A linear map between squares of these sides, which sets its result or adds it.
template <int from_side, int to_side, bool adding = false>
struct Map {
  static constexpr int from = from_side, to = to_side;
  static constexpr bool adds = adding;
};
using Filter = Map<3, 6>;
using FilterGradient = Map<6, 3, true>;
using Input = Map<6, 6>;
using InputGradient = Map<6, 6, true>;
using Output = Map<6, 4>;
using OutputGradient = Map<4, 6>;

/// A square whose pixels lie `step` entries apart.
template <class T>
struct Spaced {
  T* data;
  Index step;

  [[gnu::always_inline]] T* operator[](Index pixel) const { return data + pixel * step; }
};

/// The outputs of one tile that lie inside the image.
template <class T>
struct Outputs {
  T* values = nullptr;
  T* slopes = nullptr;  ///< of the activation; null unless a backward pass follows
  T* places = nullptr;  ///< of the maxima in their windows; also null without pooling
  Index count = 0;
  Index corner[16];  ///< of each one's window among the tile's 4 x 4 pixels
  Index offset[16];  ///< of each in the three arrays
};

}  // namespace winograd
}  // namespace lvq::kernel
