#pragma once

#include <map>

#include "lvq/analysis/robustness/cube_bound.hpp"
#include "lvq/analysis/robustness/freedom.hpp"

namespace lvq::detail {

/// The radius of a model whose costs are quadratic in the sample. A wrong prototype can win only where it
/// beats every right one, so the radius is at least the least, over the wrong prototypes, of the largest
/// radius of a pair with a right one. For a pair, the wrong one's cost less the right one's is g(e) = e'Ae +
/// 2b'e + c after a change e. It caches what pairs of prototypes share, so each task has its own.
class PairwiseCertifier {
 public:
  /// In the Freedom's unit.
  struct Result {
    double radius = infinity;
    bool exact = false;
    RowVector<double> witness = {};
  };

  static bool suits(const PlainMetric& metric) {
    return metric.degree == 2 && metric.shape.p == 2 && metric.shape.bounds.size() == 0 &&
           !metric.shape.angular;
  }

  PairwiseCertifier(const Geometry& geometry, const CertifyOptions& options)
      : geometry_(geometry), metric_(*geometry.metric), options_(options) {}

  /// For a sample of class c, with its unsquared distances.
  Result operator()(const Freedom& freedom, const double* lengths, Index c) {
    if (cached_ > (1 << 24) || shrink_.size() == 0 || shrink_ != freedom.shrink) {
      planes_.clear();
      quadrics_.clear();
      cubes_.clear();
      cached_ = 0;
      shrink_ = freedom.shrink;
    }
    free_ = &freedom;
    lengths_ = lengths;
    slopes_.clear();
    if (freedom.movable() == 0) return {infinity, true, 0 * shrink_};
    reach_ = options_.norm == Norm::maximum ? shrink_.norm() : shrink_.maxCoeff();
    List<Index> right, wrong;
    for (Index k = 0; k < metric_.size(); ++k) (geometry_.classes[k] == c ? right : wrong).push_back(k);
    sort_by(right, [&](Index a, Index b) { return lengths[a] < lengths[b]; });
    List<double> margins(metric_.size());
    for (const Index k : wrong) margins[k] = pair_margin(geometry_, right[0], k, lengths);
    std::sort(wrong.begin(), wrong.end(),
              [&](Index a, Index b) { return std::pair(margins[a], a) < std::pair(margins[b], b); });

    const double enough =
        options_.enough ? (*options_.enough * (1 + 1e-6) / freedom.unit + 2 * freedom.blur * freedom.offset)
                        : infinity;
    Result best = {enough};
    for (const Index rival : wrong) {
      // The hypothesis margin bounds this rival and all that follow.
      if ((margins[rival] - allowance(margins[rival] / (metric_.stretch * reach_))) /
              (metric_.stretch * reach_) >=
          best.radius)
        break;
      Result found = {0};
      for (Index i = 0; i < std::min(right.size(), most_allies) && found.radius < best.radius; ++i) {
        if (Result pair = solve(right[i], rival, best.radius); i == 0 || pair.radius > found.radius)
          found = std::move(pair);
      }
      if (found.radius < best.radius) best = std::move(found);
    }
    best.exact = best.exact && right.size() == 1 && !options_.box && !freedom.clipped;
    return best;
  }

 private:
  static constexpr Index most_allies = 3;
  using Lost = FunctionRef<double(double)>;

  double factor(Index k) const { return geometry_.rule.factor(geometry_.classes[k]); }
  bool is_plane(Index right, Index wrong) const {
    return !metric_.shape.has_sets() && metric_.shape.map_of(right) == metric_.shape.map_of(wrong) &&
           factor(right) == factor(wrong);
  }

  /// The Euclidean length that the features can move by within that radius.
  double moved(double radius) const {
    if (!free_->bounded()) return reach_ * radius;
    return std::min(reach_ * radius, (free_->high - free_->low).cwiseProduct(shrink_).norm());
  }
  double allowance(double radius) const {
    return length_allowance(metric_, free_->z.norm() + moved(std::abs(radius))) +
           metric_.stretch * free_->jitter;
  }

  /// The radius of one pair, or any lower bound on it that reaches `enough`.
  Result solve(Index right, Index wrong, double enough) {
    const double c = geometry_.cost(wrong, lengths_[wrong]) - geometry_.cost(right, lengths_[right]);
    if (c <= 0) return {0};
    const RowVector<double> b = slope(right, wrong);
    // What rounding may take off c anywhere within a radius: if a length l is off by a, its square is by a (2
    // l + a).
    const auto lost = [&](double radius) {
      const double off = allowance(radius), farther = metric_.stretch * moved(radius);
      const auto part = [&](Index k) {
        return factor(k) * off * (2 * (lengths_[k] + farther) + off) + 1e-15 * geometry_.cost(k, lengths_[k]);
      };
      return part(right) + part(wrong);
    };
    const bool plane = is_plane(right, wrong);
    const double bend =
        plane ? 0 : factor(right) * std::pow(metric_.stretch * reach_ * enough, 2);  // e'Ae >= -bend
    const double steepness = options_.norm == Norm::maximum ? b.lpNorm<1>() : b.norm();
    if (is_finite(enough) && c - lost(enough) - 2 * steepness * enough - bend > 0) return {enough};
    if (options_.norm == Norm::euclidean)
      return in_euclidean_norm(quadric_of(right, wrong), b, c, enough, lost);
    if (plane) return plane_in_maximum_norm(b, c, lost);
    return {curve_in_maximum_norm(right, wrong, b, c, enough, lost)};
  }

  /// Bisects between the cube inside the Euclidean radius and one at which the proof fails.
  double curve_in_maximum_norm(Index right, Index wrong, const RowVector<double>& b, double c, double enough,
                               Lost lost) {
    const Quadric& quadric = quadric_of(right, wrong);
    const CubeBound& cube = cubes_.try_emplace({right, wrong}, quadric, b.size()).first->second;
    RowVector<double> e = -b.cwiseSign() * 1e100, low(b.size()), high(b.size());
    const auto proves = [&](double radius) {
      for (Index j = 0; j < b.size(); ++j) {
        const double reach = shrink_(j) > 0 ? radius : 0;
        low(j) = free_->bounded() ? std::max(-reach, free_->low(j)) : -reach;
        high(j) = free_->bounded() ? std::min(reach, free_->high(j)) : reach;
      }
      return cube.stays_positive({b, c - lost(radius), low, high}, options_.iterations, e);
    };
    if (is_finite(enough) && proves(enough)) return enough;
    const double diagonal = std::sqrt(static_cast<double>(free_->movable()));
    double safe = in_euclidean_norm(quadric, b, c, 0, lost).radius / diagonal;
    double unsafe = std::min(enough, 2 * safe * diagonal);
    while (is_finite(unsafe) && safe > 0 && unsafe > 1.004 * safe) {
      const double middle = std::sqrt(safe * unsafe);
      (proves(middle) ? safe : unsafe) = middle;
    }
    return safe;
  }

  Result in_euclidean_norm(const Quadric& quadric, const RowVector<double>& b, double c, double enough,
                           Lost lost) const {
    const auto certain = [&](DualBound bound) {
      return less_rounding(std::sqrt(std::max(bound.square, 0.0)), [&](double radius) {
        return std::sqrt(std::max(0.0, bound.square - bound.multiplier * lost(radius)));
      });
    };
    RowVector<double> e;
    Result result = certain(quadric.solve(b, c, e));
    result.exact = result.exact && quadric.is_exact();
    const bool inside =
        !free_->bounded() || ((e.array() >= free_->low.array()) && (e.array() <= free_->high.array())).all();
    result.witness = e;
    if ((inside && result.exact) || !free_->bounded()) return result;
    result.exact = false;
    if (result.radius >= enough) return result;
    const BoxProblem problem = {b, c, free_->low, free_->high};
    Result boxed = certain(quadric.solve_in_box(problem, options_.iterations, 1.01 * enough * enough, e));
    if (boxed.radius * boxed.radius > problem.reach_square()) return {infinity, true, 0 * b};
    if (boxed.radius < result.radius) boxed.radius = result.radius;
    // It is exact if a point a hair beyond it has crossed the boundary.
    boxed.witness =
        (e * (1.004 * boxed.radius / std::max(e.norm(), 1e-300))).cwiseMax(free_->low).cwiseMin(free_->high);
    boxed.exact = quadric.is_exact() && quadric.value(b, c, boxed.witness) <= 0;
    return boxed;
  }

  /// The largest r <= proved(r), where proved(r) is what the rounding anywhere within r leaves of the ideal
  /// radius.
  static Result less_rounding(double ideal, Lost proved) {
    double low = proved(ideal), high = ideal;
    for (int i = 0; i < 400 && high - low > 1e-4 * high; ++i) {
      const double middle = (low + high) / 2, found = proved(middle);
      low = std::max(low, std::min(middle, found));
      high = std::min(high, std::max(middle, found));
    }
    return {low, low >= 0.999 * ideal || ideal - low <= 10 * (ideal - proved(0))};
  }

  /// Against a plane, every feature moves as far as it may. In a box, Newton's method approaches the radius
  /// from below, since the gain is concave in it.
  Result plane_in_maximum_norm(const RowVector<double>& b, double c, Lost lost) const {
    const auto room = [&](Index j) {
      return free_->bounded() ? (b(j) > 0 ? -free_->low(j) : free_->high(j)) : infinity;
    };
    const auto radius_for = [&](double gap) {
      double radius = 0;
      for (int i = 0; i < (free_->bounded() ? options_.iterations : 1); ++i) {
        double left = gap, slope = 0;
        for (Index j = 0; j < b.size(); ++j) {
          left -= 2 * std::abs(b(j)) * std::min(radius, room(j));
          slope += room(j) > radius ? 2 * std::abs(b(j)) : 0;
        }
        if (left <= 1e-12 * gap) break;
        if (slope == 0) return 1e100;
        radius += left / slope;
      }
      return radius;
    };
    const double ideal = radius_for(c);
    Result result = less_rounding(ideal, [&](double r) { return radius_for(std::max(0.0, c - lost(r))); });
    if (result.radius > 1e99) result.radius = infinity;
    result.witness.resize(b.size());
    for (Index j = 0; j < b.size(); ++j)
      result.witness(j) = b(j) == 0 ? 0 : std::copysign(std::min(ideal, room(j)), -b(j));
    return result;
  }

  /// b: the difference of the two half gradients. For a plane it does not depend on the sample.
  RowVector<double> slope(Index right, Index wrong) {
    if (is_plane(right, wrong)) {
      const auto [entry, fresh] = planes_.try_emplace({right, wrong});
      if (fresh)
        entry->second = factor(right) *
                        half_gradient(metric_, wrong, &metric_.prototypes(right, 0)).cwiseProduct(shrink_);
      cached_ += fresh ? shrink_.size() : 0;
      return entry->second;
    }
    for (const Index k : {right, wrong}) {
      if (!slopes_.contains(k)) slopes_[k] = factor(k) * half_gradient(metric_, k, free_->z.data());
    }
    return (slopes_[wrong] - slopes_[right]).cwiseProduct(shrink_);
  }

  /// It holds until the next call.
  const Quadric& quadric_of(Index right, Index wrong) {
    const MetricShape& shape = metric_.shape;
    const bool shared = shape.map_of(right) == shape.map_of(wrong), plane = is_plane(right, wrong);
    // Under one matrix, all pairs have the same quadric but for a factor.
    const bool alike = !plane && shared && !shape.matrices.empty() && !shape.has_sets();
    const auto [entry, fresh] =
        quadrics_.try_emplace(plane   ? std::pair<Index, Index>(-1, -1)
                              : alike ? std::pair<Index, Index>(-1, shape.map_of(right))
                                      : std::pair(right, wrong));
    if (fresh && !plane) {
      entry->second = Quadric(terms_of(right, wrong, alike ? 1 : factor(wrong) - factor(right)), shrink_);
      cached_ += entry->second.entries();
    }
    if (alike) entry->second.weigh_rows(factor(wrong) - factor(right));
    return entry->second;
  }

  /// A prototype's cost has the quadratic part k (F'F - G'G), with F = Q R shrink and G = B F. `gap` is the
  /// weight of an F that both share.
  QuadraticTerms terms_of(Index right, Index wrong, double gap) const {
    const MetricShape& shape = metric_.shape;
    const RowVector<double> columns =
        shape.relevances.size() > 0 ? shape.relevances.cwiseSqrt().cwiseProduct(shrink_) : shrink_;
    QuadraticTerms terms;
    const bool shared = shape.map_of(right) == shape.map_of(wrong);
    if (shape.matrices.empty() && gap != 0) terms.diagonal = gap * columns.cwiseAbs2();
    for (const Index k : {right, wrong}) {
      const double weight = k == wrong ? factor(k) : -factor(k);
      if (shape.matrices.empty()) {
        if (shape.has_sets()) terms.add(shape.bases[k] * columns.asDiagonal(), -weight);
        continue;
      }
      if (shared && k == right && !shape.has_sets()) continue;
      const Matrix<double> f = shape.matrices[shape.map_of(k)] * columns.asDiagonal();
      if (!shared || k == wrong) terms.add(f, shared ? gap : weight);
      if (shape.has_sets()) terms.add(kernel::product<double>(shape.bases[k], f), -weight);
    }
    return terms;
  }

  const Geometry& geometry_;
  const PlainMetric& metric_;
  const CertifyOptions& options_;

  RowVector<double> shrink_;  // for which these are cached
  std::map<std::pair<Index, Index>, RowVector<double>> planes_;
  std::map<std::pair<Index, Index>, Quadric> quadrics_;
  std::map<std::pair<Index, Index>, CubeBound> cubes_;
  Index cached_ = 0;

  const Freedom* free_ = nullptr;
  const double* lengths_ = nullptr;
  double reach_ = 1;  // the Euclidean length that the features move by under a change of size 1, at most
  std::map<Index, RowVector<double>> slopes_;
};

}  // namespace lvq::detail
