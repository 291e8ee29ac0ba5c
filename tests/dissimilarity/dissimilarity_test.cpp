// One suite for every dissimilarity: gradients, the fast path against the plain formula, and the invariants.

#include "ball.hpp"
#include "lvq/analysis/plain_geometry.hpp"
#include "support/gradient_check.hpp"
#include "support/zoo.hpp"

namespace dissimilarity_test {

using lvq::Index, lvq::Matrix;
using Kind = lvq::MetricShape::Kind;

TEST_CASE("every dissimilarity's gradients match finite differences, under every margin", "[dissimilarity]") {
  const auto [x, y] = test::blobs<double>(30, 7, 3, 0.6);
  const lvq::AnyMargin margin =
      GENERATE(as<lvq::AnyMargin>(), lvq::RelativeDifference{}, lvq::HypothesisMargin{}, lvq::Lvq1{},
               lvq::Lvq21{0.9}, lvq::BoundaryDistance{}, lvq::BoundaryDistance{2, lvq::Box{-1.5, 1.5}});
  const lvq::Matrix<double> inside = x.cwiseMax(-1.5).cwiseMin(1.5);
  for (const auto& model :
       test::vector_models<double>(2, lvq::Scaling::automatic, lvq::Softplus{2}, margin)) {
    const std::string kind = model->kind(), name = lvq::detail::policy_name(margin);
    CAPTURE(kind, name);
    if (name == "boundary" && (kind == "lvq/minkowski" || kind == "lvq/restricted-tangent")) {
      CHECK_THROWS_WITH(model->fit(inside, y), contains("quadratic form"));
      continue;
    }
    model->fit(inside, y, {.epochs = 3});
    test::check_gradients(*model, inside, y);
    if (name == "relative") test::check_input_gradient(*model, x);
  }
}

TEST_CASE("gradients hold at widths that take the vectorised and sharded paths", "[dissimilarity]") {
  const auto data = test::blobs<double>(70, 259, 3, 0.1);
  test::with_each_instruction_set([&] {
    const auto zoo = test::vector_models<double>(1, lvq::Scaling::automatic, lvq::Softplus{2});
    for (const std::size_t which : {0U, 6U, 8U, 10U}) {  // Euclidean, and those of low rank
      zoo[which]->fit(data.x, data.y, {.epochs = 1});
      test::check_gradients(*zoo[which], data.x, data.y);
    }
  });
}

TEMPLATE_TEST_CASE("distances and winners equal the plain formula at awkward sizes", "[dissimilarity]", float,
                   double) {
  const Index features = GENERATE(5, 17, 67, 261);
  const auto data = test::blobs<TestType>(101, features, 3, 0.5);
  test::with_each_instruction_set([&] {
    for (const auto& model : test::vector_models<TestType>(features == 17 ? 7 : 1)) {
      CAPTURE(model->kind(), features);
      model->fit(data.x, data.y, {.epochs = 1});
      const lvq::Geometry geometry = lvq::geometry_of(*model, "geometry");
      Matrix<double> plain = model->scaler().unit() *
                             lvq::plain_lengths(geometry, lvq::scaled_rows<TestType>(
                                                              geometry, data.x, lvq::detail::indices(101)));
      if (geometry.metric.kind != Kind::minkowski) plain = plain.cwiseAbs2();
      CHECK(test::difference(model->distances(data.x), plain) <
            100 * std::numeric_limits<TestType>::epsilon());
      lvq::List<Index> expected(101);
      for (Index i = 0; i < 101; ++i) expected[i] = lvq::kernel::argmin(&plain(i, 0), plain.cols());
      CHECK(model->winners(data.x) == expected);
    }
  });
}

TEST_CASE("training learns, and keeps each dissimilarity's constraints", "[dissimilarity]") {
  const auto data = test::blobs(120, 6), fresh = test::blobs(120, 6, 3, 2, 2);
  for (const auto& model : test::vector_models<float>(2)) {
    CAPTURE(model->kind());
    const lvq::History history = model->fit(data.x, data.y, {.epochs = 30});
    CHECK(history.accuracy.back() > 0.95);
    CHECK(test::accuracy(*model, fresh) > 0.9);
    const lvq::MetricShape metric = lvq::geometry_of(*model, "geometry").metric;
    if (metric.kind == Kind::diagonal)
      CHECK((metric.relevances.sum() == Approx(1) && metric.relevances.minCoeff() >= 0));
    if (metric.kind == Kind::orthotope) CHECK(metric.bounds.minCoeff() > 0);
    for (const Matrix<double>& m : metric.matrices) {
      const Matrix<double> gram = lvq::kernel::product<double>(m, lvq::kernel::transposed(m));
      CHECK((metric.kind == Kind::quadratic
                 ? std::abs(gram.trace() - 1)
                 : test::difference(gram, Matrix<double>::Identity(m.rows(), m.rows()))) < 1e-5);
    }
  }
}

TEST_CASE("the best approximation lies at the model's distance, and drawn points at none",
          "[dissimilarity]") {
  const auto [x, y] = test::blobs<double>(40, 6);
  for (const auto& model : test::vector_models<double>()) {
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
  const auto data = test::blobs<double>(40, 5, 2, 1);
  lvq::Classifier<Ball<double>> model({.dissimilarity = {.tangents = 2}}), loaded;
  model.fit(data.x, data.y, {.epochs = 10});
  test::check_gradients(model, data.x, data.y);
  test::check_input_gradient(model, data.x);
  loaded.from_record(model.to_record());
  CHECK(loaded.distances(data.x) == model.distances(data.x));
}

}  // namespace dissimilarity_test
