#pragma once

#include "lvq/margin/concept.hpp"

namespace lvq {

/// The negated hypothesis margin, (|x - w+| - |x - w-|) / 2 on unsquared distances, in the user's units.
struct HypothesisMargin {
  static constexpr std::string_view name = "hypothesis";
  static constexpr bool as_published = true;

  template <class T>
  MarginValue operator()(const Contest<T>& contest) const {
    const Units& units = contest.units;
    const double half = units.length / 2, right = contest.right_distance(), wrong = contest.wrong_distance();
    const auto slope = [&](double d) { return d < 1e-30 ? 0 : half * units.root(d) / (units.degree * d); };
    return {half * (units.root(right) - units.root(wrong)),
            {{{contest.right, slope(right)}, {contest.wrong, -slope(wrong)}}},
            1 / (units.length * std::sqrt(units.features))};
  }
};

}  // namespace lvq
