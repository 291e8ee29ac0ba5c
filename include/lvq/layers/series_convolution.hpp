#pragma once

// Learned convolutions along a series, a row per step. They work on one series at a time, which stays in the
// cache from layer to layer.

#include "lvq/layers/linear.hpp"

namespace lvq::detail {

/// y_t = bias + sum_k W_k x_{t + (k - 2) dilation} over five taps, with zeros beyond the ends. A row of the
/// weights is one filter: its taps in turn, each over all inputs.
template <class T>
class DilatedConvolution {
 public:
  DilatedConvolution(Index filters, Index dilation) : filters_(filters), dilation_(dilation) {}

  void start(Random& random) {
    const double reach = 1 / std::sqrt(static_cast<double>(taps * filters_));
    weights_ = random.uniform<T>(filters_, taps * filters_, -reach, reach);
  }
  Parameter<T> parameter(const std::string& name) {
    return Linear<T>::encoder_parameter(name, weights_, filters_, taps * filters_);
  }

  void prepare() {
    for (Index k = 0; k < taps; ++k) {
      const ConstView<T> tap = ConstView<T>(weights_).middle_cols(k * filters_, filters_);
      forward_[k].pack(kernel::transposed(tap));
      backward_[k].pack(tap);
    }
  }

  void forward(ConstView<T> x, const T* bias, View<T> y) const {
    for_each_tap(x.rows, [&](Index k, Index in, Index out, Index count) {
      const View<T> sums = y.middle_rows(out, count);
      forward_[k].multiply(x.middle_rows(in, count), sums, in == out ? kernel::repeated(bias) : sums);
    });
  }

  /// Adds to dx and to the weights' gradient.
  void backward(ConstView<T> x, ConstView<T> dy, View<T> dx, GradientViews<T> gradients) const {
    const View<T> gradient = gradients.of(weights_);
    for_each_tap(x.rows, [&](Index k, Index in, Index out, Index count) {
      const ConstView<T> slopes = dy.middle_rows(out, count);
      backward_[k].multiply(slopes, dx.middle_rows(in, count), dx.middle_rows(in, count));
      if (gradient.empty()) return;
      kernel::multiply_add(kernel::transposed(slopes), x.middle_rows(in, count),
                           gradient.middle_cols(k * filters_, filters_));
    });
  }

 private:
  static constexpr Index taps = 5;

  /// Visits the rows that each tap joins; the middle one, which has them all, comes first.
  template <class Visit>
  void for_each_tap(Index steps, const Visit& visit) const {
    for (const Index k : {2, 0, 1, 3, 4}) {
      const Index shift = (k - taps / 2) * dilation_, count = steps - std::abs(shift);
      if (count > 0) visit(k, std::max<Index>(shift, 0), std::max<Index>(-shift, 0), count);
    }
  }

  Index filters_, dilation_;
  Matrix<T> weights_;
  kernel::Packed<T> forward_[taps], backward_[taps];
};

/// The first layer reads nine steps of the series and of its differences, with the end values repeated
/// outwards, and its outputs are averaged over `stride` steps. Each later one adds a dilated convolution to
/// its input. All have swish, and the mean and the maximum of each are the stack's statistics.
template <class T>
class ConvolutionStack {
 public:
  /// What one series leaves for the way back.
  struct Tape {
    Buffer<T> input, slopes, outputs, peak_steps;
  };

  /// There is a dilation for each layer after the first. Allocates no weights.
  void configure(Index channels, Index filters, Index stride, const List<Index>& dilations) {
    channels_ = channels;
    filters_ = filters;
    stride_ = stride;
    first_.configure(filters, first_taps * 2 * channels);
    later_.clear();
    for (const Index dilation : dilations) later_.emplace_back(filters, dilation);
  }

  Index statistics() const { return 2 * layers() * filters_; }

  void start(Random& random) {
    first_.start(0.6 / std::sqrt(static_cast<double>(first_taps * 2 * channels_)), random);
    for (DilatedConvolution<T>& layer : later_) layer.start(random);
    biases_.setZero(layers(), filters_);
  }

  void add_parameters(Parameters<T>& parameters, const std::string& prefix) {
    parameters.push_back(first_.parameter(prefix + "0.weights"));
    for (Index i = 1; i < layers(); ++i)
      parameters.push_back(later_[i - 1].parameter(concat(prefix, i, ".weights")));
    parameters.push_back(Linear<T>::encoder_parameter(prefix + "biases", biases_, layers(), filters_));
  }

  void prepare() {
    first_.prepare();
    for (DilatedConvolution<T>& layer : later_) layer.prepare();
  }

  /// Writes the statistics, and returns the last layer's outputs, which are on the tape.
  ConstView<T> forward(ConstView<T> x, Tape& tape, T* statistics) const {
    const Index coarse = ceil_div(x.rows, stride_);
    tape.slopes.shape(x.rows + later_.size() * coarse, filters_);
    tape.outputs.shape(layers() * coarse, filters_);
    tape.peak_steps.shape(layers(), filters_);
    widen(x, tape.input.shape(x.rows + first_taps - 1, 2 * channels_));
    for (Index i = 0; i < layers(); ++i) {
      const kernel::SeriesLayer<T> layer = layer_on(tape, i, statistics);
      if (i == 0) first_.forward(windows(tape), layer.sums, kernel::repeated(biases_.data()));
      if (i > 0) later_[i - 1].forward(layer.skip, &biases_(i, 0), layer.sums);
      kernel::dispatch([&](auto cpu) { series_layer_forward(cpu, layer); });
    }
    return tape.outputs.view().middle_rows(later_.size() * coarse, coarse);
  }

  /// From the gradients for the statistics and for the outputs, which is overwritten or may be empty. Sets
  /// dx, if that is wanted.
  void backward(Tape& tape, T* statistics, View<T> dy, View<T> dx, GradientViews<T> gradients) const {
    const View<T> bias_gradient = gradients.of(biases_);
    Buffer<T> own(tape.outputs.view().rows / layers(), filters_);
    for (Index i = layers() - 1; i >= 0; --i) {
      kernel::SeriesLayer<T> layer = layer_on(tape, i, statistics);
      const ConstView<T> x = layer.skip;
      layer.pooled = std::exchange(dy, own.view());
      if (i > 0) layer.skip = dy;
      T* const bias = bias_gradient.empty() ? nullptr : bias_gradient.row(i);
      kernel::dispatch([&](auto cpu) { series_layer_backward(cpu, layer, bias); });
      if (i > 0) later_[i - 1].backward(x, layer.sums, dy, gradients);
    }
    const ConstView<T> slopes = layer_on(tape, 0, statistics).sums;
    first_.add_gradient(windows(tape), slopes, gradients);
    if (!dx.empty()) input_gradient(slopes, dx);
  }

 private:
  static constexpr Index first_taps = 9;

  Index layers() const { return later_.size() + 1; }

  kernel::SeriesLayer<T> layer_on(Tape& tape, Index i, T* statistics) const {
    const View<T> slopes = tape.slopes.view(), outputs = tape.outputs.view();
    const Index coarse = outputs.rows / layers(), steps = slopes.rows - later_.size() * coarse;
    return {i == 0 ? slopes.middle_rows(0, steps) : slopes.middle_rows(steps + (i - 1) * coarse, coarse),
            i == 0 ? stride_ : 1,
            outputs.middle_rows(i * coarse, coarse),
            i == 0 ? View<T>() : outputs.middle_rows((i - 1) * coarse, coarse),
            statistics + 2 * i * filters_,
            tape.peak_steps.view().row(i)};
  }

  /// The step that stands in row r of the widened series.
  static Index step_of(Index r, Index steps) { return std::clamp<Index>(r - first_taps / 2, 0, steps - 1); }

  void widen(ConstView<T> x, View<T> wide) const {
    for (Index r = 0; r < wide.rows; ++r) {
      const T *now = x.row(step_of(r, x.rows)), *before = x.row(step_of(r - 1, x.rows));
      for (Index c = 0; c < channels_; ++c) {
        wide(r, c) = now[c];
        wide(r, channels_ + c) = now[c] - before[c];
      }
    }
  }

  /// A row for each step, with all that the first layer reads there. The rows overlap in memory.
  ConstView<T> windows(const Tape& tape) const {
    const ConstView<T> wide = tape.input.view();
    return {wide.data, wide.rows - first_taps + 1, first_taps * wide.cols, wide.cols};
  }

  void input_gradient(ConstView<T> slopes, View<T> dx) const {
    Buffer<T> by_window(dx.rows, first_taps * 2 * channels_), buffer;
    first_.backward(slopes, by_window.view(), {});
    const View<T> wide = buffer.zeros(dx.rows + first_taps - 1, 2 * channels_);
    for (Index t = 0; t < dx.rows; ++t) {
      const T* const window = by_window.view().row(t);
      for (Index j = 0; j < first_taps * wide.cols; ++j) wide.row(t)[j] += window[j];
    }
    dx.fill(0);
    for (Index r = 0; r < wide.rows; ++r) {
      T *now = dx.row(step_of(r, dx.rows)), *before = dx.row(step_of(r - 1, dx.rows));
      for (Index c = 0; c < channels_; ++c) {
        now[c] += wide(r, c) + wide(r, channels_ + c);
        before[c] -= wide(r, channels_ + c);
      }
    }
  }

  Index channels_ = 0, filters_ = 0, stride_ = 1;
  Linear<T> first_;
  List<DilatedConvolution<T>> later_;
  Matrix<T> biases_;  // a row per layer
};

}  // namespace lvq::detail
