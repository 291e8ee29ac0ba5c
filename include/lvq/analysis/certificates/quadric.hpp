#pragma once

// The shortest e with g(e) = e'Ae + 2b'e + c <= 0, for c > 0. For every l >= 0 that keeps I + lA positive
// definite, l c - l^2 b'(I + lA)^-1 b is a lower bound on |e|^2, and the best l is exact.

#include "lvq/kernel/product.hpp"
#include "lvq/linalg/gram_schmidt.hpp"
#include "lvq/linalg/symmetric_eigen.hpp"

namespace lvq {

/// A lower bound on |e|^2. Had c been smaller by s, it would be smaller by multiplier * s.
struct DualBound {
  double square = 0;
  double multiplier = 0;
};

class Quadric {
 public:
  /// A = 0
  Quadric() = default;

  /// A = P'P - N'N, decomposed within the span of the rows.
  Quadric(const Matrix<double>& positive, const Matrix<double>& negative) {
    const Index rows = positive.rows() + negative.rows(), n = positive.cols();
    if (rows == 0) return;
    Matrix<double> stacked(rows, n);
    stacked.topRows(positive.rows()) = positive;
    stacked.bottomRows(negative.rows()) = negative;
    Matrix<double> span = rows < n ? stacked : Matrix<double>::Identity(n, n);
    Random random(0);
    gram_schmidt<double>(span, random);
    const Matrix<double> inside = kernel::product<double>(stacked, kernel::transposed(span));
    Matrix<double> signed_inside = inside;
    signed_inside.bottomRows(negative.rows()) *= -1;
    const EigenPairs small =
        symmetric_eigen(kernel::product<double>(kernel::transposed(inside), signed_inside));
    values_ = small.values;
    vectors_ = kernel::product<double>(small.vectors, span);
  }

  Index entries() const { return vectors_.size(); }

  /// Exact, up to rounding. `witness` receives the shortest e.
  DualBound solve(const RowVector<double>& b, double c, RowVector<double>& witness) const {
    const Split parts = split(b);
    const double highest = edge() * (1 - 1e-9), l = best_multiplier(parts, c, highest);
    witness = step(b, parts, l);
    if (const double left = residual(parts, c, l); l == highest && left > 0) {
      // On the edge, b has no part along the most negative direction, so the rest of the way follows it.
      const Index last = values_.size() - 1;
      const double curvature = values_(last),
                   slope = curvature * witness.dot(vectors_.row(last)) + parts.along(last);
      const double length = left / (std::abs(slope) + std::sqrt(slope * slope - curvature * left));
      witness += (slope > 0 ? -length : length) * vectors_.row(last);
    }
    return {bound(parts, c, l), l};
  }

  /// The same with low <= e <= high, where low <= 0 <= high. For any m, a point of the box has
  /// m'e <= sum_j max(m_j low_j, m_j high_j), so the free problem with b + m, and c less twice that sum,
  /// gives a lower bound. Accelerated proximal steps improve m; stopping anywhere is sound. Stops at a square
  /// of `enough`.
  DualBound solve_in_box(const RowVector<double>& b, double c, const RowVector<double>& low,
                         const RowVector<double>& high, int iterations, double enough) const {
    const Index n = b.size();
    RowVector<double> m = RowVector<double>::Zero(n), ahead = m, shifted(n);
    DualBound best;
    for (int i = 0, idle = 0; i < iterations && idle < 4 && best.square < enough; ++i) {
      shifted = b + ahead;
      const double eased = c - 2 * ahead.cwiseProduct(low).cwiseMax(ahead.cwiseProduct(high)).sum();
      const Split parts = split(shifted);
      const double l = best_multiplier(parts, eased, 0.97 * edge()), square = bound(parts, eased, l);
      if (l == 0) break;
      idle = square > best.square * (1 + 1e-4) ? 0 : idle + 1;
      if (square > best.square) best = {square, l};
      const RowVector<double> e = step(shifted, parts, l);
      const double size = std::max(0.3, 1 - l / edge()) / l, momentum = idle > 0 ? 0 : i / (i + 3.0);
      for (Index j = 0; j < n; ++j) {
        const double wanted = e(j) + ahead(j) / size,
                     next = size * (wanted - std::max(low(j), std::min(wanted, high(j))));
        ahead(j) = next + momentum * (next - std::exchange(m(j), next));
      }
    }
    return best;
  }

 private:
  /// A vector's coordinates along A's eigenvectors, and the square of what is left.
  struct Split {
    RowVector<double> along;
    double rest = 0;
  };

  Split split(const RowVector<double>& b) const {
    Split parts = {RowVector<double>(values_.size()), 0};
    for (Index i = 0; i < values_.size(); ++i)
      parts.along(i) = kernel::dot(&vectors_(i, 0), b.data(), b.size());
    if (values_.size() < b.size()) parts.rest = std::max(0.0, b.squaredNorm() - parts.along.squaredNorm());
    return parts;
  }

  /// Where I + lA stops being positive definite.
  double edge() const {
    return values_.size() > 0 && values_(values_.size() - 1) < -1e-100 ? -1 / values_(values_.size() - 1)
                                                                       : 1e100;
  }

  double bound(const Split& b, double c, double l) const {
    return l * c - l * l * (b.rest + (b.along.array().square() / (1 + l * values_.array())).sum());
  }

  /// g at the step for l, which is also the bound's derivative, and falls with l.
  double residual(const Split& b, double c, double l) const {
    return c - l * (2 * b.rest + (b.along.array().square() * (2 + l * values_.array()) /
                                  (1 + l * values_.array()).square())
                                     .sum());
  }

  double best_multiplier(const Split& b, double c, double highest) const {
    if (c <= 0) return 0;
    double low = 0, high = std::min(highest, c / std::max(2 * (b.rest + b.along.squaredNorm()), 1e-300));
    while (residual(b, c, high) > 0) {
      if (high == highest) return highest;
      low = std::exchange(high, std::min(2 * high, highest));
    }
    for (int i = 0; i < 52; ++i) {
      const double middle = (low + high) / 2;
      (residual(b, c, middle) > 0 ? low : high) = middle;
    }
    return low;
  }

  /// e = -l (I + lA)^-1 b
  RowVector<double> step(const RowVector<double>& b, const Split& parts, double l) const {
    RowVector<double> e = -l * b;
    for (Index i = 0; i < values_.size(); ++i) {
      kernel::add_scaled(e.data(), l * parts.along(i) * l * values_(i) / (1 + l * values_(i)),
                         &vectors_(i, 0), e.size());
    }
    return e;
  }

  RowVector<double> values_;  // descending
  Matrix<double> vectors_;
};

}  // namespace lvq
