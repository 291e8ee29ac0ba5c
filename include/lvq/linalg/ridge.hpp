#pragma once

// Ridge regression on more features than rows, through the rows' Gram matrix K: the coefficients of the rows
// are A = (K + penalty)^-1 Y.

#include "lvq/kernel/product.hpp"

namespace lvq::detail {

/// Replaces the lower triangle of a positive definite A = L L' by L^-1, and the rest by zeros. By halves, so
/// that nearly all the work is in products.
inline void invert_cholesky_factor(View<double> a) {
  if (a.rows == 1) {
    a(0, 0) = 1 / std::sqrt(std::max(a(0, 0), 1e-12));
    return;
  }
  const Index half = a.rows / 2, rest = a.rows - half;
  const View<double> first = a.middle_rows(0, half).middle_cols(0, half),
                     above = a.middle_rows(0, half).middle_cols(half, rest),
                     below = a.middle_rows(half, rest).middle_cols(0, half),
                     second = a.middle_rows(half, rest).middle_cols(half, rest);
  invert_cholesky_factor(first);
  Buffer<double> buffer(rest, half);
  const View<double> minus = buffer.view();
  kernel::multiply(first, kernel::transposed(below), above);  // L21'
  for (Index i = 0; i < rest; ++i) {
    for (Index j = 0; j < half; ++j) below(i, j) = -above(j, i);
  }
  kernel::multiply_add(below, above, second);
  invert_cholesky_factor(second);
  kernel::multiply(below, first, minus);
  kernel::multiply(second, minus, below);
  above.fill(0);
}

template <class T>
class Ridge {
 public:
  /// K = Z diag(relevances) Z', for z-scores Z that must outlive it, and relevances that sum to 1.
  Ridge(ConstView<T> features, List<T> relevances)
      : features_(features), relevances_(std::move(relevances)), gram_(features.rows, features.rows) {
    constexpr Index panel = 64, slice = 512;  // so that a slice of the features is read from the cache
    const Index n = features.rows;
    gram_.setZero();
    for (Index k = 0; k < features.cols; k += slice) {
      const ConstView<T> z = features.middle_cols(k, std::min(slice, features.cols - k));
      parallel_for(n, panel, [&](Index begin, Index end) {  // the lower triangle
        Buffer<T> right(end - begin, z.cols);
        for (Index i = begin; i < end; ++i)
          kernel::multiply_entries(right.view().row(i - begin), z.row(i), &relevances_[k], z.cols);
        kernel::multiply_add(z.middle_rows(begin, n - begin), kernel::transposed(right.view()),
                             View<T>(gram_).middle_rows(begin, n - begin).middle_cols(begin, end - begin));
      });
    }
  }

  /// The coefficients of some rows. `targets` and `weights` are those of all.
  Matrix<double> solve(const List<Index>& rows, const Matrix<double>& targets, const List<double>& weights,
                       double penalty) const {
    Matrix<double> m = block(rows, rows);
    for (Index i = 0; i < rows.size(); ++i) m(i, i) += penalty / weights[rows[i]];
    invert_cholesky_factor(m);
    return kernel::product<double>(kernel::transposed(m),
                                   kernel::product<double>(m, select_rows(targets, rows)));
  }

  /// What the coefficients of `rows` give for other rows.
  Matrix<double> predict(const List<Index>& others, const List<Index>& rows, const Matrix<double>& a) const {
    return kernel::product<double>(block(others, rows), a);
  }

  /// The coefficients of all rows as a map of the features, with a row per target, and its bias.
  std::pair<Matrix<T>, Matrix<T>> map(const Matrix<double>& a) const {
    Matrix<T> scaled(a.cols(), a.rows()), bias(1, a.cols());
    for (Index c = 0; c < a.cols(); ++c) {
      double sum = 0;
      for (Index i = 0; i < a.rows(); ++i) {
        scaled(c, i) = static_cast<T>(a(i, c));
        sum += a(i, c);
      }
      bias(0, c) = static_cast<T>(intercept * sum);
    }
    Matrix<T> weights = kernel::product<T>(scaled, features_);
    for (Index c = 0; c < a.cols(); ++c)
      kernel::multiply_entries(&weights(c, 0), &weights(c, 0), relevances_.data(), weights.cols());
    return {std::move(weights), std::move(bias)};
  }

 private:
  static constexpr double intercept = 10;  // a constant feature, so large that the bias is all but free

  Matrix<double> block(const List<Index>& rows, const List<Index>& cols) const {
    Matrix<double> part(rows.size(), cols.size());
    for (Index i = 0; i < rows.size(); ++i) {
      for (Index j = 0; j < cols.size(); ++j)
        part(i, j) = gram_(std::max(rows[i], cols[j]), std::min(rows[i], cols[j])) + intercept;
    }
    return part;
  }

  ConstView<T> features_;
  List<T> relevances_;
  Matrix<T> gram_;
};

}  // namespace lvq::detail
