#pragma once

#include "lvq/kernel/product.hpp"
#include "lvq/linalg/gram_schmidt.hpp"

namespace lvq::detail {

/// What gram_schmidt() does, with products in place of a pass over all earlier rows for each row.
template <class T>
void orthonormalise(View<T> rows, Random& random) {
  constexpr Index block = 12;
  if (rows.rows * rows.cols < (1 << 16)) return gram_schmidt(rows, random);
  Buffer<T> buffer;
  for (Index first = 0; first < rows.rows; first += block) {
    const View<T> done = rows.middle_rows(0, first),
                  next = rows.middle_rows(first, std::min(block, rows.rows - first));
    const View<T> along = buffer.shape(next.rows, first);
    gram_schmidt(next, random);
    // What is left of a row that lay nearly inside is mostly rounding, so it goes round again.
    for (bool settled = first == 0; !settled;) {
      kernel::multiply(next, kernel::transposed(done), along);
      settled = kernel::squared_norm(along.data, along.rows * first) < T{0.25};
      kernel::scale(along.data, T{-1}, along.data, along.rows * first);
      kernel::multiply_add(along, done, next);
      gram_schmidt(next, random);
    }
  }
}

}  // namespace lvq::detail
