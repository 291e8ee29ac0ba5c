// What a fit does on a table by default: the input map, the pull, probabilities and the decision.

#include "lvq/analysis/robustness/certify.hpp"
#include "lvq/catalog.hpp"
#include "lvq/checks.hpp"
#include "support/zoo.hpp"

namespace tables_test {

using lvq::Index;
using Matrix = lvq::Matrix<float>;

/// Normal noise. Each of the first `useful` columns is `gap` higher in class 1, which has every `period`th
/// row.
lvq::ToyData<float> two_classes(Index rows, Index columns, Index useful, float gap, Index period,
                                std::uint64_t seed) {
  lvq::ToyData<float> data = {lvq::Random(seed).normal<float>(rows, columns), {}};
  for (Index i = 0; i < rows; ++i) {
    data.y.push_back(i % period == 0 ? 1 : 0);
    if (i % period == 0) data.x.row(i).head(useful).array() += gap;
  }
  return data;
}

std::unique_ptr<lvq::Model<float>> fitted(const std::string& name, const lvq::ToyData<float>& data,
                                          lvq::Settings settings = {}) {
  settings.try_emplace("epochs", 100.0);
  return lvq::Recipe<float>(name, settings).fit(data.x, data.y).model;
}

TEST_CASE("training does not end worse than its start, on wide data or with wrong labels",
          "[tables][faults][large]") {
  const bool wide = GENERATE(true, false);
  const std::string name = GENERATE("gmlvq", "local-gmlvq", "gtlvq");
  CAPTURE(wide, name);
  const auto draw = [&](Index rows, std::uint64_t seed) {
    return wide ? two_classes(rows, 150, 20, 1, 2, seed) : two_classes(2 * rows, 12, 6, 1.6F, 2, seed);
  };
  auto data = draw(50, 1);
  const auto fresh = draw(300, 2);
  for (std::size_t i = 0; !wide && i < data.y.size(); i += 9) data.y[i] = 1 - data.y[i];
  const double means = test::accuracy(*fitted("glvq", data, {{"epochs", 0.0}}), fresh);
  CHECK(test::accuracy(*fitted(name, data), fresh) > means - 0.03);
}

TEST_CASE("overlapping classes of unequal size are decided by their shares", "[tables][faults]") {
  const std::string name = GENERATE("glvq", "gmlvq", "cbc");
  CAPTURE(name);
  const auto model = fitted(name, two_classes(500, 2, 1, 0.5F, 5, 1), {{"epochs", 20.0}});
  CHECK(test::accuracy(*model, two_classes(2000, 2, 1, 0.5F, 5, 2)) > 0.785);
}

TEST_CASE("options move the decision, and the probabilities stay true to the shares", "[tables][faults]") {
  const auto data = two_classes(600, 4, 2, 1, 10, 1), fresh = two_classes(3000, 4, 2, 1, 10, 2);
  const auto with = [&](lvq::Settings settings) {
    settings["epochs"] = 10.0;
    return fitted("gmlvq", data, settings);
  };
  const auto plain = with({}), costly = with({{"costs", "1=4"}}), strict = with({{"threshold", 0.2}});
  const lvq::Matrix<double> p = lvq::class_probabilities(*plain, fresh.x);
  CHECK(p.col(1).mean() == Approx(0.1).margin(0.025));
  CHECK(test::difference(lvq::class_probabilities(*costly, fresh.x), p) < 1e-5);
  CHECK(costly->predict(fresh.x) == strict->predict(fresh.x));
  const lvq::List<int> labels = strict->predict(fresh.x);
  Index agreeing = 0;
  for (Index i = 0; i < labels.size(); ++i) agreeing += labels[i] == (p(i, 1) >= 0.2 ? 1 : 0) ? 1 : 0;
  CHECK(agreeing >= labels.size() - 1);
  CHECK(lvq::evaluate(*with({{"sensitivity", 0.9}}), fresh.x, fresh.y).sensitivity.value_or(0) ==
        Approx(0.9).margin(0.08));
  const auto balanced = with({{"balance", 1.0}});
  CHECK(lvq::class_probabilities(*balanced, fresh.x).col(1).mean() == Approx(0.1).margin(0.025));
  CHECK(lvq::evaluate(*balanced, fresh.x, fresh.y).balanced_accuracy > 0.72);
}

TEST_CASE("winners and certificates follow the decision, and distances do not", "[tables][certificates]") {
  const auto data = two_classes(200, 3, 2, 1.5F, 4, 1);
  for (const auto& model : test::vector_models<float>()) {
    CAPTURE(model->kind());
    model->fit(data.x, data.y, {.epochs = 3, .pull = 4});
    const Matrix distances = model->distances(data.x);
    model->fit(data.x, data.y, {.epochs = 3, .pull = 4, .costs = {{1, 9}}});
    CHECK(test::difference(model->distances(data.x), distances) < 1e-6);
    const lvq::List<int> labels = model->predict(data.x);
    CHECK(lvq::select_rows(model->prototype_labels(), model->winners(data.x)) == labels);
    const lvq::List<double> radius = lvq::certify(*model, data.x, labels).radius;
    Matrix moved = data.x;
    for (Index i = 0; i < 200; ++i)
      moved.row(i).head(2).array() +=
          static_cast<float>((labels[i] == 0 ? 0.7 : -0.7) * std::min(radius[i], 99.0));
    CHECK(model->predict(moved) == labels);
  }
}

TEST_CASE("a wild value and rounding noise decide nothing", "[tables][faults]") {
  auto data = two_classes(200, 4, 2, 3, 2, 1), fresh = two_classes(500, 4, 2, 3, 2, 2);
  const double clean = test::accuracy(*fitted("gmlvq", data), fresh);
  data.x(3, 0) = -9999;
  data.x.col(3).setZero();
  data.x(5, 3) = 1e-17F;
  fresh.x.col(3) *= 1e-3F;
  for (Index i = 0; i < 500; i += 3) fresh.x(i, 2) = 1e6;
  CHECK(test::accuracy(*fitted("gmlvq", data), fresh) > clean - 0.03);
}

/// The class is the colour, unless the size is missing.
lvq::Dataset<float> mixed(const std::vector<std::string>& colours) {
  lvq::Dataset<float> data;
  data.x = lvq::Random(1).normal<float>(90, 2);
  data.feature_names = {"colour", "size"};
  data.levels = {colours, {}};
  for (Index i = 0; i < 90; ++i) {
    data.x(i, 0) = lvq::level<float>(i % 3);
    if (i % 5 == 0) data.x(i, 1) = lvq::gap<float>();
    data.y.push_back(i % 5 == 0 ? 2 : (colours.data()[i % 3] == "green" ? 1 : 0));
  }
  return data;
}

TEST_CASE("levels go by name, a gap is information, and both survive saving", "[tables]") {
  const lvq::Dataset<float> data = mixed({"blue", "green", "red"}),
                            renumbered = mixed({"green", "red", "blue"});
  const std::string name = GENERATE("gmlvq", "local-gmlvq", "gtlvq", "cbc");
  CAPTURE(name);
  const auto model = lvq::model_from(
      lvq::Recipe<float>(name, {{"epochs", 150.0}, {"pull", 0.25}}).fit(data).model->to_record());
  CHECK(model->predict(renumbered) == renumbered.y);
  CHECK(model->predict(mixed({"blue", "green", "mauve"})).size() == 90);
  CHECK_THROWS_WITH(model->predict(Matrix{{1, 0}}), contains("category"));
  if (name != "cbc") CHECK(lvq::certify(*model, data).holds_fixed);
}

TEST_CASE("NaN in a bare matrix is refused, unless the model takes gaps", "[tables]") {
  auto data = two_classes(60, 3, 3, 3, 2, 1);
  data.x(4, 1) = lvq::gap<float>();
  CHECK_THROWS_AS(fitted("glvq", data), lvq::DataError);
  CHECK(test::accuracy(*fitted("glvq", data, {{"gaps", 1.0}}), data) > 0.95);
  CHECK_THROWS_AS(
      models::Glvq({.gaps = true}).fit(mixed({"a", "b", "c"}).x, std::vector<int>(mixed({"a", "b", "c"}).y)),
      lvq::DataError);
}

TEST_CASE("callbacks see the final fit only", "[tables]") {
  const auto data = two_classes(80, 3, 2, 2, 2, 1);
  int epochs = 0, searches = 0;
  models::Gmlvq model;
  model.fit(data.x, data.y,
            {.epochs = 7,
             .on_epoch = [&](const lvq::History&) { return ++epochs > 0; },
             .on_search = [&](double) { return ++searches > 0; }});
  CHECK((epochs == 7 && searches > 0 && model.provenance().pull > 0));
}

TEST_CASE("rows that differ only beyond a float's digits are not the same row", "[tables][faults]") {
  const auto data = test::blobs<double>(30, 4);
  const auto zoo = test::vector_models<double>();
  const lvq::Matrix<double> far = data.x.array() + 1e10;
  zoo[0]->fit(far, data.y, {.epochs = 2});
  CHECK(lvq::accuracy(zoo[0]->predict(far), data.y) > 0.9);
}

TEST_CASE("a model in the span of wide rows finds, for others, the distances of the finished one",
          "[tables]") {
  const auto data = test::blobs<double>(18, 50), others = test::blobs<double>(5, 50, 3, 2, 7);
  const lvq::FitOptions options = {.epochs = 5};
  int in_span = 0;
  for (const auto& model : test::vector_models<double>()) {
    CAPTURE(model->kind());
    auto& inner = trainable(*model);
    const lvq::Labels y(data.y);
    lvq::detail::FitCall<double> call(inner, data.x, y, nullptr, options, lvq::detail::RunKind::fresh);
    call.set_up(inner);
    lvq::detail::Trainer<double> trainer(inner, call.rows(), options);
    trainer.start(false, true);
    if (!trainer.in_span()) continue;
    ++in_span;
    trainer.run({});
    const auto widened = trainer.widened();
    trainer.finish();
    const lvq::Matrix<double> coordinates = trainer.stay_in_span(others.x);
    lvq::Matrix<double> quick(5, 3), plain(5, 3);
    widened->class_distances(lvq::Samples<double>::of_features(coordinates), quick);
    inner.class_distances(others.x, plain);
    CHECK(test::difference(quick, plain) < 1e-9);
  }
  CHECK(in_span >= 5);
}

TEST_CASE("among many weighted classes, winners are those of the plain formula, on the boundaries too",
          "[tables]") {
  auto data = test::blobs(400, 4, 20, 1);
  models::Gmlvq model;
  model.fit(data.x, data.y, {.epochs = 3, .pull = 4});
  REQUIRE(!model.decision().rule(20).plain());
  const lvq::Matrix<float> prototypes = model.prototypes();
  for (Index i = 0; i < 60; ++i) {  // bisects towards another class
    lvq::Matrix<float> ends = lvq::select_rows(prototypes, {i % 20, (i + 1 + i / 20) % 20});
    for (int step = 0; step < 10 + i % 16; ++step) {
      data.x.row(i) = ends.colwise().mean();
      ends.row(model.predict(data.x.row(i)) == model.predict(ends.row(0)) ? 0 : 1) = data.x.row(i);
    }
  }
  CHECK_NOTHROW(lvq::check::shape(model, data.x));
}

TEST_CASE("a table of many rows takes larger batches, unless the epochs are given", "[tables][large]") {
  const auto data = test::blobs(240'000, 2, 2);
  const auto steps = [&](std::optional<int> epochs) {
    Index planned = 0;
    const auto note = [&](const lvq::Progress& progress) { return planned = progress.steps, false; };
    models::Glvq().fit(data.x, data.y, {.epochs = epochs, .calibrate = false, .on_step = note});
    return planned;
  };
  CHECK(steps({}) == 10 * 938);
  CHECK(steps(10) == 10 * 1875);
}

}  // namespace tables_test
