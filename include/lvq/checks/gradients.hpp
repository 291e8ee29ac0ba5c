#pragma once

// The finite-difference check that every gradient in the library passes. It needs `double`.
// Each function throws lvq::Error, which names the parameter and both slopes, where they differ.
//
//     model.fit(x, y, {.epochs = 3});
//     lvq::check::gradients(model, x, y);

#include "lvq/layers/network.hpp"
#include "lvq/linalg/procrustes.hpp"
#include "lvq/models/model.hpp"

namespace lvq::check {

/// Compares p.gradient with central differences of `loss` along random directions. Orthonormal blocks stay
/// so, since a tangent distance is defined only there.
inline void gradient(const Parameter<double>& p, FunctionRef<double()> loss) {
  constexpr double step = 1e-6;
  const Matrix<double> start = *p.value;
  Random random(5);
  for (int trial = 0; trial < 3; ++trial) {
    const Matrix<double> direction = random.normal<double>(p.rows, p.cols);
    double claimed = 0, measured = 0;
    for (const double sign : {1.0, -1.0}) {
      kernel::add_scaled(p.value->data(), sign * step, direction.data(), start.size());
      for (Index row = 0; p.orthonormal_block > 0 && row < p.rows; row += p.orthonormal_block)
        procrustes(View<double>(*p.value).middle_rows(row, p.orthonormal_block));
      for (Index i = 0; i < start.size(); ++i)
        claimed += sign * (p.value->data()[i] - start.data()[i]) * p.gradient.data()[i] / (2 * step);
      measured += sign * loss() / (2 * step);
      *p.value = start;
    }
    require<Error>(std::abs(claimed - measured) <= 2e-5 * std::abs(measured) + 1e-8, "the gradient of the ",
                   p.name, " gives a slope of ", claimed, ", but finite differences give ", measured);
  }
}

/// The training loss of a fitted model, by each of its parameters. Samples should not lie on a kink.
inline void gradients(Model<double>& model, const Samples<double>& x, const Labels& y) {
  Parameters<double> parameters = with_gradients(model.parameters());
  model.loss(x, y, &parameters);
  require<Error>(parameters[0].gradient.norm() > 1e-7,
                 "the loss is flat on these samples, so they cannot test a gradient");
  for (const Parameter<double>& p : parameters) {
    if (!p.frozen() && p.role != Role::statistic) gradient(p, [&] { return model.loss(x, y); });
  }
  model.refresh();
}

/// Model::cost_gradient(), on which attacks and explanations rest.
inline void input_gradient(const Model<double>& model, Matrix<double> x) {
  Parameter<double> input = {.name = "samples", .value = &x, .rows = x.rows(), .cols = x.cols()};
  input.gradient = model.cost_gradient(x, [](Index /*sample*/, const double* /*costs*/, double* weights) {
    weights[0] = 1;
    weights[1] = -2;
  });
  gradient(input, [&] {
    const Matrix<double> costs = model.costs(x);
    return costs.col(0).sum() - 2 * costs.col(1).sum();
  });
}

/// A layer's gradients by its input and its parameters, in training and after it; that prediction computes
/// the same, image by image; and that a copy does.
inline void layer(const Layer& description, const ImageShape& input = {6, 5, 3}) {
  Network<double> network;
  network.configure({description}, input);
  network.start(Random(1));
  Parameters<double> own;
  network.add_parameters(own, description.name() + ' ');
  Matrix<double> x = Random(2).normal<double>(4, input.size());
  const Matrix<double> weights = Random(3).normal<double>(4, network.output_shape(input).size());
  Network<double>::Tape tape;
  const auto output = [&](ConstView<double> images, LayerMode mode) {
    network.prepare();
    return network.forward(images, input, tape, mode, Random(4)).copy();
  };
  for (const LayerMode mode : {LayerMode::train, LayerMode::differentiate}) {
    Parameters<double> all = with_gradients(own);
    for (Parameter<double>& p : all) p.gradient.setZero();
    Matrix<double> dy = weights;
    output(x, mode);
    const detail::GradientList<double> list = detail::gradients_of(all);
    const Matrix<double> dx = network.backward(tape, dy, GradientViews<double>(list), true).copy();
    all.push_back({.name = "input", .value = &x, .rows = x.rows(), .cols = x.cols()});
    all.back().gradient = dx;
    for (const Parameter<double>& p : all) {
      if (p.role == Role::statistic || p.frozen()) continue;
      gradient(p, [&] { return output(x, mode).cwiseProduct(weights).sum(); });
    }
  }
  const Matrix<double> together = output(x, LayerMode::differentiate);
  network = Network<double>(network);
  const Matrix<double> alone = output(ConstView<double>(x).middle_rows(2, 1), LayerMode::predict);
  require<Error>((alone - together.row(2)).norm() <= 1e-10 * (1 + alone.norm()), "the layer ",
                 description.name(), " predicts another output for one image than it gives among several");
}

}  // namespace lvq::check
