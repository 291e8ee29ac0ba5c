#include "lvq/layers/series_encoder.hpp"
#include "lvq/linalg/ridge.hpp"
#include "lvq/training/series_augmentation.hpp"
#include "support/data.hpp"

namespace series_layers_test {

using lvq::Index;
using Matrix = lvq::Matrix<double>;

double swish(double x) { return x / (1 + std::exp(-x)); }

/// The stack's statistics by its formula, in double.
Matrix plain_stack(const Matrix& x, const lvq::List<Matrix>& weights, const Matrix& biases, Index stride,
                   const lvq::List<Index>& dilations) {
  const Index filters = biases.cols(), channels = x.cols();
  const auto at = [&](Index t, Index c) { return x(std::clamp<Index>(t, 0, x.rows() - 1), c); };
  Matrix statistics(2 * biases.rows(), filters), h;
  for (Index layer = 0; layer < biases.rows(); ++layer) {
    Matrix y(layer == 0 ? x.rows() : h.rows(), filters);
    for (Index i = 0; i < y.size(); ++i) {
      const Index t = i / filters, f = i % filters;
      double sum = biases(layer, f);
      for (Index j = 0; j < weights[layer].cols(); ++j) {
        const Index s =
            layer == 0 ? t + j / (2 * channels) - 4 : t + (j / filters - 2) * dilations[layer - 1];
        if (layer == 0)
          sum += weights[0](f, j) *
                 (at(s, j % channels) - (j / channels % 2 == 1 ? at(s - 1, j % channels) : 0));
        if (layer > 0 && s >= 0 && s < h.rows()) sum += weights[layer](f, j) * h(s, j % filters);
      }
      y(t, f) = swish(sum) + (layer > 0 ? h(t, f) : 0);
    }
    statistics.row(2 * layer) = y.colwise().mean();
    statistics.row(2 * layer + 1) = y.colwise().maxCoeff();
    const Index pool = layer == 0 ? stride : 1;
    h.resize((y.rows() + pool - 1) / pool, filters);
    for (Index t = 0; t < h.rows(); ++t)
      h.row(t) = y.middleRows(t * pool, std::min(pool, y.rows() - t * pool)).colwise().mean();
  }
  return statistics;
}

TEST_CASE("a stack of convolutions equals its formula", "[layers][series]") {
  const auto [steps, filters, stride] =
      GENERATE(table<Index, Index, Index>({{1, 3, 1}, {7, 19, 1}, {131, 32, 4}}));
  const lvq::Matrix<float> x = lvq::Random(1).normal<float>(steps, 2);
  lvq::detail::ConvolutionStack<float> stack;
  stack.configure(2, filters, stride, {1, 4});
  lvq::Random random(2);
  stack.start(random);
  lvq::Parameters<float> parameters;
  stack.add_parameters(parameters, "");
  *parameters[3].value = random.normal<float>(3, filters);
  lvq::List<Matrix> values;
  for (const auto& p : parameters) values.push_back(p.value->cast<double>());
  const Matrix expected = plain_stack(x.cast<double>(), values, values[3], stride, {1, 4});
  lvq::Matrix<float> found(6, filters);
  test::with_each_instruction_set([&] {
    lvq::detail::ConvolutionStack<float>::Tape tape;
    stack.prepare();
    stack.forward(x, tape, found.data());
    CHECK(test::difference(found, expected) < 2e-6);
  });
}

TEST_CASE("a bank of filters gives its six measures", "[layers][series]") {
  using Bank = lvq::kernel::FilterBank<double>;
  const Index steps = GENERATE(1, 37, 600), dilation = 3;
  const Matrix signal = lvq::Random(1).normal<double>(1, steps + 8 * dilation),
               weights = lvq::Random(2).normal<double>(Bank::rows, Bank::filters) / 3;
  Matrix expected = Matrix::Zero(Bank::measures, Bank::filters), found = expected, lengths(1, steps);
  for (Index j = 0; j < Bank::filters; ++j) {
    double peak = -1e9, best = -1e9, run = 0;
    const double share = 1 / static_cast<double>(steps);
    for (Index t = 0; t < steps; ++t) {
      double y = 0, sum = 0, squares = 0;
      for (Index k = 0; k < Bank::taps; ++k) {
        const double x = signal(t + k * dilation);
        y += weights(k, j) * x;
        sum += x;
        squares += x * x;
      }
      const double cosine = y / std::sqrt(squares - sum * sum / Bank::taps + 0.01);
      run = y > weights(Bank::first_level, j) ? run + share : 0;
      expected(Bank::above_first, j) += run > 0 ? share : 0;
      expected(Bank::above_second, j) += y > weights(Bank::second_level, j) ? share : 0;
      expected(Bank::above_cosine, j) += cosine > weights(Bank::cosine_level, j) ? share : 0;
      expected(Bank::longest_run, j) = std::max(expected(Bank::longest_run, j), run);
      expected(Bank::peak, j) = peak = std::max(peak, y);
      best = std::max(best, cosine);
    }
    expected(Bank::least_angle, j) = std::sqrt(std::abs(1 - best) + 0x1p-10);
  }
  const Bank bank = {weights.data(), signal.data(), dilation, steps};
  test::with_each_instruction_set([&] {
    lvq::kernel::dispatch([&](auto cpu) {
      inverse_window_lengths(cpu, bank, 0.1, lengths.data());
      measure_bank(cpu, bank, lengths.data(), found.data());
    });
    CHECK(test::difference(found, expected) < 1e-12);
  });
}

TEST_CASE("the cells' quotient for tanh holds over the whole line", "[layers][series]") {
  constexpr Index n = 2001;
  test::with_each_instruction_set([&] {
    lvq::Matrix<float> gates(1, 4 * n), state(1, n), output(1, n);
    for (Index i = 0; i < 4 * n; ++i) gates(i) = std::sinh(static_cast<float>(2 * (i % n) - n) / 300);
    const lvq::Matrix<float> x = gates;
    lvq::kernel::dispatch([&](auto cpu) {
      lstm_forward(cpu, lvq::kernel::CellStep<float>{gates, {}, state, output});
    });
    double worst = 0;
    for (Index i = 0; i < 4 * n; ++i) {
      const double exact = i / n == 2 ? std::tanh(double{x(i)}) : 1 / (1 + std::exp(-double{x(i)}));
      worst = std::max(worst, std::abs(gates(i) - exact));
    }
    CHECK(worst < 6e-7);
  });
}

TEST_CASE("ridge regression solves its normal equations", "[linalg][series]") {
  constexpr Index n = 70, features = 530;
  const Matrix z = lvq::Random(1).normal<double>(n, features), targets = lvq::Random(2).normal<double>(n, 3);
  lvq::List<double> relevances, weights;
  for (Index j = 0; j < features; ++j) relevances.push_back(static_cast<double>(1 + j % 3) / (2 * features));
  for (Index i = 0; i < n; ++i) weights.push_back(static_cast<double>(1 + i % 2));
  const lvq::detail::Ridge<double> ridge(z, relevances);
  const lvq::List<Index> all = lvq::detail::indices(n);
  const Matrix a = ridge.solve(all, targets, weights, 0.3);
  const auto [map, bias] = ridge.map(a);
  Matrix fitted = lvq::kernel::product<double>(z, lvq::kernel::transposed(map));
  fitted.rowwise() += bias.row(0);
  CHECK(test::difference(ridge.predict(all, all, a), fitted) < 1e-10);
  for (Index i = 0; i < n; ++i) fitted.row(i) += 0.3 / weights[i] * a.row(i);
  CHECK(test::difference(fitted, targets) < 1e-10);
}

TEST_CASE("a series is stretched, slid and scaled within the limits", "[series]") {
  Matrix ramp(101, 1), out(101, 1);
  for (Index t = 0; t < 101; ++t) ramp(t) = static_cast<double>(t - 50);
  double stretch = 0, slide = 0, gain = 0;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    lvq::SeriesAugmentation{.stretch = 0.2}.apply(ramp, lvq::View<double>(out), lvq::Random(seed));
    REQUIRE(std::abs(out(50)) < 1e-9);
    stretch = std::max(stretch, std::abs(out(60) / 10 - 1));
    lvq::SeriesAugmentation{.slide = 0.1}.apply(ramp, lvq::View<double>(out), lvq::Random(seed));
    REQUIRE((out(50) == std::round(out(50)) && out.cwiseAbs().maxCoeff() == 50));
    slide = std::max(slide, std::abs(out(50)));
    lvq::SeriesAugmentation{.gain = 0.3}.apply(ramp, lvq::View<double>(out), lvq::Random(seed));
    gain = std::max(gain, std::abs(out(0) / -50 - 1));
  }
  CHECK((stretch > 0.18 && stretch <= 0.2 && slide == 10 && gain > 0.27 && gain <= 0.3));
}

}  // namespace series_layers_test
