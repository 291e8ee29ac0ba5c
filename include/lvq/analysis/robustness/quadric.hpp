#pragma once

// The shortest e with g(e) = e'Ae + 2b'e + c <= 0, for c > 0. For every l >= 0 that keeps I + lA positive
// definite, l c - l^2 b'(I + lA)^-1 b is a lower bound on |e|^2, and the best l is exact.

#include "lvq/analysis/robustness/box_duals.hpp"
#include "lvq/core/finite.hpp"
#include "lvq/dissimilarity/plain_metric.hpp"
#include "lvq/linalg/orthonormalise.hpp"
#include "lvq/linalg/symmetric_eigen.hpp"

namespace lvq::detail {

/// A = diag(diagonal) + sum_i weights[i] rows[i]' rows[i]; either part may be empty.
struct QuadraticTerms {
  RowVector<double> diagonal;
  Matrix<double> rows;
  List<double> weights;

  void add(const Matrix<double>& more, double weight) {
    rows.conservativeResize(rows.rows() + more.rows(), more.cols());
    rows.bottomRows(more.rows()) = more;
    weights.insert(weights.end(), static_cast<std::size_t>(more.rows()), weight);
  }
};

class Quadric {
 public:
  /// A = 0
  Quadric() = default;

  /// Only the features where `movable` is positive count. A is decomposed within the span of its rows.
  Quadric(QuadraticTerms terms, const RowVector<double>& movable) {
    const Index n = movable.size();
    for (Index j = 0; j < n; ++j) {
      if (movable(j) > 0) moving_.push_back(j);
    }
    if (terms.rows.rows() == 0) {
      values_ = terms.diagonal;
      return;
    }
    if (terms.diagonal.size() > 0) take_diagonal(terms);
    Matrix<double> span = terms.rows.rows() < moving_.size() ? terms.rows : axes(n);
    Random random(0);
    orthonormalise<double>(span, random);
    const Matrix<double> inside = kernel::product<double>(terms.rows, kernel::transposed(span));
    const Matrix<double> weighted =
        Eigen::Map<const RowVector<double>>(terms.weights.data(), inside.rows()).asDiagonal() * inside;
    const Matrix<double> small = kernel::product<double>(kernel::transposed(inside), weighted);
    const EigenPairs pairs = symmetric_eigen(small);
    // The decomposition's own error is measured, and taken off every value, which can only shorten the
    // radius.
    const Matrix<double> scaled = pairs.values.asDiagonal() * pairs.vectors;
    error_ = (kernel::product<double>(kernel::transposed(pairs.vectors), scaled) - small).norm();
    found_ = pairs.values;
    weigh_rows(1);
    vectors_ = kernel::product<double>(pairs.vectors, span);
  }

  /// As if the rows' weights had been given with this factor.
  void weigh_rows(double factor) {
    values_ = factor * found_.array() + (rest_value_ - std::abs(factor) * error_);
  }

  Index entries() const { return vectors_.size() + values_.size(); }
  /// If not, A was replaced by a smaller one.
  bool is_exact() const { return exact_; }

  double value(const RowVector<double>& b, double c, const RowVector<double>& e) const {
    const Parts parts = split(e);
    return c + 2 * b.dot(e) + rest_value_ * parts.rest + parts.along.cwiseAbs2().dot(values_);
  }

  /// A e
  RowVector<double> times(const RowVector<double>& e) const {
    if (is_diagonal()) return values_.size() > 0 ? RowVector<double>(e.cwiseProduct(values_)) : 0 * e;
    return combined(rest_value_ * e, along(e).array() * (values_.array() - rest_value_));
  }

  /// A diagonal that is at least sign * A. If N'N is the part of that beyond the rest, with columns of
  /// lengths s, then N'N <= t diag(s) for the largest eigenvalue t of N diag(s)^-1 N'.
  RowVector<double> envelope(double sign, Index features) const {
    if (is_diagonal()) return sign * times(RowVector<double>::Ones(features));
    const RowVector<double> sizes = (sign * (values_.array() - rest_value_)).max(0.0).sqrt();
    Matrix<double> rows = sizes.asDiagonal() * vectors_;
    const RowVector<double> lengths = rows.colwise().norm().array() + 1e-100;
    rows *= lengths.cwiseSqrt().cwiseInverse().asDiagonal();
    const double t = symmetric_eigen(kernel::product<double>(rows, kernel::transposed(rows))).values(0);
    return (1 + 1e-9) * t * lengths.array() + sign * rest_value_;
  }

  /// Exact, up to rounding. `witness` receives the shortest e.
  DualBound solve(const RowVector<double>& b, double c, RowVector<double>& witness) const {
    const Parts parts = split(b);
    const double highest = edge() * (1 - 1e-9), l = best_multiplier(parts, c, highest);
    witness = step(b, parts, l);
    Index last = 0;
    if (const double left = residual(parts, c, l);
        l == highest && left > 0 && values_.size() > 0 && values_.minCoeff(&last) < 0) {
      // On the edge, b has no part along the most negative direction, so the rest of the way follows it.
      const RowVector<double> direction =
          is_diagonal() ? RowVector<double>::Unit(b.size(), last).eval() : vectors_.row(last).eval();
      const double curvature = values_(last), slope = curvature * witness.dot(direction) + parts.along(last);
      const double length = left / (std::abs(slope) + std::sqrt(slope * slope - curvature * left));
      witness += (slope > 0 ? -length : length) * direction;
    }
    return {bound(parts, c, l), l};
  }

  /// The same in a box, by the tightest dual that is affordable. It may stop at a square of `enough`.
  DualBound solve_in_box(const BoxProblem& p, int iterations, double enough, RowVector<double>& e) const {
    if (is_diagonal()) return solve_separable(values_, p, e);
    const DualBound quick = by_linear_multipliers(p, iterations, enough, e);
    if (moving_.size() > 40 || quick.square >= enough || is_tight(p, quick, e)) return quick;
    List<Index> open = moving_;
    std::erase_if(open, [&](Index j) { return p.low(j) == p.high(j); });
    if (open.empty()) return {};
    const Matrix<double> vectors = select_rows(Matrix<double>(vectors_.transpose()), open).transpose();
    const Matrix<double> scaled = (values_.array() - rest_value_).matrix().asDiagonal() * vectors;
    Matrix<double> a = kernel::product<double>(kernel::transposed(vectors), scaled);
    a.diagonal().array() += rest_value_;
    const auto part = [&](const RowVector<double>& all) {
      RowVector<double> some(open.size());
      for (Index i = 0; i < open.size(); ++i) some(i) = all(open[i]);
      return some;
    };
    const RowVector<double> b = part(p.b), low = part(p.low), high = part(p.high);
    RowVector<double> point;
    const BoxProblem small = {b, p.c, low, high};
    const DualBound found = ShorDual(a, small).solve(enough, point);
    e.setZero(p.b.size());
    for (Index i = 0; i < open.size(); ++i) e(open[i]) = point(i);
    return found.square > quick.square ? found : quick;
  }

 private:
  /// A vector's coordinates along A's eigenvectors, and the square of what is left.
  struct Parts {
    RowVector<double> along;
    double rest = 0;
  };

  bool is_diagonal() const { return vectors_.size() == 0; }

  RowVector<double> along(const RowVector<double>& v) const {
    RowVector<double> coordinates(vectors_.rows());
    RowProducts::project({v.data(), 1, v.size()}, vectors_, {coordinates.data(), 1, coordinates.size()});
    return coordinates;
  }

  /// Adds the eigenvectors with these weights.
  RowVector<double> combined(RowVector<double> sum, const RowVector<double>& weights) const {
    RowProducts::combine({weights.data(), 1, weights.size()}, vectors_, {sum.data(), 1, sum.size()});
    return sum;
  }

  /// Whether a point of the box that is a hair beyond the bound, towards e, has crossed the boundary. Entries
  /// at a wall cannot follow, so it tries a few stretches. If so, e becomes that point.
  bool is_tight(const BoxProblem& p, DualBound found, RowVector<double>& e) const {
    for (const double stretch : {1.0002, 1.001, 1.005, 1.025}) {
      const RowVector<double> point = (stretch * e).cwiseMax(p.low).cwiseMin(p.high);
      if (value(p.b, p.c, point) > 0) continue;
      if (point.squaredNorm() > 1.002 * found.square) return false;
      e = point;
      return true;
    }
    return false;
  }

  Matrix<double> axes(Index n) const {
    Matrix<double> rows = Matrix<double>::Zero(moving_.size(), n);
    for (Index i = 0; i < moving_.size(); ++i) rows(i, moving_[i]) = 1;
    return rows;
  }

  /// Its least entry counts for all directions. What exceeds that becomes rows, or is dropped if there are
  /// too many.
  void take_diagonal(QuadraticTerms& terms) {
    double most = -infinity;
    rest_value_ = infinity;
    for (const Index j : moving_) {
      rest_value_ = std::min(rest_value_, terms.diagonal(j));
      most = std::max(most, terms.diagonal(j));
    }
    if (most == rest_value_) return;
    exact_ = moving_.size() <= 300;
    if (exact_)
      terms.add(axes(terms.diagonal.size()) *
                    (terms.diagonal.array() - rest_value_).max(0.0).sqrt().matrix().asDiagonal(),
                1);
  }

  /// For any m, a point of the box has m'e <= sum_j max(m_j low_j, m_j high_j), so the free problem with b +
  /// m, and c less twice that sum, gives a lower bound. Accelerated proximal steps improve m; stopping
  /// anywhere is sound.
  DualBound by_linear_multipliers(const BoxProblem& p, int iterations, double enough,
                                  RowVector<double>& e) const {
    const Index n = p.b.size();
    RowVector<double> m = RowVector<double>::Zero(n), ahead = m, shifted(n);
    DualBound best;
    for (int i = 0, idle = 0; i < iterations && idle < 4 && best.square < enough; ++i) {
      shifted = p.b + ahead;
      const double eased = p.c - 2 * ahead.cwiseProduct(p.low).cwiseMax(ahead.cwiseProduct(p.high)).sum();
      const Parts parts = split(shifted);
      const double l = best_multiplier(parts, eased, 0.97 * edge()), square = bound(parts, eased, l);
      if (l == 0) break;
      idle = square > best.square * (1 + 1e-4) ? 0 : idle + 1;
      if (square > best.square) best = {square, l};
      e = step(shifted, parts, l);
      const double size = std::max(0.3, 1 - l / edge()) / l, momentum = idle > 0 ? 0 : i / (i + 3.0);
      for (Index j = 0; j < n; ++j) {
        const double wanted = e(j) + ahead(j) / size,
                     next = size * (wanted - std::max(p.low(j), std::min(wanted, p.high(j))));
        ahead(j) = next + momentum * (next - std::exchange(m(j), next));
      }
    }
    return best;
  }

  Parts split(const RowVector<double>& b) const {
    if (is_diagonal() && values_.size() > 0) return {b, 0};
    Parts parts = {along(b), 0};
    // The difference cancels, so it gets its rounding on top.
    if (values_.size() < b.size())
      parts.rest = std::max(
          0.0, b.squaredNorm() * (1 + rounding_bound<double>(4 * b.size())) - parts.along.squaredNorm());
    return parts;
  }

  /// Where I + lA stops being positive definite.
  double edge() const {
    const double least = std::min(rest_value_, values_.size() > 0 ? values_.minCoeff() : 0);
    return least < -1e-100 ? -1 / least : 1e100;
  }

  double bound(const Parts& b, double c, double l) const {
    return l * c - l * l *
                       (b.rest / (1 + l * rest_value_) +
                        (b.along.array().square() / (1 + l * values_.array())).sum());
  }

  /// g at the step for l, which is also the bound's derivative, and falls with l.
  double residual(const Parts& b, double c, double l) const {
    const double bend = 1 + l * rest_value_;
    return c -
           l * (b.rest * (1 + bend) / (bend * bend) +
                (b.along.array().square() * (2 + l * values_.array()) / (1 + l * values_.array()).square())
                    .sum());
  }

  double best_multiplier(const Parts& b, double c, double highest) const {
    if (c <= 0) return 0;
    double low = 0, high = std::min(highest, c / std::max(2 * (b.rest + b.along.squaredNorm()), 1e-300));
    while (residual(b, c, high) > 0) {
      if (high == highest) return highest;
      low = std::exchange(high, std::min(2 * high, highest));
    }
    // Newton's method, kept inside the bracket.
    double l = (low + high) / 2;
    for (int i = 0; i < 52 && high - low > 1e-14 * high; ++i) {
      const double left = residual(b, c, l), bend = 1 + l * rest_value_;
      const double fall = 2 * (b.rest / (bend * bend * bend) +
                               (b.along.array().square() / (1 + l * values_.array()).cube()).sum());
      (left > 0 ? low : high) = l;
      if (std::abs(left) < 1e-14 * l * fall) break;
      l += left / fall;
      if (!(l > low && l < high)) l = (low + high) / 2;
    }
    return l;
  }

  /// e = -l (I + lA)^-1 b
  RowVector<double> step(const RowVector<double>& b, const Parts& parts, double l) const {
    if (is_diagonal() && values_.size() > 0) return -l * b.array() / (1 + l * values_.array());
    const double rest = -l / (1 + l * rest_value_);
    return combined(rest * b, parts.along.array() * (-l / (1 + l * values_.array()) - rest));
  }

  RowVector<double> found_;  // the eigenvalues of the rows' part
  double error_ = 0;
  RowVector<double> values_;
  Matrix<double> vectors_;  // empty if they are the axes
  double rest_value_ = 0;   // in all other directions
  List<Index> moving_;
  bool exact_ = true;
};

}  // namespace lvq::detail
