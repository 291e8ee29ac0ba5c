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

template <Fold fold, bool paired>
struct Folding {};

/// A number for each row of a result, and one for each column.
struct Edges {
  const float *rows = nullptr, *columns = nullptr;

  Edges from(Index row, Index column) const {
    return rows != nullptr ? Edges{rows + row, columns + column} : Edges{};
  }
};

/// Step k of a sum shares its multiplication with step k + count, for at most a third of all steps each; see
/// paired_product.hpp.
struct Pairing {
  Index count = 0;
  Edges surplus = {};  ///< for words, the bits of integers
};

/// c = start + a * panel; `start` may be null, c itself, or one row with stride 0.
template <class T>
struct PanelProduct {
  Operand<T> a;
  ConstView<T> panel, start;
  View<T> c;
  Edges steps;  ///< for words: what a step of the integers is worth
  Pairing pairs;
};

/// For Fold::sum_of_words, where each entry's bits are two 16-bit integers.
struct Words {
  /// A shorter vector is taken to have this, so that no square underflows.
  static constexpr float least_length = 1e-15F;
};

/// z = (x - center) * factor, brought between the ends if there are any.
template <class T>
struct ColumnScales {
  const T *center, *factor, *low, *high;
};

/// The gradient of a sum of weight * sum_j r_j (x_j - w_j)^2 over samples x, for one point w. A null target
/// is not wanted.
template <class T>
struct Pulls {
  ConstView<T> samples;
  View<T> by_samples;
  const T* point;
  T* by_point;
  const T* relevances = nullptr;  ///< r, if it is not all ones
  T* by_relevances = nullptr;
};

/// Adam's constants for one step, with the bias corrections folded into `rate` and `epsilon`.
template <class T>
struct AdamStep {
  T rate, beta1, beta2, epsilon;
};

/// The rows of a table of statistics with a column per feature.
enum Statistic : Index { total, squares, lowest, highest, times_lowest, times_highest, statistics };

/// One time step of a recurrent cell, with a row for each sequence. `gates` has 4 * units columns.
template <class T>
struct CellStep {
  View<T> gates;  ///< forward: activated in place; backward: replaced by the gradient before activation
  /// The state of the step before: the LSTM's c, the GRU's h. Sequences beyond its rows start here, from
  /// zero.
  ConstView<T> before;
  View<T> state;  ///< this step's; it may lie where `before` does
  /// Forward: h. Backward: the gradient for h, which a GRU replaces by its direct part for the step before.
  View<T> output;
  // Backward only.
  View<T> carry = {};           ///< the gradient for the LSTM's c, replaced by that for the step before
  const T* upcoming = nullptr;  ///< the gates that are needed next
};

/// What follows a convolution along one series: y = swish(sums) + skip, each column's mean and maximum, and
/// the means over windows of `pool` steps.
template <class T>
struct SeriesLayer {
  View<T> sums;  ///< forward: replaced by the slope of swish; backward: that, by the gradient for the sums
  Index pool;
  /// Forward: receives the windows' means. Backward: holds their gradient. It may be empty.
  View<T> pooled;
  /// Forward: is added. Backward: receives the gradient for y. It may be empty.
  View<T> skip;
  T* statistics;  ///< the means and then the maxima, or backward their gradient
  T* peak_steps;  ///< where each maximum is
};

/// Fixed filters that slide over the same signal, a filter in each lane.
template <class T>
struct FilterBank {
  static constexpr Index filters = 16, taps = 9;
  /// The rows of `weights` after the taps.
  enum Threshold : Index { first_level = taps, second_level, cosine_level, rows };
  /// The rows of the result. The cosine is that between the filter and the centred window.
  enum Measure : Index { above_first, above_second, above_cosine, longest_run, peak, least_angle, measures };

  const T* weights;  ///< rows x filters
  const T* signal;   ///< tap k at step t is signal[t + k * dilation]
  Index dilation, steps;
};

}  // namespace lvq::kernel
