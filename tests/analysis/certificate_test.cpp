#include "lvq/analysis/robustness/attacks.hpp"
#include "lvq/analysis/robustness/certify.hpp"
#include "support/zoo.hpp"

namespace certificate_test {

using lvq::Index, lvq::Norm;
using Matrix = lvq::Matrix<double>;

constexpr lvq::Box box = {-2, 2};

lvq::ToyData<double> samples(std::uint64_t seed) {
  auto data = test::blobs<double>(24, 5, 3, 0.8, seed);
  data.x.col(1) *= 0.3;
  data.x = data.x.cwiseMax(box.low).cwiseMin(box.high);
  return data;
}

/// Fitted briefly at a high rate, so that the models differ in all their parameters.
test::Zoo<double> random_models(Index prototypes, lvq::Scaling scaling, std::uint64_t seed) {
  const auto [x, y] = samples(seed);
  test::Zoo<double> zoo = test::vector_models<double>(prototypes, scaling);
  for (const auto& model : zoo)
    model->fit(x, y, {.epochs = 2, .seed = seed, .learning_rate = 0.1, .pull = 0});
  return zoo;
}

/// Tries random changes of nearly each sample's radius.
void search_inside(const lvq::Model<double>& model, const Matrix& x, const lvq::List<double>& radius,
                   Norm norm, bool boxed) {
  const std::vector<int> labels = model.predict(x);
  lvq::Random random(3);
  for (int trial = 0; trial < 15; ++trial) {
    Matrix moved = random.normal<double>(x.rows(), x.cols());
    if (norm == Norm::maximum) moved = moved.cwiseSign();
    for (Index i = 0; i < x.rows(); ++i)
      moved.row(i) *= std::clamp(radius[i], 0.0, 50.0) / (norm == Norm::maximum ? 1 : moved.row(i).norm());
    moved += x;
    if (boxed) moved = moved.cwiseMax(box.low).cwiseMin(box.high);
    REQUIRE(model.predict(moved) == labels);
  }
}

TEST_CASE("no attack and no random search gets inside a certificate", "[certificates]") {
  const Norm norm = GENERATE(Norm::euclidean, Norm::maximum);
  const bool boxed = GENERATE(false, true);
  const Index prototypes = boxed == (norm == Norm::maximum) ? 2 : 1;
  const auto [x, y] = samples(7);
  const lvq::AttackOptions options = {.box = boxed ? std::optional(box) : std::nullopt};
  for (const auto& model :
       random_models(prototypes, boxed ? lvq::Scaling::per_column : lvq::Scaling::common, 1)) {
    CAPTURE(model->kind(), norm, boxed);
    const lvq::Certificates proved = lvq::certify(*model, x, y, {.norm = norm, .box = options.box});
    CHECK(proved.certified_accuracy(0) == test::accuracy(*model, samples(7)));
    search_inside(*model, x, proved.radius, norm, boxed);
    const auto found =
        lvq::worst_case<double>({lvq::deepfool(*model, x, y, norm, options),
                                 norm == Norm::euclidean ? lvq::carlini_wagner(*model, x, y, options)
                                                         : lvq::pgd(*model, x, y, norm, options)});
    for (std::size_t i = 0; i < y.size(); ++i) CHECK(found.distance[i] >= proved.radius[i]);
    CHECK(found.median_distance() < 8 * proved.median_radius() + 1e-9);
  }
}

TEST_CASE("an exact radius has a witness that just reaches the boundary", "[certificates]") {
  const Norm norm = GENERATE(Norm::euclidean, Norm::maximum);
  const auto seed = GENERATE(as<std::uint64_t>(), 1, 2, 3);
  const auto [x, y] = samples(7);
  for (const auto& model :
       random_models(1, seed == 1 ? lvq::Scaling::common : lvq::Scaling::per_column, seed)) {
    CAPTURE(model->kind(), seed);
    const lvq::Certificates proved = lvq::certify(*model, x, y, {.norm = norm, .witnesses = true});
    const std::vector<int> beyond = model->predict(x + 1.001 * proved.witnesses),
                           before = model->predict(x + 0.999 * proved.witnesses);
    for (std::size_t i = 0; i < y.size(); ++i) {
      if (proved.radius[i] == 0) continue;
      if (norm == Norm::euclidean) CHECK(proved.exact[i] == (proved.method == "pairwise"));
      if (!proved.exact[i]) continue;
      const auto witness = proved.witnesses.row(static_cast<Index>(i));
      CHECK((beyond[i] != y[i] && before[i] == y[i]));
      CHECK((norm == Norm::euclidean ? witness.norm() : witness.cwiseAbs().maxCoeff()) ==
            Approx(proved.radius[i]).epsilon(1e-5));
    }
  }
}

TEST_CASE("the radius is exact where the best multiplier lies on the edge", "[certificates]") {
  // g(e) = 1 - e1^2 + 4 e2^2 + e2: b has no part along the negative direction.
  const lvq::detail::Quadric quadric({{}, Matrix{{0, 2}, {1, 0}}, {1, -1}}, lvq::RowVector<double>::Ones(2));
  lvq::RowVector<double> witness;
  CHECK(quadric.solve(lvq::RowVector<double>{{0, 0.5}}, 1, witness).square == Approx(0.95));
  CHECK(witness.squaredNorm() == Approx(0.95));
  CHECK(1 - witness(0) * witness(0) + 4 * witness(1) * witness(1) + witness(1) == Approx(0).margin(1e-8));
}

TEST_CASE("the three certificates grow in turn, at any iteration count, and more prototypes give a bound",
          "[certificates]") {
  const auto [x, y] = samples(7);
  const auto zoo = random_models(1, lvq::Scaling::common, 1);
  const lvq::Model<double>& model = *zoo[9];
  const lvq::HypothesisMargins margins = lvq::hypothesis_margins(model, x, y);
  CHECK((model.kind() == "lvq/tangent" && margins.norm == "euclidean"));
  CHECK(margins.error(0) == Approx(1 - test::accuracy(model, samples(7))));
  std::vector<double> last = margins.margins;
  for (const lvq::CertifyOptions& options :
       std::vector<lvq::CertifyOptions>{{}, {.box = box, .iterations = 2}, {.box = box}}) {
    const std::vector<double> radius = lvq::certify(model, x, y, options).radius;
    CHECK(std::equal(radius.begin(), radius.end(), last.begin(),
                     [](double a, double b) { return a >= b - 1e-9; }));
    last = radius;
  }
  CHECK(lvq::detail::spread_of(last).mean > lvq::detail::spread_of(margins.margins).mean);
  CHECK(lvq::certify(model, x, y, {.box = box, .enough = 0.5}).certified_accuracy(0.5) ==
        lvq::detail::fraction_above(last, 0.5));
  const lvq::Certificates several = lvq::certify(*random_models(2, lvq::Scaling::common, 1)[0], x, y);
  for (std::size_t i = 0; i < y.size(); ++i) CHECK(several.exact[i] == (several.radius[i] == 0));
}

TEST_CASE("a float model's certificate leaves room for its rounding", "[certificates]") {
  auto data = test::blobs(200, 30, 2, 0.3);
  data.x *= 1000;
  models::Gtlvq model;
  model.fit(data.x, data.y, {.epochs = 2});
  const lvq::Certificates proved = lvq::certify(model, data.x, data.y, {.witnesses = true});
  Matrix moved = data.x.cast<double>();
  for (Index i = 0; i < 200; ++i)
    moved.row(i) += proved.radius.data()[i] * proved.witnesses.row(i).normalized();
  CHECK(model.predict(moved) == model.predict(data.x));
}

TEST_CASE("a model without a certificate says so, and a sample outside the box is refused",
          "[certificates]") {
  const auto data = test::blobs(30, 4);
  models::CosineCbc cbc({.extractor = {lvq::layer::Dense{3}}});
  cbc.fit(data.x, data.y, {.epochs = 1});
  CHECK_THROWS_WITH(lvq::certify(cbc, data.x, data.y), contains("has no certificate"));
  models::LocalGmlvq local;
  local.fit(data.x, data.y, {.epochs = 1});
  CHECK_THROWS_WITH(lvq::hypothesis_margins(local, data.x, data.y), contains("no hypothesis margin"));
  CHECK_THROWS_WITH(lvq::certify(local, data.x, data.y, {.box = lvq::Box{0, 1}}),
                    contains("outside the box"));
}

}  // namespace certificate_test
