#pragma once

#include "lvq/layers/linear.hpp"
#include "lvq/layers/step_order.hpp"

namespace lvq {

enum class Cell { lstm, gru };
inline std::vector<std::string> names_of(Cell /*choice*/) { return {"lstm", "gru"}; }

namespace detail {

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
    Buffer<T> gates, states, zeros, carry, earlier;
  };

  Recurrent(Cell cell, Index inputs, Index units, bool reverse)
      : cell_(cell),
        units_(units),
        width_((cell == Cell::lstm ? 4 : 3) * units),
        direction_(reverse ? -1 : 1) {
    input_.configure(width_, inputs);
    state_.configure(width_, units);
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

  void forward(const StepOrder& order, ConstView<T> x, View<T> y, Tape& tape) const {
    const View<T> gates = tape.gates.shape(order.rows(), 4 * units_);
    tape.states.shape(order.rows(), units_);
    tape.zeros.zeros(1, units_);
    for (Index s = 0; s < order.steps(); ++s) {
      const Index t = step_at(order, s), first = order.row(t, 0), running = order.running(t),
                  going_on = continuing(order, t);
      const View<T> now = gates.middle_rows(first, running);
      input_.forward(x.middle_rows(first, running), now.middle_cols(0, width_),
                     kernel::repeated(bias_.data()));
      for (Index i = 0; i < running && cell_ == Cell::gru; ++i)
        std::copy_n(&bias_(0, width_), units_, &now(i, width_));
      if (going_on > 0) {
        const View<T> sums = recurrent_part(now).middle_rows(0, going_on);
        state_.forward(y.middle_rows(order.row(t - direction_, 0), going_on), sums, sums);
      }
      for (Index i = 0; i < running; ++i) {
        const kernel::CellStep<T> step = cell_step(order, t, i, y, tape);
        kernel::dispatch(
            [&](auto cpu) { cell_ == Cell::lstm ? lstm_forward(cpu, step) : gru_forward(cpu, step); });
      }
    }
  }

  /// Back-propagation through time. dy is overwritten, and dx is added to.
  void backward(const StepOrder& order, ConstView<T> x, ConstView<T> y, View<T> dy, View<T> dx, Tape& tape,
                GradientViews<T> gradients) const {
    const View<T> gates = tape.gates.view(), carry = tape.carry.zeros(order.sequences(), units_);
    // For each row, the output of the step before.
    const View<T> earlier = tape.earlier.zeros(order.rows(), units_);
    for (Index s = order.steps() - 1; s >= 0; --s) {
      const Index t = step_at(order, s), first = order.row(t, 0), going_on = continuing(order, t);
      for (Index i = 0; i < order.running(t); ++i) {
        kernel::CellStep<T> step = cell_step(order, t, i, dy, tape);
        step.carry = carry.row(i);
        kernel::dispatch(
            [&](auto cpu) { cell_ == Cell::lstm ? lstm_backward(cpu, step) : gru_backward(cpu, step); });
      }
      if (going_on == 0) continue;
      const Index before = order.row(t - direction_, 0);
      const View<T> slopes = dy.middle_rows(before, going_on);
      for (Index i = 0; i < going_on && cell_ == Cell::gru; ++i)
        kernel::add_scaled(slopes.row(i), T{1}, dy.row(first + i), units_);
      state_.backward(recurrent_part(gates).middle_rows(first, going_on), slopes, slopes);
      y.middle_rows(before, going_on).copy_to(earlier.middle_rows(first, going_on));
    }
    input_.add_gradient(x, gates.middle_cols(0, width_), gradients);
    state_.add_gradient(earlier, recurrent_part(gates), gradients);
    add_column_sums(gates, gradients.of(bias_));
    if (!dx.empty()) input_.backward(gates.middle_cols(0, width_), dx, dx);
  }

 private:
  Index step_at(const StepOrder& order, Index s) const { return direction_ > 0 ? s : order.steps() - 1 - s; }
  /// How many of step t's sequences have a state from the step before.
  Index continuing(const StepOrder& order, Index t) const {
    return std::min(order.running(t), order.running(t - direction_));
  }
  View<T> recurrent_part(View<T> gates) const { return gates.middle_cols(4 * units_ - width_, width_); }

  kernel::CellStep<T> cell_step(const StepOrder& order, Index t, Index i, View<T> outputs, Tape& tape) const {
    const View<T> states = tape.states.view();
    const Index row = order.row(t, i);
    const T* const before =
        i < continuing(order, t) ? states.row(order.row(t - direction_, i)) : tape.zeros.view().data;
    return {units_, tape.gates.view().row(row), before, states.row(row), outputs.row(row), nullptr};
  }

  Cell cell_;
  Index units_;
  Index width_;  // of each product
  Index direction_;
  Linear<T> input_, state_;
  Matrix<T> bias_;
};

}  // namespace detail
}  // namespace lvq
