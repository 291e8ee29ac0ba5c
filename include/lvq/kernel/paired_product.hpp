#pragma once

// Products of floats with fewer multiplications, by Winograd's inner product (1968):
//
//     a_k b_k + a_l b_l = (a_k + b_l) (a_l + b_k) - a_k a_l - b_k b_l
//
// The surplus, the last two terms, is summed once for each row and each column. With two thirds of the steps
// in pairs, adders and multipliers are equally busy. Rounding grows with a^2 + b^2 in place of a b, so it
// suits factors whose entries are all about 1 or less, and a result that is judged against 1.

#include "lvq/kernel/product.hpp"

namespace lvq::kernel {

/// A right factor for such products. Where they would not pay, it is an ordinary one.
template <class T>
class PairedPacked {
 public:
  /// The right factor is the transpose of `columns`. The first `small` entries of every row on the left must
  /// lie between -1 and 1.
  void pack(ConstView<T> columns, Index small) {
    packed_.pack(transposed(columns));
    bool pays = sizeof(T) == 4 && small >= 32 && columns.cols <= slice_depth && adds_beside_products();
    for (Index j = 0; j < columns.rows && pays; ++j) pays = largest(columns.row(j), small) <= 8;
    pairs_ = pays ? std::min(small / 2, columns.cols / 3) : 0;
    if (pays) surplus_ = surplus_of(columns);
  }

  /// c = start + a * this, as for Packed.
  void multiply(ConstView<T> a, View<T> c, ConstView<T> start) const {
    if (pairs_ == 0) return packed_.multiply(a, c, start);
    if constexpr (sizeof(T) == 4)
      packed_.template multiply<Fold::sum_of_products, true>(
          a, c, start, {}, {pairs_, {surplus_of(a).data(), surplus_.data()}});
  }

 private:
  detail::Buffer<T> surplus_of(ConstView<T> rows) const {
    detail::Buffer<T> surplus(1, rows.rows);
    dispatch([&](auto cpu) { pair_surplus(cpu, rows, pairs_, surplus.data()); });
    return surplus;
  }

  Packed<T> packed_;
  detail::Buffer<T> surplus_;  // of the columns
  Index pairs_ = 0;
};

}  // namespace lvq::kernel
