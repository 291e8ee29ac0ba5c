// Inputs on which other LVQ tools went wrong. Further ones carry the same tag beside their topic.

#include "support/zoo.hpp"

namespace faults_test {

using lvq::Index, lvq::Matrix;

/// Every vector model trains on the data and stays finite.
void survives(const Matrix<float>& x, const std::vector<int>& y, Index prototypes, double accuracy,
              const lvq::AnyMargin& margin = {}) {
  for (const auto& model : test::vector_models<float>(prototypes, lvq::Scaling::automatic, {}, margin)) {
    CAPTURE(model->kind());
    model->fit(x, y, {.epochs = 4});
    CHECK(model->distances(x).allFinite());
    CHECK(std::ssize(model->prototype_labels()) == prototypes * model->labels().size());
    CHECK(lvq::accuracy(model->predict(x), y) >= accuracy);
  }
}

TEST_CASE("identical rows with different labels, and samples on their prototypes", "[faults]") {
  const lvq::AnyMargin margin =
      GENERATE(as<lvq::AnyMargin>(), lvq::RelativeDifference{}, lvq::HypothesisMargin{});
  Matrix<float> pairs = Matrix<float>::Ones(4, 5);
  pairs.topRows(2) *= 2;
  survives(pairs, {0, 1, 0, 1}, 1, 0.5, margin);
  survives(test::blobs(3, 5).x, {0, 1, 2}, 1, 1, margin);
}

TEST_CASE("classes with fewer samples than prototypes or tangents", "[faults]") {
  const auto data = test::blobs(7, 12);
  survives(data.x, data.y, 5, 1);
  models::Gtlvq model({.prototypes_per_class = 4, .dissimilarity = {.tangents = 6}});
  model.fit(data.x, data.y, {.epochs = 5});
  for (Index k = 0; k < 12; ++k) {
    const Matrix<float> basis = model.dissimilarity().basis(k);
    CHECK(test::difference(basis.lazyProduct(basis.transpose()), Matrix<float>::Identity(6, 6)) < 1e-5);
  }
}

TEST_CASE("a prototype that never wins stays where it is", "[faults]") {
  const auto data = test::blobs(20, 2, 2);
  models::Glvq model(
      {.initial_prototypes = Matrix<float>{{0, 0}, {500, 500}, {1, 1}}, .initial_labels = {0, 0, 1}});
  model.fit(data.x, data.y, {.epochs = 50});
  CHECK(model.prototypes()(1, 0) == Approx(500));
}

TEST_CASE("any int labels, and 346 classes", "[faults][large]") {
  auto data = test::blobs(40, 4, 2, 5);
  for (int& label : data.y) label = label == 0 ? -1 : std::numeric_limits<int>::max();
  survives(data.x, data.y, 1, 1);
  const auto many = test::blobs(692, 8, 346, 20);
  models::Glvq model;
  model.fit(many.x, many.y, {.epochs = 1});
  CHECK(test::accuracy(model, many) == 1);
}

TEST_CASE("a constant feature, and features near 1e-3", "[faults]") {
  auto data = test::blobs(60, 6, 3, 4);
  data.x *= 1e-3F;
  data.x.col(2).setConstant(9);
  survives(data.x, data.y, 2, 0.95);
}

TEMPLATE_TEST_CASE("6 samples of 1,530 features", "[faults]", models::Glvq, models::Grlvq, models::Gmlvq,
                   models::LocalGmlvq, models::Gtlvq) {
  const auto data = test::blobs(6, 1530, 2);
  TestType model;
  model.fit(data.x, data.y, {.epochs = 2});
  CHECK(test::accuracy(model, data) == 1);
}

TEST_CASE("the regulariser keeps the matrix from collapsing", "[faults]") {
  const auto data = test::blobs(100, 4, 2, 1);
  const auto volume = [&](double regularization) {
    models::Gmlvq model({.dissimilarity = {.regularization = regularization}});
    model.fit(data.x, data.y, {.epochs = 100, .pull = 0});
    const Matrix<double> q = model.dissimilarity().matrix().cast<double>();
    Matrix<double> gram = q.lazyProduct(q.transpose());
    return lvq::detail::factor_cholesky(gram) ? gram.diagonal().prod() : 0;
  };
  CHECK(volume(0.1) > 0.05);  // at most 1/16, for the identity
  CHECK(volume(0) < 0.01);
}

}  // namespace faults_test
