#include "lvq/analysis/cross_validation.hpp"
#include "lvq/analysis/robustness/rejection.hpp"
#include "lvq/analysis/validation/calibration.hpp"
#include "lvq/analysis/validation/subspace_dimension.hpp"
#include "support/zoo.hpp"

namespace validation_test {

using lvq::Index, lvq::Matrix;

TEST_CASE("metrics have their textbook values", "[analysis]") {
  models::Glvq model({.initial_prototypes = Matrix<float>{{0}, {10}, {99}}, .initial_labels = {1, 7, 9}});
  model.fit(Matrix<float>{{0}, {10}, {99}}, {1, 7, 9}, {.epochs = 0});
  const lvq::Evaluation e =
      lvq::evaluate(model, Matrix<float>{{1}, {2}, {3}, {6}, {3}, {9}}, {1, 1, 1, 1, 7, 7});
  CHECK(e.accuracy == Approx(4.0 / 6));
  CHECK(e.balanced_accuracy == Approx(0.625));
  CHECK(e.confusion == Matrix<Index>{{3, 1, 0}, {1, 1, 0}, {0, 0, 0}});
  CHECK((e.classes[0].precision == 0.75 && e.classes[1].recall == 0.5 && !e.classes[2].precision));
  CHECK(lvq::top_k_accuracy(model, Matrix<float>{{1}, {1}, {1}, {1}}, {1, 7, 9, 4}, 2) == 0.5);
  CHECK(e.classes[1].auc == 6.5 / 8);  // a tie counts half
}

TEST_CASE("splits and folds are stratified and disjoint", "[analysis]") {
  std::vector<int> y(100, 0);
  std::fill_n(y.begin(), 20, 1);
  const auto rare = [](const lvq::List<Index>& rows) {
    return std::count_if(rows.begin(), rows.end(), [](Index i) { return i < 20; });
  };
  const lvq::Split split = lvq::stratified_split(y, 0.25);
  CHECK((split.held_out.size() == 25 && rare(split.held_out) == 5));
  std::set<Index> seen;
  for (const lvq::Split& fold : lvq::stratified_folds(y, 5)) {
    CHECK((fold.training.size() == 80 && rare(fold.held_out) == 4));
    seen.insert(fold.held_out.begin(), fold.held_out.end());
  }
  CHECK(seen.size() == 100);
}

TEST_CASE("cross-validation scales inside each fold, and copes with a class that a fold lacks",
          "[analysis][faults]") {
  auto data = test::blobs(60, 4, 3, 4);
  data.y[0] = 9;
  const auto result =
      lvq::cross_validate(models::Gmlvq(), data.x, data.y, {.folds = 3, .repeats = 2}, {.epochs = 3},
                          [](const lvq::Model<float>& model, const lvq::Samples<float>& training) {
                            CHECK(test::difference(model.input().center(),
                                                   lvq::detail::to_matrix(training).colwise().mean()) < 1e-5);
                          });
  CHECK((result.fold_accuracy.size() == 6 && result.pooled.confusion.sum() == 60));
  CHECK((result.accuracy.mean > 0.85 && result.pooled.classes.back().recall == 0));
}

TEST_CASE("the search finds that the spiral needs more than one prototype", "[analysis]") {
  const auto data = lvq::spiral<float>(60, 1);
  const auto make = [](Index count) { return models::Glvq({.prototypes_per_class = count}); };
  CHECK(lvq::search_prototype_counts(make, {1, 6}, data.x, data.y, {.folds = 3}, {.epochs = 10}).best == 6);
}

TEST_CASE("calibrated probabilities of 10 classes are confident and honest", "[analysis][faults]") {
  const auto data = test::blobs(600, 8, 10, 1.5), fresh = test::blobs(1000, 8, 10, 1.5, 2);
  models::Glvq model;
  lvq::fit_calibrated(model, data.x, data.y, {.epochs = 3});
  const Matrix<double> p = lvq::class_probabilities(model, fresh.x);
  const lvq::Evaluation e = lvq::evaluate(model, fresh.x, fresh.y);
  CHECK((p.maxCoeff() > 0.99 && p.row(5).sum() == Approx(1)));
  CHECK(p.rowwise().maxCoeff().mean() == Approx(e.accuracy).margin(0.04));
  CHECK((e.log_loss < 0.4 && e.classes[3].auc > 0.95));
}

TEST_CASE("rejection takes the wanted share, and raises the accuracy", "[analysis]") {
  const auto data = test::blobs(300, 3, 2, 0.6);
  models::Glvq glvq;
  models::CosineCbc cbc;
  glvq.fit(data.x, data.y, {.epochs = 3});
  cbc.fit(data.x, data.y, {.epochs = 30, .pull = 0, .calibrate = false});
  using enum lvq::Confidence;
  using Case = std::pair<const lvq::Model<float>*, lvq::Confidence>;
  for (const auto& [model, kind] :
       {Case{&glvq, relative_margin}, Case{&glvq, radius}, Case{&cbc, possibility}, Case{&cbc, gap}}) {
    const std::vector<double> values = lvq::confidence(*model, data.x, kind);
    const std::vector<bool> flags =
        lvq::rejected(*model, data.x, {{kind, lvq::rejection_threshold(values, 0.2)}});
    CHECK(std::count(flags.begin(), flags.end(), true) == 60);
    const lvq::Curve curve = lvq::accuracy_rejection_curve(values, model->predict(data.x), data.y);
    CHECK(curve.y[0] == test::accuracy(*model, data));
    if (kind != possibility) CHECK(curve.y[150] > curve.y[0]);  // that one finds outliers, not close calls
  }
  CHECK(lvq::rejected(cbc, data.x.topRows(1), {{possibility, 1}, {gap, 0}})[0]);
  CHECK_FALSE(
      lvq::rejected(cbc, data.x.topRows(1), {{possibility, 1}, {gap, 0}}, lvq::RejectIf::all_fail)[0]);
  CHECK_THROWS_WITH(lvq::rejected(cbc, data.x, {{possibility, 2}}), contains("between 0 and 1"));
  CHECK_THROWS_WITH(lvq::confidence(glvq, data.x, gap), contains("only a CBC"));
}

TEST_CASE("the subspace dimension of classes that lie in three dimensions is three", "[analysis]") {
  auto data = test::blobs(800, 9, 2, 0);
  for (Index i = 0; i < 800; ++i) data.x.row(i).segment(i % 2 * 3, 3) *= 100;
  CHECK(lvq::estimate_subspace_dimension(data.x, data.y, {.most = 5, .tolerance = 0.001}).tangents == 3);
}

TEST_CASE("calibrating afterwards keeps the labels, unless it is asked to move them", "[analysis]") {
  Matrix<float> x = lvq::Random(1).normal<float>(600, 2);
  std::vector<int> y;
  for (Index i = 0; i < x.rows(); ++i)
    x(i, 0) += static_cast<float>(2 * y.emplace_back(static_cast<int>(i % 2)));
  models::Glvq model;
  model.fit(x.topRows(200), {y.begin(), y.begin() + 200}, {.epochs = 10, .pull = 1, .calibrate = false});
  const Matrix<float> held = x.bottomRows(400);
  const std::vector<int> truth(y.begin() + 200, y.end()), before = model.predict(held);

  lvq::calibrate(model, held, truth);
  CHECK(model.predict(held) == before);
  CHECK(lvq::class_probabilities(model, held).rowwise().maxCoeff().mean() ==
        Approx(lvq::accuracy(before, truth)).margin(0.05));

  lvq::FitOptions cautious;
  cautious.positive = 1;
  cautious.sensitivity = 0.97;
  lvq::calibrate(model, held, truth, cautious);
  CHECK(lvq::evaluate(model, held, truth).classes[1].recall >= 0.97);
}

}  // namespace validation_test
