#pragma once

#include "lvq/layers/window.hpp"

namespace lvq {

namespace detail {

/// Calls visit(image, offset in the output, offset of the window's corner, offsets of its pixels from there).
template <class Visit>
void for_each_pool(const Window& window, const ImageShape& shape, Index images, const Visit& visit) {
  const Index c = shape.channels;
  List<Index> offsets;
  for (Index i = 0; i < window.height * window.width; ++i)
    offsets.push_back((i / window.width * shape.width + i % window.width) * c);
  const ImageShape grid = window.output(shape, c);
  for (Index image = 0; image < images; ++image) {
    for (Index y = 0; y < grid.height; ++y) {
      for (Index x = 0; x < grid.width; ++x)
        visit(image, (y * grid.width + x) * c, (y * shape.width + x) * window.stride * c, offsets);
    }
  }
}

}  // namespace detail

/// The maximum of each channel in each window; `which`, shaped as y, remembers where it was.
template <class T>
void max_pool(const Window& window, const ImageShape& shape, std::type_identity_t<ConstView<T>> x, View<T> y,
              View<T> which) {
  detail::for_each_pool(window, shape, x.rows, [&](Index i, Index out, Index in, const List<Index>& offsets) {
    kernel::dispatch(
        [&](auto cpu) { pool(cpu, &y(i, out), &which(i, out), &x(i, in), offsets, shape.channels); });
  });
}

/// Adds dy to dx at the maxima.
template <class T>
void max_pool_backward(const Window& window, const ImageShape& shape, std::type_identity_t<ConstView<T>> dy,
                       std::type_identity_t<ConstView<T>> which, View<T> dx) {
  detail::for_each_pool(
      window, shape, dx.rows, [&](Index i, Index out, Index in, const List<Index>& offsets) {
        kernel::dispatch(
            [&](auto cpu) { unpool(cpu, &dy(i, out), &which(i, out), &dx(i, in), offsets, shape.channels); });
      });
}

}  // namespace lvq
