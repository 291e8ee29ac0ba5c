#pragma once

#include "lvq/kernel/product.hpp"

namespace lvq::detail {

/// Orthonormal rows that span those of z, of which there are fewer than columns. With z z' = L L', they are
/// L^-1 z. L is found in double, and leaves out each row that those before it span to four digits.
template <class T>
Matrix<T> row_span(const Matrix<T>& z) {
  constexpr Index tile = 8;
  const Index n = z.rows();
  Matrix<double> l(n, n), inverse(n, n);
  parallel_for(n, tile, [&](Index begin, Index end) {
    for (Index j = 0; j < end; ++j) {
      for (Index i = std::max(begin, j); i < end; ++i)
        l(i, j) = kernel::dot_in_double(&z(i, 0), &z(j, 0), z.cols());
    }
  });
  std::fill_n(inverse.data(), inverse.size(), 0.0);
  Matrix<T> kept(n, n);
  Index count = 0;
  for (Index i = 0; i < n; ++i) {
    for (Index j = 0; j < i; ++j)
      l(i, j) = l(j, j) > 0 ? (l(i, j) - kernel::dot(&l(i, 0), &l(j, 0), j)) / l(j, j) : 0;
    const double pivot = l(i, i) - kernel::squared_norm(&l(i, 0), i);
    l(i, i) = pivot > 1e-8 * l(i, i) ? std::sqrt(pivot) : 0;
    if (l(i, i) == 0) continue;
    inverse(i, i) = 1 / l(i, i);
    for (Index j = 0; j < i; ++j)
      kernel::add_scaled(&inverse(i, 0), -l(i, j) / l(i, i), &inverse(j, 0), j + 1);
    for (Index j = 0; j < n; ++j) kept(count, j) = static_cast<T>(inverse(i, j));
    ++count;
  }
  return kernel::product<T>(ConstView<T>(kept).middle_rows(0, count), z);
}

}  // namespace lvq::detail
