#pragma once

// Products of floats in 16-bit integers, at twice the rate. Each row of the left factor and each column of
// the right one is scaled to one Euclidean length and rounded, so by Cauchy and Schwarz no sum overflows, and
// the sums are exact. They stay so when their steps go in pairs, as in paired_product.hpp.

#include "lvq/kernel/product.hpp"

namespace lvq::kernel {

/// Whether a product with so deep and so wide a right factor gains more than the rounding costs.
template <class T>
bool words_pay(Index depth, Index cols) {
  return sizeof(T) == 4 && depth >= (cols >= 128 ? 64 : 128) && depth <= 65536 && cols >= 48 &&
         multiplies_words();
}

/// How the factors of a product of some depth are rounded.
struct WordPlan {
  InstructionSet set = instruction_set();
  Index words = 0, pairs = 0;
  float length = 32000;  ///< of a rounded vector, in steps

  WordPlan() = default;
  explicit WordPlan(Index depth) : words(detail::ceil_div(depth, 2)) {
    if (words < 64 || words > slice_depth || !adds_beside_products()) return;
    pairs = words / 3;
    length /= 2;  // the sum of two entries must fit
  }
};

/// The rows of a factor as words, which lie the same way round.
template <class T>
class RoundedRows {
 public:
  /// The two rows of `notes` receive what a step is worth in each of a's, and the surplus of its pairs.
  static Operand<T> of(const Operand<T>& a, const WordPlan& plan, detail::Buffer<T>& memory, View<T> notes) {
    constexpr Index line = 16;  // an odd number of them apart, or a column's words would evict each other
    const bool by_rows = a.col_step == 1;
    const Index width = by_rows ? plan.words : a.rows;
    const View<T> words =
        memory.shape(by_rows ? a.rows : plan.words, line * (detail::ceil_div(width, line) | 1))
            .middle_cols(0, width);
    const Operand<T> all = by_rows ? Operand<T>(words) : transposed(words);
    detail::parallel_for(a.rows, by_rows ? 32 : 64, [&](Index begin, Index end) {
      const T* const first = a.data + begin * a.row_step;
      const Index count = end - begin;
      dispatch(
          [&](auto cpu) {
            if constexpr (cpu.words && sizeof(T) == 4) {
              if (by_rows) {
                round_rows(cpu, ConstView<T>(first, count, a.cols, a.row_step), plan.length,
                           words.middle_rows(begin, count), &notes(0, begin));
              } else {
                round_columns(cpu, ConstView<T>(first, a.cols, count, a.col_step), plan.length,
                              words.middle_cols(begin, count), &notes(0, begin));
              }
              if constexpr (cpu.pairs)
                word_surplus(cpu, all.block(begin, 0, count, plan.words), plan.pairs, &notes(1, begin));
            }
          },
          plan.set);
    });
    return all;
  }

  RoundedRows() = default;
  RoundedRows(const Operand<T>& a, const WordPlan& plan)
      : notes_(2, a.rows), words_(of(a, plan, memory_, notes_.view())) {}
  RoundedRows(const RoundedRows&) = delete;
  RoundedRows& operator=(const RoundedRows&) = delete;

  Operand<T> words(Index first, Index count) const { return words_.block(first, 0, count, words_.cols); }
  ConstView<T> notes() const { return notes_.view(); }

 private:
  detail::Buffer<T> memory_, notes_;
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
    plan_ = WordPlan(depth_);
    const View<T> notes = notes_.shape(2, b.cols);
    words_.pack(plan_.words, b.cols, [&](Index left, Index width, detail::Buffer<T>& memory) {
      const Operand<T> columns = b.block(0, left, depth_, width).transposed();
      return RoundedRows<T>::of(columns, plan_, memory, notes.middle_cols(left, width)).transposed();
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
    return static_cast<T>(0.51) * std::sqrt(static_cast<T>(depth_)) / (plan_.length * 0.99F);
  }

  /// c = start + a * this, as for Packed.
  void multiply(const Operand<T>& a, View<T> c, ConstView<T> start = {}) const {
    has_exact_ ? exact_.multiply(a, c, start) : multiply_narrow(a, c, start);
  }

  /// These need is_narrow(). The second takes the rows of `a` from `first` on.
  void multiply_narrow(const Operand<T>& a, View<T> c, ConstView<T> start = {}) const {
    multiply_narrow(RoundedRows<T>(a, plan_), 0, c, start);
  }
  void multiply_narrow(const RoundedRows<T>& a, Index first, View<T> c, ConstView<T> start) const {
    if constexpr (sizeof(T) == 4) {
      const auto edges = [&](Index note) { return Edges{&a.notes()(note, first), notes_.view().row(note)}; };
      const Operand<T> left = a.words(first, c.rows);
      if (plan_.pairs == 0) return words_.template multiply<Fold::sum_of_words>(left, c, start, edges(0));
      words_.template multiply<Fold::sum_of_words, true>(left, c, start, edges(0), {plan_.pairs, edges(1)});
    }
  }

 private:
  Packed<T> exact_, words_;
  detail::Buffer<T> notes_;  // of the columns
  WordPlan plan_;
  Index depth_ = 0;
  bool narrow_ = false, has_exact_ = true;
};

/// The left factor of some gradients, which need few digits. It must stay alive.
template <class T>
class QuickRows {
 public:
  /// The right factors have `cols` columns in all.
  QuickRows(const Operand<T>& a, Index cols)
      : a_(a),
        rounded_(a.rows >= 128 && words_pay<T>(a.cols, cols) ? RoundedRows<T>(a, WordPlan(a.cols))
                                                             : RoundedRows<T>()) {}

  /// c += a * b, with the rows of a from `first` on.
  void multiply_add(const Operand<T>& b, View<T> c, Index first = 0) const {
    if (c.empty()) return;
    if (rounded_.notes().empty()) return kernel::multiply_add(a_.block(first, 0, c.rows, a_.cols), b, c);
    QuickPacked<T> packed;
    packed.pack_narrow(b);
    packed.multiply_narrow(rounded_, first, c, c);
  }

 private:
  Operand<T> a_;
  RoundedRows<T> rounded_;  // empty where that would not pay
};

}  // namespace lvq::kernel
