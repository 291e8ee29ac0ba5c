#include "support/zoo.hpp"

namespace optimizer_test {

/// Two tensors of one entry each, from 1 and 2, after steps of rate 0.1 on the sum of their squares.
template <class O>
std::array<double, 2> descend(const O& optimizer, int steps) {
  lvq::Matrix<double> a{{1.0}}, b{{2.0}};
  lvq::Parameters<double> parameters = lvq::with_gradients<double>(
      {{.value = &a, .rows = 1, .cols = 1, .rate = 0.1}, {.value = &b, .rows = 1, .cols = 1, .rate = 0.1}});
  const auto evaluate = [&] {
    for (auto& p : parameters) p.gradient = 2 * *p.value;
    return a.squaredNorm() + b.squaredNorm();
  };
  lvq::OptimizerState<double> state;
  for (int i = 0; i < steps; ++i) optimizer.step(state, {parameters, 1, evaluate, [] {}});
  return {a(0), b(0)};
}

TEST_CASE("Adam corrects its bias once per step, not once per tensor", "[optimizer][faults]") {
  CHECK(descend(lvq::Adam{}, 1)[0] == Approx(0.9));
  CHECK(descend(lvq::Adam{}, 1)[1] == Approx(1.9));
  const double mean = (0.09 * 4 + 0.1 * 3.8) / (1 - 0.81),
               variance = (0.000999 * 16 + 0.001 * 3.8 * 3.8) / (1 - 0.998001);
  CHECK(descend(lvq::Adam{}, 2)[1] == Approx(1.9 - 0.1 * mean / std::sqrt(variance)).epsilon(1e-8));
}

TEST_CASE("SGD follows the momentum, with or without Nesterov's look-ahead", "[optimizer]") {
  CHECK(descend(lvq::Sgd{0.5}, 2)[0] == Approx(0.8 - 0.1 * (0.5 * 2 + 1.6)));
  CHECK(descend(lvq::Sgd{0.5, true}, 2)[0] == Approx(0.7 - 0.1 * (1.4 + 0.5 * (0.5 * 2 + 1.4))));
}

TEST_CASE("L-BFGS solves a quadratic", "[optimizer]") { CHECK(std::abs(descend(lvq::Lbfgs{}, 3)[1]) < 1e-8); }

TEMPLATE_TEST_CASE("every optimizer trains the smooth models", "[optimizer]", models::Glvq, models::Gmlvq,
                   models::LocalGmlvq) {
  const auto data = test::blobs(90, 5, 3, 1);
  for (const lvq::AnyOptimizer& optimizer :
       std::vector<lvq::AnyOptimizer>{lvq::Adam{}, lvq::Sgd{}, lvq::Lbfgs{}}) {
    TestType model({.optimizer = optimizer});
    const lvq::History history = model.fit(data.x, data.y, {.epochs = 40, .pull = 0});
    CHECK(history.loss.back() < 0.95 * history.loss.front());
    if (lvq::detail::policy_name(optimizer) == "lbfgs")
      CHECK(std::is_sorted(history.loss.rbegin(), history.loss.rend()));
  }
}

TEST_CASE("L-BFGS chosen at run time refuses a constrained model", "[optimizer]") {
  const auto data = test::blobs(30, 5);
  CHECK_THROWS_WITH(models::Gtlvq({.optimizer = lvq::Lbfgs{}}).fit(data.x, data.y), contains("L-BFGS"));
  CHECK_THROWS_WITH(models::CosineCbc({.optimizer = lvq::Lbfgs{}}).fit(data.x, data.y), contains("L-BFGS"));
}

}  // namespace optimizer_test
