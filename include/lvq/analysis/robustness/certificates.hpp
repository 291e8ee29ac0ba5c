#pragma once

#include <optional>
#include <string>

#include "lvq/analysis/robustness/threat.hpp"
#include "lvq/analysis/statistics.hpp"
#include "lvq/core/archive.hpp"

namespace lvq {

struct CertifyOptions {
  Norm norm = Norm::euclidean;
  std::optional<Box> box = {};        ///< changed samples stay inside it, which can only lengthen a radius
  std::optional<double> enough = {};  ///< saves time: a radius beyond this is only proved to exceed it
  int iterations = 50;                ///< at most, per pair of prototypes, in a box; any count is sound
  bool witnesses = false;             ///< also finds the shortest changes

  void fields(const Archive& archive) {
    archive("enough", enough, {.limits = at_least(0).or_infinity()});
    archive("iterations", iterations, {.limits = at_least(1)});
  }
};

struct Certificates {
  /// No change shorter than this makes the model leave the sample's label; 0 for an error, and infinity if
  /// none can.
  std::vector<double> radius;
  /// Whether that is the true radius, but for the allowance for rounding; otherwise it is a lower bound.
  std::vector<bool> exact;
  /// If asked for, a row per sample: where exact, a change that reaches the boundary.
  Matrix<double> witnesses;
  double accuracy = 0;
  std::string method;        ///< "hypothesis margin", "pairwise", "pairwise in a box" or "worst detections"
  bool holds_fixed = false;  ///< there are categories or gaps, which the proofs do not let change

  double certified_accuracy(double epsilon) const { return detail::fraction_above(radius, epsilon); }
  double median_radius() const { return detail::median(radius); }
};

}  // namespace lvq
