#pragma once

// RecLVQ's convolutional encoder: a stack of dilated convolutions, the mean and the maximum of each layer
// over time, and a dense layer. A long series is averaged down after the first layer, so the others cost the
// same at any length.

#include "lvq/layers/encoder_options.hpp"
#include "lvq/layers/network.hpp"
#include "lvq/layers/series_convolution.hpp"

namespace lvq {

template <class T>
class ConvolutionEncoder {
 public:
  using Options = EncoderOptions;

  struct Tape {
    List<typename detail::ConvolutionStack<T>::Tape> series;
    detail::Buffer<T> statistics, input_slopes;
    typename Network<T>::Tape dense;
  };

  static Options resolved(const Options& given, const SeriesSizes& sizes) {
    Options full = given.for_kind(EncoderKind::convolution);
    full.layers = given.layers.value_or(5);
    full.latent = given.latent.value_or(64);
    full.filters = given.filters.value_or(32);
    full.span = given.span.value_or(sizes.median);
    full.stride = given.stride.value_or(detail::ceil_div(*full.span, 64));
    return full;
  }

  /// Dilations grow geometrically, to a sixteenth of the span. Allocates no weights.
  void configure(const Options& given, Index channels, Index /*classes*/) {
    const Options options = resolved(given, {.median = 1});
    const Index steps = *options.span / *options.stride;
    const double widest = std::max(2.0, static_cast<double>(steps) / 16);
    List<Index> dilations;
    for (Index i = 1; i < *options.layers; ++i) {
      const double share = static_cast<double>(i) / static_cast<double>(*options.layers - 1);
      dilations.push_back(std::lround(std::pow(widest, share)));
    }
    channels_ = channels;
    latent_ = *options.latent;
    stack_.configure(channels, *options.filters, *options.stride, dilations);
    dense_.configure({layer::Dense{latent_}}, shape());
  }

  Index latent_size() const { return latent_; }
  Index least_shard() const { return 4; }

  void start(Random random) {
    stack_.start(random);
    dense_.start(random);
  }

  void add_parameters(Parameters<T>& parameters) {
    const Index first = parameters.size();
    stack_.add_parameters(parameters, "encoder.convolution.");
    dense_.add_parameters(parameters, "encoder.dense.");
    for (Index i = first; i < parameters.size(); ++i) parameters[i].entry_step /= 2;  // a deep stack
  }

  void prepare() {
    stack_.prepare();
    dense_.prepare();
  }

  ConstView<T> forward(const detail::StepOrder& order, ConstView<T> x, Tape& tape, bool remember) const {
    const View<T> statistics = tape.statistics.shape(order.sequences(), stack_.statistics());
    tape.series.resize(remember ? order.sequences() : 1);
    detail::Buffer<T> steps;
    for (Index i = 0; i < order.sequences(); ++i) {
      order.gather(x, i, steps.shape(order.length(i), channels_));
      stack_.forward(steps.view(), tape.series[remember ? i : 0], statistics.row(i));
    }
    return dense_.forward(statistics, shape(), tape.dense,
                          remember ? LayerMode::differentiate : LayerMode::predict);
  }

  /// A series without a slope is passed over.
  ConstView<T> backward(const detail::StepOrder& order, View<T> slopes, Tape& tape,
                        GradientViews<T> gradients, const List<char>& input_wanted) const {
    const View<T> by_statistics = dense_.backward(tape.dense, slopes, gradients, true);
    const View<T> dx = tape.input_slopes.zeros(order.rows(), channels_);
    detail::Buffer<T> buffer;
    for (Index i = 0; i < order.sequences(); ++i) {
      if (kernel::largest(by_statistics.row(i), by_statistics.cols) == 0) continue;
      const View<T> steps = input_wanted[i] != 0 ? buffer.shape(order.length(i), channels_) : View<T>();
      stack_.backward(tape.series[i], by_statistics.row(i), {}, steps, gradients);
      order.scatter(steps, i, dx);
    }
    return dx;
  }

 private:
  ImageShape shape() const { return {1, 1, stack_.statistics()}; }

  Index channels_ = 0, latent_ = 0;
  detail::ConvolutionStack<T> stack_;
  Network<T> dense_;
};

}  // namespace lvq
