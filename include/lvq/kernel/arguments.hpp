#pragma once

#include "lvq/core/matrix.hpp"

namespace lvq::kernel {

/// A factor of a product: a view, or the transpose of one.
template <class T>
struct Operand {
  const T* data = nullptr;
  Index rows = 0;
  Index cols = 0;
  Index row_step = 0;
  Index col_step = 1;

  Operand() = default;
  Operand(ConstView<T> view) : data(view.data), rows(view.rows), cols(view.cols), row_step(view.stride) {}
  Operand(View<T> view) : Operand(ConstView<T>(view)) {}
  Operand(const Matrix<T>& matrix) : Operand(ConstView<T>(matrix)) {}

  Operand block(Index row, Index col, Index height, Index width) const {
    Operand part = *this;
    part.data += row * row_step + col * col_step;
    part.rows = height;
    part.cols = width;
    return part;
  }
  Operand transposed() const {
    Operand flipped = *this;
    std::swap(flipped.rows, flipped.cols);
    std::swap(flipped.row_step, flipped.col_step);
    return flipped;
  }
};

/// How entry (i, j) of a "product" combines row i with column j.
enum class Fold { sum_of_products, sum_of_gaps, largest_gap, sum_of_words };

/// For Fold::sum_of_words, where each entry's bits are two 16-bit integers: what a step of those is worth.
struct Words {
  static constexpr float length = 32000;  ///< of a rounded vector, in steps
  static constexpr float least_length =
      1e-15F;  ///< a shorter vector is taken to have this, so that no square underflows

  const float *row_steps = nullptr, *column_steps = nullptr;
};

/// Adam's constants for one step, with the bias corrections folded into `rate` and `epsilon`.
template <class T>
struct AdamStep {
  T rate, beta1, beta2, epsilon;
};

/// The rows of a table of statistics with a column per feature.
enum Statistic : Index { total, squares, lowest, highest, times_lowest, times_highest, statistics };

/// One time step of a recurrent cell for one sequence. `gates` has 4 * units entries.
template <class T>
struct CellStep {
  Index units;
  T* gates;         ///< forward: activated in place; backward: replaced by the gradient before activation
  const T* before;  ///< the state of the step before: the LSTM's c, the GRU's h
  T* state;         ///< this step's
  T* output;  ///< forward: h; backward: the gradient for h, replaced by its direct part for the step before
  T* carry;   ///< backward only: the gradient for the LSTM's c, replaced by that for the step before
};

}  // namespace lvq::kernel
