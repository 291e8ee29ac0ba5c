#pragma once

#include "lvq/dissimilarity/concept.hpp"
#include "lvq/linalg/point_set.hpp"

namespace lvq::detail {

/// Under one matrix, with L = Q'Q, the winner has the least w'Lw - 2 x.(Lw), so a sample need not be
/// projected.
template <class T>
class LinearScreen {
 public:
  /// Stays unused where the projection is cheaper.
  void assign(ConstView<T> q, ConstView<T> prototypes) {
    const Index count = prototypes.rows, n = prototypes.cols;
    usable_ = q.rows * (count + n) >= count * n;
    if (!usable_) return;
    const double size = find_slopes(q, prototypes);
    Buffer<T> slopes(count, n);
    intercepts_.resize(count);
    for (Index k = 0; k < count; ++k) {
      for (Index j = 0; j < n; ++j) slopes.view()(k, j) = static_cast<T>(exact_[k * (n + 1) + j]);
      intercepts_[k] = static_cast<T>(exact_[k * (n + 1) + n]);
    }
    slopes_.pack(kernel::transposed(slopes.view()));
    steepest_ = longest_row<T>(slopes.view());
    highest_ = kernel::largest(intercepts_.data(), count);
    longest_ = longest_row(prototypes);
    // A slope, an intercept and a score in double pass 3n + r roundings at most, on terms of at most
    // 2 |Q|^2 |w| (|x| + |w|).
    exact_rounding_ = 2 * rounding_bound<double>(3 * n + q.rows + 8) * size * longest_;
  }

  bool scores(const Block<T>& block) const {
    if (!usable_) return false;
    slopes_.multiply(block.samples, block.distances, kernel::repeated(intercepts_.data()));
    for (Index i = 0; i < block.samples.rows; ++i) {
      const T length = std::sqrt(kernel::squared_norm(block.samples.row(i), block.samples.cols));
      const double exact_slack = exact_rounding_ * (length + longest_);
      // A sum of n + 1 terms, each rounded once more when it was stored, of at most |x| |slope| +
      // |intercept|.
      block.slack[i] = rounding_bound<T>(kernel::roundings_in_sum<T>(block.samples.cols) + 4) *
                           (length * steepest_ + highest_) +
                       static_cast<T>(2 * exact_slack) + underflow_bound<T>;
      refine(block, i, exact_slack);
    }
    return true;
  }

 private:
  /// Sets exact_, and returns |Q|^2. In double, by rows: a product would make a float model compile a second
  /// set of tiles.
  double find_slopes(ConstView<T> q, ConstView<T> prototypes) {
    const Index count = prototypes.rows, n = prototypes.cols;
    Matrix<double> projected(count, q.rows);
    List<double> squares(q.rows);
    parallel_each(q.rows, count * n, [&](Index j) {
      squares[j] = kernel::dot_in_double(q.row(j), q.row(j), n);
      for (Index k = 0; k < count; ++k)
        projected(k, j) = kernel::dot_in_double(q.row(j), prototypes.row(k), n);
    });
    exact_ = List<double>(count * (n + 1), 0.0);
    parallel_for(n, 512, [&](Index begin, Index end) {
      Buffer<double> row(1, end - begin);
      for (Index j = 0; j < q.rows; ++j) {
        std::copy(q.row(j) + begin, q.row(j) + end, row.data());
        for (Index k = 0; k < count; ++k)
          kernel::add_scaled(&exact_[k * (n + 1) + begin], -2 * projected(k, j), row.data(), end - begin);
      }
    });
    for (Index k = 0; k < count; ++k)
      exact_[k * (n + 1) + n] = kernel::squared_norm(&projected(k, 0), q.rows);
    return std::accumulate(squares.begin(), squares.end(), 0.0);
  }

  /// Takes a close call again in double, which is far cheaper than the plain formula and nearly always
  /// enough.
  void refine(const Block<T>& block, Index i, double exact_slack) const {
    T* const row = block.distances.row(i);
    const Index count = block.distances.cols, n = block.samples.cols;
    const T limit = kernel::least(row, count) + 2 * block.slack[i];
    if (sizeof(T) == 8 || kernel::only_one_at_most(row, count, limit) >= 0) return;
    double first = infinity, second = infinity;
    Index winner = 0;
    kernel::for_each_at_most(row, count, limit, [&](Index k) {
      double score = exact_[k * (n + 1) + n];
      for (Index j = 0; j < n; ++j) score += exact_[k * (n + 1) + j] * block.samples(i, j);
      if (score < first) winner = k;
      second = std::min(second, std::max(first, score));
      first = std::min(first, score);
    });
    if (second - first > 2 * exact_slack) row[winner] -= 8 * block.slack[i];
  }

  bool usable_ = false;
  kernel::Packed<T> slopes_;
  List<T> intercepts_;
  List<double> exact_;  // each slope, and then its intercept
  T steepest_ = 0, highest_ = 0, longest_ = 0;
  double exact_rounding_ = 0;
};

}  // namespace lvq::detail
