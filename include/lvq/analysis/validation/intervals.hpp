#pragma once

// 95 % intervals that count independent groups, and neither rows nor repeats. A figure's error is the sum of
// its samples' influences, so its variance is the sum of the squares of each group's.

#include <cmath>

#include "lvq/core/list.hpp"

namespace lvq {

struct Interval {
  double low = 0, high = 0;
};

namespace detail {

/// The independent units behind some predictions.
struct Sampling {
  List<Index> group_of;  ///< for each prediction
  Index groups = 0;
  Index repeats = 1;
  /// On every variance. Folds share their training rows, which makes their errors alike.
  double inflation = 1;
};

class Influence {
 public:
  explicit Influence(const Sampling& sampling) : sampling_(sampling), sums_(sampling.groups, 0.0) {}

  void add(Index prediction, double influence) { sums_[sampling_.group_of[prediction]] += influence; }

  /// Wilson's interval, for the number of independent trials that would give this variance. That is at most
  /// `trials`; without any variance it is `groups`, the number that took part.
  Interval of_share(double share, double trials, double groups) const {
    const double spread = variance(groups), z = quantile(groups);
    const double n = std::min(trials, spread > 1e-20 ? share * (1 - share) / spread : groups) /
                     sampling_.inflation,
                 c = z * z / n;
    const double middle = (share + c / 2) / (1 + c),
                 half = std::sqrt(c * share * (1 - share) + c * c / 4) / (1 + c);
    return {std::clamp(middle - half, 0.0, share), std::clamp(middle + half, share, 1.0)};
  }

  double half_width() const {
    const auto groups = static_cast<double>(sampling_.groups);
    return quantile(groups) * std::sqrt(variance(groups) * sampling_.inflation);
  }

  /// For a mean of positive terms with a long tail, on the scale of its logarithm.
  Interval of_positive_mean(double mean) const {
    const double factor = std::exp(std::min(half_width() / std::max(mean, 1e-300), 10.0));
    return {mean / factor, mean * factor};
  }

 private:
  double variance(double groups) const {
    return std::inner_product(sums_.begin(), sums_.end(), sums_.begin(), 0.0) * groups /
           std::max(groups - 1, 1.0);
  }

  /// Student's, from its expansion in the degrees of freedom.
  static double quantile(double groups) {
    const double freedom = std::max(groups - 1, 1.0);
    return 1.96 + 2.373 / freedom + 2.823 / (freedom * freedom) + 5.5 / std::pow(freedom, 3.5);
  }

  const Sampling& sampling_;
  List<double> sums_;
};

}  // namespace detail
}  // namespace lvq
