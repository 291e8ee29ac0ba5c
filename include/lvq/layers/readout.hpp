#pragma once

#include "lvq/kernel/rows.hpp"
#include "lvq/layers/step_order.hpp"

namespace lvq {

/// How the outputs of all steps become one vector.
enum class Readout {
  last_state,    ///< each direction's output once it has seen the whole sequence
  last_outputs,  ///< those of the last k steps, side by side, the last one first; zeros for missing steps
  mean,
  max,
};

inline std::vector<std::string> names_of(Readout /*choice*/) {
  return {"last-state", "last-outputs", "mean", "max"};
}

namespace detail {

/// Each read-out entry is a weighted sum of outputs, so one walk over those terms serves both directions.
struct ReadoutPlan {
  Readout kind = Readout::last_state;
  Index steps = 1;  ///< k
  Index units = 0;  ///< of one direction
  Index width = 0;  ///< of a step's output

  Index size() const { return kind == Readout::last_outputs ? steps * width : width; }

  /// `vectors` starts at zero.
  template <class T>
  void forward(const StepOrder& order, ConstView<T> y, View<T> vectors) const {
    for_each_term(order, y, [&](Index sequence, Index at, Index row, Index col, Index count, T weight) {
      kernel::add_scaled(&vectors(sequence, at), weight, &y(row, col), count);
    });
  }

  template <class T>
  void backward(const StepOrder& order, ConstView<T> y, ConstView<T> slopes, View<T> dy) const {
    for_each_term(order, y, [&](Index sequence, Index at, Index row, Index col, Index count, T weight) {
      kernel::add_scaled(&dy(row, col), weight, &slopes(sequence, at), count);
    });
  }

 private:
  template <class T, class Visit>
  void for_each_term(const StepOrder& order, ConstView<T> y, const Visit& visit) const {
    List<Index> peaks(kind == Readout::max ? width : 0);
    for (Index i = 0; i < order.sequences(); ++i) {
      const Index length = order.length(i);
      switch (kind) {
        case Readout::last_state:
          visit(i, 0, order.row(length - 1, i), 0, units, T{1});
          if (width > units) visit(i, units, order.row(0, i), units, units, T{1});
          break;
        case Readout::last_outputs:
          for (Index k = 0; k < std::min(steps, length); ++k)
            visit(i, k * width, order.row(length - 1 - k, i), 0, width, T{1});
          break;
        case Readout::mean:
          for (Index t = 0; t < length; ++t)
            visit(i, 0, order.row(t, i), 0, width, 1 / static_cast<T>(length));
          break;
        case Readout::max:
          std::fill(peaks.begin(), peaks.end(), order.row(0, i));
          for (Index t = 1; t < length; ++t) {
            const Index row = order.row(t, i);
            for (Index j = 0; j < width; ++j) peaks[j] = y(row, j) > y(peaks[j], j) ? row : peaks[j];
          }
          for (Index j = 0; j < width; ++j) visit(i, j, peaks[j], j, 1, T{1});
          break;
      }
    }
  }
};

}  // namespace detail
}  // namespace lvq
