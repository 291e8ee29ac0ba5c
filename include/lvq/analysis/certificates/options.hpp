#pragma once

#include <optional>
#include <string>

#include "lvq/analysis/statistics.hpp"
#include "lvq/analysis/threat.hpp"

namespace lvq {

struct CertifyOptions {
  Norm norm = Norm::euclidean;
  std::optional<Box> box = {};        ///< changed samples stay inside it, which can only lengthen a radius
  std::optional<double> enough = {};  ///< saves time: a radius beyond this is only proved to exceed it
  int iterations = 50;                ///< at most, per pair of prototypes, in a box; any count is sound
  bool witnesses = false;             ///< also finds the shortest changes
};

struct Certificates {
  /// No change shorter than this makes the model leave the sample's label; 0 for an error.
  std::vector<double> radius;
  /// Whether that is the true radius, but for the room for rounding; otherwise it is a lower bound.
  std::vector<bool> exact;
  /// If asked for, a row per sample: where exact, a change that reaches the boundary.
  Matrix<double> witnesses;
  double accuracy = 0;
  std::string method;  ///< "hypothesis margin", "pairwise" or "pairwise in a box"

  double certified_accuracy(double epsilon) const { return fraction_above(radius, epsilon); }
  double median_radius() const { return median(radius); }
};

}  // namespace lvq
