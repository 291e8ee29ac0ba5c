#pragma once

// Dropout (Srivastava et al. 2014): in training, each entry is zero with probability `rate`, and the others
// grow so that the mean stays.

#include "lvq/kernel/rows.hpp"
#include "lvq/layers/stage.hpp"

namespace lvq {
namespace detail {

template <class T>
class DropoutStage final : public StageBase<DropoutStage<T>, T> {
 public:
  explicit DropoutStage(double rate) : dropped_(static_cast<std::uint64_t>(rate * 65536)) {}

  bool in_place() const override { return true; }

  void forward(Pass<T>& pass, View<T> y) const override {
    if (pass.mode != LayerMode::train) return;
    const T gain = 65536 / static_cast<T>(65536 - dropped_);
    T* const mask = pass.saved[0].shape(y.rows, y.cols).data;
    std::uint64_t bits = 0;
    for (Index i = 0; i < y.rows * y.cols; ++i, bits >>= 16U) {
      if (i % 4 == 0) bits = pass.random.bits();
      mask[i] = static_cast<T>((bits & 0xFFFFU) >= dropped_) * gain;
    }
    kernel::multiply_entries(y.data, y.data, mask, y.rows * y.cols);
  }

  void backward(Pass<T>& pass, View<T> dy, View<T> /*dx*/, GradientViews<T> /*gradients*/) const override {
    if (pass.mode == LayerMode::train)
      kernel::multiply_entries(dy.data, dy.data, pass.saved[0].data(), dy.rows * dy.cols);
  }

 private:
  std::uint64_t dropped_;  // of 65,536
};

}  // namespace detail

namespace layer {

struct Dropout {
  static constexpr std::string_view name = "dropout";
  double rate = 0.2;

  void fields(const Archive& archive) { archive("rate", rate, {.limits = at_least(0).below(1)}); }

  template <class T>
  std::unique_ptr<Stage<T>> stage(const ImageShape& /*input*/) const {
    return std::make_unique<detail::DropoutStage<T>>(rate);
  }
};

}  // namespace layer
}  // namespace lvq
