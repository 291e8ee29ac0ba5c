#pragma once

#include <cmath>

#include "lvq/kernel/rows.hpp"

namespace lvq::detail {

/// Replaces the lower triangle of A by L with A = L L'. False if A is not positive definite.
/// Written on the row kernels: Eigen's LLT would add seconds to every GMLVQ user's build.
inline bool factor_cholesky(View<double> a) {
  for (Index i = 0; i < a.rows; ++i) {
    for (Index j = 0; j < i; ++j) a(i, j) = (a(i, j) - kernel::dot(a.row(i), a.row(j), j)) / a(j, j);
    const double pivot = a(i, i) - kernel::squared_norm(a.row(i), i);
    if (!(pivot > 0)) return false;
    a(i, i) = std::sqrt(pivot);
  }
  return true;
}

/// B becomes (L L')^-1 B.
inline void solve_cholesky(ConstView<double> l, View<double> b) {
  for (Index i = 0; i < b.rows; ++i) {
    for (Index j = 0; j < i; ++j) kernel::add_scaled(b.row(i), -l(i, j), b.row(j), b.cols);
    kernel::scale(b.row(i), 1 / l(i, i), b.row(i), b.cols);
  }
  for (Index i = b.rows - 1; i >= 0; --i) {
    for (Index j = i + 1; j < b.rows; ++j) kernel::add_scaled(b.row(i), -l(j, i), b.row(j), b.cols);
    kernel::scale(b.row(i), 1 / l(i, i), b.row(i), b.cols);
  }
}

}  // namespace lvq::detail
