// One suite for every dissimilarity: gradients, the fast path against the plain formula, and the invariants.

#include "ball.hpp"
#include "lvq/analysis/geometry.hpp"
#include "lvq/checks.hpp"
#include "support/zoo.hpp"

namespace dissimilarity_test {

using lvq::Index, lvq::Matrix;

TEST_CASE("every dissimilarity's gradients match finite differences, under every margin",
          "[dissimilarity][large]") {
  const auto [x, y] = test::blobs<double>(30, 7, 3, 0.6);
  const lvq::AnyMargin margin = GENERATE(
      as<lvq::AnyMargin>(), lvq::RelativeDifference{}, lvq::HypothesisMargin{}, lvq::Lvq1{}, lvq::Lvq21{0.9},
      lvq::Lvq3{}, lvq::Likelihood{}, lvq::BoundaryDistance{}, lvq::BoundaryDistance{2, lvq::Box{-1.5, 1.5}});
  const std::string name = lvq::detail::policy_name(margin);
  const lvq::Softplus squashing = name == "likelihood" ? lvq::Softplus{} : lvq::Softplus{2};
  const lvq::Matrix<double> inside = x.cwiseMax(-1.5).cwiseMin(1.5);
  for (const auto& model : test::vector_models<double>(2, lvq::Scaling::automatic, squashing, margin)) {
    const std::string kind = model->kind();
    CAPTURE(kind, name);
    if (name == "boundary" &&
        (kind == "lvq/minkowski" || kind == "lvq/restricted-tangent" || kind == "lvq/angle")) {
      CHECK_THROWS_WITH(model->fit(inside, y), contains("quadratic form"));
      continue;
    }
    model->fit(inside, y, {.epochs = 3});
    CHECK_NOTHROW(lvq::check::gradients(*model, inside, y));
    if (name == "relative") CHECK_NOTHROW(lvq::check::input_gradient(*model, x));
  }
}

TEST_CASE("gradients hold at widths that take the vectorised and sharded paths", "[dissimilarity][large]") {
  const auto data = test::blobs<double>(70, 259, 3, 0.1);
  test::with_each_instruction_set([&] {
    const auto zoo = test::vector_models<double>(1, lvq::Scaling::automatic, lvq::Softplus{2});
    for (const std::size_t which : {0U, 6U, 8U, 10U}) {  // Euclidean, and those of low rank
      zoo[which]->fit(data.x, data.y, {.epochs = 1});
      CHECK_NOTHROW(lvq::check::gradients(*zoo[which], data.x, data.y));
    }
  });
}

TEMPLATE_TEST_CASE("distances and winners equal the plain formula at awkward sizes", "[dissimilarity][large]",
                   float, double) {
  const Index features = GENERATE(5, 17, 67, 261);
  const auto data = test::blobs<TestType>(101, features, 3, 0.5);
  test::with_each_instruction_set([&] {
    for (const auto& model : test::vector_models<TestType>(features == 17 ? 7 : 1)) {
      CAPTURE(model->kind(), features);
      model->fit(data.x, data.y, {.epochs = 1});
      CHECK_NOTHROW(lvq::check::shape(*model, data.x));
    }
  });
}

TEST_CASE("at the sizes that use 16 bits, labels are exact and gradients are close", "[dissimilarity]") {
  const auto data = test::blobs(130, 129, 26, 0.05);  // full of close calls
  const lvq::FitOptions options = {.epochs = 1, .pull = 0, .calibrate = false};
  const auto narrow = test::vector_models<float>(2, lvq::Scaling::common);
  const auto exact = test::vector_models<double>(2, lvq::Scaling::common);
  for (const std::size_t which : {0U, 4U, 5U, 8U, 9U, 10U}) {
    lvq::VectorModel<float>& model = *narrow[which];
    CAPTURE(model.kind());
    model.fit(data.x, data.y, options);
    const Matrix<float> x = test::blobs(130, 129, 26, 0.05, 2).x;
    CHECK_NOTHROW(lvq::check::shape(model, x));
    CHECK(model.predict(x) == lvq::select_rows(model.prototype_labels(), model.winners(x)));
    exact[which]->fit(data.x, data.y, {.epochs = 0});
    auto rough = lvq::with_gradients(model.parameters());
    auto fine = lvq::with_gradients(exact[which]->parameters());
    for (Index i = 0; i < fine.size(); ++i) *fine[i].value = rough[i].value->cast<double>();
    CHECK(model.loss(x, data.y, &rough) == Approx(exact[which]->loss(x, data.y, &fine)).epsilon(1e-3));
    for (Index i = 0; i < fine.size(); ++i)
      CHECK((rough[i].gradient.cast<double>() - fine[i].gradient).norm() < 0.2 * fine[i].gradient.norm());
  }
}

TEST_CASE("training learns, and keeps each dissimilarity's constraints", "[dissimilarity]") {
  const auto data = test::blobs(120, 6), fresh = test::blobs(120, 6, 3, 2, 2);
  for (const auto& model : test::vector_models<float>(2)) {
    CAPTURE(model->kind());
    const lvq::History history = model->fit(data.x, data.y, {.epochs = 30});
    CHECK(history.accuracy.back() > 0.95);
    CHECK(test::accuracy(*model, fresh) > 0.9);
    const lvq::detail::Geometry geometry = lvq::detail::geometry_of(*model, "geometry");
    const lvq::MetricShape& shape = geometry.shape();
    if (shape.relevances.size() > 0)
      CHECK((shape.relevances.sum() == Approx(1) && shape.relevances.minCoeff() >= 0));
    if (shape.bounds.size() > 0) CHECK(shape.bounds.minCoeff() > 0);
    for (const Matrix<double>& q : shape.matrices) CHECK(q.squaredNorm() == Approx(1));
    CHECK(geometry.metric->defect < 1e-5);
  }
}

TEST_CASE("the best approximation lies at the model's distance, and drawn points at none",
          "[dissimilarity]") {
  const auto [x, y] = test::blobs<double>(40, 6);
  for (const auto& model : test::vector_models<double>(1, lvq::Scaling::common)) {
    if (!model->kind().ends_with("tangent")) continue;
    model->fit(x, y, {.epochs = 3});
    CHECK(test::difference((x - model->best_approximation(x, 1)).rowwise().squaredNorm(),
                           model->distances(x).col(1)) < 1e-10);
    const Matrix<double> drawn = model->draw(2, 20);
    CHECK(model->distances(drawn).col(2).maxCoeff() < 1e-12);
    CHECK((drawn.row(0) - drawn.row(1)).norm() > 1e-3);
  }
}

TEST_CASE("a dissimilarity written outside the library passes the same checks", "[dissimilarity]") {
  CHECK_NOTHROW(lvq::check::dissimilarity<Ball<double>>({.tangents = 2}));
}

}  // namespace dissimilarity_test
