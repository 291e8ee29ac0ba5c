#include "lvq/analysis/explanation/explanation.hpp"
#include "lvq/analysis/explanation/irma.hpp"
#include "lvq/analysis/explanation/prototype_use.hpp"
#include "support/zoo.hpp"

namespace relevance_test {

using lvq::Index, lvq::Matrix;

/// Only features 1 and 4 tell the classes apart. Feature 0 is large, 4 is tiny, and 5 is constant.
lvq::ToyData<float> known() {
  auto data = test::blobs(300, 6, 2, 0);
  for (Index i = 0; i < 300; i += 2) {
    data.x(i, 1) += 3;
    data.x(i, 4) += 3;
  }
  data.x.col(0) *= 1000;
  data.x.col(4) /= 1000;
  data.x.col(5).setConstant(7);
  return data;
}

TEMPLATE_TEST_CASE("relevances find the informative features, whatever their units", "[relevance]",
                   models::Grlvq, models::Gmlvq, models::LocalGmlvq) {
  const auto [x, y] = known();
  TestType model;
  model.fit(x, y, {.epochs = 40, .pull = 0});
  const std::vector<double> r = lvq::mean_diagonal(lvq::relevances(model, x));
  CHECK(std::min(r[1], r[4]) > 1.5 * std::max({r[0], r[2], r[3]}));
  CHECK(r[5] < 1e-12);
  const lvq::List<lvq::Spread> spread =
      lvq::relevance_spread(TestType(), x, y, {.folds = 3}, {.epochs = 20, .pull = 0});
  CHECK((spread[1].mean > spread[2].mean && spread[1].deviation > 0 && spread[1].deviation < 0.15));
}

TEST_CASE("duplicated columns share their relevance", "[relevance]") {
  auto [x, y] = known();
  x.col(2) = x.col(1);
  models::Gmlvq model({.dissimilarity = {.start = lvq::Directions::random}});
  model.fit(x, y, {.epochs = 5});
  const std::vector<double> raw = lvq::raw_relevances(model)[0].diagonal,
                            corrected = lvq::relevances(model, x)[0].diagonal;
  CHECK(corrected[1] == Approx(corrected[2]));
  CHECK(raw[1] != Approx(raw[2]));
}

TEST_CASE("a wide metric has relevances without a matrix", "[relevance]") {
  auto [x, y] = test::blobs(8, 5000, 2);
  x.col(3).setConstant(1);
  models::Gmlvq gmlvq({.dissimilarity = {.rank = 2}});
  models::Grlvq grlvq;
  for (lvq::Model<float>* model : std::initializer_list<lvq::Model<float>*>{&gmlvq, &grlvq}) {
    model->fit(x, y, {.epochs = 1, .pull = 0, .calibrate = false});
    const lvq::Relevance r = lvq::relevances(*model, x)[0];
    CHECK((r.matrix.size() == 0 && r.diagonal[3] < 1e-20));
    CHECK(std::accumulate(r.diagonal.begin(), r.diagonal.end(), 0.0) == Approx(1));
  }
  CHECK(lvq::transform(gmlvq, x).cols() == 2);
}

TEST_CASE("the correction is the same through the span of few rows and the null space of many",
          "[relevance]") {
  const auto [x, y] = test::blobs(6, 10, 2);
  models::Gmlvq model({.dissimilarity = {.start = lvq::Directions::random}});
  model.fit(x, y, {.epochs = 3});
  CHECK(test::difference(lvq::relevances(model, x)[0].matrix,
                         lvq::relevances(model, x.replicate(2, 1))[0].matrix) < 1e-6);
}

TEST_CASE("IRMA names columns, and stops when the samples span no more", "[relevance]") {
  const auto [x, y] = known();
  const lvq::Irma found = lvq::irma(models::Gmlvq(), x, y, {.rounds = 9}, {.epochs = 10});
  CHECK(found.directions.rows() == 5);
  CHECK(found.shares(0, 1) + found.shares(0, 4) > 0.8);
  CHECK(found.shares.row(1).sum() == Approx(1));
  CHECK_THROWS_WITH(lvq::irma(models::GaussianCbc(), x, y), contains("needs a vector model"));
}

TEST_CASE("distances in the projection are the model's, also at rank 1", "[relevance][faults]") {
  const auto [x, y] = test::blobs(60, 5, 3, 1);
  models::Gmlvq model({.dissimilarity = {.rank = GENERATE(1, 3, 5)}});
  model.fit(x, y, {.epochs = 20});
  const Matrix<double> z = lvq::transform(model, x), w = lvq::transform(model, model.prototypes());
  CHECK(test::difference((z.rowwise() - w.row(2)).rowwise().squaredNorm(), model.distances(x).col(2)) < 1e-5);
  CHECK(lvq::raw_relevances(model)[0].eigen.values.sum() == Approx(1));
}

TEST_CASE("IRMA finds the one informative direction, and then nothing", "[relevance]") {
  const auto [x, y] = known();
  const lvq::Irma found = lvq::irma(models::Gmlvq(), x, y, {.rounds = 4}, {.epochs = 30});
  CHECK(found.directions(0, 1) + found.directions(0, 4) > 1.3);
  CHECK((found.balanced_accuracy[0] > 0.93 && found.balanced_accuracy[3] < 0.7));
  CHECK((found.relevances[1].matrix.lazyProduct(found.directions.row(0).transpose())).norm() < 1e-4);
}

TEST_CASE("an explanation's shares sum to the difference of the distances", "[relevance]") {
  const auto [x, y] = test::blobs(30, 5);
  for (const auto& model : test::vector_models<float>(2)) {
    CAPTURE(model->kind());
    model->fit(x, y, {.epochs = 2});
    const lvq::Explanation e = lvq::explain(*model, x.row(4));
    const Matrix<float> d = model->distances(x.row(4));
    CHECK((e.label == model->predict(x.row(4))[0] && e.runner_up_label != e.label));
    CHECK(std::accumulate(e.shares.begin(), e.shares.end(), 0.0) ==
          Approx(d(e.runner_up) - d(e.winner)).epsilon(1e-4));
  }
}

TEST_CASE("pruning drops the prototypes that never win, and no prediction changes", "[relevance]") {
  const auto [x, y] = test::blobs(30, 5);
  const Matrix<float> few = x.topRows(5);
  for (const auto& model : test::vector_models<float>(4)) {
    model->fit(x, y, {.epochs = 2});
    const std::vector<int> before = model->predict(few);
    CHECK(lvq::prune(*model, few).size() <= 7);
    CHECK(model->predict(few) == before);
    const lvq::List<Index> counts = lvq::win_counts(*model, few);
    CHECK(std::accumulate(counts.begin(), counts.end(), Index{0}) == 5);
  }
}

}  // namespace relevance_test
