#include "export/harness.hpp"
#include "lvq/analysis/robustness/rejection.hpp"
#include "lvq/analysis/validation/calibration.hpp"

namespace export_test {

TEST_CASE("the further call gives the library's prototype, margin, probabilities and flags", "[c_export]") {
  const auto data = test::blobs(150, 6, 3, 0.8);
  lvq::Matrix<float> x = test::blobs(200, 6, 3, 0.8, 2).x;
  x.bottomRows(30) *= 3;
  models::Gtlvq weighted({.prototypes_per_class = 2});
  models::Gmlvq folded({.prototypes_per_class = 2, .image = {2, 3, 1}});
  models::MinkowskiGlvq cubes({.dissimilarity = {3}});
  models::GaussianCbc cbc;
  weighted.fit(data.x, data.y, {.epochs = 5, .costs = {{2, 4.0}}});
  trainable(weighted).state.decision.further_shifts = {0.5, 0, 0.2};
  weighted.refresh();
  folded.fit(data.x, data.y, {.epochs = 5, .calibrate = true});
  cubes.fit(data.x, data.y, {.epochs = 5});
  cbc.fit(data.x, data.y, {.epochs = 5, .calibrate = false});
  REQUIRE(folded.decision().relative);
  REQUIRE_THAT(lvq::CExport(folded).header(), contains("folded"));
  const std::vector<const lvq::Model<float>*> all = {&weighted, &folded, &cubes, &cbc};
  CProgram program;
  for (const lvq::Model<float>* const model : all) {
    for (const Precision precision : {Precision::floating, Precision::int16}) {
      program.add(*model, {.precision = precision});
      program.run_on(*model, x, R"(@_assessment out; int c;
        show(@_assess(x, &out)); show(out.prototype); show((double)out.margin / @_ONE); show(out.close); show(out.unlike);
        for (c = 0; c < 3; ++c) show((double)out.probabilities[c] / @_ONE);)");
    }
  }
  Printed printed(program.numbers());
  for (const lvq::Model<float>* const model : all) {
    const lvq::Doubt doubt = model->provenance().doubt.value();
    const lvq::List<double> margins = lvq::confidence(*model, x, lvq::Confidence::relative_margin);
    const auto* const owner = dynamic_cast<const lvq::PrototypeModel<float>*>(model);
    const lvq::List<Index> winners = owner != nullptr ? owner->winners(x) : lvq::List<Index>();
    lvq::Matrix<double> expected(200, 8);
    expected.rightCols(3) =
        owner != nullptr ? lvq::class_probabilities(*model, x) : cbc.probabilities(x).cast<double>();
    model->visit_distances(x, [&](Index i, const float* d, Index c) {
      expected.row(i).head(5) << static_cast<double>(c),
          static_cast<double>(owner != nullptr ? winners[i] : c), margins[i],
          margins[i] < doubt.close_margin ? 1 : 0, d[c] > doubt.far_distance ? 1 : 0;
    });
    CAPTURE(model->kind());
    CHECK((expected.col(3).sum() > 0 && expected.col(3).sum() < 190));
    CHECK((owner == nullptr || (expected.col(4).sum() > 5 && expected.col(4).sum() < 40)));
    CHECK(test::difference(printed.take(200, 8), expected) < 1e-4);
    // In integers, a sample on a threshold may fall to either side.
    const lvq::Matrix<double> off = (printed.take(200, 8) - expected).cwiseAbs();
    CHECK((off.rowwise().maxCoeff().array() > 0.005).count() <= 2);
    CHECK(std::max(off.col(2).maxCoeff(), off.rightCols(3).maxCoeff()) < 0.005);
  }
}

TEST_CASE("a header has no member for what its model does not know", "[c_export]") {
  const auto data = test::blobs(60, 4);
  models::Glvq model;
  model.partial_fit(data.x, data.y, {.classes = std::vector<int>{-1, 0, 1, 2}});
  CProgram program;
  for (const Precision precision : precisions) {
    const std::string header = program.add(model, {.precision = precision}).header();
    CHECK_THAT(header, !contains("int unlike;") && !contains("int close;"));
    program.run_on(model, data.x,
                   "@_assessment out; show(@_assess(x, &out) - 1); if (out.probabilities[0] > 0) return 1;");
  }
  models::Glvq uncalibrated;
  uncalibrated.fit(data.x, data.y, {.epochs = 1, .calibrate = false});
  CHECK_THAT(lvq::CExport(uncalibrated).header(), !contains("probabilities[") && contains("int unlike;"));
  program.add(model, {.precision = Precision::int8, .doubt = lvq::doubt_on(model, data.x, data.y)});
  program.run_on(model, data.x.topRows(1),
                 "@_assessment out; @_assess(x, &out); show(out.unlike); x[0] = 1e9f; @_assess(x, &out); "
                 "show(out.unlike);");
  Printed printed(program.numbers());
  for (int precision = 0; precision < 3; ++precision)
    CHECK(printed.classes(60) == model.predict(data.x));  // never the unseen class
  CHECK(printed.classes(2) == std::vector<int>{0, 1});
}

TEST_CASE("adapted prototypes follow a drift, and stay as good without one", "[c_export][large]") {
  const auto data = test::blobs(150, 8, 3, 1), same = test::blobs(900, 8, 3, 1, 2);
  const lvq::Matrix<float> drifted = same.x.rowwise() + 0.8F * (same.x.topRows(3).row(1) - same.x.row(0));
  CProgram program;
  const auto zoo = test::vector_models<float>();
  std::vector<std::string> kinds;
  for (const std::size_t m : {0U, 5U, 7U, 9U, 11U}) {
    zoo[m]->fit(data.x, data.y, {.epochs = 30, .pull = 4});
    for (const Precision precision : {Precision::floating, Precision::int8}) {
      kinds.push_back(zoo[m]->kind());
      program.add(*zoo[m], {.precision = precision, .adapt = true});
      for (const lvq::Matrix<float>* const x : {&same.x, &drifted}) {
        program.run_on(*zoo[m], *x, R"(static @_prototypes own; static int before, after; @_assessment out;
          if (i == 0) @_reset(&own);
          if (i == 0 && (@_adapt(&own, x, 3, 0) != -1 || @_adapt(&own, x, 0, (@_share)(1.5 * @_ONE)) != -1)) return 1;
          if (i == 0 && @_adapt(&own, x, 0, 0) != @_predict(x)) return 2;
          if (i < 600) @_adapt(&own, x, i % 3, (@_share)(0.05 * @_ONE));
          if (i >= 600) { before += @_predict(x) == i % 3; after += @_predict_adapted(&own, x) == i % 3; }
          if (@_assess_adapted(&own, x, &out) != @_predict_adapted(&own, x)) return 3;
          if (i == 899) { show(before / 300.0); show(after / 300.0); })");
      }
      program.run_block(R"(@_prototypes own; int i, j; @_reset(&own);
        for (i = 0; i < 200; ++i) {
          for (j = 0; j < @_FEATURES; ++j) x[j] = (i * 7 >> j % 5) % 2 ? 3e38f : -3e38f;
          if (@_adapt(&own, x, i / 9 % 3, @_ONE) < 0) return 4;
        })");
    }
  }
  Printed printed(program.numbers());
  for (const std::string& kind : kinds) {
    const lvq::Matrix<double> accuracy = printed.take(2, 2);
    CAPTURE(kind, accuracy);
    CHECK(accuracy(0, 1) > accuracy(0, 0) - 0.02);
    CHECK(accuracy(1, 0) < accuracy(0, 0) - 0.1);
    CHECK(accuracy(1, 1) > accuracy(0, 0) - 0.08);
  }
}

}  // namespace export_test
