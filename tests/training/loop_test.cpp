#include <thread>

#include "support/zoo.hpp"

namespace loop_test {

using lvq::Index, lvq::Matrix;

TEST_CASE("the same seed gives the same bits with any number of threads", "[training][threads][large]") {
  const test::PretendCores cores(16);
  const auto data = test::blobs(260, 300, 3, 0.2);
  const auto images = test::strokes(30, {12, 12, 1});
  const auto waves = test::waves(70);
  const auto check = [](const lvq::Model<float>& unfitted, const lvq::Samples<float>& x,
                        const std::vector<int>& y) {
    CAPTURE(unfitted.kind());
    const auto fit = [&](int threads, std::uint64_t seed) {
      auto model = unfitted.clone();
      model->fit(x, y, {.epochs = 1, .seed = seed, .threads = threads});
      return model;
    };
    const auto alone = fit(1, 1);
    CHECK(test::same_parameters(*alone, *fit(2, 1)));
    CHECK(test::same_parameters(*alone, *fit(16, 1)));
    CHECK_FALSE(test::same_parameters(*alone, *fit(2, 2)));
  };
  check(models::Glvq({.prototypes_per_class = 20}), data.x, data.y);
  check(models::Grlvq(), data.x, data.y);
  check(models::Gmlvq({.dissimilarity = {.rank = 16}}), data.x, data.y);
  check(models::LocalGmlvq({.dissimilarity = {.rank = 8}}), data.x, data.y);
  check(models::Gtlvq(
            {.prototypes_per_class = 2, .dissimilarity = {.tangents = 4}, .margin = lvq::BoundaryDistance{}}),
        data.x, data.y);
  check(models::RestrictedGtlvq({.dissimilarity = {.tangents = 12}}), data.x, data.y);
  check(models::Gmlvq(), data.x, data.y);
  check(models::CosineCbc({.structure = {.image = {12, 12, 1}},
                           .extractor = {lvq::layer::Convolution{4}, lvq::layer::Swish{}}}),
        images.x, images.y);
  check(models::EuclideanRecLvq({.encoder = {.units = 8}}), waves.x, waves.y);
}

TEST_CASE("several threads may predict with one model at once", "[training][threads]") {
  const auto data = test::blobs(600, 40);
  models::Gtlvq model({.prototypes_per_class = 2});
  model.fit(data.x, data.y, {.epochs = 1});
  std::array<std::vector<int>, 4> results;
  {
    std::vector<std::jthread> threads;
    threads.reserve(results.size());
    for (std::vector<int>& result : results) threads.emplace_back([&] { result = model.predict(data.x); });
  }
  for (const std::vector<int>& result : results) CHECK(result == model.predict(data.x, 1));
}

TEST_CASE("schedules set each step's factor", "[training]") {
  const auto data = test::blobs(30, 4);
  const auto factors = [&](const lvq::Schedule& schedule, double rate = 0.02) {
    return models::Glvq()
        .fit(data.x, data.y, {.epochs = 4, .learning_rate = rate, .schedule = schedule})
        .rate_factor;
  };
  CHECK(factors({})[2] == Approx(0.5));
  CHECK(factors(lvq::ConstantRate{}) == std::vector<double>{1, 1, 1, 1});
  CHECK(factors([](double done) { return 1 - done; }) == std::vector<double>{1, 0.75, 0.5, 0.25});
  CHECK(factors(lvq::Plateau{0.5, 1}, 1e-20) == std::vector<double>{1, 1, 0.5, 0.25});
}

TEST_CASE("early stopping restores the best epoch", "[training]") {
  const auto data = test::blobs(40, 20, 2, 0.2), held = test::blobs(100, 20, 2, 0.2, 2);
  models::LocalGmlvq model;
  const lvq::History history = model.fit(data.x, data.y, held.x, held.y, {.epochs = 200, .patience = 3});
  CHECK(history.epochs() == history.best_epoch.value_or(-9) + 4);
  CHECK(model.loss(held.x, held.y) ==
        Approx(*std::min_element(history.validation_loss.begin(), history.validation_loss.end())));
  CHECK(model.fit(data.x, data.y, {.epochs = 2, .validation_fraction = 0.25}).validation_accuracy.size() ==
        2);
}

TEST_CASE("a callback stops the run", "[training]") {
  const auto data = test::blobs(30, 4);
  const lvq::History history =
      models::Glvq().fit(data.x, data.y, {.on_epoch = [](const lvq::History& h) { return h.epochs() < 3; }});
  CHECK((history.interrupted && history.epochs() == 3));
}

TEST_CASE("frozen parameters stay, and rates are separate", "[training]") {
  const auto data = test::blobs(30, 4, 3, 1);
  models::Gmlvq start, model;
  start.fit(data.x, data.y, {.epochs = 0});
  model.fit(data.x, data.y, {.epochs = 3, .frozen = {lvq::Role::prototypes}});
  CHECK((model.prototypes() == start.prototypes() &&
         model.dissimilarity().matrix() != start.dissimilarity().matrix()));
  model.fit(data.x, data.y, {.epochs = 3, .frozen = {lvq::Role::metric}});
  CHECK((model.prototypes() != start.prototypes() &&
         model.dissimilarity().matrix() == start.dissimilarity().matrix()));
  model.fit(data.x, data.y, {.epochs = 3, .metric_rate = 1e-8});
  CHECK(test::difference(model.dissimilarity().matrix(), start.dissimilarity().matrix()) < 1e-6);
}

TEST_CASE("weights move the boundary, and a sample without weight changes nothing", "[training][faults]") {
  auto data = test::blobs(200, 2, 2, 1);
  const auto ones = [&](const lvq::FitOptions& options) {
    models::Glvq model;
    model.fit(data.x, data.y, options);
    const std::vector<int> predicted = model.predict(data.x);
    return std::count(predicted.begin(), predicted.end(), 1);
  };
  CHECK(ones({.epochs = 100, .class_weights = {{1, 100}}}) > ones({.epochs = 100}) + 10);
  std::vector<double> weights(200, 1);
  weights[0] = 0;
  models::Glvq clean, spoiled;
  clean.fit(data.x, data.y, {.epochs = 3, .sample_weights = weights});
  data.x(0, 0) = 1e6;
  spoiled.fit(data.x, data.y, {.epochs = 3, .sample_weights = weights});
  CHECK(test::same_parameters(clean, spoiled));
}

TEST_CASE("partial_fit learns from chunks, and the first fixes the classes and the scaling", "[training]") {
  models::Gmlvq model;
  Matrix<float> centre;
  for (std::uint64_t chunk = 0; chunk < 20; ++chunk) {
    const auto data = test::blobs(30, 5, 3, 2, chunk);
    model.partial_fit(data.x, data.y);
    if (chunk == 0) centre = model.input().center();
  }
  CHECK(model.input().center() == centre);
  CHECK(test::accuracy(model, test::blobs(200, 5, 3, 2, 77)) > 0.93);
  const auto more = test::blobs(8, 5, 4);
  CHECK_THROWS_WITH(model.partial_fit(more.x, more.y), contains("label 3"));
}

TEST_CASE("augmentation shifts by whole pixels and turns about the centre", "[training]") {
  const lvq::ImageShape shape = {9, 9, 2};
  Matrix<float> image = Matrix<float>::Zero(1, shape.size()), out = image;
  image(0, (4 * 9 + 4) * 2 + 1) = 1;
  std::set<Index> places;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    lvq::Augmentation{shape, 1, 0}.apply(image.data(), out.data(), lvq::Random(seed));
    places.insert(std::find(out.data(), out.data() + out.size(), 1.0F) - out.data());
    lvq::Augmentation{shape, 0, 90}.apply(image.data(), out.data(), lvq::Random(seed));
    CHECK(out(0, 81) == Approx(1).margin(1e-3));
  }
  CHECK(places == std::set<Index>{61, 63, 65, 79, 81, 83, 97, 99, 101});
}

TEST_CASE("mirroring swaps left and right half of the time, and keeps the channels' order", "[training]") {
  const std::vector<float> image = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12},
                           mirrored = {5, 6, 3, 4, 1, 2, 11, 12, 9, 10, 7, 8};
  std::map<std::vector<float>, int> seen;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    std::vector<float> out(12);
    lvq::Augmentation{.image = {2, 3, 2}, .mirror = true}.apply(image.data(), out.data(), lvq::Random(seed));
    ++seen[out];
  }
  CHECK(seen[image] + seen[mirrored] == 200);
  CHECK(std::abs(seen[mirrored] - 100) < 25);
}

TEST_CASE("a turned image equals bilinear interpolation", "[training]") {
  const lvq::ImageShape shape = {11, 19, GENERATE(1, 3)};
  Matrix<float> ramp(1, shape.size()), out = ramp;  // linear in x, so that interpolation is exact
  for (Index j = 0; j < shape.size(); ++j)
    ramp(j) = static_cast<float>(j / shape.channels % 19 - 9 + j % shape.channels);
  test::with_each_instruction_set([&] {
    lvq::Augmentation{shape, 0, 40}.apply(ramp.data(), out.data(), lvq::Random(3));
    const auto at = [&](Index y, Index x) { return out(((y + 5) * 19 + x + 9) * shape.channels); };
    const float cosine = at(0, 1), sine = at(1, 0);
    CHECK((std::hypot(cosine, sine) == Approx(1).margin(1e-3) && std::abs(sine) > 0.02));
    for (Index j = 0; j < 209; ++j) {
      const Index y = j / 19 - 5, x = j % 19 - 9;
      CHECK(at(y, x) ==
            Approx(std::clamp(cosine * static_cast<float>(x) + sine * static_cast<float>(y), -9.0F, 9.0F))
                .margin(2e-3));
    }
  });
}

}  // namespace loop_test
