#pragma once

#include <cmath>

#include "lvq/squashing/concept.hpp"

namespace lvq {

/// f(x) = x for errors, and exp(x) - 1 otherwise.
struct Elu {
  static constexpr std::string_view name = "elu";

  Squashed operator()(double x) const {
    return x > 0 ? Squashed{x, 1} : Squashed{std::expm1(x), std::exp(x)};
  }
};

}  // namespace lvq
