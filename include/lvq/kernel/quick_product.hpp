#pragma once

// Products of floats in 16-bit integers, at twice the rate. Each row of the left factor and each column of
// the right one is scaled to the Euclidean length Words::length and rounded, so by Cauchy and Schwarz no sum
// overflows, and the sums are exact.

#include <optional>

#include "lvq/kernel/product.hpp"

namespace lvq::kernel {

/// Whether a product with so deep and so wide a right factor gains more than the rounding costs.
template <class T>
bool words_pay(Index depth, Index cols) {
  return sizeof(T) == 4 && depth >= (cols >= 128 ? 64 : 128) && depth <= 65536 && cols >= 48 &&
         multiplies_words();
}

/// The rows of a factor as words, which lie the same way round.
template <class T>
class RoundedRows {
 public:
  /// `steps` receives what a step is worth in each row.
  static Operand<T> of(const Operand<T>& a, detail::Buffer<T>& memory, T* steps) {
    constexpr Index line = 16;  // an odd number of them apart, or a column's words would evict each other
    const Index half = detail::ceil_div(a.cols, 2);
    const bool by_rows = a.col_step == 1;
    const Index width = by_rows ? half : a.rows;
    const View<T> words = memory.shape(by_rows ? a.rows : half, line * (detail::ceil_div(width, line) | 1))
                              .middle_cols(0, width);
    detail::parallel_for(a.rows, by_rows ? 32 : 64, [&](Index begin, Index end) {
      const Operand<T> part = a.block(begin, 0, end - begin, a.cols);
      dispatch([&](auto cpu) {
        if constexpr (cpu.words && sizeof(T) == 4) {
          if (by_rows) {
            round_rows(cpu, ConstView<T>(part.data, part.rows, a.cols, a.row_step),
                       words.middle_rows(begin, part.rows), steps + begin);
          } else {
            round_columns(cpu, ConstView<T>(part.data, a.cols, part.rows, a.col_step),
                          words.middle_cols(begin, part.rows), steps + begin);
          }
        }
      });
    });
    return by_rows ? Operand<T>(words) : transposed(words);
  }

  explicit RoundedRows(const Operand<T>& a) : steps_(1, a.rows), words_(of(a, memory_, steps_.data())) {}
  RoundedRows(const RoundedRows&) = delete;
  RoundedRows& operator=(const RoundedRows&) = delete;

  Operand<T> words(Index first, Index count) const { return words_.block(first, 0, count, words_.cols); }
  const T* steps() const { return steps_.data(); }

 private:
  detail::Buffer<T> memory_, steps_;
  Operand<T> words_;
};

/// A right factor for such products. Where they would not pay, or the processor lacks them, it is an ordinary
/// one.
template <class T>
class QuickPacked {
 public:
  void pack(const Operand<T>& b) {
    if (words_pay<T>(b.rows, b.cols)) return pack_narrow(b);
    narrow_ = false;
    has_exact_ = true;
    exact_.pack(b);
  }

  /// It needs multiplies_words().
  void pack_narrow(const Operand<T>& b) {
    narrow_ = true;
    has_exact_ = false;
    depth_ = b.rows;
    T* const steps = steps_.shape(1, b.cols).data;
    words_.pack(detail::ceil_div(depth_, 2), b.cols, [&](Index left, Index width, detail::Buffer<T>& memory) {
      return RoundedRows<T>::of(b.block(0, left, depth_, width).transposed(), memory, steps + left)
          .transposed();
    });
  }

  /// After pack() of the same factor: multiply() is then an ordinary product.
  void pack_exactly(const Operand<T>& b) {
    if (!std::exchange(has_exact_, true)) exact_.pack(b);
  }

  bool is_narrow() const { return narrow_; }
  bool is_exact() const { return has_exact_; }

  /// A rounded vector is off by at most this times its length and Words::least_length: each of n entries by
  /// half a step, and by the float's own rounding, which the 0.01 covers. So a sum is off by (2 + this) times
  /// this times both lengths.
  T error() const {
    return static_cast<T>(0.51) * std::sqrt(static_cast<T>(depth_)) / (Words::length * 0.99F);
  }

  /// c = start + a * this, as for Packed.
  void multiply(const Operand<T>& a, View<T> c, ConstView<T> start = {}) const {
    has_exact_ ? exact_.multiply(a, c, start) : multiply_narrow(a, c, start);
  }

  /// These need is_narrow(). The second takes the rows of `a` from `first` on.
  void multiply_narrow(const Operand<T>& a, View<T> c, ConstView<T> start = {}) const {
    multiply_narrow(RoundedRows<T>(a), 0, c, start);
  }
  void multiply_narrow(const RoundedRows<T>& a, Index first, View<T> c, ConstView<T> start) const {
    if constexpr (sizeof(T) == 4) {
      words_.template multiply<Fold::sum_of_words>(a.words(first, c.rows), c, start,
                                                   {a.steps() + first, steps_.data()});
    }
  }

 private:
  Packed<T> exact_, words_;
  detail::Buffer<T> steps_;  // of the columns
  Index depth_ = 0;
  bool narrow_ = false, has_exact_ = true;
};

/// The left factor of some gradients, which need few digits. It must stay alive.
template <class T>
class QuickRows {
 public:
  /// The right factors have `cols` columns in all.
  QuickRows(const Operand<T>& a, Index cols) : a_(a) {
    if (a.rows >= 128 && words_pay<T>(a.cols, cols)) rounded_.emplace(a);
  }

  /// c += a * b, with the rows of a from `first` on.
  void multiply_add(const Operand<T>& b, View<T> c, Index first = 0) const {
    if (c.empty()) return;
    if (!rounded_) return kernel::multiply_add(a_.block(first, 0, c.rows, a_.cols), b, c);
    QuickPacked<T> packed;
    packed.pack_narrow(b);
    packed.multiply_narrow(*rounded_, first, c, c);
  }

 private:
  Operand<T> a_;
  std::optional<RoundedRows<T>> rounded_;
};

}  // namespace lvq::kernel
