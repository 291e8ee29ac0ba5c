#pragma once

#include "lvq/squashing/concept.hpp"

namespace lvq {

/// f(x) = x: the widest margins, at some cost in accuracy.
struct Identity {
  static constexpr std::string_view name = "identity";

  Squashed operator()(double x) const { return {x, 1}; }
};

}  // namespace lvq
