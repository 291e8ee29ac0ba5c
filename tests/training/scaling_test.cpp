#include "support/zoo.hpp"

namespace scaling_test {

using lvq::Matrix;

TEST_CASE("units do not matter, and prototypes come back in them", "[training][large]") {
  const auto data = test::blobs(200, 5, 3, 1);
  using Change = std::pair<float, float>;
  const auto [factor, shift] = GENERATE(Change{1e-6F, 0}, Change{1e6F, 0}, Change{1, 1e4F});
  const Matrix<float> moved = data.x.array() * factor + shift;
  for (const auto& model : test::vector_models<float>()) {
    CAPTURE(model->kind(), factor, shift);
    if (shift != 0 && model->kind() == "lvq/angle") continue;  // an angle depends on the origin
    model->fit(data.x, data.y, {.epochs = 5});
    const double accuracy = test::accuracy(*model, data);
    const Matrix<float> prototypes = model->prototypes();
    model->fit(moved, data.y, {.epochs = 5});
    CHECK(lvq::accuracy(model->predict(moved), data.y) == Approx(accuracy).margin(0.0099));
    CHECK(test::difference((model->prototypes().array() - shift) / factor, prototypes) < 0.02);
  }
}

TEMPLATE_TEST_CASE("a learned metric copes with columns in different units and with rare pixels",
                   "[training]", models::Grlvq, models::Gmlvq, models::LocalGmlvq) {
  auto data = test::blobs(150, 6), fresh = test::blobs(150, 6, 3, 2, 2);
  for (Matrix<float>* x : {&data.x, &fresh.x}) {
    x->col(0) *= 1e-4F;
    x->col(1) = 1e5F * lvq::Random(x == &data.x ? 8 : 9).normal<float>(150, 1);
    x->col(5).setZero();
  }
  data.x(0, 5) = 1;
  for (lvq::Index i = 0; i < 150; i += 4) fresh.x(i, 5) = 1;
  TestType model;
  model.fit(data.x, data.y, {.epochs = 40});
  CHECK(test::accuracy(model, fresh) > 0.9);
}

TEST_CASE("each scaling has its statistics", "[training]") {
  const Matrix<double> x = 1e6 + 3 * lvq::Random(1).normal<double>(3000, 19).array();
  const Matrix<double> centred = x.rowwise() - x.colwise().mean();
  test::with_each_instruction_set([&] {
    const auto map = [&](lvq::Scaling scaling) {
      return lvq::detail::InputFitter<double>::fit(x, {}, {.scaling = scaling, .table = false});
    };
    CHECK(test::difference(map(lvq::Scaling::per_column).center(), x.colwise().mean()) < 1e-12);
    CHECK(test::difference(map(lvq::Scaling::per_column).scale(),
                           centred.colwise().norm() / std::sqrt(3000)) < 1e-9);
    CHECK(map(lvq::Scaling::common).unit() == Approx(centred.norm() / std::sqrt(3000 * 19)));
    CHECK(map(lvq::Scaling::peak).unit() == x.maxCoeff());
  });
}

TEST_CASE("a column's robust summary leaves out its gaps and its wild values", "[training]") {
  Matrix<float> x(43, 19);
  for (lvq::Index i = 0; i < x.rows(); ++i) x.row(i).setConstant(static_cast<float>(i * 17 % 43));  // 0 to 42
  x(0, 17) = lvq::gap<float>();
  x(0, 18) = 1e9F;
  const auto found = lvq::detail::summarise_robustly<float>(x, {lvq::detail::indices(43)});
  CHECK((found[0].median == 21 && found[17].median == 21 && found[18].median == 22));
  CHECK(found[0].core.deviation() == Approx(std::sqrt((43 * 43 - 1) / 12.0)));
  for (const lvq::Index j : {17, 18}) {
    const lvq::detail::ColumnSummary& core = found[j].core;
    CHECK((core.count == 42 && core.low == 1 && core.high == 42 && core.mean == Approx(21.5)));
  }
}

}  // namespace scaling_test
