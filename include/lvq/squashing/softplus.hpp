#pragma once

#include <cmath>

#include "lvq/kernel/dispatch.hpp"
#include "lvq/squashing/concept.hpp"

namespace lvq {

/// f(x) = ln(1 + exp(slope x)) / slope: the identity for errors, fading for safe decisions.
struct Softplus {
  static constexpr std::string_view name = "softplus";
  double slope = 10;

  Squashed operator()(double x) const {
    const double tail = std::exp(-std::abs(slope * x));
    return {std::max(x, 0.0) + std::log1p(tail) / slope, (x > 0 ? 1 : tail) / (1 + tail)};
  }
  /// A type that derives from this may have another formula, so it does not inherit the shortcut.
  friend void squash_in_vectors(const std::same_as<Softplus> auto& f, double* values, double* derivatives,
                                Index count) {
    kernel::dispatch([&](auto cpu) { softplus(cpu, f.slope, values, derivatives, count); });
  }
  void fields(const Archive& archive) {
    archive("slope", slope, {"slope", "Of softplus, sigmoid or swish", above(0)});
  }
};

}  // namespace lvq
