#pragma once

#include "lvq/layers/gate_map.hpp"
#include "lvq/layers/step_order.hpp"

namespace lvq::detail {

/// One direction of an LSTM or GRU layer.
template <class T>
class Recurrent {
 public:
  struct Tape {
    Buffer<T> gates, states;
  };

  /// With `stacked`, the inputs are another layer's outputs.
  Recurrent(Cell cell, Index inputs, Index units, bool reverse, bool stacked)
      : cell_(cell), units_(units), direction_(reverse ? -1 : 1), map_(cell, inputs, units, stacked) {}

  void start(Random& random) { map_.start(random); }
  void add_parameters(Parameters<T>& parameters, const std::string& prefix) {
    map_.add_parameters(parameters, prefix);
  }
  void prepare() { map_.prepare(); }

  /// Without `remember`, every step works in the same rows of the tape, and backward() may not follow.
  void forward(const StepOrder& order, ConstView<T> x, View<T> y, Tape& tape, bool remember) const {
    const Index rows = remember ? order.rows() : order.sequences();
    tape.gates.shape(rows, 4 * units_ + 16);  // a stride of a power of two would crowd a few cache sets
    const View<T> gates = gates_on(tape), states = tape.states.shape(rows, units_);
    Buffer<T> memory;
    for (Index s = 0, earlier = 0; s < order.steps(); ++s) {
      const Index t = step_at(order, s), first = order.row(t, 0), running = order.running(t),
                  here = remember ? first : 0;
      const View<T> now = gates.middle_rows(here, running), joined = memory.shape(running, units_ + x.cols);
      outputs_before(order, t, y, joined.middle_cols(0, units_));
      kernel::copy_rows<T>(x.middle_rows(first, running), joined.middle_cols(units_, x.cols));
      map_.forward(joined, now, remember);
      const kernel::CellStep<T> step = {
          now, states.middle_rows(std::exchange(earlier, here), continuing(order, t)),
          states.middle_rows(here, running), y.middle_rows(first, running)};
      kernel::dispatch(
          [&](auto cpu) { cell_ == Cell::lstm ? lstm_forward(cpu, step) : gru_forward(cpu, step); });
    }
  }

  /// Back-propagation through time. dy is overwritten. dx, if it is wanted, becomes `dx_start` plus the
  /// gradient.
  void backward(const StepOrder& order, ConstView<T> x, ConstView<T> y, View<T> dy, View<T> dx,
                ConstView<T> dx_start, Tape& tape, GradientViews<T> gradients) const {
    Buffer<T> buffer, memory;
    const View<T> gates = gates_on(tape), states = tape.states.view(),
                  carry = buffer.zeros(order.sequences(), units_);
    for (Index s = order.steps() - 1, first_waiting = s, waiting = 0; s >= 0; --s) {
      const Index t = step_at(order, s), first = order.row(t, 0), running = order.running(t),
                  going_on = continuing(order, t), before = s > 0 ? order.row(t - direction_, 0) : first;
      const kernel::CellStep<T> step = {gates.middle_rows(first, running),
                                        states.middle_rows(before, going_on),
                                        states.middle_rows(first, running),
                                        dy.middle_rows(first, running),
                                        carry,
                                        gates.row(std::min(before, order.rows() - running))};
      kernel::dispatch(
          [&](auto cpu) { cell_ == Cell::lstm ? lstm_backward(cpu, step) : gru_backward(cpu, step); });
      for (Index i = 0; i < going_on && cell_ == Cell::gru; ++i)
        kernel::add_scaled(dy.row(before + i), T{1}, dy.row(first + i), units_);
      if (going_on > 0) map_.to_state(gates.middle_rows(first, going_on), dy.middle_rows(before, going_on));

      // The weights and the input take the slopes of a few steps at once, while those are in the cache.
      if ((waiting += running) < 192 && s > 0) continue;
      const Index earliest = std::min(t, step_at(order, first_waiting)), top = order.row(earliest, 0);
      const View<T> slopes = gates.middle_rows(top, waiting), h = memory.shape(waiting, units_);
      for (Index u = earliest, row = 0; row < waiting; row += order.running(u++))
        outputs_before(order, u, y, h.middle_rows(row, order.running(u)));
      map_.add_gradients(slopes, h, x.middle_rows(top, waiting), gradients);
      if (!dx.empty())
        map_.to_input(slopes, dx.middle_rows(top, waiting),
                      dx_start.empty() ? dx_start : dx_start.middle_rows(top, waiting));
      first_waiting = s - 1;
      waiting = 0;
    }
  }

 private:
  Index step_at(const StepOrder& order, Index s) const { return direction_ > 0 ? s : order.steps() - 1 - s; }
  /// How many of step t's sequences have a state from the step before.
  Index continuing(const StepOrder& order, Index t) const {
    return std::min(order.running(t), order.running(t - direction_));
  }
  View<T> gates_on(Tape& tape) const { return tape.gates.view().middle_cols(0, 4 * units_); }

  /// Writes the h that step t starts from; it is zero for a sequence that begins there.
  void outputs_before(const StepOrder& order, Index t, ConstView<T> y, View<T> h) const {
    const Index going_on = continuing(order, t);
    if (going_on > 0) kernel::copy_rows(y.middle_rows(order.row(t - direction_, 0), going_on), h);
    h.middle_rows(going_on, h.rows - going_on).fill(0);
  }

  Cell cell_;
  Index units_;
  Index direction_;
  GateMap<T> map_;
};

}  // namespace lvq::detail
