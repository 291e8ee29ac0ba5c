#include "lvq/checks.hpp"
#include "support/zoo.hpp"

namespace reclvq_test {

using lvq::Index, lvq::Matrix, lvq::Readout, lvq::EncoderKind;

template <class D>
void check_gradients(const lvq::EncoderOptions& encoder) {
  const auto data = test::waves<double>(7);
  typename lvq::RecLvq<D>::Options options = {.encoder = encoder, .squashing = {1}};
  if (encoder.kind != EncoderKind::filters) options.prototype_lengths = {2, 6};
  lvq::RecLvq<D> model(options);
  model.fit(data.x, data.y, {.epochs = 1});
  CHECK_NOTHROW(lvq::check::gradients(model, data.x, data.y));
}

TEST_CASE("every cell, direction and read-out passes the gradient check", "[reclvq][layers]") {
  const lvq::Cell cell = GENERATE(lvq::Cell::lstm, lvq::Cell::gru);
  const bool bidirectional = GENERATE(false, true);
  const Readout readout = GENERATE(Readout::last_state, Readout::last_outputs, Readout::mean, Readout::max);
  lvq::EncoderOptions encoder = {
      .cell = cell, .units = 3, .layers = 2, .bidirectional = bidirectional, .readout = readout};
  if (readout == Readout::last_outputs) encoder.last_steps = 4;
  check_gradients<lvq::SquaredEuclidean<double>>(encoder);
}

TEST_CASE("convolutions, alone and in front of a cell, and the filters' map pass it", "[reclvq][layers]") {
  using Euclidean = lvq::SquaredEuclidean<double>;
  check_gradients<Euclidean>(
      {.kind = EncoderKind::convolution, .layers = 3, .latent = 4, .filters = 11, .stride = 1, .span = 48});
  check_gradients<Euclidean>(
      {.kind = EncoderKind::convolution, .layers = 2, .latent = 4, .filters = 3, .stride = 2});
  check_gradients<Euclidean>({.units = 3, .filters = 5, .stride = 3});
  check_gradients<lvq::Quadratic<double>>({.kind = EncoderKind::filters, .filters = 16});
}

TEST_CASE("other dissimilarities work in the latent space", "[reclvq]") {
  test::with_each_instruction_set([] {
    check_gradients<lvq::Quadratic<double>>({.units = 9, .latent = 4});
    check_gradients<lvq::Tangent<double>>({.cell = lvq::Cell::gru, .units = 9, .latent = 4});
  });
}

TEMPLATE_TEST_CASE("RecLVQ learns sequences of mixed lengths", "[reclvq]", models::EuclideanRecLvq,
                   models::QuadraticRecLvq, models::TangentRecLvq) {
  const auto data = test::waves(40);
  TestType model({.encoder = {.units = 4}});
  model.fit(data.x, data.y, {.epochs = 15});
  CHECK(test::accuracy(model, test::waves(60, 2)) > 0.94);
  CHECK(test::difference(model.embed(model.prototypes()), model.latent_prototypes()) < 1e-5);
}

TEST_CASE("a sequence gets the same distances alone and beside one of 10,000 steps", "[reclvq][large]") {
  auto data = test::waves(20);
  models::EuclideanRecLvq model(
      {.encoder = {.units = 4, .readout = GENERATE(Readout::last_state, Readout::mean)},
       .prototype_lengths = {4, 7}});
  data.x.push_back(lvq::Random(1).normal<float>(10'000, 2));
  data.y.push_back(0);
  model.fit(data.x, data.y, {.epochs = 1});
  CHECK((model.prototypes().length(0) == 4 && model.prototypes().length(1) == 7));
  const Matrix<float> together = model.distances(data.x);
  for (Index i = 0; i < 20; ++i)
    CHECK(test::difference(model.distances(lvq::select_rows(data.x, {i})), together.row(i)) < 1e-5);
}

TEST_CASE("rows are read as steps, and standardised on request", "[reclvq]") {
  const auto data = test::strokes(12, {4, 6, 1});
  models::EuclideanRecLvq model({.encoder = {.units = 4}, .channels = 6, .standardise = true});
  model.fit(data.x, data.y, {.epochs = 1});
  CHECK(model.prototypes().length(0) == 4);
  CHECK(test::difference(model.embed(Matrix<float>(3 * data.x.array() + 5)), model.embed(data.x)) < 1e-5);
  CHECK_THROWS_WITH(model.predict(data.x.leftCols(23)), contains("steps of 6 channels"));
}

TEST_CASE("a bad sequence is named by its number", "[reclvq]") {
  auto data = test::waves(4);
  CHECK_THROWS_WITH(data.x.push_back(Matrix<float>(0, 2)), contains("sequence 4 is empty"));
  CHECK_THROWS_WITH(data.x.push_back(Matrix<float>::Zero(5, 3)), contains("sequence 4 has 3 channels"));
  CHECK_THROWS_WITH(models::Glvq().fit(data.x, data.y), contains("RecLVQ"));
  data.x.push_back(Matrix<float>{{0, 0}, {0, std::numeric_limits<float>::quiet_NaN()}});
  data.y.push_back(0);
  CHECK_THROWS_WITH(models::EuclideanRecLvq().fit(data.x, data.y), contains("sequence 4, step 1, channel 1"));
}

TEST_CASE("at sizes that take pairs and 16 bits, a recurrent encoder in float stays close to that in double",
          "[reclvq][large]") {
  const auto data = test::waves<double>(120);
  const auto rounded = test::waves<float>(120);
  const lvq::EncoderOptions encoder = {
      .cell = GENERATE(lvq::Cell::lstm, lvq::Cell::gru), .units = 64, .layers = 2};
  lvq::RecLvq<lvq::SquaredEuclidean<double>> exact({.encoder = encoder});
  lvq::RecLvq<lvq::SquaredEuclidean<float>> rough({.encoder = encoder});
  exact.fit(data.x, data.y, {.epochs = 0});
  rough.fit(rounded.x, data.y, {.epochs = 0});
  auto wanted = lvq::with_gradients(exact.parameters());
  auto found = lvq::with_gradients(rough.parameters());
  for (lvq::Index p = 0; p < found.size(); ++p) *found[p].value = wanted[p].value->cast<float>();
  exact.loss(data.x, data.y, &wanted);
  rough.loss(rounded.x, data.y, &found);
  for (lvq::Index p = 0; p < found.size(); ++p) {
    CAPTURE(found[p].name);
    CHECK((found[p].gradient.cast<double>() - wanted[p].gradient).norm() < 6e-3 * wanted[p].gradient.norm());
  }
  CHECK(test::difference(rough.embed(rounded.x), exact.embed(data.x)) < 2e-6);
}

TEST_CASE("gradients hold where the way back takes the steps in several lots", "[reclvq][large]") {
  test::Waves<double> data;
  lvq::Random random(1);
  for (int i = 0; i < 20; ++i) {
    data.x.push_back(random.normal<double>(30 + random.below(40), 2));
    data.y.push_back(i % 2);
  }
  const lvq::Cell cell = GENERATE(lvq::Cell::lstm, lvq::Cell::gru);
  lvq::RecLvq<lvq::SquaredEuclidean<double>> model(
      {.encoder = {.cell = cell, .units = 3, .layers = 2, .readout = lvq::Readout::mean}});
  model.fit(data.x, data.y, {.epochs = 0});
  CHECK_NOTHROW(lvq::check::gradients(model, data.x, data.y));
}

}  // namespace reclvq_test
