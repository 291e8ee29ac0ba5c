#pragma once

#include <map>

#include "lvq/analysis/certificates/options.hpp"
#include "lvq/analysis/certificates/quadric.hpp"
#include "lvq/analysis/certificates/rounding.hpp"

namespace lvq {

/// The radius of a model whose squared distances are quadratic in the sample. A wrong prototype can win only
/// where it beats every right one, so the radius is at least the least, over the wrong prototypes, of the
/// largest radius of a pair with a right one. Lengths here are the user's, divided by the smallest column
/// scale. It caches what pairs of prototypes share, so each task has its own.
class PairwiseCertifier {
 public:
  struct Result {
    double radius = infinity;
    bool exact = false;
    RowVector<double> witness = {};
  };

  PairwiseCertifier(const Geometry& geometry, const RoundingRoom& room, const CertifyOptions& options)
      : geometry_(geometry),
        metric_(geometry.metric),
        room_(room),
        options_(options),
        unit_(geometry.scale.minCoeff()),
        shrink_(unit_ * geometry.scale.cwiseInverse()),
        reach_(options.norm == Norm::maximum ? std::sqrt(static_cast<double>(geometry.features())) : 1) {}

  /// For the scaled sample z of class c, with its unsquared distances.
  Result operator()(const RowVector<double>& z, const double* lengths, Index c) {
    z_ = z;
    z_length_ = z.norm();
    lengths_ = lengths;
    slopes_.clear();
    if (options_.box) {
      const RowVector<double> x = z.cwiseProduct(geometry_.scale) + geometry_.center;
      low_ = ((options_.box->low - x.array()) / unit_).min(0.0);
      high_ = ((options_.box->high - x.array()) / unit_).max(0.0);
    }
    List<Index> right, wrong;
    for (Index k = 0; k < geometry_.classes.size(); ++k)
      (geometry_.classes[k] == c ? right : wrong).push_back(k);
    const auto nearer = [&](Index a, Index b) { return std::pair(lengths[a], a) < std::pair(lengths[b], b); };
    std::sort(right.begin(), right.end(), nearer);
    std::sort(wrong.begin(), wrong.end(), nearer);

    Result best = {options_.enough ? *options_.enough * (1 + 1e-9) / unit_ : infinity};
    for (const Index rival : wrong) {
      // No metric stretches, so half the gap bounds this rival and all that follow.
      const double half_gap = (lengths[rival] - lengths[right[0]]) / 2;
      if ((half_gap - room_(z_length_ + std::abs(half_gap))) / reach_ >= best.radius) break;
      Result found = {0};
      for (Index i = 0; i < std::min(right.size(), most_allies) && found.radius < best.radius; ++i) {
        if (Result pair = solve(right[i], rival, best.radius); i == 0 || pair.radius > found.radius)
          found = std::move(pair);
      }
      if (found.radius < best.radius) best = std::move(found);
    }
    return {best.radius * unit_, best.exact && right.size() == 1 && !options_.box, best.witness * unit_};
  }

 private:
  static constexpr Index most_allies = 3;

  bool linear(Index right, Index wrong) const {
    return metric_.matrices.empty() || metric_.owner[right] == metric_.owner[wrong];
  }

  /// The radius of one pair, or any lower bound on it that reaches `enough`.
  Result solve(Index right, Index wrong, double enough) {
    const double c = (lengths_[wrong] - lengths_[right]) * (lengths_[wrong] + lengths_[right]);
    if (c <= 0) return {0};
    const RowVector<double> b = slope(right, wrong);
    // How much rounding may take off c, anywhere within a Euclidean radius.
    const auto lost = [&](double radius) {
      const double room = room_(z_length_ + radius);
      return 2 * room * (lengths_[right] + lengths_[wrong] + 2 * radius + room);
    };
    if (options_.norm == Norm::maximum && linear(right, wrong)) return in_maximum_norm(b, c, lost);

    const double target = enough * reach_;
    const double curvature = linear(right, wrong) ? 0 : 1;  // A >= -I
    if (detail::is_finite(target) &&
        c - lost(target) - 2 * b.norm() * target - curvature * target * target > 0)
      return {enough};

    const auto certain = [&](DualBound bound) {
      return less_rounding(std::sqrt(std::max(bound.square, 0.0)), [&](double radius) {
        return std::sqrt(std::max(0.0, bound.square - bound.multiplier * lost(radius)));
      });
    };
    const Quadric& quadric = quadric_of(right, wrong);
    RowVector<double> witness;
    const Result free = certain(quadric.solve(b, c, witness));
    double radius = free.radius;
    if (options_.box && radius < target) {
      const DualBound boxed =
          quadric.solve_in_box(b, c, low_, high_, options_.iterations, 1.01 * target * target);
      radius = std::max(radius, certain(boxed).radius);
    }
    return {radius / reach_, free.exact && options_.norm == Norm::euclidean, std::move(witness)};
  }

  /// The largest r <= proved(r), where proved(r) is what the rounding anywhere within r leaves of the ideal
  /// radius. That rounding can far exceed the sample's own, if r spans many spreads of a narrow column;
  /// the result is then only a bound.
  static Result less_rounding(double ideal, FunctionRef<double(double)> proved) {
    double low = proved(ideal), high = ideal;
    for (int i = 0; i < 60 && high - low > 1e-4 * high; ++i) {
      const double middle = (low + high) / 2, found = proved(middle);
      low = std::max(low, std::min(middle, found));
      high = std::min(high, std::max(middle, found));
    }
    return {low, low >= 0.999 * ideal || ideal - low <= 10 * (ideal - proved(0))};
  }

  /// Against a plane, every feature moves as far as it may. In a box, Newton's method approaches the radius
  /// from below, since the gain is concave in it.
  Result in_maximum_norm(const RowVector<double>& b, double c, FunctionRef<double(double)> lost) const {
    const auto radius_for = [&](double gap) {
      double radius = 0;
      for (int i = 0; i < (options_.box ? options_.iterations : 1); ++i) {
        double left = gap, slope = 0;
        for (Index j = 0; j < b.size(); ++j) {
          const double room = options_.box ? (b(j) > 0 ? -low_(j) : high_(j)) : infinity;
          left -= 2 * std::abs(b(j)) * std::min(radius, room);
          slope += room > radius ? 2 * std::abs(b(j)) : 0;
        }
        if (left <= 1e-12 * gap || slope == 0) break;
        radius += left / slope;
      }
      return radius;
    };
    const double ideal = radius_for(c), stretch = shrink_.norm();
    Result result =
        less_rounding(ideal, [&](double r) { return radius_for(std::max(0.0, c - lost(r * stretch))); });
    result.witness = -ideal * b.cwiseSign();
    return result;
  }

  /// b: the difference of the two half gradients. Under a shared matrix it does not depend on the sample.
  RowVector<double> slope(Index right, Index wrong) {
    const auto w = [&](Index k) { return geometry_.prototypes.row(k); };
    if (linear(right, wrong)) {
      make_room();
      const auto [entry, fresh] = planes_.try_emplace({right, wrong});
      if (fresh) entry->second = half_gradient(metric_, right, w(right) - w(wrong)).cwiseProduct(shrink_);
      cached_ += fresh ? z_.size() : 0;
      return entry->second;
    }
    for (const Index k : {right, wrong}) {
      if (!slopes_.contains(k)) slopes_[k] = half_gradient(metric_, k, z_ - w(k));
    }
    return (slopes_[wrong] - slopes_[right]).cwiseProduct(shrink_);
  }

  const Quadric& quadric_of(Index right, Index wrong) {
    make_room();
    const auto [entry, fresh] = quadrics_.try_emplace({right, wrong});
    if (fresh && !linear(right, wrong)) {
      const Matrix<double> own = metric_.matrix(right) * shrink_.asDiagonal(),
                           other = metric_.matrix(wrong) * shrink_.asDiagonal();
      entry->second = metric_.kind == MetricShape::Kind::tangent ? Quadric(own, other) : Quadric(other, own);
      cached_ += entry->second.entries();
    }
    return entry->second;
  }

  void make_room() {
    if (cached_ < (1 << 24)) return;
    planes_.clear();
    quadrics_.clear();
    cached_ = 0;
  }

  const Geometry& geometry_;
  const MetricShape& metric_;
  const RoundingRoom& room_;
  const CertifyOptions& options_;
  double unit_;
  RowVector<double> shrink_;  // from lengths here to scaled ones; at most 1
  double reach_;              // the Euclidean length that a change of size 1 can have

  std::map<std::pair<Index, Index>, RowVector<double>> planes_;
  std::map<std::pair<Index, Index>, Quadric> quadrics_;
  Index cached_ = 0;

  RowVector<double> z_, low_, high_;
  double z_length_ = 0;
  const double* lengths_ = nullptr;
  std::map<Index, RowVector<double>> slopes_;
};

}  // namespace lvq
