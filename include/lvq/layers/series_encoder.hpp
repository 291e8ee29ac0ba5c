#pragma once

// RecLVQ's default Encoder policy: whichever of the three encoders the options choose. Its members are what
// any such policy needs. Throws OptionError for an option that the chosen encoder has no use for.

#include <variant>

#include "lvq/layers/convolution_encoder.hpp"
#include "lvq/layers/filter_encoder.hpp"
#include "lvq/layers/recurrent_encoder.hpp"

namespace lvq {

template <class T>
class SeriesEncoder {
 public:
  using Options = EncoderOptions;

  /// What forward() leaves for backward(). Each task has its own.
  using Tape = std::tuple<typename ConvolutionEncoder<T>::Tape, typename FilterEncoder<T>::Tape,
                          typename RecurrentEncoder<T>::Tape>;

  /// Fills in what the options leave open. The result is saved with the model.
  static Options resolved(const Options& given, const SeriesSizes& sizes) {
    const EncoderKind usual = sizes.by_position() ? EncoderKind::recurrent : EncoderKind::convolution;
    return std::visit([&](const auto& encoder) { return encoder.resolved(given, sizes); },
                      of_kind(given.chosen_kind().value_or(usual)));
  }

  /// Takes resolved options, and allocates no weights.
  void configure(const Options& options, Index channels, Index classes) {
    chosen_ = of_kind(options.chosen_kind().value_or(EncoderKind::convolution));
    std::visit([&](auto& encoder) { encoder.configure(options, channels, classes); }, chosen_);
  }

  Index latent_size() const {
    return std::visit([](const auto& encoder) { return encoder.latent_size(); }, chosen_);
  }
  /// The fewest series that are worth a task.
  Index least_shard() const {
    return std::visit([](const auto& encoder) { return encoder.least_shard(); }, chosen_);
  }
  /// Null unless the filters are chosen, which start in their own way. Other policies may leave this out.
  FilterEncoder<T>* fixed() { return std::get_if<FilterEncoder<T>>(&chosen_); }

  /// Sets every parameter.
  void start(Random random) {
    if (auto* const encoder = std::get_if<ConvolutionEncoder<T>>(&chosen_)) encoder->start(random);
    if (auto* const encoder = std::get_if<RecurrentEncoder<T>>(&chosen_)) encoder->start(random);
  }
  void add_parameters(Parameters<T>& parameters) {
    std::visit([&](auto& encoder) { encoder.add_parameters(parameters); }, chosen_);
  }
  /// Takes note of new parameter values.
  void prepare() {
    std::visit([](auto& encoder) { encoder.prepare(); }, chosen_);
  }

  /// A latent vector for each series, on the tape. x has their scaled steps in that order. Only with
  /// `remember` may backward() follow.
  ConstView<T> forward(const detail::StepOrder& order, ConstView<T> x, Tape& tape, bool remember) const {
    return std::visit(
        [&]<class E>(const E& encoder) {
          return encoder.forward(order, x, std::get<typename E::Tape>(tape), remember);
        },
        chosen_);
  }

  /// Adds the parameters' gradients, and returns that of x; it need be right only for the series where it is
  /// wanted. `slopes` is overwritten.
  ConstView<T> backward(const detail::StepOrder& order, View<T> slopes, Tape& tape,
                        GradientViews<T> gradients, const List<char>& input_wanted) const {
    return std::visit(
        [&]<class E>(const E& encoder) {
          return encoder.backward(order, slopes, std::get<typename E::Tape>(tape), gradients, input_wanted);
        },
        chosen_);
  }

 private:
  using Any = std::variant<ConvolutionEncoder<T>, FilterEncoder<T>, RecurrentEncoder<T>>;

  static Any of_kind(EncoderKind kind) {
    if (kind == EncoderKind::convolution) return ConvolutionEncoder<T>();
    if (kind == EncoderKind::filters) return FilterEncoder<T>();
    return RecurrentEncoder<T>();
  }

  Any chosen_;
};

}  // namespace lvq
