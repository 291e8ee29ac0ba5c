#pragma once

#include "lvq/core/archive.hpp"
#include "lvq/core/random.hpp"
#include "lvq/input/series.hpp"

namespace lvq {

/// Each time a training series is used, it is stretched about its middle, slid along the time axis and
/// scaled, each by a uniform amount up to the given one. It keeps its length, and its end values repeat
/// outwards. What is left open is up to the model.
struct SeriesAugmentation {
  std::optional<double> stretch = {};  ///< as a share of the pace
  std::optional<double> slide = {};    ///< as a share of the length; by whole steps
  std::optional<double> gain = {};     ///< as a share of each value's distance from its channel's mean

  bool given() const { return stretch || slide || gain; }
  bool moves() const { return stretch > 0 || slide > 0 || gain > 0; }

  void complete(const SeriesAugmentation& usual) {
    if (!stretch) stretch = usual.stretch;
    if (!slide) slide = usual.slide;
    if (!gain) gain = usual.gain;
  }

  void fields(const Archive& archive) {
    const Limits share = at_least(0).below(1);
    archive(
        "stretch", stretch,
        {"stretch", "Stretches training series in time by up to this share; by default validated", share});
    archive("slide", slide, {"slide", "Slides them by up to this share of their length; likewise", share});
    archive("gain", gain, {"gain", "Scales their values by up to this share; likewise", share});
  }

  /// From scaled steps to as many others.
  template <class T>
  void apply(std::type_identity_t<ConstView<T>> steps, View<T> out, Random random) const {
    const auto draw = [&](const std::optional<double>& most) {
      return most.value_or(0) * random.uniform(-1, 1);
    };
    const double pace = 1 + draw(stretch), middle = static_cast<double>(steps.rows - 1) / 2;
    const double offset = std::round(draw(slide) * static_cast<double>(steps.rows));
    detail::interpolate(steps, middle * (1 - pace) + offset, pace, out);
    kernel::scale(out.data, static_cast<T>(1 + draw(gain)), out.data, out.rows * out.cols);
  }
};

}  // namespace lvq
