#pragma once

// The finite-difference checks that every model passes.

#include "lvq/linalg/procrustes.hpp"
#include "lvq/models/prototype_model.hpp"
#include "support/data.hpp"

namespace test {

/// Compares a gradient with central differences of `loss` along random directions. Tangent bases stay
/// orthonormal, since their distance is defined only there.
inline void check_parameter(const lvq::Parameter<double>& p, lvq::FunctionRef<double()> loss,
                            Index basis_rows = 0) {
  constexpr double step = 1e-6;
  const lvq::Matrix<double> start = *p.value;
  lvq::Random random(5);
  for (int trial = 0; trial < 3; ++trial) {
    const lvq::Matrix<double> direction = random.normal<double>(p.rows, p.cols);
    lvq::Matrix<double> moved = 0 * start;
    double rise = 0;
    for (const double sign : {1.0, -1.0}) {
      *p.value = start + sign * step * direction;
      for (Index row = 0; basis_rows > 0 && row < p.rows; row += basis_rows)
        lvq::procrustes(lvq::View<double>(*p.value).middle_rows(row, basis_rows));
      moved += sign * *p.value;
      rise += sign * loss();
    }
    CAPTURE(p.name);
    CHECK(moved.cwiseProduct(p.gradient).sum() / step == Approx(rise / step).epsilon(2e-5).margin(1e-8));
  }
  *p.value = start;
}

inline void check_gradients(lvq::Model<double>& model, const lvq::Samples<double>& x,
                            const std::vector<int>& y) {
  lvq::Parameters<double> parameters = lvq::with_gradients(model.parameters());
  model.loss(x, y, &parameters);
  CHECK(parameters[0].gradient.norm() > 1e-7);
  const auto* const owner = dynamic_cast<const lvq::PrototypeModel<double>*>(&model);
  for (const lvq::Parameter<double>& p : parameters) {
    if (p.frozen()) continue;
    check_parameter(
        p, [&] { return model.loss(x, y); },
        p.name == "bases" ? p.rows / owner->prototype_classes().size() : 0);
  }
  model.refresh();
}

/// The gradient by the samples, of the first class's cost less twice the second's.
inline void check_input_gradient(const lvq::Model<double>& model, lvq::Matrix<double> x) {
  lvq::Parameter<double> input = {.name = "samples", .value = &x, .rows = x.rows(), .cols = x.cols()};
  input.gradient = model.cost_gradient(x, [](Index /*sample*/, const double* /*costs*/, double* weights) {
    weights[0] = 1;
    weights[1] = -2;
  });
  check_parameter(input, [&] {
    const lvq::Matrix<double> costs = model.costs(x);
    return (costs.col(0).sum() - 2 * costs.col(1).sum());
  });
}

}  // namespace test
