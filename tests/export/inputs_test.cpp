#include "export/harness.hpp"
#include "lvq/analysis/validation/calibration.hpp"

namespace export_test {

/// Every column tells of the label. Only `age` and `colour` have gaps.
lvq::Dataset<float> patients(int rows, std::uint64_t seed) {
  lvq::Random random(seed);
  std::vector<double> age, dose;
  std::vector<std::string> colour, smoker, doors, labels;
  for (int i = 0; i < rows; ++i) {
    const auto level = [&](Index count) { return random.below(3) == 0 ? i % 2 : random.below(count); };
    age.push_back(i % 7 == 0 ? lvq::gap<double>() : 50 + 8 * (i % 2) + 10 * random.normal());
    dose.push_back(1e-3 * (i % 2 + random.normal()));
    colour.emplace_back(std::data({"red", "dark blue", "dark-blue", ""})[level(4)]);
    smoker.emplace_back(level(2) == 0 ? "no" : "yes");
    doors.emplace_back(std::data({"2", "10", "4", "5+"})[level(4)]);
    labels.emplace_back(i % 2 == 0 ? "<=5" : ">5");
  }
  lvq::Dataset<float> data;
  data.add_numbers("age", age);
  data.add_categories("colour", colour);
  data.add_numbers("dose (g)", dose);
  data.add_categories("smoker", smoker);
  data.add_categories("doors", doors);
  data.add_numbers("site", std::vector<double>(labels.size(), 7));
  data.set_labels(labels);
  return data;
}

TEST_CASE("the header takes the user's columns, with codes for levels and gaps", "[c_export]") {
  models::Gmlvq model;
  model.fit(patients(200, 1), {.epochs = 10, .pull = 4});
  lvq::Dataset<float> few;
  few.add_numbers("age", {61, lvq::gap<double>(), 1e6});
  few.add_categories("colour", {"dark-blue", "", "green"});
  few.add_numbers("dose (g)", {0, lvq::gap<double>(), 2e-3});
  few.add_categories("smoker", {"yes", "", "no"});
  few.add_categories("doors", {"10", "5+", "3"});
  few.add_numbers("site", {7, 7, 7});
  const lvq::Matrix<double> expected = lvq::class_probabilities(model, few);
  CProgram program;
  for (const Precision precision : precisions) {
    program.add(model, {.precision = precision});
    program.run_block(R"(
      const float rows[3][@_FEATURES] = {{61, @_LEVEL_colour_dark_blue_2, 0, @_LEVEL_smoker_yes, 10, 7},
                                         {NAN, NAN, @_GAP, @_GAP, @_LEVEL_doors_5_plus, 7},
                                         {1e6f, @_OTHER, 2e-3f, @_LEVEL_smoker_no, 3, 7}};
      const float refused[][2] = {{@_COLUMN_dose_g, NAN}, {@_COLUMN_smoker, NAN}, {@_COLUMN_age, INFINITY},
                                  {@_COLUMN_colour, 9}, {@_COLUMN_colour, 0.5f}};
      @_assessment out;
      int i, j;
      for (i = 0; i < 3; ++i) {
        if (@_assess(rows[i], &out) < 0 || out.clipped != (i == 2)) return 1;
        show((double)out.probabilities[@_CLASS_lt_eq_5] / @_ONE);
        show((double)out.probabilities[@_CLASS_gt_5] / @_ONE);
      }
      for (i = 0; i < 5; ++i) {
        for (j = 0; j < @_FEATURES; ++j) x[j] = j == (int)refused[i][0] ? refused[i][1] : rows[0][j];
        if (@_predict(x) != -1) return 2;
      })");
  }
  Printed printed(program.numbers());
  for (const double tolerance : {1e-5, 2e-3, 3e-2})
    CHECK(test::difference(printed.take(3, 2), expected) < tolerance);
  SameClasses<float> same;
  same.add(model, patients(400, 2));
  same.check();
}

TEST_CASE("the header refuses NaN and infinity, also under -ffast-math", "[c_export][faults]") {
  const auto data = test::blobs(30, 4);
  models::Glvq table, pixels({.image = {2, 2, 1}}), gaps({.gaps = true});
  CProgram program;
  std::vector<double> expected;
  for (models::Glvq* const model : {&table, &pixels, &gaps}) {
    model->fit(data.x, data.y, {.epochs = 1});
    for (const Precision precision : {Precision::floating, Precision::int16}) {
      program.add(*model, {.precision = precision});
      program.run_block(R"(
        const uint32_t odd[] = {0x7FC00000u, 0xFFC00001u, 0x7F800000u, 0xFF800000u, 0x7F7FFFFFu, 0xFF7FFFFFu, 1u};
        int i;
        for (i = 0; i < 7; ++i) {
          union { uint32_t bits[4]; float numbers[4]; } row = {{0, 0, 0, 0}};
          row.bits[i % 4] = odd[i];
          show(@_predict(row.numbers) >= 0);
        })");
      const double nan = model == &gaps ? 1 : 0;
      expected.insert(expected.end(), {nan, nan, 0, 0, 1, 1, 1});
    }
  }
  CHECK(std::vector<double>(program.numbers("-O2 -ffast-math")) == expected);
}

TEST_CASE("integer inputs have the scale that the header states", "[c_export]") {
  auto data = test::blobs(100, 4, 3, 1);
  data.x.col(0) = data.x.col(0).array() * 1e-4F;
  data.x.col(1) = data.x.col(1).array() * 1e6F + 4e9F;
  models::Gmlvq model;
  model.fit(data.x, data.y, {.epochs = 5, .pull = 4});
  CProgram program;
  program.add(model, {.precision = Precision::int16});
  program.run_on(model, data.x, R"(int32_t fixed[4]; int j;
    for (j = 0; j < 4; ++j) fixed[j] = (int32_t)lround(ldexp((double)x[j], @_shift(j)));
    show(@_predict_fixed(fixed));)");
  CHECK(Printed(program.numbers()).classes(100) == model.predict(data.x));
}

}  // namespace export_test
