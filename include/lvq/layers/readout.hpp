#pragma once

#include "lvq/core/buffer.hpp"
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

/// But for the maximum, each read-out entry is a fixed weighted sum of outputs, so one walk over those terms
/// serves both directions.
struct ReadoutPlan {
  Readout kind = Readout::last_state;
  Index steps = 1;  ///< k
  Index units = 0;  ///< of one direction
  Index width = 0;  ///< of a step's output

  Index size() const { return kind == Readout::last_outputs ? steps * width : width; }

  /// `vectors` starts at zero. `peak_steps` receives where each maximum is.
  template <class T>
  void forward(const StepOrder& order, ConstView<T> y, View<T> vectors, Buffer<T>& peak_steps) const {
    if (kind != Readout::max) {
      return for_each_term<T>(order,
                              [&](Index sequence, Index at, Index row, Index col, Index count, T weight) {
                                kernel::add_scaled(&vectors(sequence, at), weight, &y(row, col), count);
                              });
    }
    const View<T> at = peak_steps.zeros(vectors.rows, width);
    y.middle_rows(0, vectors.rows).copy_to(vectors);
    for (Index t = 1; t < order.steps(); ++t) {
      const ConstView<T> now = y.middle_rows(order.row(t, 0), order.running(t));
      kernel::dispatch([&](auto cpu) { note_peaks(cpu, now, static_cast<T>(t), vectors, at); });
    }
  }

  /// dy starts at zero.
  template <class T>
  void backward(const StepOrder& order, ConstView<T> slopes, ConstView<T> peak_steps, View<T> dy) const {
    for_each_term<T>(order, [&](Index sequence, Index at, Index row, Index col, Index count, T weight) {
      kernel::add_scaled(&dy(row, col), weight, &slopes(sequence, at), count);
    });
    for (Index i = 0; i < order.sequences() && kind == Readout::max; ++i) {
      for (Index j = 0; j < width; ++j) {  // past 2^24 steps, a float's count is only near
        const Index t = std::min(static_cast<Index>(peak_steps(i, j)), order.length(i) - 1);
        dy(order.row(t, i), j) = slopes(i, j);
      }
    }
  }

 private:
  template <class T, class Visit>
  void for_each_term(const StepOrder& order, const Visit& visit) const {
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
          break;
      }
    }
  }
};

}  // namespace detail
}  // namespace lvq
