#pragma once

#include "lvq/layers/linear.hpp"
#include "lvq/layers/window.hpp"

namespace lvq {

/// A linear map and a bias on every patch of an image. A dense layer is the case of one patch.
/// A filter's entries are ordered as a patch's: (y * width + x) * channels + c.
template <class T>
class Convolution {
 public:
  Convolution(const Window& window, const ImageShape& input, Index filters, bool unit_filters)
      : window_(window), inputs_(window.patch_size(input)), unit_filters_(unit_filters) {
    linear_.configure(filters, inputs_);
  }

  void start(Random& random) {
    linear_.start(1 / std::sqrt(static_cast<double>(inputs_)), random);
    bias_.setZero(1, linear_.outputs());
  }

  void add_parameters(Parameters<T>& parameters, const std::string& prefix) {
    parameters.push_back(linear_.parameter(prefix + "weights", unit_filters_));
    parameters.push_back(Linear<T>::encoder_parameter(prefix + "bias", bias_, 1, linear_.outputs()));
  }

  void prepare() { linear_.prepare(); }

  void forward(ConstView<T> x, const ImageShape& shape, View<T> y) const {
    for_each_group(x, shape, [&](Index first, Index count) {
      linear_.forward(window_.unfold(x.middle_rows(first, count), shape, patch_buffer()),
                      y.middle_rows(first, count).reshaped(linear_.outputs()),
                      kernel::repeated(bias_.data()));
    });
  }

  /// Adds to dx and to the gradients of the weights and the bias, where those are wanted.
  void backward(ConstView<T> x, const ImageShape& shape, ConstView<T> dy, View<T> dx,
                GradientViews<T> gradients) const {
    for_each_group(x, shape, [&](Index first, Index count) {
      const ConstView<T> pulls = dy.middle_rows(first, count).reshaped(linear_.outputs());
      if (!gradients[0].empty()) {
        Linear<T>::add_gradient(window_.unfold(x.middle_rows(first, count), shape, patch_buffer()), pulls,
                                gradients[0]);
      }
      add_column_sums(pulls, gradients[1]);
      if (dx.empty()) return;
      const View<T> patches = patch_buffer().shape(pulls.rows, inputs_);
      linear_.backward(pulls, patches, {});
      window_.fold(patches, shape, dx.middle_rows(first, count));
    });
  }

 private:
  static detail::Buffer<T>& patch_buffer() {
    thread_local detail::Buffer<T> buffer;
    return buffer;
  }

  /// As many images at a time as keep their patches in the cache.
  template <class Visit>
  void for_each_group(ConstView<T> x, const ImageShape& shape, const Visit& visit) const {
    const Index group = std::max<Index>(1, 120'000 / (window_.output(shape, inputs_).size()));
    for (Index first = 0; first < x.rows; first += group) visit(first, std::min(group, x.rows - first));
  }

  Window window_;
  Index inputs_;
  bool unit_filters_;
  Linear<T> linear_;
  Matrix<T> bias_;
};

}  // namespace lvq
