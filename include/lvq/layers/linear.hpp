#pragma once

#include "lvq/core/parameter.hpp"
#include "lvq/core/random.hpp"
#include "lvq/kernel/product.hpp"
#include "lvq/layers/channels.hpp"

namespace lvq::detail {

/// y = x W', with a row of W per output.
template <class T>
class Linear {
 public:
  void configure(Index outputs, Index inputs) {
    outputs_ = outputs;
    inputs_ = inputs;
  }

  /// Uniform weights with the given standard deviation.
  void start(double deviation, Random& random) {
    weights_ = random.uniform<T>(outputs_, inputs_, -std::sqrt(3.0) * deviation, std::sqrt(3.0) * deviation);
  }

  void prepare() {
    forward_.pack(kernel::transposed(weights_));
    backward_.pack(weights_);
  }

  /// y = start + x W'
  void forward(ConstView<T> x, View<T> y, ConstView<T> start) const { forward_.multiply(x, y, start); }
  /// dx = start + dy W
  void backward(ConstView<T> dy, View<T> dx, ConstView<T> start) const { backward_.multiply(dy, dx, start); }

  bool learns(GradientViews<T> gradients) const { return !gradients.of(weights_).empty(); }
  /// dW += dy' x
  void add_gradient(ConstView<T> x, ConstView<T> dy, GradientViews<T> gradients) const {
    if (!learns(gradients)) return;
    kernel::multiply_add(kernel::transposed(dy), x, gradients.of(weights_));
  }

  Parameter<T> parameter(const std::string& name, bool unit_rows = false) {
    return encoder_parameter(name, weights_, outputs_, inputs_, unit_rows);
  }

  /// At the default rate, Adam moves a layer's weight by 0.003.
  static Parameter<T> encoder_parameter(const std::string& name, Matrix<T>& value, Index rows, Index cols,
                                        bool unit_rows = false) {
    return {.name = name,
            .value = &value,
            .rows = rows,
            .cols = cols,
            .role = Role::encoder,
            .entry_step = 0.15,
            .unit_block = unit_rows ? 1 : 0};
  }

  Index outputs() const { return outputs_; }

 private:
  Index outputs_ = 0, inputs_ = 0;
  Matrix<T> weights_;
  kernel::Packed<T> forward_, backward_;
};

/// A bias's gradient: adds the rows of dy to the one row of `gradient`, if that is wanted.
template <class T>
void add_column_sums(std::type_identity_t<ConstView<T>> dy, View<T> gradient) {
  if (!gradient.empty()) add_channel_sums(dy, {}, gradient.data);
}

}  // namespace lvq::detail
