#pragma once

#include "lvq/squashing/sigmoid.hpp"

namespace lvq {

/// f(x) = x sigmoid(slope x), which is least at x = -1.28 / slope.
struct Swish {
  static constexpr std::string_view name = "swish";
  double slope = 2;

  Squashed operator()(double x) const {
    const Squashed gate = Sigmoid{slope}(x);
    return {x * gate.value, gate.value + x * gate.derivative};
  }
  void fields(const Archive& archive) {
    archive("slope", slope, {"slope", "Of softplus, sigmoid or swish", above(0)});
  }
};

}  // namespace lvq
