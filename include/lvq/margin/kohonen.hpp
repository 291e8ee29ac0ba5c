#pragma once

// Kohonen's rules as gradients. With Identity squashing, the squared Euclidean distance, plain Sgd and
// batches of one, a step is his update w += +-rate (x - w).

#include "lvq/margin/concept.hpp"

namespace lvq {

/// The nearest prototype is attracted if it has the sample's class, and else repelled.
struct Lvq1 {
  static constexpr std::string_view name = "lvq1";

  template <class T>
  Verdict operator()(const Contest<T>& contest) const {
    const Index winner = contest.won() ? contest.right : contest.wrong;
    const double slope = (contest.won() ? 0.5 : -0.5) / contest.units.typical();
    return {slope * contest.distances[winner], {{{winner, slope}}}};
  }
};

/// If just one of the two nearest prototypes has the sample's class and the sample lies in the window
/// between them, that one is attracted and the other repelled.
struct Lvq21 {
  static constexpr std::string_view name = "lvq2.1";
  double window = 0.3;  ///< w in min(d1/d2, d2/d1) > (1 - w)/(1 + w), on unsquared distances

  template <class T>
  Verdict operator()(const Contest<T>& contest) const {
    const double right = contest.right_distance(), wrong = contest.wrong_distance(),
                 second = std::max(right, wrong);
    const auto nearer = std::count_if(contest.distances, contest.distances + contest.prototypes,
                                      [&](T d) { return d < second; });
    if (nearer > 1 || contest.units.root(std::min(right, wrong)) * (1 + window) <=
                          contest.units.root(second) * (1 - window)) {
      return {};
    }
    const double slope = 0.5 / contest.units.typical();
    return {slope * (right - wrong), {{{contest.right, slope}, {contest.wrong, -slope}}}};
  }

  void check() const {
    require(window > 0 && window <= 1, "window must satisfy 0 < window <= 1, but is ", window);
  }
  void fields(const Archive& archive) { archive("window", window); }
};

}  // namespace lvq
