#pragma once

#include "lvq/layers/winograd.hpp"

namespace lvq {
namespace detail {

/// A linear map and a bias on every patch of an image. A dense layer is the case of one patch.
template <class T>
class ConvolutionStage final : public StageBase<ConvolutionStage<T>, T> {
 public:
  ConvolutionStage(const Window& window, const ImageShape& input, Index filters, bool unit_filters,
                   bool dense)
      : window_(window), dense_(dense), filters_(filters, window.patch_size(input), unit_filters) {}

  ImageShape output_shape(const ImageShape& input) const override {
    require(!dense_ || window_.covers(input), "is dense over ", window_.height, "x", window_.width,
            " pixels, so it cannot take an input of ", input);
    return window_.checked_output(input, filters_.count);
  }
  Index stride() const override { return window_.stride; }

  void start(Random& random) override { filters_.start(random); }
  void add_parameters(Parameters<T>& parameters, const std::string& prefix) override {
    filters_.add_parameters(parameters, prefix);
  }

  void prepare() override {
    forward_.pack(kernel::transposed(filters_.weights));
    backward_.pack(filters_.weights);
  }

  void forward(Pass<T>& pass, View<T> y) const override {
    Buffer<T> buffer;
    for_each_group(indices(y.rows), pass.shape, [&](Index first, Index count) {
      forward_.multiply(window_.unfold(pass.x.middle_rows(first, count), pass.shape, buffer),
                        y.middle_rows(first, count).reshaped(filters_.count),
                        kernel::repeated(filters_.bias.data()));
    });
  }

  void backward(Pass<T>& pass, View<T> dy, View<T> dx, GradientViews<T> gradients) const override {
    Buffer<T> buffer;
    const List<Index> images = dense_ ? indices(dy.rows) : rows_with_gradient(dy, dx);
    for_each_group(images, pass.shape, [&](Index first, Index count) {
      const ConstView<T> slopes = dy.middle_rows(first, count).reshaped(filters_.count);
      if (const View<T> gradient = gradients.of(filters_.weights); !gradient.empty()) {
        kernel::multiply_add(kernel::transposed(slopes),
                             window_.unfold(pass.x.middle_rows(first, count), pass.shape, buffer), gradient);
      }
      add_column_sums(slopes, gradients.of(filters_.bias));
      if (dx.empty()) return;
      const View<T> patches = buffer.shape(slopes.rows, filters_.size);
      backward_.multiply(slopes, patches);
      dx.middle_rows(first, count).fill(0);
      window_.fold(patches, pass.shape, dx.middle_rows(first, count));
    });
  }

 private:
  /// As many consecutive images at a time as keep their patches in the cache.
  template <class Visit>
  void for_each_group(const List<Index>& images, const ImageShape& shape, const Visit& visit) const {
    const Index most = 120'000 / window_.output(shape, filters_.size + filters_.count).size();
    for (Index i = 0, count = 1; i < images.size(); i += std::exchange(count, 1)) {
      while (count < most && i + count < images.size() && images[i + count] == images[i] + count) ++count;
      visit(images[i], count);
    }
  }

  Window window_;
  bool dense_;
  Filters<T> filters_;
  kernel::Packed<T> forward_, backward_;
};

}  // namespace detail

namespace layer {

struct Convolution {
  static constexpr std::string_view name = "convolution";
  Index filters = 32;
  Index size = 3;
  Index stride = 1;
  Index padding = 0;
  bool unit_filters = true;  ///< each filter, but not its bias, is scaled to length 1 after each step

  void fields(const Archive& archive) {
    const Option side = {.limits = at_least(1).at_most(1 << 20)};
    archive("filters", filters, side);
    archive("size", size, side);
    archive("stride", stride, side);
    archive("padding", padding, {.limits = at_least(0).below(static_cast<double>(size))});
    archive("unit_filters", unit_filters);
  }

  template <class T>
  std::unique_ptr<Stage<T>> stage(const ImageShape& input) const {
    const detail::Window window = {size, size, stride, padding};
    if (detail::WinogradStage<T>::suits(window, input.channels, filters))
      return std::make_unique<detail::WinogradStage<T>>(window, input.channels, filters, unit_filters);
    return std::make_unique<detail::ConvolutionStage<T>>(window, input, filters, unit_filters, false);
  }
};

/// Connects all of its input to each unit.
struct Dense {
  static constexpr std::string_view name = "dense";
  Index units = 64;

  void fields(const Archive& archive) { archive("units", units, {.limits = at_least(1).at_most(1 << 20)}); }

  template <class T>
  std::unique_ptr<Stage<T>> stage(const ImageShape& input) const {
    return std::make_unique<detail::ConvolutionStage<T>>(detail::Window{input.height, input.width}, input,
                                                         units, false, true);
  }
};

}  // namespace layer
}  // namespace lvq
