#include "support/zoo.hpp"

namespace classifier_test {

using lvq::Index, lvq::Matrix;

TEST_CASE("any Eigen matrix is accepted", "[models]") {
  const auto data = test::blobs(60, 4);
  models::Glvq model, other;
  model.fit(data.x, data.y, {.epochs = 2});
  other.fit(Eigen::MatrixXd(data.x.cast<double>()), data.y, {.epochs = 2});
  CHECK(test::same_parameters(model, other));
  Matrix<float> wide = Matrix<float>::Zero(60, 7);
  wide.middleCols(2, 4) = data.x;
  other.fit(wide.middleCols(2, 4), data.y, {.epochs = 2});
  CHECK(test::same_parameters(model, other));
  CHECK(model.predict(wide.middleCols(2, 4)) == model.predict(data.x));
  CHECK(model.predict(Matrix<float>(0, 4)).empty());
}

TEMPLATE_TEST_CASE("predict_one agrees with predict", "[models]", models::Glvq, models::Grlvq, models::Gmlvq,
                   models::LocalGmlvq, models::Gtlvq, models::RestrictedGtlvq) {
  const auto data = test::blobs(90, 6, 3, 0.5);
  TestType model({.prototypes_per_class = 2});
  model.fit(data.x, data.y, {.epochs = 2});
  std::vector<int> single;
  for (Index i = 0; i < 90; ++i) single.push_back(model.predict_one({&data.x(i, 0), 6}));
  CHECK(single == model.predict(data.x));
}

TEST_CASE("starts, counts per class and boxes are honoured", "[models]") {
  const auto data = test::blobs(60, 3, 2);
  const auto start = [&](const models::Glvq::Options& options, int epochs = 0) {
    models::Glvq model(options);
    model.fit(data.x, data.y, {.epochs = epochs});
    return model;
  };
  Matrix<float> mean = Matrix<float>::Zero(1, 3);
  for (Index i = 0; i < 60; i += 2) mean += data.x.row(i) / 30;
  CHECK(test::difference(start({.start = lvq::Start::class_means}).prototypes().row(0), mean) < 1e-5);
  CHECK(start({.start = lvq::Start::samples}).distances(data.x).colwise().minCoeff().maxCoeff() < 1e-9);
  CHECK(start({.prototypes_per_class = 2, .prototype_counts = {{1, 3}}}).prototype_labels() ==
        std::vector{0, 0, 1, 1, 1});
  const Matrix<float> given = data.x.topRows(2);
  CHECK(test::difference(start({.initial_prototypes = given, .initial_labels = {1, 0}}).prototypes(),
                         given.colwise().reverse()) < 1e-6);
  CHECK(start({.box = lvq::Box{-0.5, 0.5}}, 20).prototypes().cwiseAbs().maxCoeff() <= 0.5F);
}

TEST_CASE("close calls far from the centre are settled by the plain formula", "[models]") {
  const Matrix<float> points{{-1000, 0}, {1000, 0}, {1000, 0.02F}};
  models::Glvq model({.scaling = lvq::Scaling::none});
  model.fit(points, {0, 1, 2}, {.epochs = 0});
  CHECK(model.predict(Matrix<float>{{1000, 0.009F}, {1000, 0.011F}}) == std::vector{1, 2});
  CHECK(model.distances(Matrix<float>{{1000, 0.01F}})(0, 1) == Approx(1e-4).epsilon(1e-3));
}

TEST_CASE("bad input names its cause and leaves a fitted model as it was", "[models]") {
  const auto data = test::blobs(30, 4);
  const Matrix<float>& x = data.x;
  const std::vector<int>& y = data.y;
  models::Gmlvq model;
  CHECK_THROWS_WITH(model.predict(x), contains("not fitted"));
  model.fit(x, y, {.epochs = 2});
  const models::Gmlvq before = model;
  Matrix<float> bad = x;
  bad(7, 2) = GENERATE(std::numeric_limits<float>::quiet_NaN(), std::numeric_limits<float>::infinity());
  CHECK_THROWS_WITH(model.fit(bad, y), contains("row 7, column 2"));
  CHECK_THROWS_WITH(model.predict(bad), contains("row 7, column 2"));
  CHECK_THROWS_WITH(model.fit(Matrix<float>(0, 4), {}), contains("no samples"));
  CHECK_THROWS_WITH(model.fit(x, std::vector(30, 5)), contains("at least 2 classes"));
  CHECK_THROWS_WITH(model.fit(x, {0, 1}), contains("30 samples but 2 labels"));
  CHECK_THROWS_WITH(model.predict(x.leftCols(3)), contains("3 features, but the model has 4"));
  CHECK_THROWS_WITH(model.fit(x, y, {.learning_rate = 1e38}), contains("diverged"));
  CHECK_THROWS_WITH(model.fit(x, y, {.batch_size = 0}), contains("batch_size"));
  CHECK_THROWS_WITH(model.fit(x, y, {.patience = 2}), contains("validation"));
  CHECK_THROWS_WITH(model.fit(x, y, {.augmentation = {{3, 3, 1}, 1}}), contains("image shape"));
  CHECK_THROWS_WITH(
      model.fit(x, y, {.on_epoch = [](const lvq::History&) -> bool { throw std::logic_error("mine"); }}),
      "mine");
  CHECK(test::same_parameters(model, before));
  CHECK_THROWS_WITH(models::Gmlvq({.dissimilarity = {.rank = 5}}).fit(x, y),
                    contains("1 <= rank <= features"));
  CHECK_THROWS_WITH(models::Gtlvq({.dissimilarity = {.tangents = 4}}).fit(x, y),
                    contains("tangents < features"));
  CHECK_THROWS_AS(models::Glvq({.prototypes_per_class = 0}).fit(x, y), lvq::Error);
}

}  // namespace classifier_test
