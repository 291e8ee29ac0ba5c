#pragma once

#include "lvq/kernel/paired_product.hpp"
#include "lvq/kernel/quick_product.hpp"
#include "lvq/layers/encoder_options.hpp"
#include "lvq/layers/linear.hpp"

namespace lvq::detail {

/// The affine map from a recurrent cell's last output h and its input x to its gates, a row of 4H entries:
///
///              0      H      2H     3H
///     LSTM   [ i    | f    | g    | o    ]    h and x both feed all four
///     GRU    [ n_x  | r    | z    | n_h  ]    x feeds the first three, and h the last three
///
/// The rows of the two weight matrices and the one bias follow that order. Training needs few digits, so its
/// products may run in 16 bits.
template <class T>
class GateMap {
 public:
  /// With `stacked`, the inputs are another layer's outputs.
  GateMap(Cell cell, Index inputs, Index units, bool stacked)
      : inputs_(inputs), units_(units), skipped_(cell == Cell::gru ? units : 0) {
    parts_.push_back(
        {skipped_, 4 * units - 2 * skipped_, 0, units + inputs, stacked ? units + inputs : units});
    if (cell == Cell::lstm) return;
    parts_.push_back({0, units, units, inputs, stacked ? inputs : 0});
    parts_.push_back({3 * units, units, 0, units, units});
  }

  /// The gate that keeps the old state starts open, so that gradients reach far back.
  void start(Random& random) {
    const double reach = 1 / std::sqrt(static_cast<double>(units_));
    input_weights_ = random.uniform<T>(width(), inputs_, -reach, reach);
    state_weights_ = random.uniform<T>(width(), units_, -reach, reach);
    bias_.setZero(1, 4 * units_);
    bias_.middleCols(units_ + skipped_, units_).setOnes();
  }

  void add_parameters(Parameters<T>& parameters, const std::string& prefix) {
    parameters.push_back(
        Linear<T>::encoder_parameter(prefix + "input_weights", input_weights_, width(), inputs_));
    parameters.push_back(
        Linear<T>::encoder_parameter(prefix + "state_weights", state_weights_, width(), units_));
    parameters.push_back(Linear<T>::encoder_parameter(prefix + "bias", bias_, 1, 4 * units_));
  }

  void prepare() {
    Buffer<T> memory(4 * units_, units_ + inputs_);
    ConstView<T>(state_weights_).copy_to(memory.view().middle_rows(skipped_, width()));
    ConstView<T>(input_weights_).copy_to(memory.view().middle_cols(units_, inputs_));
    for (Part& part : parts_) {
      const ConstView<T> weights =
          memory.view().middle_rows(part.first_gate, part.gates).middle_cols(part.first, part.count);
      part.exact.pack(weights, part.small);
      if (kernel::words_pay<T>(part.count, part.gates)) part.rough.pack_narrow(kernel::transposed(weights));
    }
    to_input_.pack(input_weights_);
    to_state_.pack(state_weights_);
  }

  /// `joined` has a row [h x] for each of the gates'.
  void forward(ConstView<T> joined, View<T> gates, bool training) const {
    for (const Part& part : parts_) {
      const ConstView<T> from = joined.middle_cols(part.first, part.count),
                         bias = kernel::repeated(&bias_(0, part.first_gate));
      const View<T> to = gates.middle_cols(part.first_gate, part.gates);
      if (training && part.rough.is_narrow()) {
        part.rough.multiply(from, to, bias);
      } else {
        part.exact.multiply(from, to, bias);
      }
    }
  }

  /// These take the gradient for the gates. That for h is added to dh, and that for x to `start`.
  void to_state(ConstView<T> slopes, View<T> dh) const {
    to_state_.multiply(slopes.middle_cols(skipped_, width()), dh, dh);
  }
  void to_input(ConstView<T> slopes, View<T> dx, ConstView<T> start) const {
    to_input_.multiply(slopes.middle_cols(0, width()), dx, start);
  }
  void add_gradients(ConstView<T> slopes, ConstView<T> h, ConstView<T> x, GradientViews<T> gradients) const {
    if (gradients.of(bias_).empty()) return;
    add_column_sums(slopes, gradients.of(bias_));
    const kernel::QuickRows<T> by_gate(kernel::transposed(slopes), units_ + inputs_);
    by_gate.multiply_add(x, gradients.of(input_weights_));
    by_gate.multiply_add(h, gradients.of(state_weights_), skipped_);
  }

 private:
  /// Gates that are fed by the same entries of [h x], of which the first `small` are outputs of cells.
  struct Part {
    Index first_gate, gates, first, count, small;
    kernel::PairedPacked<T> exact = {};
    kernel::QuickPacked<T> rough = {};
  };

  Index width() const { return 4 * units_ - skipped_; }

  Index inputs_, units_, skipped_;  // the gates that h skips, and as many that x does
  Matrix<T> input_weights_, state_weights_, bias_;
  List<Part> parts_;
  kernel::QuickPacked<T> to_input_, to_state_;
};

}  // namespace lvq::detail
