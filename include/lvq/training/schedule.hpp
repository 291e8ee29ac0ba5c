#pragma once

#include <cmath>
#include <functional>
#include <numbers>
#include <variant>

#include "lvq/core/error.hpp"

namespace lvq {

/// Cosine decay in fit; in partial_fit, whose end is unknown, 1 / sqrt(1 + steps / 100).
struct AutomaticRate {};

struct ConstantRate {};

/// From the full rate to zero along half a cosine.
struct CosineDecay {
  double operator()(double progress) const { return (1 + std::cos(std::numbers::pi * progress)) / 2; }
};

/// Multiplies the rate by `factor` after `patience` epochs without a new lowest loss: that on the validation
/// data if there are any, else the training loss.
struct Plateau {
  double factor = 0.5;
  int patience = 5;
};

/// Gives each step a factor on all rates. A function receives the fraction of the steps that are done.
using Schedule = std::variant<AutomaticRate, ConstantRate, Plateau, std::function<double(double)>>;

namespace detail {
inline void check_schedule(const Schedule& schedule) {
  const auto* const plateau = std::get_if<Plateau>(&schedule);
  require(plateau == nullptr || (plateau->factor > 0 && plateau->factor < 1 && plateau->patience >= 1),
          "a plateau schedule needs 0 < factor < 1 and patience >= 1");
}
}  // namespace detail

}  // namespace lvq
