#pragma once

// The negated log-likelihood of the sample's class under p(c) ~ exp(b_c - t d_c), as in cross-entropy LVQ
// (Villmann et al. 2018). With `mixture`, every prototype of a class adds its term, as in RSLVQ (Seo and
// Obermayer 2003). The sharpness t is learned. On a table it keeps its start, so that inner folds and the
// final fit share a scale, and b is the logarithm of each class's share. It is a loss as it is, so the
// squashing must be left at its default.
//
//     lvq::Gmlvq<float, lvq::Softplus, lvq::Adam, lvq::Likelihood> model;

#include "lvq/margin/concept.hpp"

namespace lvq {

struct Likelihood {
  static constexpr std::string_view name = "likelihood";
  static constexpr bool is_loss = true;

  bool mixture = false;

  /// ln t, and then the b_c.
  static std::vector<double> start(const MarginStart& from) {
    std::vector<double> values = {std::log(2 / std::max(from.usual_gap, 1e-12))};
    for (const double share : from.shares) values.push_back(std::log(std::max(share, 1e-6)));
    return values;
  }

  /// With p the softmax over all terms and q that over the right ones, the slope by a term's exponent is p -
  /// q.
  template <class T>
  double operator()(const Contest<T>& contest, std::span<double> slopes) const {
    const double t = contest.parameters.empty() ? 1 : std::exp(static_cast<double>(contest.parameters[0]));
    const bool offsets = contest.parameters.size() > 1;
    const Index own = contest.classes[contest.right];
    const auto exponent = [&](Index k) {
      return (offsets ? contest.parameters.data()[1 + contest.classes[k]] : 0) - t * contest.distances[k];
    };
    double highest = -infinity, all = 0, right = 0;
    for_each_term(contest, [&](Index k) { highest = std::max(highest, exponent(k)); });
    const double own_highest = exponent(contest.right);
    double* const slope = slopes.data();
    for_each_term(contest, [&](Index k) {
      all += slope[k] = exponent(k) > highest - 30 ? std::exp(exponent(k) - highest) : 0;
      if (contest.classes[k] == own) right += mixture ? std::exp(exponent(k) - own_highest) : 1;
    });
    for_each_term(contest, [&](Index k) {
      double excess = slope[k] / all;
      if (contest.classes[k] == own) excess -= mixture ? std::exp(exponent(k) - own_highest) / right : 1;
      slope[k] = -t * excess;
      if (!contest.parameters.empty()) slope[contest.prototypes] += slope[k] * contest.distances[k];
    });
    return highest - own_highest + std::log(all / right);
  }

  void fields(const Archive& archive) {
    archive("mixture", mixture, {"mixture", "The likelihood sums over a class's prototypes, as RSLVQ does"});
  }

 private:
  template <class T, class Visit>
  void for_each_term(const Contest<T>& contest, const Visit& visit) const {
    for (Index k = 0, nearest = 0; k < contest.prototypes; ++k) {
      if (contest.distances[k] < contest.distances[nearest]) nearest = k;
      if (!mixture && k + 1 < contest.prototypes && contest.classes[k + 1] == contest.classes[k]) continue;
      visit(nearest);
      nearest = k + 1;
    }
  }
};

}  // namespace lvq
