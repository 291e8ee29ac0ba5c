#include "export/harness.hpp"
#include "lvq/analysis/robustness/rejection.hpp"
#include "lvq/catalog/catalog.hpp"

namespace export_test {

TEST_CASE("a CBC without an extractor keeps its classes, with any structure", "[c_export][large]") {
  const auto table = test::blobs(240, 5, 3, 1);
  const lvq::ImageShape shape = {7, 8, 2};
  auto images = test::strokes(90, shape);
  images.x.topLeftCorner(30, 48).setZero();  // patches without a direction
  SameClasses<float> same;
  const auto add = [&](auto model, const lvq::ToyData<float>& data) {
    model.fit(data.x, data.y, {.epochs = 20, .learning_rate = 0.05, .pull = 0});
    same.add(model, data.x);
  };
  add(models::GaussianCbc({.structure = {.versions = 2, .reasonings = 2, .processes = 2}}), table);
  add(models::CosineCbc({.detection = {lvq::CosineForm::shifted}}), table);
  add(models::CosineCbc({.structure = {.image = shape}, .detection = {lvq::CosineForm::squared}}), images);
  add(models::CosineCbc({.structure = {.components = 4,
                                       .image = shape,
                                       .patch = {3, 2},
                                       .pool = 2,
                                       .learn_pixel_probabilities = true}}),
      images);
  add(models::GaussianCbc({.structure = {.image = shape, .patch = {4, 3}, .window = {2, 3}},
                           .start = lvq::CbcStart::samples}),
      images);
  add(models::CosineCbc({.structure = {.image = shape, .patch = {4, 4}, .global_pool = true},
                         .start = lvq::CbcStart::samples}),
      images);
  same.check();
}

/// Fitted to test::waves(40); by default an LSTM of one direction.
std::unique_ptr<lvq::Model<float>> recurrent(lvq::Settings settings) {
  settings.insert({{"cell", "lstm"}, {"units", 4.0}, {"bidirectional", 0.0}});
  const auto data = test::waves(40);
  std::unique_ptr<lvq::Model<float>> model = lvq::make_model("reclvq", settings);
  model->fit(data.x, data.y, {.epochs = 3});
  return model;
}

TEST_CASE("a RecLVQ of one direction is fed a step at a time", "[c_export]") {
  const auto data = test::waves(40);
  CProgram program;
  std::vector<lvq::Matrix<double>> expected;
  const auto add = [&](const lvq::Settings& settings) {
    const auto fitted = recurrent(settings);
    const lvq::Model<float>& model = *fitted;
    CHECK(program.add(model, {.adapt = true}).check(data.x).agreement == 1);
    program.run_on(model, data.x, R"(@_state state; @_assessment out; const float bad[2] = {0, NAN}; int t;
      @_start(&state);
      if (@_classify(&state) != -1) return 1;
      for (t = 0; t < steps; ++t) if (@_feed(&state, x + 2 * t) != 0 || @_feed(&state, bad) != -1) return 2;
      if (@_assess(&state, &out) != @_predict(x, steps)) return 3;
      show(@_classify(&state)); show(out.margin);)");
    const lvq::List<int> labels = model.predict(data.x);
    const lvq::List<double> margins = lvq::confidence(model, data.x, lvq::Confidence::relative_margin);
    expected.emplace_back(40, 2);
    for (Index i = 0; i < 40; ++i) expected.back().row(i) << labels[i], margins[i];
  };
  add({{"readout", "max"}});
  add({{"dissimilarity", "quadratic"}, {"cell", "gru"}, {"layers", 2.0}, {"readout", "mean"}});
  add({{"dissimilarity", "tangent"}, {"layers", 3.0}, {"last-steps", 5.0}, {"latent", 6.0}});
  add({{"cell", "gru"}, {"readout", "last-state"}});
  Printed printed(program.numbers());
  for (const lvq::Matrix<double>& own : expected) CHECK(test::difference(printed.take(40, 2), own) < 1e-4);
}

TEST_CASE("the export says why it refuses a network", "[c_export]") {
  CHECK_THROWS_WITH(lvq::CExport(*recurrent({{"bidirectional", 1.0}})), contains("`bidirectional`"));
  CHECK_THROWS_WITH(lvq::CExport(*recurrent({}), {.precision = Precision::int16}), contains("`precision`"));
  CHECK_THROWS_WITH(lvq::CExport(*recurrent({{"standardise", 1.0}})), contains("`standardise`"));
  const auto images = test::strokes(9, {6, 6, 1});
  models::CosineCbc plain, deep({.structure = {.image = {6, 6, 1}}, .extractor = {lvq::layer::Relu{}}});
  plain.fit(images.x, images.y, {.epochs = 0});
  deep.fit(images.x, images.y, {.epochs = 0});
  CHECK_THROWS_WITH(lvq::CExport(plain, {.adapt = true}), contains("`adapt`"));
  CHECK_THROWS_WITH(lvq::CExport(deep), contains("extractor"));
}

}  // namespace export_test
