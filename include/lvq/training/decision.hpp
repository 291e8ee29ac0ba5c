#pragma once

// From a sample's distance d_c to each class, in scaled units, to its probabilities and its label:
//
//     p_c ~ (k_c (d_c + a_c))^-t      Student's kernel, whose limits are the power law and the Gaussian
//     label = the greatest s_c p_c    for the stakes s; that is the least factor_c d_c + offset_c
//
// With no weights k and no stakes, the nearest prototype wins.

#include <cmath>

#include "lvq/core/archive.hpp"

namespace lvq {

namespace detail {
template <class T>
std::pair<double, double> two_least(const T* values, Index count) {
  double first = infinity, second = infinity;
  for (Index i = 0; i < count; ++i) {
    second = std::min(second, std::max<double>(first, values[i]));
    first = std::min<double>(first, values[i]);
  }
  return {first, second};
}
}  // namespace detail

/// When a prediction deserves doubt.
struct Doubt {
  /// A sample is unlike those of training if its distance to the winning class, in scaled units, exceeds
  /// this: about half as much again as 199 in 200 of them had.
  double far_distance = 0;
  /// A call is close if the two least costs have (c_2 - c_1) / (c_2 + c_1) below this. A third of those were
  /// wrong.
  double close_margin = 0;

  void fields(const Archive& archive) {
    archive("far_distance", far_distance, {.limits = at_least(0)});
    archive("close_margin", close_margin, {.limits = at_least(0)});
  }
};

struct Decision {
  std::optional<double> sharpness = {};  ///< t; without it there are no probabilities
  double shift = 0;                      ///< the least a
  std::vector<double> weights = {};      ///< k, or none
  std::vector<double> stakes = {};       ///< the cost of missing each class, or none
  /// In place of Student's kernel, p_c ~ exp(-t d_c / (d_1 + d_2)) with the two least distances.
  bool relative = false;
  /// Classes of which partial_fit has seen no sample yet; they do not win.
  std::vector<Index> unseen = {};
  /// What each class adds to the shift, or none. Only classes of clearly different widths get these.
  std::vector<double> further_shifts = {};

  double shift_of(Index c) const { return shift + (further_shifts.empty() ? 0 : further_shifts.data()[c]); }

  /// The cost of class c is factors[c] d_c + offsets[c]. Both are empty if that is d_c.
  struct Rule {
    List<double> factors, offsets;

    bool plain() const { return factors.empty(); }
    double factor(Index c) const { return plain() ? 1 : factors[c]; }
    double offset(Index c) const { return plain() ? 0 : offsets[c]; }
    double cost(Index c, double distance) const {
      return plain() ? distance : factors[c] * distance + offsets[c];
    }

    /// The first class with the least cost.
    template <class T>
    Index winner(const T* distances, Index classes) const {
      Index best = 0;
      for (Index c = 1; c < classes; ++c)
        best = cost(c, distances[c]) < cost(best, distances[best]) ? c : best;
      return best;
    }
  };

  Rule rule(Index classes) const {
    if (weights.empty() && stakes.empty() && unseen.empty()) return {};
    List<double> logs(classes, 0.0);
    for (Index c = 0; c < classes; ++c) {
      if (!weights.empty()) logs[c] += std::log(weights.data()[c]);
      if (!stakes.empty()) logs[c] -= std::log(stakes.data()[c]) / sharpness.value_or(1);
    }
    const double least = *std::min_element(logs.begin(), logs.end());
    if (*std::max_element(logs.begin(), logs.end()) < least + 1e-12 && unseen.empty() &&
        further_shifts.empty())
      return {};
    Rule found;
    for (Index c = 0; c < classes; ++c) {
      found.factors.push_back(std::exp(std::min(logs[c] - least, 40.0)));
      found.offsets.push_back(found.factors[c] * shift_of(c));
    }
    const double common = *std::min_element(found.offsets.begin(), found.offsets.end());
    for (double& offset : found.offsets) offset -= common;
    for (const Index c : unseen) found.factors[c] = found.offsets[c] = 1e12;
    return found;
  }

  /// Replaces a row of distances by the probabilities. It needs a sharpness.
  void to_probabilities(double* row, Index classes) const {
    for (Index c = 0; c < classes && !relative; ++c)
      row[c] = std::log((weights.empty() ? 1 : weights.data()[c]) * (row[c] + shift_of(c)) + 1e-300);
    for (const Index c : unseen) row[c] = 1e100;
    const auto [first, second] = detail::two_least(row, classes);
    const double slope = sharpness.value_or(0) / (relative ? std::max(first + second, 1e-100) : 1);
    double sum = 0;
    for (Index c = 0; c < classes; ++c) sum += row[c] = std::exp(std::max(slope * (first - row[c]), -700.0));
    for (Index c = 0; c < classes; ++c) row[c] /= sum;
  }

  void fields(const Archive& archive, Index classes) {
    archive("sharpness", sharpness, {.limits = above(0)});
    const Archive own = archive.within("decision");
    own("shift", shift, {.limits = at_least(0).at_most(1e30)});
    own("weights", weights, {.limits = above(0)});
    own("stakes", stakes, {.limits = above(0)});
    own("further_shifts", further_shifts, {.limits = at_least(0).at_most(1e30)});
    require<FileError>(further_shifts.empty() || (std::ssize(further_shifts) == classes && !weights.empty()),
                       "the decision's shifts do not match the classes");
    own("relative", relative);
    own("unseen", unseen, {.limits = at_least(0).below(static_cast<double>(classes))});
    require<FileError>((weights.empty() || std::ssize(weights) == classes) &&
                           (stakes.empty() || std::ssize(stakes) == classes),
                       "the decision's weights do not match the classes");
  }
};

}  // namespace lvq
