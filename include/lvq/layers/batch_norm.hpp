#pragma once

// Batch normalisation (Ioffe and Szegedy 2015): y = gain (x - mean) / deviation + bias for each channel. In
// training, the mean and the deviation are those of a pass's images, at least 16 where the batch has them
// (Hoffer et al. 2017); otherwise they are running averages of those.

#include "lvq/layers/linear.hpp"
#include "lvq/layers/stage.hpp"

namespace lvq {
namespace detail {

template <class T>
class BatchNormStage final : public StageBase<BatchNormStage<T>, T> {
 public:
  explicit BatchNormStage(Index channels) : n_(channels) {}

  bool in_place() const override { return true; }
  Index least_images() const override { return 16; }

  void start(Random& /*random*/) override {
    affine_.setZero(2, n_);
    running_.setZero(2, n_ + 1);
    std::fill_n(&affine_(0, 0), n_, T{1});
    std::fill_n(&running_(1, 0), n_, T{1});
  }

  void add_parameters(Parameters<T>& parameters, const std::string& prefix) override {
    parameters.push_back(Linear<T>::encoder_parameter(prefix + "gain_and_bias", affine_, 2, n_));
    parameters.push_back({.name = prefix + "mean_and_variance",
                          .value = &running_,
                          .rows = 2,
                          .cols = n_ + 1,
                          .role = Role::statistic});
  }

  void forward(Pass<T>& pass, View<T> y) const override {
    const View<T> pixels = y.reshaped(n_), own = pass.saved[1].zeros(3, n_);  // mean, variance, 1 / deviation
    if (own_statistics(pass, pixels)) {
      const T share = 1 / static_cast<T>(pixels.rows);
      for (Index i = 0; i < pixels.rows; ++i) kernel::add_scaled(own.row(0), share, pixels.row(i), n_);
      for (Index i = 0; i < pixels.rows; ++i) {
        kernel::difference(own.row(2), T{1}, pixels.row(i), own.row(0), n_);
        kernel::multiply_entries(own.row(2), own.row(2), own.row(2), n_);
        kernel::add_scaled(own.row(1), share, own.row(2), n_);
      }
    } else {
      ConstView<T>(running_).middle_cols(0, n_).copy_to(own);
    }
    for (Index c = 0; c < n_; ++c)
      own(2, c) = 1 / std::sqrt(std::max(own(1, c), T{0}) + static_cast<T>(1e-5));
    const View<T> normalised =
        pass.mode != LayerMode::predict ? pass.saved[0].shape(pixels.rows, n_) : pixels;
    for (Index i = 0; i < pixels.rows; ++i) {
      kernel::difference(normalised.row(i), T{1}, pixels.row(i), own.row(0), n_);
      kernel::multiply_entries(normalised.row(i), normalised.row(i), own.row(2), n_);
      kernel::multiply_entries(pixels.row(i), normalised.row(i), &affine_(0, 0), n_);
      kernel::add_scaled(pixels.row(i), T{1}, &affine_(1, 0), n_);
    }
  }

  /// With z the normalised input, dx = gain / deviation (dy - mean(dy) - z mean(z dy)); the means come from
  /// the images' own statistics only.
  void backward(Pass<T>& pass, View<T> dy, View<T> /*dx*/, GradientViews<T> gradients) const override {
    const View<T> slopes = dy.reshaped(n_), z = pass.saved[0].view(), own = pass.saved[1].view();
    Buffer<T> buffer;
    const View<T> sums = buffer.zeros(4, n_);  // of z dy and of dy, the factor, and a spare row
    for (Index i = 0; i < slopes.rows; ++i) {
      kernel::multiply_entries(sums.row(3), slopes.row(i), z.row(i), n_);
      kernel::add_scaled(sums.row(0), T{1}, sums.row(3), n_);
      kernel::add_scaled(sums.row(1), T{1}, slopes.row(i), n_);
    }
    if (const View<T> gradient = gradients.of(affine_); !gradient.empty())
      kernel::add_scaled(gradient.data, T{1}, sums.data, 2 * n_);
    const auto count = static_cast<T>(slopes.rows);
    kernel::multiply_entries(sums.row(2), &affine_(0, 0), own.row(2), n_);
    for (Index i = 0; i < slopes.rows; ++i) {
      if (own_statistics(pass, slopes)) {
        kernel::multiply_entries(sums.row(3), z.row(i), sums.row(0), n_);
        kernel::add_scaled(sums.row(3), T{1}, sums.row(1), n_);
        kernel::add_scaled(slopes.row(i), -1 / count, sums.row(3), n_);
      }
      kernel::multiply_entries(slopes.row(i), slopes.row(i), sums.row(2), n_);
    }
    const View<T> totals = gradients.of(running_);
    for (Index r = 0; r < totals.rows && own_statistics(pass, slopes); ++r) {
      kernel::add_scaled(totals.row(r), count, own.row(r), n_);
      totals(r, n_) += count;
    }
  }

 private:
  static bool own_statistics(const Pass<T>& pass, View<T> pixels) {
    return pass.mode == LayerMode::train && pixels.rows >= 4;
  }

  Index n_;
  Matrix<T> affine_, running_;
};

}  // namespace detail

namespace layer {

struct BatchNorm {
  static constexpr std::string_view name = "batch-norm";

  template <class T>
  std::unique_ptr<Stage<T>> stage(const ImageShape& input) const {
    return std::make_unique<detail::BatchNormStage<T>>(input.channels);
  }
};

}  // namespace layer
}  // namespace lvq
