#pragma once

#include <cmath>
#include <limits>

#include "lvq/core/random.hpp"
#include "lvq/kernel/rows.hpp"
#include "lvq/linalg/rounding.hpp"

namespace lvq::detail {

/// Takes from `vector` its part along each orthonormal row of the basis.
template <class T>
void project_out(T* vector, std::type_identity_t<ConstView<T>> basis) {
  for (Index j = 0; j < basis.rows; ++j) {
    kernel::add_scaled(vector, -kernel::dot(vector, basis.row(j), basis.cols), basis.row(j), basis.cols);
  }
}

/// Makes the rows orthonormal, in order. A row that those before it span is replaced by a random one.
template <class T>
void gram_schmidt(View<T> rows, Random& random) {
  require(rows.rows <= rows.cols, "there are no ", rows.rows, " orthonormal directions in ", rows.cols,
          " dimensions");
  for (Index i = 0; i < rows.rows; ++i) {
    T* const row = rows.row(i);
    for (;;) {
      const T before = std::sqrt(kernel::squared_norm(row, rows.cols));
      // One pass leaves rounding behind.
      for (int pass = 0; pass < 2; ++pass) project_out(row, rows.middle_rows(0, i));
      const T length = std::sqrt(kernel::squared_norm(row, rows.cols));
      if (length > 64 * std::numeric_limits<T>::epsilon() * before && length > static_cast<T>(1e-15)) {
        kernel::scale(row, 1 / length, row, rows.cols);
        break;
      }
      std::generate_n(row, rows.cols, [&] { return static_cast<T>(random.normal()); });
    }
  }
}

/// |B B' - I| in the Frobenius norm, and what rounding may hide of it: r^2 products of unit rows.
template <class T>
T orthonormality_defect(ConstView<T> basis) {
  T squares = 0;
  for (Index i = 0; i < basis.rows; ++i) {
    for (Index j = 0; j <= i; ++j) {
      const auto off =
          static_cast<T>(kernel::dot_in_double(basis.row(i), basis.row(j), basis.cols) - (i == j ? 1 : 0));
      squares += (i == j ? T{1} : T{2}) * off * off;
    }
  }
  return std::sqrt(squares) * (1 + rounding_bound<T>(basis.rows * basis.rows + 4)) +
         static_cast<T>(static_cast<double>(basis.rows) * rounding_bound<double>(basis.cols));
}

template <class T>
Matrix<T> random_orthonormal(Index rows, Index cols, Random& random) {
  Matrix<T> basis = random.normal<T>(rows, cols);
  gram_schmidt<T>(basis, random);
  return basis;
}

}  // namespace lvq::detail
