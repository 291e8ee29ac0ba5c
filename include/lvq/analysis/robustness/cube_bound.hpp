#pragma once

// A lower bound on g(e) = e'Ae + 2b'e + c over a box, for certificates in the maximum norm.
//
// With a diagonal D >= 0 that makes A + D positive semi-definite, q(e) = g(e) + sum_j D_j (e_j - low_j) (e_j
// - high_j) is convex, at most g inside the box, and equal to it at the corners. So q's tangent at any point
// bounds g from below, and projected gradient steps look for the best point. Stopping anywhere is sound.

#include "lvq/analysis/robustness/quadric.hpp"

namespace lvq::detail {

class CubeBound {
 public:
  /// The quadric must outlive it.
  CubeBound(const Quadric& quadric, Index features)
      : quadric_(&quadric), lift_(quadric.envelope(-1, features).cwiseMax(0.0)) {
    steps_ =
        (lift_ + quadric.envelope(1, features)).cwiseMax(1e-9 * lift_.maxCoeff() + 1e-100).cwiseInverse();
  }

  /// Whether it can prove g > 0 on the whole box. `e` is the start, and receives the last point.
  bool stays_positive(const BoxProblem& p, int iterations, RowVector<double>& e) const {
    const Index n = e.size();
    RowVector<double> ahead = e = e.cwiseMax(p.low).cwiseMin(p.high);
    for (int i = 0; i < iterations; ++i) {
      const RowVector<double> curved = quadric_->times(ahead);
      double value = p.c, fall = 0,
             size = p.c;  // q at `ahead`, and its tangent's least over the box less that
      for (Index j = 0; j < n; ++j) {
        const double at = ahead(j), low = p.low(j), high = p.high(j);
        const double slope = curved(j) + p.b(j) + lift_(j) * (at - (low + high) / 2);
        value += at * (curved(j) + 2 * p.b(j)) + lift_(j) * (at - low) * (at - high);
        fall += 2 * slope * ((slope > 0 ? low : high) - at);
        size += (high - low) * (std::abs(curved(j)) + std::abs(p.b(j)) + (high - low) / steps_(j));
        const double next = std::max(low, std::min(at - steps_(j) * slope, high));
        ahead(j) = next + i / (i + 3.0) * (next - std::exchange(e(j), next));
      }
      if (value + fall > 1e-9 * size) return true;  // far more than the rounding of sums of these terms
      if (value < 0 && i > 0) return false;
    }
    return false;
  }

 private:
  const Quadric* quadric_;
  RowVector<double> lift_;   // D
  RowVector<double> steps_;  // the inverse of a diagonal above A + D
};

}  // namespace lvq::detail
