#include "lvq/analysis/explanation/cbc_maps.hpp"
#include "lvq/checks.hpp"
#include "reproduce/plain_cnn.hpp"
#include "support/zoo.hpp"

namespace cbc_test {

using lvq::Index, lvq::Matrix;
using namespace lvq::layer;
using Cosine = lvq::Cbc<lvq::Cosine<double>>;
using Gaussian = lvq::Cbc<lvq::Gaussian<double>>;

constexpr lvq::ImageShape shape = {9, 8, 2};

std::vector<lvq::CbcStructure> structures() {
  return {
      {.image = shape},
      {.components = 2, .image = shape, .versions = 2, .reasonings = 2, .processes = 2, .learn_priors = true},
      {.components = 4, .image = shape, .patch = {3, 4}, .global_pool = true, .priors = {1, 2, 3, 4}},
      {.components = 4, .image = shape, .patch = {3, 3}, .pool = 2, .learn_pixel_probabilities = true},
      {.components = 3, .image = shape, .patch = {4, 4}, .window = {1, 2}, .pixel_probabilities = {1, 3}}};
}

template <class Model>
void check_gradients(const typename Model::Options& options) {
  const auto [x, y] = test::strokes<double>(6, shape);
  Model model(options);
  model.fit(x, y, {.epochs = 2});
  CHECK_NOTHROW(lvq::check::gradients(model, x, y));
  CHECK_NOTHROW(lvq::check::input_gradient(model, x));
}

TEST_CASE("every reasoning form and detection passes the gradient check", "[cbc]") {
  for (const lvq::CbcStructure& structure : structures()) {
    check_gradients<Cosine>({.structure = structure, .squashing = {1}});
    check_gradients<Gaussian>(
        {.structure = structure, .detection = {.learn_sigma = true}, .squared_error = true});
  }
  for (const lvq::CosineForm form : {lvq::CosineForm::squared, lvq::CosineForm::shifted}) {
    check_gradients<Cosine>({.detection = {form}, .squashing = {1}});
  }
}

// Among so few samples k-means starts on kinks, with components on a sample or on each other.
TEST_CASE("the worst case passes the gradient check", "[cbc]") {
  for (const std::size_t whole : {0U, 1U}) {
    check_gradients<Gaussian>({.structure = structures()[whole],
                               .detection = {.learn_sigma = true},
                               .squashing = {100},
                               .start = lvq::CbcStart::noise,
                               .soft_rival = 5,
                               .worst_case = 0.2});
    for (const lvq::CosineForm form : {lvq::CosineForm::squared, lvq::CosineForm::shifted})
      check_gradients<Cosine>({.structure = structures()[whole],
                               .detection = {form},
                               .squashing = {100},
                               .start = lvq::CbcStart::noise,
                               .worst_case = 0.2});
  }
  CHECK_THROWS_WITH(check_gradients<Cosine>({.structure = structures()[2], .worst_case = 0.2}),
                    contains("whole components"));
}

TEST_CASE("every layer passes the gradient check", "[cbc][layers]") {
  test::with_each_instruction_set([] {
    check_gradients<Cosine>(
        {.structure = {.image = shape},
         .extractor = {Convolution{3, 3, 2, 1, false}, Swish{}, MaxPool{2, 1}, Dense{5}, Swish{}},
         .squashing = {1},
         .gradient_stop = false});
    check_gradients<Cosine>(
        {.structure = {.image = shape},
         .extractor = {Convolution{5, 3, 1, 1}, Swish{}, Convolution{17, 2}, Convolution{3, 3}},
         .squashing = {1},
         .gradient_stop = false});
    check_gradients<Gaussian>({.structure = {.image = shape, .patch = {5, 5}},
                               .extractor = {Swish{}, Convolution{4, 2}, Relu{}, MaxPool{}},
                               .squashing = {1},
                               .gradient_stop = false});
  });
}

TEST_CASE("a soft rival under a softplus is the cross-entropy", "[cbc]") {
  const auto [x, y] = test::strokes<double>(6, shape);
  lvq::Cbc<lvq::Cosine<double>, lvq::Softplus> model(
      {.structure = {.image = shape}, .squashing = {7}, .soft_rival = 7});
  model.fit(x, y, {.epochs = 2});
  const Matrix<double> odds = (7 * model.possibilities(x)).array().exp();
  double entropy = 0;
  for (Index i = 0; i < 6; ++i) entropy -= std::log(odds(i, i % 3) / odds.row(i).sum()) / 6;
  CHECK(7 * model.loss(x, y) == Approx(entropy));
  CHECK_NOTHROW(lvq::check::gradients(model, x, y));
}

TEST_CASE("a network with every kind of layer learns, and keeps the promises of every model",
          "[cbc][layers]") {
  const auto data = test::strokes<double>(21, shape);
  Cosine model({.structure = {.components = 7, .image = shape},
                .extractor = {Standardise{}, Convolution{16}, Swish{}, Convolution{16}, Swish{}, MaxPool{},
                              BatchNorm{}, Dropout{0.2}},
                .squashing = {1},
                .gradient_stop = false,
                .soft_rival = 10});
  CHECK_NOTHROW(lvq::check::model(model, data.x, data.y, {.epochs = 2}));
  model.fit(data.x, data.y, {.epochs = 12});
  CHECK(test::accuracy(model, test::strokes<double>(30, shape, 2)) == 1);
}

TEST_CASE("batch normalisation learns from a single batch that is sorted by class", "[cbc][layers]") {
  // Only the brightness tells the classes apart, and a group of one class would lose that.
  const lvq::ImageShape small = {3, 3, 1};
  Matrix<float> x = lvq::Random(1).uniform<float>(64, small.size(), 0, 0.6);
  x.bottomRows(32).array() += 0.4F;
  std::vector<int> y(64, 0);
  std::fill(y.begin() + 32, y.end(), 1);
  auto options = lvq::cnn_options<models::CosineCbc>(small);
  options.extractor = {BatchNorm{}, Convolution{4}, Swish{}};
  models::CosineCbc model(options);
  CHECK(model.fit(x, y, {.epochs = 30}).accuracy.back() > 0.95);
  CHECK(lvq::accuracy(model.predict(x), y) > 0.95);
}

TEST_CASE("the plain CNN of the experiments keeps the promises of every model", "[layers]") {
  const auto data = test::strokes<double>(20, shape);
  const reproduce::PlainCnn<double> cnn(
      {shape, {Convolution{3}, Swish{}, MaxPool{}, Dense{6}, Dropout{0.5}}});
  CHECK_NOTHROW(lvq::check::model(cnn, data.x, data.y));
}

/// Equation 4.5 on clipped cosines.
Matrix<double> plain_possibilities(const Matrix<double>& samples, const Matrix<double>& components,
                                   const lvq::ReasoningTables<double>& r) {
  const Matrix<double> d = samples.rowwise()
                               .normalized()
                               .eval()
                               .lazyProduct(components.rowwise().normalized().transpose().eval())
                               .cwiseMax(0.0);
  Matrix<double> p(samples.rows(), r.positive.rows());
  for (Index i = 0; i < p.size(); ++i) {
    const Index row = i / p.cols(), c = i % p.cols();
    p(row, c) = (d.row(row).dot(r.positive.row(c) - r.negative.row(c)) + r.negative.row(c).sum()) /
                (r.positive.row(c).sum() + r.negative.row(c).sum() + 1e-7);
  }
  return p;
}

TEST_CASE("under the gradient stop, the extractor learns from the samples' path alone", "[cbc]") {
  const auto data = test::strokes<double>(6, shape);
  Cosine model(
      {.structure = {.image = shape}, .extractor = {Convolution{3}, Swish{}}, .squared_error = true});
  model.fit(data.x, data.y, {.epochs = 2});
  const Matrix<double> held = model.component_features();
  CHECK(test::difference(model.possibilities(data.x),
                         plain_possibilities(model.extract(data.x), held, model.reasoning())) < 1e-12);
  lvq::Parameters<double> parameters = lvq::with_gradients(model.parameters());
  model.loss(data.x, data.y, &parameters);
  const lvq::Parameter<double>& filters = parameters[parameters.size() - 2];
  CHECK(test::difference(filters.value->rowwise().norm(), Matrix<double>::Ones(3, 1)) < 1e-12);
  lvq::check::gradient(filters, [&] {
    model.refresh();
    Matrix<double> errors = plain_possibilities(model.extract(data.x), held, model.reasoning());
    for (Index i = 0; i < 6; ++i) errors(i, i % 3) -= 1;
    return errors.squaredNorm() / 18;
  });
}

TEST_CASE("reasoning sums to 1, possibilities lie in [0, 1], and agreement and disagreement sum to 1",
          "[cbc]") {
  const auto data = test::strokes(30, shape);
  for (const lvq::CbcStructure& structure : structures()) {
    models::CosineCbc model({.structure = structure, .squashing = lvq::Hinge{}});
    model.fit(data.x, data.y, {.epochs = 10});
    const auto r = model.reasoning();
    CHECK(test::difference(r.positive + r.negative + r.indefinite,
                           Matrix<float>::Ones(r.positive.rows(), r.positive.cols())) < 1e-6);
    CHECK(std::min({r.positive.minCoeff(), r.negative.minCoeff(), r.indefinite.minCoeff() + 1e-6F}) >= 0);
    const Matrix<float> p = model.possibilities(data.x);
    CHECK((p.minCoeff() >= 0 && p.maxCoeff() <= 1));
    CHECK(model.probabilities(data.x).row(3).sum() == Approx(1));
    lvq::List<float> sorted = {p(0, 0), p(0, 1), p(0, 2)};
    std::sort(sorted.begin(), sorted.end());
    CHECK(model.gaps(data.x)[0] == Approx(sorted[2] - sorted[1]).margin(1e-6));
    const auto& maps = lvq::evidence_maps(model, data.x.row(0), 1).maps;
    CHECK(maps[0].probability + maps[1].probability == Approx(p(0, 1)).margin(1e-4));
    CHECK(maps[2].probability + maps[3].probability == Approx(1 - p(0, 1)).margin(1e-4));
    CHECK(lvq::class_maps(model, 2).maps[0].probability + lvq::class_maps(model, 2).maps[1].probability ==
          Approx(1).margin(1e-4));
    const auto patch = lvq::nearest_patches(model, data.x)[0];
    CHECK(patch.detection == model.detection_maps(data.x)
                                 .reshaped<Eigen::RowMajor>(Eigen::AutoSize, model.shapes().components)
                                 .col(0)
                                 .maxCoeff());
  }
}

TEST_CASE("Lemma 4.1: a possibility is 1 just when all that is wanted is found and nothing unwanted",
          "[cbc]") {
  const Matrix<float> x = Matrix<float>::Identity(3, 3);
  models::CosineCbc model({.initial_components = x, .scaling = lvq::Scaling::none});
  model.fit(x, {0, 1, 2}, {.epochs = 0});
  const lvq::Parameters<float> parameters = model.parameters();
  *parameters[1].value = Matrix<float>{{0.6F, 0, 0}, {0.6F, 0.1F, 0}, {0, 0, 0}};
  *parameters[2].value = Matrix<float>{{0, 0.3F, 0}, {0, 0, 0}, {0, 0, 0}};
  model.refresh();
  const Matrix<float> p = model.possibilities(x);
  CHECK(p(0, 0) == Approx(1));
  CHECK(p(0, 1) == Approx(6.0 / 7));
  CHECK(p(1, 0) == Approx(0).margin(1e-6));
  CHECK(p.col(2).isZero());  // all-zero reasoning divides by nothing
}

TEST_CASE("defaults learn tables and images", "[cbc]") {
  const auto table = test::blobs(90, 6), images = test::strokes(60, shape);
  const auto learns = [](auto model, const auto& data) {
    model.fit(data.x, data.y, {.epochs = 60});
    return test::accuracy(model, data) > 0.94;
  };
  CHECK(learns(models::CosineCbc({.squashing = lvq::Hinge{}}), table));
  CHECK(learns(models::GaussianCbc({.squashing = lvq::Hinge{}}), table));
  CHECK(learns(models::CosineCbc({.structure = {.components = 2, .image = shape}, .squashing = lvq::Hinge{}}),
               images));
  CHECK(learns(models::CosineCbc({.structure = {.image = shape, .patch = {3, 3}, .global_pool = true},
                                  .squashing = lvq::Hinge{},
                                  .start = lvq::CbcStart::samples}),
               images));
}

TEST_CASE("growing a model leaves the other classes' outputs alone, also through further training", "[cbc]") {
  auto data = test::strokes(30, shape);
  lvq::List<Index> known = lvq::detail::indices(30);
  std::erase_if(known, [](Index i) { return i % 3 == 1; });
  models::CosineCbc model({.structure = {.image = shape}, .squashing = lvq::Hinge{}});
  std::vector<int> labels;
  for (const Index i : known) labels.push_back(static_cast<int>(i % 3));
  model.fit(lvq::select_rows(data.x, known), labels, {.epochs = 10});
  const Matrix<float> before = model.possibilities(data.x);
  model.add_components(data.x.row(5));
  model.add_class(1, data.x.row(1));
  model.fix({0, 1}, {0, 2});
  model.fit(data.x, data.y, {.epochs = 10, .warm_start = true});
  const Matrix<float> after = model.possibilities(data.x);
  CHECK(test::difference(after.col(0), before.col(0)) + test::difference(after.col(2), before.col(1)) < 1e-6);
  CHECK(test::accuracy(model, data) == 1);
}

TEST_CASE("stages warm up on the squared error, then raise the margin", "[cbc]") {
  const auto data = test::strokes(12, shape);
  models::CosineCbc model({.structure = {.image = shape}});
  CHECK(lvq::fit_in_stages(model, data.x, data.y, {{std::nullopt, 2}, {0.1, 1}, {0.9, 3}}).epochs() == 6);
  CHECK(model.options().squashing(0).value == 0.9);
  CHECK(model.history().loss[3] > model.history().loss[2] + 0.1);
}

TEST_CASE("an impossible geometry is refused when the model is built", "[cbc]") {
  CHECK_THROWS_WITH(Cosine({.structure = {.image = shape, .patch = {10, 3}}}),
                    contains("10x3x2") && contains("9x8x2"));
  CHECK_THROWS_WITH(Cosine({.structure = {.image = shape}, .extractor = lvq::four_layer_cnn()}),
                    contains("leaves no pixels"));
  CHECK_THROWS_WITH(Cosine({.structure = {.image = shape, .patch = {8, 8}, .pool = 2}}),
                    contains("2x1 detections"));
}

}  // namespace cbc_test
