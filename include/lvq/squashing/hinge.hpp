#pragma once

#include "lvq/squashing/concept.hpp"

namespace lvq {

/// f(x) = max(x + margin, 0): decisions beyond the margin are left alone.
struct Hinge {
  static constexpr std::string_view name = "hinge";
  double margin = 0.3;

  Squashed operator()(double x) const { return x + margin <= 0 ? Squashed{} : Squashed{x + margin, 1}; }
  void fields(const Archive& archive) {
    archive("margin", margin, {"hinge", "Trains under a hinge with this margin", at_least(0)});
  }
};

}  // namespace lvq
