#pragma once

#include "lvq/kernel/rows.hpp"
#include "lvq/layers/stage.hpp"

namespace lvq {
namespace detail {

template <class T>
class ActivationStage final : public StageBase<ActivationStage<T>, T> {
 public:
  explicit ActivationStage(bool swish) : swish_(swish) {}

  bool in_place() const override { return true; }
  std::optional<kernel::Finish> as_finish() const override {
    return kernel::Finish{swish_ ? kernel::Activation::swish : kernel::Activation::relu};
  }

  void forward(Pass<T>& pass, View<T> y) const override {
    T* const slopes = pass.mode != LayerMode::predict ? pass.saved[0].shape(y.rows, y.cols).data : nullptr;
    kernel::dispatch([&](auto cpu) { activate(cpu, swish_, y.data, slopes, y.rows * y.cols); });
  }

  void backward(Pass<T>& pass, View<T> dy, View<T> /*dx*/, GradientViews<T> /*gradients*/) const override {
    kernel::multiply_entries(dy.data, dy.data, pass.saved[0].data(), dy.rows * dy.cols);
  }

 private:
  bool swish_;
};

}  // namespace detail

namespace layer {

/// max(x, 0)
struct Relu {
  static constexpr std::string_view name = "relu";

  template <class T>
  std::unique_ptr<Stage<T>> stage(const ImageShape& /*input*/) const {
    return std::make_unique<detail::ActivationStage<T>>(false);
  }
};

/// x sigmoid(x)
struct Swish {
  static constexpr std::string_view name = "swish";

  template <class T>
  std::unique_ptr<Stage<T>> stage(const ImageShape& /*input*/) const {
    return std::make_unique<detail::ActivationStage<T>>(true);
  }
};

}  // namespace layer
}  // namespace lvq
