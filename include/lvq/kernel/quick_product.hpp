#pragma once

// Products of floats in 16-bit integers, at twice the rate. Each row of the left factor and each column of
// the right one is scaled to the Euclidean length Words::length and rounded, so by Cauchy and Schwarz no sum
// overflows, and the sums are exact.

#include "lvq/kernel/product.hpp"

namespace lvq::kernel {

/// A right factor for such products. Where they would not pay, or the processor lacks them, it is an ordinary
/// one.
template <class T>
class QuickPacked {
 public:
  void pack(const Operand<T>& b, bool may_narrow = true) {
    narrow_ = may_narrow && pays(b.rows, b.cols);
    has_exact_ = !narrow_;
    if (!narrow_) return exact_.pack(b);
    if constexpr (sizeof(T) == 4) {
      depth_ = b.rows;
      T* const steps = steps_.shape(1, b.cols).data;
      words_.pack(
          detail::ceil_div(depth_, 2), b.cols, [&](Index left, Index width, detail::Buffer<T>& memory) {
            return rounded(b.block(0, left, depth_, width).transposed(), memory, steps + left).transposed();
          });
    }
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

  /// It needs is_narrow().
  void multiply_narrow(const Operand<T>& a, View<T> c, ConstView<T> start = {}) const {
    if constexpr (sizeof(T) == 4) {
      const Index half = detail::ceil_div(depth_, 2);
      detail::Buffer<T> memory(a.rows, half), steps(1, a.rows);
      const Operand<T> words =
          a.col_step == 1 ? Operand<T>(memory.view()) : transposed(memory.view().reshaped(a.rows));
      detail::parallel_for(a.rows, 64, [&](Index begin, Index end) {
        round(a.block(begin, 0, end - begin, depth_), words.block(begin, 0, end - begin, half),
              steps.data() + begin);
      });
      words_.template multiply<Fold::sum_of_words>(words, c, start, {steps.data(), steps_.data()});
    }
  }

  static bool pays(Index depth, Index cols) {
    return sizeof(T) == 4 && depth >= 128 && depth <= 65536 && cols >= 48 && multiplies_words();
  }

 private:
  /// The rows of `a` into those of `words`, which lies the same way round.
  static void round(const Operand<T>& a, const Operand<T>& words, T* steps) {
    T* const out = const_cast<T*>(words.data);
    dispatch([&](auto cpu) {
      if constexpr (cpu.words) {
        if (a.col_step == 1) {
          round_rows(cpu, ConstView<T>(a.data, a.rows, a.cols, a.row_step),
                     View<T>(out, a.rows, words.cols, words.row_step), steps);
        } else {
          round_columns(cpu, ConstView<T>(a.data, a.cols, a.rows, a.col_step),
                        View<T>(out, words.cols, a.rows, words.col_step), steps);
        }
      }
    });
  }

  static Operand<T> rounded(const Operand<T>& a, detail::Buffer<T>& memory, T* steps) {
    const Index half = detail::ceil_div(a.cols, 2);
    const Operand<T> words =
        a.col_step == 1 ? Operand<T>(memory.shape(a.rows, half)) : transposed(memory.shape(half, a.rows));
    round(a, words, steps);
    return words;
  }

  Packed<T> exact_, words_;
  detail::Buffer<T> steps_;  // of the columns
  Index depth_ = 0;
  bool narrow_ = false, has_exact_ = true;
};

/// c += a * b, for a gradient, which needs few digits.
template <class T>
void multiply_add_quickly(const std::type_identity_t<Operand<T>>& a,
                          const std::type_identity_t<Operand<T>>& b, View<T> c) {
  if (a.rows < 128 || !QuickPacked<T>::pays(b.rows, b.cols)) return multiply_add(a, b, c);
  QuickPacked<T> packed;
  packed.pack(b);
  packed.multiply(a, c, c);
}

}  // namespace lvq::kernel
