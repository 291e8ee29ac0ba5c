#include "lvq/layers/recurrent_encoder.hpp"
#include "support/data.hpp"

namespace layers_test {

using lvq::Index;
using Matrix = lvq::Matrix<double>;

Matrix pattern(Index rows, Index cols, Index phase) {
  Matrix values(rows, cols);
  for (Index i = 0; i < values.size(); ++i)
    values.data()[i] = std::sin(static_cast<double>(phase) + 1.7 * static_cast<double>(i)) / 2;
  return values;
}

/// PyTorch has two biases, and orders a GRU's gates r z n.
void copy_from_torch(bool lstm, Index phase, lvq::Parameter<double>* cell) {
  const Index width = cell[0].rows;
  const Matrix input = pattern(width, cell[0].cols, phase), first = pattern(1, width, phase + 2),
               second = pattern(1, width, phase + 3);
  *cell[0].value = lstm ? input : lvq::select_rows(input, {6, 7, 8, 0, 1, 2, 3, 4, 5});
  *cell[1].value = pattern(width, 3, phase + 1);
  cell[2].value->resize(1, 12);
  if (lstm) {
    *cell[2].value = first + second;
  } else {
    *cell[2].value << first.rightCols(3), (first + second).leftCols(6), second.rightCols(3);
  }
}

TEST_CASE("LSTM and GRU give PyTorch's outputs", "[layers]") {
#include "layers/cell_values.inc"
  const bool lstm = GENERATE(true, false);
  test::with_each_instruction_set([&] {
    lvq::RecurrentEncoder<double> encoder;
    encoder.configure({.cell = lstm ? lvq::Cell::lstm : lvq::Cell::gru,
                       .units = 3,
                       .layers = 2,
                       .readout = lvq::Readout::last_outputs,
                       .last_steps = 4},
                      2, 2);
    lvq::Parameters<double> parameters;
    encoder.add_parameters(parameters);
    for (Index i = 0; i < 4; ++i) copy_from_torch(lstm, 4 * i, &parameters[3 * i]);
    encoder.prepare();
    lvq::detail::StepOrder order;
    order.assign({4});
    lvq::RecurrentEncoder<double>::Tape tape;
    const Matrix input = pattern(4, 2, 100),
                 found = encoder.forward(order, input, tape, false).reshaped(6).copy();
    CHECK(test::difference(found.colwise().reverse(), lstm ? lstm_values : gru_values) < 1e-11);
  });
}

}  // namespace layers_test
