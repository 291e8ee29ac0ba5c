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
  void check() const { require(slope > 0 && detail::is_finite(slope), "slope must be > 0, but is ", slope); }
  void fields(const Archive& archive) { archive("slope", slope); }
};

}  // namespace lvq
