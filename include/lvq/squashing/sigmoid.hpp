#pragma once

#include <cmath>

#include "lvq/squashing/concept.hpp"

namespace lvq {

/// f(x) = 1 / (1 + exp(-slope x)): a smooth count of the errors.
struct Sigmoid {
  static constexpr std::string_view name = "sigmoid";
  double slope = 10;

  Squashed operator()(double x) const {
    const double y = 1 / (1 + std::exp(std::min(-slope * x, 700.0)));
    return {y, slope * y * (1 - y)};
  }
  void fields(const Archive& archive) {
    archive("slope", slope, {"slope", "Of softplus, sigmoid or swish", above(0)});
  }
};

}  // namespace lvq
