#pragma once

// Lower bounds on the shortest e with g(e) = e'Ae + 2b'e + c <= 0 and low <= e <= high, where low <= 0 <=
// high. For every l >= 0, the least of |e|^2 + l g(e) over the box is one.

#include "lvq/core/finite.hpp"
#include "lvq/linalg/cholesky.hpp"

namespace lvq::detail {

/// A lower bound on |e|^2. Had c been smaller by s, it would be smaller by multiplier * s.
struct DualBound {
  double square = 0;
  double multiplier = 0;
};

struct BoxProblem {
  const RowVector<double>& b;
  double c;
  const RowVector<double>&low, &high;

  /// No point of the box is farther away.
  double reach_square() const {
    double sum = 0;
    for (Index j = 0; j < b.size(); ++j) sum += std::max(low(j) * low(j), high(j) * high(j));
    return sum;
  }
};

/// For a diagonal A, which may be empty for a plane, each entry has its own least. `e` receives the best
/// point.
inline DualBound solve_separable(const RowVector<double>& diagonal, const BoxProblem& p,
                                 RowVector<double>& e) {
  const Index n = p.b.size();
  e.resize(n);
  DualBound best;
  const auto gap_at = [&](double l) {
    double square = 0, gap = p.c;
    for (Index j = 0; j < n; ++j) {
      const double a = diagonal.size() > 0 ? diagonal(j) : 0, bend = 1 + l * a, slope = l * p.b(j);
      e(j) = bend > 0 ? std::max(p.low(j), std::min(-slope / bend, p.high(j)))
                      : (bend * (p.low(j) + p.high(j)) + 2 * slope > 0 ? p.low(j) : p.high(j));
      square += e(j) * e(j);
      gap += e(j) * (a * e(j) + 2 * p.b(j));
    }
    if (square + l * gap > best.square) best = {square + l * gap, l};
    return gap;
  };
  const double beyond = 4 * p.reach_square();
  double low = 0, high = p.c / std::max(2 * kernel::squared_norm(p.b.data(), n), 1e-100);
  for (int i = 0; i < 400 && gap_at(high) > 0; ++i) {
    if (best.square > beyond) return best;
    low = std::exchange(high, 2 * high);
  }
  for (int i = 0; i < 200 && high - low > 1e-6 * high; ++i)
    (gap_at((low + high) / 2) > 0 ? low : high) = (low + high) / 2;
  gap_at(high);
  return best;
}

/// For a small full A: Shor's relaxation, which adds m_j (e_j - low_j) (e_j - high_j) <= 0 for each side of
/// the box. With y = (l, m), the sum is e'He + 2h'e + k, and k - h'H^-1 h is a bound wherever H is positive
/// definite. Newton's method follows that, plus a barrier on H and y, towards its top; stopping anywhere is
/// sound.
class ShorDual {
 public:
  /// Every side of the box has a length.
  ShorDual(const Matrix<double>& a, const BoxProblem& p)
      : a_(a), p_(p), n_(a.rows()), point_(n_), inverse_(n_, n_) {}

  DualBound solve(double enough, RowVector<double>& e) {
    const double beyond = std::min(enough, 4 * p_.reach_square());
    List<double> y(n_ + 1, 0.5 / static_cast<double>(n_));
    y[n_] = 0.25 / std::max(std::sqrt(kernel::squared_norm(a_.data(), a_.size())), 1e-100);
    y[n_] = std::min(y[n_], p_.reach_square() / p_.c);
    double weight = 0.1 * p_.reach_square() / static_cast<double>(n_);
    for (int i = 0; i < 200 && best_.square < beyond; ++i) {
      const double decrement = newton_step(y, weight);
      if (decrement > 0.5) continue;
      if (decrement < 0 || 2 * static_cast<double>(n_) * weight < 1e-3 * best_.square) break;
      weight /= 8;
    }
    e = point_;
    return best_;
  }

 private:
  /// The bound plus the barrier, or -infinity. It leaves H^-1 and the minimising point behind.
  double evaluate(const List<double>& y, double weight) {
    if (*std::min_element(y.begin(), y.end()) <= 0) return -infinity;
    Matrix<double> h(n_, n_);
    kernel::scale(h.data(), y[n_], a_.data(), h.size());
    List<double> linear(n_);
    double constant = y[n_] * p_.c, barrier = std::log(y[n_]), size = constant;
    for (Index j = 0; j < n_; ++j) {
      h(j, j) += (1 + y[j]) * (1 - 1e-9);  // far more than the factorisation's rounding can take
      linear[j] = y[n_] * p_.b(j) - y[j] * (p_.low(j) + p_.high(j)) / 2;
      constant += y[j] * p_.low(j) * p_.high(j);
      size -= y[j] * p_.low(j) * p_.high(j);
    }
    if (!factor_cholesky(h)) return -infinity;
    std::fill_n(inverse_.data(), inverse_.size(), 0.0);
    for (Index j = 0; j < n_; ++j) inverse_(j, j) = 1;
    solve_cholesky(h, inverse_);
    for (Index j = 0; j < n_; ++j) {
      point_(j) = -kernel::dot(&inverse_(j, 0), linear.data(), n_);
      barrier += 2 * std::log(h(j, j)) + std::log(y[j]);
    }
    const double bound = constant + kernel::dot(point_.data(), linear.data(), n_) - 1e-9 * size;
    if (bound > best_.square) best_ = {bound, y[n_]};
    return bound + weight * barrier;
  }

  /// Returns Newton's decrement in units of the barrier's weight; negative if no step helps.
  double newton_step(List<double>& y, double weight) {
    const double before = evaluate(y, weight);
    Matrix<double> product(n_, n_), hessian(n_ + 1, n_ + 1), step(n_ + 1, 1);  // H^-1 A; the negated Hessian
    List<double> own(n_), slope(n_),
        pushed(n_);  // half of each side's slope, half of g's, and H^-1 times that
    double gap = p_.c, trace = 0, trace_of_square = 0;
    for (Index i = 0; i < n_; ++i) {
      for (Index j = 0; j < n_; ++j) product(i, j) = kernel::dot(&inverse_(i, 0), &a_(j, 0), n_);
      own[i] = point_(i) - (p_.low(i) + p_.high(i)) / 2;
      slope[i] = kernel::dot(&a_(i, 0), point_.data(), n_) + p_.b(i);
      gap += point_(i) * (slope[i] + p_.b(i));
    }
    for (Index i = 0; i < n_; ++i) {
      pushed[i] = kernel::dot(&inverse_(i, 0), slope.data(), n_);
      trace += product(i, i);
      for (Index j = 0; j < n_; ++j) trace_of_square += product(i, j) * product(j, i);
      for (Index j = 0; j <= i; ++j)
        hessian(i, j) = inverse_(i, j) * (2 * own[i] * own[j] + weight * inverse_(i, j));
      hessian(i, i) += weight / (y[i] * y[i]);
      hessian(n_, i) = 2 * own[i] * pushed[i] + weight * kernel::dot(&product(i, 0), &inverse_(i, 0), n_);
      step(i) = (point_(i) - p_.low(i)) * (point_(i) - p_.high(i)) + weight * (inverse_(i, i) + 1 / y[i]);
    }
    hessian(n_, n_) =
        2 * kernel::dot(slope.data(), pushed.data(), n_) + weight * (trace_of_square + 1 / (y[n_] * y[n_]));
    step(n_) = gap + weight * (trace + 1 / y[n_]);
    const Matrix<double> gradient = step;
    if (!is_finite(before) || !factor_cholesky(hessian)) return -1;
    solve_cholesky(hessian, step);
    const double gain = kernel::dot(gradient.data(), step.data(), n_ + 1);
    for (double length = 1; length > 1e-9; length /= 2) {
      List<double> next = y;
      kernel::add_scaled(next.data(), length, step.data(), n_ + 1);
      if (evaluate(next, weight) < before + 0.1 * length * gain) continue;
      y = next;
      return gain / weight;
    }
    return -1;
  }

  const Matrix<double>& a_;
  const BoxProblem& p_;
  Index n_;
  RowVector<double> point_;
  Matrix<double> inverse_;
  DualBound best_;
};

}  // namespace lvq::detail
