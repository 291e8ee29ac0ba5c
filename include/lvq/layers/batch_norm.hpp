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

  void observe(ConstView<T> x) override {
    const ConstView<T> pixels = x.reshaped(n_);
    if (pixels.rows < least_pixels) return;
    Buffer<T> centred(pixels.rows, n_);
    channel_moments(pixels, View<T>(running_).middle_cols(0, n_), centred.view());
  }

  void forward(Pass<T>& pass, View<T> y) const override {
    const View<T> pixels = y.reshaped(n_), own = pass.saved[1].shape(3, n_);  // mean, variance, 1 / deviation
    const View<T> centred = pass.mode != LayerMode::predict ? pass.saved[0].shape(pixels.rows, n_) : pixels;
    if (own_statistics(pass, pixels)) {
      channel_moments(pixels, own.middle_rows(0, 2), centred);
    } else {
      ConstView<T>(running_).middle_cols(0, n_).copy_to(own);
      centre_channels(pixels, own.row(0), centred);
    }
    Buffer<T> buffer;
    const View<T> factors = buffer.shape(2, n_);
    for (Index c = 0; c < n_; ++c) {
      own(2, c) = 1 / std::sqrt(std::max(own(1, c), T{0}) + static_cast<T>(1e-5));
      factors(0, c) = affine_(0, c) * own(2, c);
      factors(1, c) = affine_(1, c);
    }
    mix_channels(centred, {}, factors, pixels);
  }

  /// With z the normalised input, dx = gain / deviation (dy - mean(dy) - z mean(z dy)); the means come from
  /// the images' own statistics only.
  void backward(Pass<T>& pass, View<T> dy, View<T> /*dx*/, GradientViews<T> gradients) const override {
    const View<T> slopes = dy.reshaped(n_), centred = pass.saved[0].view(), own = pass.saved[1].view();
    Buffer<T> buffers[2];
    const View<T> sums = buffers[0].zeros(2, n_), factors = buffers[1].shape(3, n_);  // of z dy and of dy
    add_channel_sums(slopes, centred, sums.row(0));
    add_channel_sums(slopes, {}, sums.row(1));
    const auto count = static_cast<T>(slopes.rows);
    const T share = own_statistics(pass, slopes) ? 1 / count : 0;
    for (Index c = 0; c < n_; ++c) {
      sums(0, c) *= own(2, c);
      factors(0, c) = affine_(0, c) * own(2, c);
      factors(1, c) = -share * factors(0, c) * sums(1, c);
      factors(2, c) = -share * factors(0, c) * sums(0, c) * own(2, c);
    }
    if (const View<T> gradient = gradients.of(affine_); !gradient.empty())
      kernel::add_scaled(gradient.data, T{1}, sums.data, 2 * n_);
    mix_channels(slopes, centred, factors, slopes);
    const View<T> totals = gradients.of(running_);
    for (Index r = 0; r < totals.rows && own_statistics(pass, slopes); ++r) {
      kernel::add_scaled(totals.row(r), count, own.row(r), n_);
      totals(r, n_) += count;
    }
  }

 private:
  static constexpr Index least_pixels = 4;

  static bool own_statistics(const Pass<T>& pass, View<T> pixels) {
    return pass.mode == LayerMode::train && pixels.rows >= least_pixels;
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
