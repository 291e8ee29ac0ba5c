#include "support/zoo.hpp"

namespace margin_test {

/// Prototypes at -1 (label 0) and 1 (label 1), after one plain step of rate 0.1 on a sample of label 0.
lvq::Matrix<float> after_step(const lvq::AnyMargin& margin, float sample) {
  const lvq::Matrix<float> start{{-1}, {1}};
  models::Glvq model({.squashing = lvq::Identity{},
                      .optimizer = lvq::Sgd{0},
                      .margin = margin,
                      .initial_prototypes = start,
                      .initial_labels = {0, 1},
                      .scaling = lvq::Scaling::none});
  model.fit(start, {0, 1}, {.epochs = 0});
  model.partial_fit(lvq::Matrix<float>{{sample}}, {0},
                    {.learning_rate = 0.1, .schedule = lvq::ConstantRate{}});
  return model.prototypes().transpose();
}

TEST_CASE("LVQ1 attracts a right winner and repels a wrong one", "[margin]") {
  CHECK(test::difference(after_step(lvq::Lvq1{}, -0.5F), lvq::Matrix<double>{{-0.95, 1}}) < 1e-6);
  CHECK(test::difference(after_step(lvq::Lvq1{}, 0.5F), lvq::Matrix<double>{{-1, 1.05}}) < 1e-6);
}

TEST_CASE("LVQ2.1 moves both prototypes, but only inside the window", "[margin]") {
  CHECK(test::difference(after_step(lvq::Lvq21{}, 0.1F), lvq::Matrix<double>{{-0.89, 1.09}}) < 1e-6);
  CHECK(test::difference(after_step(lvq::Lvq21{}, 0.5F), lvq::Matrix<double>{{-1, 1}}) == 0);
}

TEST_CASE("absolute margins are in the user's units", "[margin]") {
  const lvq::Matrix<float> ends{{-100}, {100}};
  const auto loss = [&](const lvq::AnyMargin& margin, double hinge) {
    models::Glvq model({.squashing = lvq::Hinge{hinge}, .margin = margin});
    model.fit(ends, {0, 1}, {.epochs = 0});
    return model.loss(lvq::Matrix<float>{{-30}}, {0});
  };
  for (const lvq::AnyMargin& margin :
       {lvq::AnyMargin(lvq::HypothesisMargin{}), lvq::AnyMargin(lvq::BoundaryDistance{})}) {
    CHECK(loss(margin, 29.9) == 0);
    CHECK(loss(margin, 30.1) > 0);
  }
}

}  // namespace margin_test
