#pragma once

#include "lvq/layers/linear.hpp"
#include "lvq/layers/stage.hpp"
#include "lvq/layers/window.hpp"

namespace lvq {
namespace detail {

/// A linear map and a bias on every patch of an image. A dense layer is the case of one patch.
/// A filter's entries are ordered as a patch's: (y * width + x) * channels + c.
template <class T>
class ConvolutionStage final : public StageBase<ConvolutionStage<T>, T> {
 public:
  ConvolutionStage(const Window& window, const ImageShape& input, Index filters, bool unit_filters,
                   bool dense)
      : window_(window), inputs_(window.patch_size(input)), unit_filters_(unit_filters), dense_(dense) {
    linear_.configure(filters, inputs_);
  }

  ImageShape output_shape(const ImageShape& input) const override {
    require(!dense_ || window_.covers(input), "is dense over ", window_.height, "x", window_.width,
            " pixels, so it cannot take an input of ", input);
    return window_.checked_output(input, linear_.outputs());
  }
  Index stride() const override { return window_.stride; }

  void start(Random& random) override {
    linear_.start(1 / std::sqrt(static_cast<double>(inputs_)), random);
    bias_.setZero(1, linear_.outputs());
  }

  void add_parameters(Parameters<T>& parameters, const std::string& prefix) override {
    parameters.push_back(linear_.parameter(prefix + "weights", unit_filters_));
    parameters.push_back(Linear<T>::encoder_parameter(prefix + "bias", bias_, 1, linear_.outputs()));
  }

  void prepare() override { linear_.prepare(); }

  void forward(Pass<T>& pass, View<T> y) const override {
    Buffer<T> buffer;
    for_each_group(pass.x, pass.shape, [&](Index first, Index count) {
      linear_.forward(window_.unfold(pass.x.middle_rows(first, count), pass.shape, buffer),
                      y.middle_rows(first, count).reshaped(linear_.outputs()),
                      kernel::repeated(bias_.data()));
    });
  }

  void backward(Pass<T>& pass, View<T> dy, View<T> dx, GradientViews<T> gradients) const override {
    Buffer<T> buffer;
    for_each_group(pass.x, pass.shape, [&](Index first, Index count) {
      const ConstView<T> slopes = dy.middle_rows(first, count).reshaped(linear_.outputs());
      if (linear_.learns(gradients))
        linear_.add_gradient(window_.unfold(pass.x.middle_rows(first, count), pass.shape, buffer), slopes,
                             gradients);
      add_column_sums(slopes, gradients.of(bias_));
      if (dx.empty()) return;
      const View<T> patches = buffer.shape(slopes.rows, inputs_);
      linear_.backward(slopes, patches, {});
      dx.middle_rows(first, count).fill(0);
      window_.fold(patches, pass.shape, dx.middle_rows(first, count));
    });
  }

 private:
  /// As many images at a time as keep their patches in the cache.
  template <class Visit>
  void for_each_group(ConstView<T> x, const ImageShape& shape, const Visit& visit) const {
    const Index group = std::max<Index>(1, 120'000 / (window_.output(shape, inputs_).size()));
    for (Index first = 0; first < x.rows; first += group) visit(first, std::min(group, x.rows - first));
  }

  Window window_;
  Index inputs_;
  bool unit_filters_, dense_;
  Linear<T> linear_;
  Matrix<T> bias_;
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
    return std::make_unique<detail::ConvolutionStage<T>>(detail::Window{size, size, stride, padding}, input,
                                                         filters, unit_filters, false);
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
