#pragma once

#include "lvq/layers/encoder_options.hpp"
#include "lvq/layers/linear.hpp"
#include "lvq/layers/step_order.hpp"

namespace lvq::detail {

/// One direction of an LSTM or GRU layer of H units. A step's gates are one row of 4H entries:
///
///              0      H      2H     3H
///     LSTM   [ i    | f    | g    | o    ]    both products cover all four
///     GRU    [ n_x  | r    | z    | n_h  ]    the input's covers the first three, the state's the last three
///
/// The rows of the two weight matrices and the one bias follow that order.
template <class T>
class Recurrent {
 public:
  struct Tape {
    Buffer<T> gates, states;
  };

  Recurrent(Cell cell, Index inputs, Index units, bool reverse)
      : cell_(cell),
        units_(units),
        width_((cell == Cell::lstm ? 4 : 3) * units),
        direction_(reverse ? -1 : 1) {
    input_.configure(width_, inputs, true);
    state_.configure(width_, units, true);
  }

  /// The gate that keeps the old state starts open, so that gradients reach far back.
  void start(Random& random) {
    const double deviation = 1 / std::sqrt(3.0 * static_cast<double>(units_));
    input_.start(deviation, random);
    state_.start(deviation, random);
    bias_.setZero(1, 4 * units_);
    bias_.middleCols((cell_ == Cell::lstm ? 1 : 2) * units_, units_).setOnes();
  }

  void add_parameters(Parameters<T>& parameters, const std::string& prefix) {
    parameters.push_back(input_.parameter(prefix + "input_weights"));
    parameters.push_back(state_.parameter(prefix + "state_weights"));
    parameters.push_back(Linear<T>::encoder_parameter(prefix + "bias", bias_, 1, 4 * units_));
  }

  void prepare() {
    input_.prepare();
    state_.prepare();
  }

  /// Without `remember`, every step works in the same rows of the tape, and backward() may not follow.
  void forward(const StepOrder& order, ConstView<T> x, View<T> y, Tape& tape, bool remember) const {
    const Index rows = remember ? order.rows() : order.sequences();
    tape.gates.shape(rows, 4 * units_ + 16);  // a stride of a power of two would crowd a few cache sets
    const View<T> gates = gates_on(tape), states = tape.states.shape(rows, units_);
    for (Index s = 0, earlier = 0; s < order.steps(); ++s) {
      const Index t = step_at(order, s), first = order.row(t, 0), running = order.running(t),
                  going_on = continuing(order, t), here = remember ? first : 0;
      const View<T> now = gates.middle_rows(here, running);
      input_.forward(x.middle_rows(first, running), now.middle_cols(0, width_),
                     kernel::repeated(bias_.data()));
      for (Index i = 0; i < running && cell_ == Cell::gru; ++i)
        std::copy_n(&bias_(0, width_), units_, &now(i, width_));
      if (going_on > 0) {
        const View<T> sums = recurrent_part(now).middle_rows(0, going_on);
        state_.forward(y.middle_rows(order.row(t - direction_, 0), going_on), sums, sums);
      }
      const kernel::CellStep<T> step = {now, states.middle_rows(std::exchange(earlier, here), going_on),
                                        states.middle_rows(here, running), y.middle_rows(first, running)};
      kernel::dispatch(
          [&](auto cpu) { cell_ == Cell::lstm ? lstm_forward(cpu, step) : gru_forward(cpu, step); });
    }
  }

  /// Back-propagation through time. dy is overwritten. dx, if it is wanted, becomes `dx_start` plus the
  /// gradient.
  void backward(const StepOrder& order, ConstView<T> x, ConstView<T> y, View<T> dy, View<T> dx,
                ConstView<T> dx_start, Tape& tape, GradientViews<T> gradients) const {
    Buffer<T> buffer;
    const View<T> gates = gates_on(tape), states = tape.states.view(),
                  carry = buffer.zeros(order.sequences(), units_);
    for (Index s = order.steps() - 1; s >= 0; --s) {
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
      add_column_sums(step.gates, gradients.of(bias_));
      if (going_on == 0) continue;
      const View<T> slopes = dy.middle_rows(before, going_on);
      for (Index i = 0; i < going_on && cell_ == Cell::gru; ++i)
        kernel::add_scaled(slopes.row(i), T{1}, dy.row(first + i), units_);
      state_.backward(recurrent_part(gates).middle_rows(first, going_on), slopes, slopes);
    }
    add_gradient(input_, x, gates.middle_cols(0, width_), gradients);
    add_state_gradient(order, y, recurrent_part(gates), gradients);
    if (!dx.empty()) input_.backward(gates.middle_cols(0, width_), dx, dx_start);
  }

 private:
  Index step_at(const StepOrder& order, Index s) const { return direction_ > 0 ? s : order.steps() - 1 - s; }
  /// How many of step t's sequences have a state from the step before.
  Index continuing(const StepOrder& order, Index t) const {
    return std::min(order.running(t), order.running(t - direction_));
  }
  View<T> gates_on(Tape& tape) const { return tape.gates.view().middle_cols(0, 4 * units_); }
  View<T> recurrent_part(View<T> gates) const { return gates.middle_cols(4 * units_ - width_, width_); }

  /// In pieces that stay in the first-level cache.
  static void add_gradient(const Linear<T>& map, ConstView<T> x, ConstView<T> slopes,
                           GradientViews<T> gradients) {
    const Index most = kernel::QuickPacked<T>::pays(256, x.cols) ? 256 : 96,
                piece = ceil_div(x.rows, std::max<Index>(ceil_div(x.rows, most), 1));
    for (Index first = 0; first < x.rows; first += piece) {
      const Index rows = std::min(piece, x.rows - first);
      map.add_gradient(x.middle_rows(first, rows), slopes.middle_rows(first, rows), gradients);
    }
  }

  /// While no sequence ends, a row's neighbour in time is a fixed number of rows away, so those steps are one
  /// product.
  void add_state_gradient(const StepOrder& order, ConstView<T> y, ConstView<T> slopes,
                          GradientViews<T> gradients) const {
    for (Index t = 0, end = 0; t + 1 < order.steps(); t = end) {
      for (end = t + 1; order.running(end) == order.running(t) && end + 1 < order.steps();) ++end;
      const Index early = order.row(t, 0), late = order.row(t + 1, 0), rows = order.row(end + 1, 0) - late;
      add_gradient(state_, y.middle_rows(direction_ > 0 ? early : late, rows),
                   slopes.middle_rows(direction_ > 0 ? late : early, rows), gradients);
    }
  }

  Cell cell_;
  Index units_;
  Index width_;  // of each product
  Index direction_;
  Linear<T> input_, state_;
  Matrix<T> bias_;
};

}  // namespace lvq::detail
