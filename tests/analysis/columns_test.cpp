#include <set>

#include "analysis/patients.hpp"
#include "lvq/analysis/explanation/assessment.hpp"
#include "lvq/analysis/explanation/plane.hpp"
#include "lvq/analysis/explanation/tables.hpp"

namespace columns_test {

using lvq::Index, lvq::List, lvq::Matrix;
using Source = lvq::ColumnRelevances::Source;

std::set<Index> leading(const lvq::ColumnRelevances& found, Index count) {
  return {found.order.begin(), found.order.begin() + count};
}

TEST_CASE("planted markers come first, with their directions, for every model", "[columns][large]") {
  const lvq::Dataset<float> fresh = test::patients(200, 2);
  for (const auto& model : test::models_of_patients()) {
    CAPTURE(model->kind());
    for (const lvq::ColumnRelevances& found :
         {lvq::column_relevances(*model), lvq::column_relevances(*model, fresh)}) {
      CAPTURE(found.shares, found.favours);
      CHECK((found.order[0] <= 2 && found.order[1] <= 2));
      CHECK(std::accumulate(found.shares.begin(), found.shares.end(), 0.0) == Approx(1));
      CHECK((found.favours[0][0] == "high" && found.favours[0][1] == "low"));
      CHECK((found.favours[1][0] == "low" && found.directions(1, 1) > 0));
    }
  }
  const lvq::ColumnRelevances of_gmlvq = lvq::column_relevances(*test::models_of_patients()[5]);
  CHECK((of_gmlvq.order[2] == 2 && of_gmlvq.favours[0][2] == "yes" && of_gmlvq.favours[1][2] == "no"));
}

TEST_CASE("a share is the expected rise in log loss from shuffling the column", "[columns]") {
  const lvq::Dataset<float> data = test::patients(60, 3);
  const lvq::Model<float>& model = *test::models_of_patients()[7];
  const Matrix<double> p = lvq::class_probabilities(model, data);
  lvq::RowVector<double> rises = lvq::RowVector<double>::Zero(data.x.cols());
  for (Index j = 0; j < rises.size(); ++j) {
    lvq::Dataset<float> changed = data;
    for (Index shift = 1; shift < 60; ++shift) {
      for (Index i = 0; i < 60; ++i) changed.x(i, j) = data.x((i + shift) % 60, j);
      rises(j) += (p.array() * (p.array() / lvq::class_probabilities(model, changed).array()).log()).sum();
    }
  }
  const List<double> shares = lvq::column_relevances(model, data).shares;
  for (Index j = 0; j < rises.size(); ++j)
    CHECK(shares[j] == Approx(rises(j) / rises.sum()).epsilon(0.15).margin(0.002));
}

TEST_CASE("a wide table's markers come first among correlated and heavy-tailed noise", "[columns]") {
  auto [x, y] = test::blobs(60, 600, 2, 0);
  for (Index i = 0; i < x.rows(); ++i) {
    for (Index j = 5; j < 200; ++j) x(i, j) = std::exp(x(i, j));
    for (Index j = 201; j < 400; ++j) x(i, j) += x(i, j - 1) * 0.9F;
    for (Index j = 0; j < 5; ++j) x(i, j) += i % 2 == 1 ? (j == 4 ? -3.0F : 3.0F) : 0;
  }
  models::Gmlvq model;
  model.fit(x, y, {.epochs = 20, .pull = 16});
  const lvq::ColumnRelevances found = lvq::column_relevances(model);
  CHECK(leading(found, 5) == std::set<Index>{0, 1, 2, 3, 4});
  CHECK((found.favours[1][0] == "high" && found.favours[1][4] == "low" && found.favours[0][4] == "high"));
}

TEST_CASE("the noted figures are saved, checked, and dropped when they would be stale", "[columns][large]") {
  const lvq::Dataset<float> data = test::patients(300);
  const lvq::Model<float>& fitted = *test::models_of_patients()[5];
  models::Gmlvq model;
  lvq::Record<float> record = fitted.to_record();
  model.from_record(record);
  CHECK(lvq::column_relevances(model).source == Source::training);
  CHECK(lvq::column_relevances(model).shares == lvq::column_relevances(fitted).shares);
  model.partial_fit(data, lvq::Labels(data));
  CHECK(lvq::column_relevances(model).source == Source::prototypes);
  CHECK(lvq::column_relevances(model).order[0] == 0);
  record.fields[GENERATE("training.effects.directions", "training.ranges.step")] = std::vector{0.5};
  CHECK_THROWS_AS(model.from_record(record), lvq::FileError);
}

TEST_CASE("the noted ranges hold no row's value, and no wild one moves them", "[columns]") {
  lvq::Dataset<float> data = test::patients(300);
  data.x(7, 0) = 987654;
  models::Glvq model;
  model.fit(data, {.epochs = 1});
  const lvq::detail::ColumnRanges& ranges = model.provenance().ranges;
  for (const double end : {ranges.low[0], ranges.high[0], ranges.far_low[0], ranges.far_high[0]})
    CHECK((std::fmod(end, 10) == 0 && std::abs(end) < 400));
  CHECK((ranges.low[4] == 0 && ranges.high[4] == 11 && ranges.step[4] == 1));
}

TEST_CASE("the folds repeat the model's training, and show which ranks are firm", "[columns]") {
  const lvq::Dataset<float> data = test::patients(300);
  const lvq::ColumnRelevances found =
      lvq::column_relevances(*test::models_of_patients()[0], data, lvq::Labels(data), {.folds = 3});
  CHECK(found.ranks[0] == std::pair<Index, Index>(1, 1));
  CHECK((found.ranks[5].first > 3 && found.spreads[0].deviation > 0));
  CHECK(found.spreads[0].mean == Approx(found.shares[0]).margin(0.1));
}

TEST_CASE("the plane holds the decisions of three classes, however loud the other columns", "[columns]") {
  auto [x, y] = test::blobs(150, 12, 3, 0);
  for (Index i = 0; i < x.rows(); ++i) {
    if (i % 3 > 0) x(i, 9 + i % 3) += 5;
    for (Index j = 1; j < 10; ++j) x(i, j) = x(i, 0) + x(i, j) / 10;
  }
  models::Gmlvq model;
  model.fit(x, y, {.epochs = 10, .pull = 64, .calibrate = false});
  const lvq::DecisionPlane plane = lvq::decision_plane(model, x);
  CHECK(plane.shares[0] + plane.shares[1] == Approx(1).margin(1e-3));
  Index right = 0;
  for (Index i = 0; i < x.rows(); ++i) {
    Index nearest = 0;
    (plane.prototypes.rowwise() - plane.samples.row(i)).rowwise().squaredNorm().minCoeff(&nearest);
    right += nearest == i % 3 ? 1 : 0;
  }
  CHECK(right >= 145);
}

TEST_CASE("of two classes, the first direction is the decision, and the second is unrelated to it",
          "[columns]") {
  const auto [x, y] = test::blobs(80, 6, 2, 0.7);
  models::Gmlvq model;
  model.fit(x, y, {.epochs = 10, .calibrate = false});
  const lvq::DecisionPlane plane = lvq::decision_plane(model, x);
  const Matrix<double> costs = model.costs(x).cast<double>();
  const Eigen::VectorXd lead = (costs.col(0) - costs.col(1)).array() - (costs.col(0) - costs.col(1)).mean();
  CHECK(std::abs(lead.normalized().dot(plane.samples.col(0).normalized())) == Approx(1));
  CHECK((std::abs(plane.samples.col(0).dot(plane.samples.col(1))) < 1e-6 && plane.shares[1] == 0));
  CHECK(plane.samples.col(1).squaredNorm() == Approx(80));
}

TEST_CASE("a summary gives the prototypes in the user's units and levels", "[columns]") {
  const auto& model = dynamic_cast<const lvq::VectorModel<float>&>(*test::models_of_patients()[5]);
  const lvq::ModelSummary summary = lvq::summarise(model);
  CHECK((summary.title == "GMLVQ" && summary.prototypes[1].label == "well" && summary.order[0] == 0));
  CHECK(summary.prototypes[0].values[0] == Approx(model.prototypes()(0, 0)).margin(0.06));
  CHECK(summary.prototypes[0].values[1] == Approx(model.prototypes()(0, 1)).margin(1e-5));
  CHECK((summary.cell(0, 2).starts_with("yes (0.") && summary.cell(1, 2).starts_with("no (0.")));
  CHECK(summary.columns[3].levels == std::vector<std::string>{"missing", "east", "north", "west"});
  CHECK_THAT(lvq::summary_text(summary, 2),
             contains("ill (100), well (200)") && contains("\nmarker  ") && contains("and 6 more columns"));
  CHECK(lvq::summarise(*test::models_of_patients()[13]).components);
}

TEST_CASE("a model is never judged on its own training rows", "[assessment]") {
  const auto noise = test::blobs(40, 30, 2, 0);
  const Matrix<float> x = noise.x.replicate(3, 1);
  std::vector<int> y;
  for (int copy = 0; copy < 3; ++copy) y.insert(y.end(), noise.y.begin(), noise.y.end());
  models::LocalGmlvq model;
  lvq::FitOptions options = {.epochs = 15, .pull = 0, .calibrate = false};
  model.fit(x, y, options);
  REQUIRE(lvq::accuracy(model.predict(x), y) > 0.95);
  const lvq::Assessment found = lvq::assess(model, x, y, {.seconds = 1e6});
  const lvq::Evaluation figures = found.figures.value_or(lvq::Evaluation{});
  CHECK((found.on_training_data && found.folds == 5 && figures.accuracy < 0.7));
  CHECK(figures.accuracy == lvq::cross_validate(models::LocalGmlvq(), x, y, {}, options).pooled.accuracy);
  CHECK(*std::min_element(found.margins.begin(), found.margins.end()) > 0);

  const lvq::Assessment hurried = lvq::assess(model, x, y, {.seconds = 0});
  CHECK((!hurried.figures && hurried.predictions.size() == 0 && !hurried.certificates));
  CHECK_THAT(hurried.remark, contains("--folds"));
  CHECK(lvq::assess(model, x, y, {.folds = 2, .seconds = 0}).folds == 2);

  options.sample_weights.assign(120, 1.0);
  model.fit(x, y, options);
  CHECK(!lvq::assess(model, x, y).figures);
  CHECK_THROWS_WITH(lvq::assess(model, x, y, {.folds = 2}), contains("does not know a recipe"));
}

TEST_CASE("the folds keep the training's groups, and repeat its search, or there are none", "[assessment]") {
  lvq::Dataset<float> data = test::patients(60);
  const lvq::Dataset<float> ungrouped = data;
  for (int i = 0; i < 60; ++i) data.groups.push_back(i / 2);
  data.grouped_by = "family";
  models::Glvq model;
  model.fit(data, {.epochs = 2, .pull = 1});
  CHECK_THAT(lvq::assess(model, ungrouped, lvq::Labels(data)).remark, contains("--group family"));
  CHECK(lvq::assess(model, data, lvq::Labels(data), {.seconds = 1e6}).figures);
  trainable(model).state.provenance.chosen_by = "auto";
  CHECK(!lvq::assess(model, data, lvq::Labels(data)).figures);
  CHECK(lvq::assess(model, data, lvq::Labels(data), {.seconds = 1e6}, lvq::learner_of<float>(model)).figures);
}

TEST_CASE("calibration bins hold every sample, and show a model that is too timid", "[assessment]") {
  const lvq::Dataset<float> fresh = test::patients(1500, 2);
  const auto model = test::models_of_patients()[5]->clone();
  const auto error = [&] {
    double samples = 0, ill = 0, gaps = 0;
    for (const lvq::CalibrationBin& bin : lvq::assess(*model, fresh, lvq::Labels(fresh)).calibration) {
      samples += static_cast<double>(bin.samples);
      ill += static_cast<double>(bin.samples) * bin.observed;
      gaps += static_cast<double>(bin.samples) * std::abs(bin.observed - bin.probability);
    }
    CHECK((samples == 1500 && ill == Approx(500)));
    return gaps / samples;
  };
  const double honest = error();
  trainable(*model).state.decision.sharpness = model->decision().sharpness.value_or(0) / 10;
  CHECK(honest < 0.05);
  CHECK(error() > 0.15);
}

}  // namespace columns_test
