#pragma once

#include "lvq/layers/stage.hpp"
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

/// The maximum of each channel in each window; `which`, shaped as y, remembers where it was.
template <class T>
void max_pool(const Window& window, const ImageShape& shape, std::type_identity_t<ConstView<T>> x, View<T> y,
              View<T> which) {
  for_each_pool(window, shape, x.rows, [&](Index i, Index out, Index in, const List<Index>& offsets) {
    kernel::dispatch(
        [&](auto cpu) { pool(cpu, &y(i, out), &which(i, out), &x(i, in), offsets, shape.channels); });
  });
}

/// Adds dy to dx at the maxima.
template <class T>
void max_pool_backward(const Window& window, const ImageShape& shape, std::type_identity_t<ConstView<T>> dy,
                       std::type_identity_t<ConstView<T>> which, View<T> dx) {
  for_each_pool(window, shape, dx.rows, [&](Index i, Index out, Index in, const List<Index>& offsets) {
    kernel::dispatch(
        [&](auto cpu) { unpool(cpu, &dy(i, out), &which(i, out), &dx(i, in), offsets, shape.channels); });
  });
}

template <class T>
class MaxPoolStage final : public StageBase<MaxPoolStage<T>, T> {
 public:
  explicit MaxPoolStage(const Window& window) : window_(window) {}

  ImageShape output_shape(const ImageShape& input) const override {
    return window_.checked_output(input, input.channels);
  }
  Index stride() const override { return window_.stride; }
  std::optional<kernel::Finish> as_finish() const override {
    if (window_.height != 2 || window_.stride != 2) return std::nullopt;
    return kernel::Finish{.pools = true};
  }

  void forward(Pass<T>& pass, View<T> y) const override {
    max_pool(window_, pass.shape, pass.x, y, pass.saved[0].shape(y.rows, y.cols));
  }

  void backward(Pass<T>& pass, View<T> dy, View<T> dx, GradientViews<T> /*gradients*/) const override {
    if (dx.empty()) return;
    dx.fill(0);
    max_pool_backward(window_, pass.shape, dy, pass.saved[0].view(), dx);
  }

 private:
  Window window_;
};

}  // namespace detail

namespace layer {

struct MaxPool {
  static constexpr std::string_view name = "max-pool";
  Index size = 2;
  std::optional<Index> stride = {};  ///< by default the size

  void fields(const Archive& archive) {
    archive("size", size, {.limits = at_least(1).at_most(1 << 20)});
    archive("stride", stride, {.limits = at_least(1).at_most(1 << 20)});
  }

  template <class T>
  std::unique_ptr<Stage<T>> stage(const ImageShape& /*input*/) const {
    return std::make_unique<detail::MaxPoolStage<T>>(detail::Window{size, size, stride.value_or(size)});
  }
};

}  // namespace layer
}  // namespace lvq
