#pragma once

#include "lvq/core/finite.hpp"
#include "lvq/kernel/product.hpp"
#include "lvq/linalg/gram_schmidt.hpp"
#include "lvq/linalg/symmetric_eigen.hpp"

namespace lvq {

namespace detail {

/// With B B' = U S^2 U', the polar factor is U V', where V' is U'B with its rows normalised.
/// Gram-Schmidt normalises them, and invents those that a collapsed rank has lost.
template <class T>
void polar_by_decomposition(View<T> basis) {
  const Matrix<double> b = basis.copy().template cast<double>();
  const Matrix<double> u = symmetric_eigen(kernel::product<double>(b, kernel::transposed(b))).vectors;
  Matrix<double> v = kernel::product<double>(u, b);
  Random random(0);
  gram_schmidt<double>(v, random);
  const Matrix<T> polar = kernel::product<double>(kernel::transposed(u), v).cast<T>();
  ConstView<T>(polar).copy_to(basis);
}

}  // namespace detail

/// Replaces the rows by the nearest orthonormal ones: the polar factor (B B')^(-1/2) B.
/// After a small step, Newton-Schulz finds that inverse root on the small Gram matrix alone.
template <class T>
void procrustes(View<T> basis) {
  const Index r = basis.rows;
  if (r == 0) return;
  thread_local Buffer<T> small;
  thread_local Buffer<T> large;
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
    if (!is_finite(error))
      fail("training diverged: a tangent basis is no longer finite; lower the learning rate");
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
