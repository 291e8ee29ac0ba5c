#pragma once

#include "lvq/margin/concept.hpp"

namespace lvq {

/// GLVQ's (d+ - d-) / (d+ + d-), in [-1, 1]; 0 for a sample that lies on both prototypes.
struct RelativeDifference {
  static constexpr std::string_view name = "relative";

  template <class T>
  MarginValue operator()(const Contest<T>& contest) const {
    const double right = contest.right_distance(), wrong = contest.wrong_distance(), sum = right + wrong;
    if (sum < 1e-30) return {};
    return {(right - wrong) / sum,
            {{{contest.right, 2 * wrong / (sum * sum)}, {contest.wrong, -2 * right / (sum * sum)}}}};
  }
};

}  // namespace lvq
