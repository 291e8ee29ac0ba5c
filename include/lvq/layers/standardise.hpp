#pragma once

// Centres each channel and divides it by its deviation, both taken from some training images at the start and
// then fixed. As an extractor's first layer it gives the filters the input that they learn best from, while
// the components in front of it stay images.

#include "lvq/layers/channels.hpp"
#include "lvq/layers/stage.hpp"

namespace lvq {
namespace detail {

template <class T>
class StandardiseStage final : public StageBase<StandardiseStage<T>, T> {
 public:
  explicit StandardiseStage(Index channels) : n_(channels) {}

  void start(Random& /*random*/) override {
    factors_.setZero(2, n_);
    std::fill_n(factors_.data(), n_, T{1});
  }

  /// A channel that hardly varies beside the others is not blown up.
  void observe(ConstView<T> x) override {
    const ConstView<T> pixels = x.reshaped(n_);
    Buffer<T> centred(pixels.rows, n_), buffer(2, n_);
    const View<T> moments = buffer.view();
    channel_moments(pixels, moments, centred.view());
    const T least = *std::max_element(moments.row(1), moments.row(1) + n_) / 100;
    for (Index c = 0; c < n_; ++c) {
      factors_(0, c) = least > static_cast<T>(1e-12) ? 1 / std::sqrt(std::max(moments(1, c), least)) : 1;
      factors_(1, c) = -moments(0, c) * factors_(0, c);
    }
  }

  void add_parameters(Parameters<T>& parameters, const std::string& prefix) override {
    parameters.push_back(
        {.name = prefix + "factor_and_shift", .value = &factors_, .rows = 2, .cols = n_, .constant = true});
  }

  void forward(Pass<T>& pass, View<T> y) const override {
    mix_channels(pass.x.reshaped(n_), {}, factors_, y.reshaped(n_));
  }

  void backward(Pass<T>& /*pass*/, View<T> dy, View<T> dx, GradientViews<T> /*gradients*/) const override {
    if (dx.empty()) return;
    Buffer<T> factors;
    std::copy_n(factors_.data(), n_, factors.zeros(2, n_).data);
    mix_channels(dy.reshaped(n_), {}, factors.view(), dx.reshaped(n_));
  }

 private:
  Index n_;
  Matrix<T> factors_;
};

}  // namespace detail

namespace layer {

struct Standardise {
  static constexpr std::string_view name = "standardise";

  template <class T>
  std::unique_ptr<Stage<T>> stage(const ImageShape& input) const {
    return std::make_unique<detail::StandardiseStage<T>>(input.channels);
  }
};

}  // namespace layer
}  // namespace lvq
