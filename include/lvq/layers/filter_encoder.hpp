#pragma once

// RecLVQ's encoder of fixed random filters: their features as z-scores, and a learned linear map to one
// coordinate per class. That map is a metric of low rank on the features, as GMLVQ's is. RecLvq starts it in
// closed form. Nothing flows back to the series, so the prototypes are latent vectors.

#include "lvq/layers/encoder_options.hpp"
#include "lvq/layers/linear.hpp"
#include "lvq/layers/random_filters.hpp"

namespace lvq {

template <class T>
class FilterEncoder {
 public:
  using Options = EncoderOptions;

  struct Tape {
    detail::Buffer<T> features, latent;
  };

  static Options resolved(const Options& given, const SeriesSizes& sizes) {
    Options full = given.for_kind(EncoderKind::filters);
    full.filters = given.filters.value_or(1536);
    full.span = given.span.value_or(sizes.median);
    return full;
  }

  /// Allocates no weights.
  void configure(const Options& given, Index channels, Index classes) {
    const Options options = resolved(given, {.median = 1});
    filters_.configure(channels, *options.filters, *options.span);
    classes_ = classes;
  }

  Index features() const { return filters_.features(); }
  bool is_local(Index feature) const { return filters_.is_local(feature); }
  Index latent_size() const { return classes_; }
  Index least_shard() const { return 5; }
  /// Says to RecLvq that no gradient reaches the series.
  FilterEncoder* fixed() { return this; }

  /// Draws the filters, and returns the examples' features, by which it scales all. The map starts at zero.
  Matrix<T> start(const Sequences<T>& examples, Random random) {
    filters_.start(examples, random);
    Matrix<T> all(examples.size(), features());
    detail::parallel_for(all.rows(), 2, [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) filters_.measure(examples.steps(i), &all(i, 0));
    });
    scaling_.setZero(2, features());
    detail::parallel_for(features(), 768, [&](Index begin, Index end) {
      fit_scaling(View<T>(all).middle_cols(begin, end - begin), begin);
    });
    weights_.setZero(classes_, features());
    bias_.setZero(1, classes_);
    return all;
  }

  /// Adds `share` of a map.
  void add_map(const Matrix<T>& weights, const Matrix<T>& bias, T share) {
    kernel::add_scaled(weights_.data(), share, weights.data(), weights_.size());
    kernel::add_scaled(bias_.data(), share, bias.data(), classes_);
  }

  void add_parameters(Parameters<T>& parameters) {
    filters_.add_parameters(parameters, "encoder.filters.");
    parameters.push_back(
        detail::RandomFilters<T>::constant("encoder.filters.scaling", scaling_, 2, features()));
    parameters.push_back(
        detail::Linear<T>::encoder_parameter("encoder.map.weights", weights_, classes_, features()));
    // All weights may step the same way, and together move a coordinate by about the rate.
    parameters.back().entry_step = parameters.back().gradient_step = 1 / static_cast<double>(features());
    parameters.push_back(detail::Linear<T>::encoder_parameter("encoder.map.bias", bias_, 1, classes_));
  }

  void prepare() {}

  /// Writes the scaled features of one series.
  void measure(ConstView<T> steps, T* out) const {
    filters_.measure(steps, out);
    scale(out, 0, features());
  }

  /// As dot products, so that a row's result does not depend on the others.
  void map(ConstView<T> scaled, View<T> latent) const {
    kernel::dispatch([&](auto cpu) {
      multiply_rows(cpu, scaled, ConstView<T>(weights_), kernel::repeated(bias_.data()), latent);
    });
  }

  void add_gradient(ConstView<T> scaled, ConstView<T> slopes, GradientViews<T> gradients) const {
    const View<T> gradient = gradients.of(weights_);
    if (!gradient.empty()) kernel::multiply_add(kernel::transposed(slopes), scaled, gradient);
    detail::add_column_sums(slopes, gradients.of(bias_));
  }

  ConstView<T> forward(const detail::StepOrder& order, ConstView<T> x, Tape& tape, bool /*remember*/) const {
    const View<T> scaled = tape.features.shape(order.sequences(), features());
    detail::Buffer<T> steps;
    for (Index i = 0; i < order.sequences(); ++i) {
      order.gather(x, i, steps.shape(order.length(i), x.cols));
      measure(steps.view(), scaled.row(i));
    }
    map(scaled, tape.latent.shape(scaled.rows, classes_));
    return tape.latent.view();
  }

  ConstView<T> backward(const detail::StepOrder& /*order*/, View<T> slopes, Tape& tape,
                        GradientViews<T> gradients, const List<char>& /*input_wanted*/) const {
    add_gradient(tape.features.view(), slopes, gradients);
    return {};
  }

 private:
  void scale(T* values, Index first, Index count) const {
    kernel::dispatch(
        [&](auto cpu) { scale_within(cpu, values, &scaling_(0, first), &scaling_(1, first), T{10}, count); });
  }

  /// For the features from `first` on, which it also scales. One that hardly varies is not blown up.
  void fit_scaling(View<T> values, Index first) {
    T *mean = &scaling_(0, first), *factor = &scaling_(1, first);
    const T share = 1 / static_cast<T>(values.rows);
    detail::Buffer<T> squares(1, values.cols);
    for (Index i = 0; i < values.rows; ++i) kernel::add_scaled(mean, share, values.row(i), values.cols);
    for (Index i = 0; i < values.rows; ++i) {
      kernel::difference(squares.data(), T{1}, values.row(i), mean, values.cols);
      kernel::multiply_entries(squares.data(), squares.data(), squares.data(), values.cols);
      kernel::add_scaled(factor, share, squares.data(), values.cols);
    }
    for (Index j = 0; j < values.cols; ++j) factor[j] = 1 / (std::sqrt(factor[j]) + static_cast<T>(1e-3));
    for (Index i = 0; i < values.rows; ++i) scale(values.row(i), first, values.cols);
  }

  detail::RandomFilters<T> filters_;
  Index classes_ = 0;
  Matrix<T> scaling_;  // each feature's mean, and its factor
  Matrix<T> weights_, bias_;
};

}  // namespace lvq
