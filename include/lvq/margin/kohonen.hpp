#pragma once

// Kohonen's rules as gradients. With Identity squashing, the squared Euclidean distance, plain Sgd and
// batches of one, a step is his update w += +-rate (x - w).

#include "lvq/margin/concept.hpp"

namespace lvq {

/// The nearest prototype is attracted if it has the sample's class, and else repelled.
struct Lvq1 {
  static constexpr std::string_view name = "lvq1";
  static constexpr bool as_published = true;

  template <class T>
  MarginValue operator()(const Contest<T>& contest) const {
    const Index winner = contest.won() ? contest.right : contest.wrong;
    const double slope = (contest.won() ? 0.5 : -0.5) / contest.units.typical();
    return {slope * contest.distances[winner], {{{winner, slope}}}};
  }
};

/// If just one of the two nearest prototypes has the sample's class and the sample lies in the window
/// between them, that one is attracted and the other repelled.
struct Lvq21 {
  static constexpr std::string_view name = "lvq2.1";
  static constexpr bool as_published = true;
  double window = 0.3;  ///< w in min(d1/d2, d2/d1) > (1 - w)/(1 + w), on unsquared distances

  template <class T>
  MarginValue operator()(const Contest<T>& contest) const {
    const double right = contest.right_distance(), wrong = contest.wrong_distance(),
                 second = std::max(right, wrong);
    const auto nearer = std::count_if(contest.distances, contest.distances + contest.prototypes,
                                      [&](T d) { return d < second; });
    if (nearer > 1 || contest.units.root(std::min(right, wrong)) * (1 + window) <=
                          contest.units.root(second) * (1 - window))
      return {};
    const double slope = 0.5 / contest.units.typical();
    return {slope * (right - wrong), {{{contest.right, slope}, {contest.wrong, -slope}}}};
  }

  void fields(const Archive& archive) {
    archive("window", window,
            {"window", "Of lvq2.1 and lvq3: how near the boundary a sample must lie", above(0).at_most(1)});
  }
};

/// As Lvq21; but if the two nearest prototypes both have the sample's class, both are attracted a little.
struct Lvq3 {
  static constexpr std::string_view name = "lvq3";
  static constexpr bool as_published = true;
  double window = 0.3;
  double attraction = 0.2;  ///< Kohonen's epsilon

  template <class T>
  MarginValue operator()(const Contest<T>& contest) const {
    Index second = contest.wrong;
    for (Index k = 0; k < contest.prototypes; ++k)
      second = k != contest.right && contest.distances[k] < contest.distances[second] ? k : second;
    if (second == contest.wrong) return Lvq21{window}(contest);
    const double slope = 0.5 * attraction / contest.units.typical();
    return {slope * (contest.right_distance() + contest.distances[second]),
            {{{contest.right, slope}, {second, slope}}}};
  }

  void fields(const Archive& archive) {
    Lvq21 shared = {window};
    shared.fields(archive);
    window = shared.window;
    archive("attraction", attraction,
            {"attraction", "Of lvq3: the relative step of two right prototypes", at_least(0).at_most(1)});
  }
};

}  // namespace lvq
