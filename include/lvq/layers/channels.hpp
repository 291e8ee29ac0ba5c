#pragma once

// Sums and affine maps for each channel, on views with a row per pixel.

#include "lvq/core/buffer.hpp"
#include "lvq/kernel/dispatch.hpp"

namespace lvq::detail {

template <class T>
using Pixels = std::type_identity_t<ConstView<T>>;

/// Adds each channel's sum of a, or of a * b if there is a b.
template <class T>
void add_channel_sums(Pixels<T> a, Pixels<T> b, T* sums) {
  kernel::dispatch([&](auto cpu) { sum_columns(cpu, a, b, sums); });
}

/// out = a * factors[0] + factors[1], plus b * factors[2] if there is a b.
template <class T>
void mix_channels(Pixels<T> a, Pixels<T> b, Pixels<T> factors, View<T> out) {
  kernel::dispatch([&](auto cpu) { mix_columns(cpu, a, b, factors, out); });
}

/// centred = x - mean
template <class T>
void centre_channels(Pixels<T> x, const T* mean, View<T> centred) {
  Buffer<T> buffer;
  const View<T> factors = buffer.shape(2, x.cols);
  for (Index c = 0; c < x.cols; ++c) factors(0, c) = 1, factors(1, c) = -mean[c];
  mix_channels(x, {}, factors, centred);
}

/// Writes the channels' means and variances to the two rows of `moments`, and x - mean to `centred`.
template <class T>
void channel_moments(Pixels<T> x, View<T> moments, View<T> centred) {
  moments.fill(0);
  add_channel_sums(x, {}, moments.row(0));
  for (Index c = 0; c < x.cols; ++c) moments(0, c) /= static_cast<T>(x.rows);
  centre_channels(x, moments.row(0), centred);
  add_channel_sums(centred, centred, moments.row(1));
  for (Index c = 0; c < x.cols; ++c) moments(1, c) /= static_cast<T>(x.rows);
}

}  // namespace lvq::detail
