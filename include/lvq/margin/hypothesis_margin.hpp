#pragma once

#include "lvq/margin/concept.hpp"

namespace lvq {

/// The negated hypothesis margin, (|x - w+| - |x - w-|) / 2 on unsquared distances, in the user's units.
struct HypothesisMargin {
  static constexpr std::string_view name = "hypothesis";
  static constexpr bool as_published = true;

  std::optional<double> target =
      {};  ///< added to the value: a squashing then aims for this margin, and not for 0

  template <class T>
  MarginValue operator()(const Contest<T>& contest) const {
    const Units& units = contest.units;
    const double half = units.length / 2, right = contest.right_distance(), wrong = contest.wrong_distance();
    const auto slope = [&](double d) { return d < 1e-30 ? 0 : half * units.root(d) / (units.degree * d); };
    return {target.value_or(0) + half * (units.root(right) - units.root(wrong)),
            {{{contest.right, slope(right)}, {contest.wrong, -slope(wrong)}}},
            1 / (units.length * std::sqrt(units.features))};
  }

  void fields(const Archive& archive) {
    archive("target", target,
            {"target", "Of the hypothesis margin: the size that the squashing aims for", above(0)});
  }
};

}  // namespace lvq
