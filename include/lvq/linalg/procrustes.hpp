#pragma once

#include "lvq/core/finite.hpp"
#include "lvq/kernel/product.hpp"
#include "lvq/linalg/gram_schmidt.hpp"

namespace lvq {

namespace detail {

/// One-sided Jacobi: rotates pairs of rows until they are orthogonal, which leaves U'B = S V'. The polar
/// factor is U V'. Gram-Schmidt normalises the rows, and invents those that a collapsed rank has lost.
/// Eigen's solvers would double the compile time of every GTLVQ user.
template <class T>
void polar_by_decomposition(View<T> basis) {
  const Index r = basis.rows, n = basis.cols;
  Matrix<T> rows = Matrix<T>::Zero(r, n + r);  // [B I], which becomes [S V'  U']
  basis.copy_to(rows);
  for (Index i = 0; i < r; ++i) rows(i, n + i) = 1;
  bool rotated = true;
  for (int sweep = 0; sweep < 30 && std::exchange(rotated, false); ++sweep) {
    for (Index i = 0; i < r; ++i) {
      for (Index j = 0; j < i; ++j) {
        T *a = &rows(i, 0), *b = &rows(j, 0);
        const double aa = kernel::dot(a, a, n), bb = kernel::dot(b, b, n), ab = kernel::dot(a, b, n);
        if (std::abs(ab) <= 4 * std::numeric_limits<T>::epsilon() * std::sqrt(aa * bb)) continue;
        const double angle = std::atan2(2 * ab, bb - aa) / 2;  // also moves the longer row first
        const auto cosine = static_cast<T>(std::cos(angle)), sine = static_cast<T>(std::sin(angle));
        for (Index k = 0; k < n + r; ++k)
          b[k] = cosine * b[k] + sine * std::exchange(a[k], cosine * a[k] - sine * b[k]);
        rotated = true;
      }
    }
  }
  Random random(0);
  const View<T> both(rows);
  gram_schmidt(both.middle_cols(0, n), random);
  kernel::multiply(kernel::transposed(both.middle_cols(n, r)), both.middle_cols(0, n), basis);
}

}  // namespace detail

/// Replaces the rows by the nearest orthonormal ones: the polar factor (B B')^(-1/2) B.
/// After a small step, Newton-Schulz finds that inverse root on the small Gram matrix alone.
template <class T>
void procrustes(View<T> basis) {
  const Index r = basis.rows;
  if (r == 0) return;
  detail::Buffer<T> small, large;
  const View<T> squares = small.shape(5 * r, r);
  View<T> gram = squares.middle_rows(0, r), root = squares.middle_rows(r, r),
          spare = squares.middle_rows(2 * r, r);
  const View<T> step = squares.middle_rows(3 * r, r), half = squares.middle_rows(4 * r, r);

  kernel::multiply(basis, kernel::transposed(basis), gram);
  for (bool first = true;; first = false) {
    kernel::scale(step.data, T{-0.5}, gram.data, r * r);  // step = I + (I - G) / 2
    for (Index i = 0; i < r; ++i) step(i, i) += T{0.5};
    const T error = 4 * kernel::squared_norm(step.data, r * r);  // |I - G|^2, which each step about squares
    for (Index i = 0; i < r; ++i) step(i, i) += 1;
    if (!detail::is_finite(error))
      detail::fail<DivergenceError>(
          "training diverged: a tangent basis is no longer finite; lower `learning_rate`");
    if (error > T{0.25}) return detail::polar_by_decomposition(basis);
    if (first) {
      step.copy_to(root);
    } else {
      kernel::multiply(step, root, spare);
      std::swap(root, spare);
    }
    if (error < 4 * std::numeric_limits<T>::epsilon()) break;
    kernel::multiply(step, gram, half);
    kernel::multiply(half, step, gram);
  }
  const View<T> old = large.shape(r, basis.cols);
  basis.copy_to(old);
  kernel::multiply(root, old, basis);
}

}  // namespace lvq
