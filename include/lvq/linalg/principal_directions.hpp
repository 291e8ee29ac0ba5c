#pragma once

#include "lvq/linalg/gram_schmidt.hpp"
#include "lvq/linalg/row_span.hpp"

namespace lvq {

/// The `count` leading principal directions of the rows, which the caller has centred, by orthogonal
/// iteration: O(rows * cols * count), with no cols-by-cols matrix. Random directions fill what the data lack.
template <class T>
Matrix<T> principal_directions(const Matrix<T>& centred, Index count, Random& random) {
  constexpr int iterations = 10;
  if (centred.cols() > std::max<Index>(1024, 4 * count) && centred.rows() > 0 &&
      centred.rows() < std::min(4 * count, centred.cols() / 4)) {
    // A few long rows are worked on in their span. Random rows of that length are nearly orthogonal already.
    const detail::RowSpan<T> span(centred);
    const Index found = std::min(count, span.size());
    Matrix<T> all = random.uniform<T>(count, centred.cols(), -1, 1);
    if (found > 0)
      kernel::multiply<T>(principal_directions(span.coordinates(), found, random), span.basis(),
                          View<T>(all).middle_rows(0, found));
    return detail::RowSpan<T>(std::move(all)).basis();
  }
  Matrix<T> directions = detail::random_orthonormal<T>(count, centred.cols(), random);
  if (count == 0 || centred.rows() == 0) return directions;
  Matrix<T> coordinates(centred.rows(), count);
  for (int i = 0; i < iterations; ++i) {
    kernel::multiply<T>(centred, kernel::transposed(directions), coordinates);
    kernel::multiply<T>(kernel::transposed(coordinates), centred, directions);
    detail::gram_schmidt<T>(directions, random);
  }
  return directions;
}

namespace detail {
template <class T>
RowVector<T> mean_row(const Matrix<T>& rows) {
  RowVector<T> mean = RowVector<T>::Zero(rows.cols());
  for (Index i = 0; i < rows.rows(); ++i) {
    kernel::add_scaled(mean.data(), 1 / static_cast<T>(rows.rows()), &rows(i, 0), rows.cols());
  }
  return mean;
}

}  // namespace detail

/// The rows, each less the centre.
template <class T>
Matrix<T> centred_on(Matrix<T> rows, const T* center) {
  for (Index i = 0; i < rows.rows(); ++i) kernel::add_scaled(&rows(i, 0), T{-1}, center, rows.cols());
  return rows;
}

}  // namespace lvq
