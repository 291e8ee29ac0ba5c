#include <span>

#include "support/zoo.hpp"

namespace refusals_test {

using lvq::Index;

TEST_CASE("a fit that ends well above its start has diverged, and leaves the model as it was",
          "[training][faults][large]") {
  const auto data = test::blobs(90, 5);
  for (const auto& model : test::vector_models<float>()) {
    CAPTURE(model->kind());
    model->fit(data.x, data.y, {.epochs = 1});
    const auto before = model->clone();
    CHECK_THROWS_AS(model->fit(data.x, data.y, {.epochs = 5, .learning_rate = 100}), lvq::DivergenceError);
    CHECK(test::same_parameters(*model, *before));
  }
}

TEST_CASE("absurd sizes are refused before anything is allocated", "[training][faults]") {
  const auto data = test::blobs(30, 4);
  const auto refused = [&](auto model) { CHECK_THROWS_AS(model.fit(data.x, data.y), lvq::OptionError); };
  refused(models::Glvq({.prototypes_per_class = Index{1} << 40}));
  refused(models::Gmlvq({.dissimilarity = {.rank = Index{1} << 40}}));
  refused(models::Gtlvq({.dissimilarity = {.tangents = Index{1} << 40}}));
  refused(models::CosineCbc({.structure = {.components = Index{1} << 40}}));
  refused(models::EuclideanRecLvq({.encoder = {.units = Index{1} << 30}}));
}

TEST_CASE("a run is resumed on its own data only", "[training][faults]") {
  auto data = test::blobs(40, 4);
  models::Gmlvq model;
  model.fit(data.x, data.y, {.epochs = 6, .on_epoch = [](const lvq::History& h) { return h.epochs() < 2; }});
  auto relabelled = data, changed = data;
  std::swap(relabelled.y[0], relabelled.y[1]);
  changed.x(7, 2) += 0.01F;
  CHECK_THROWS_WITH(model.resume(relabelled.x, relabelled.y, {.epochs = 6}), contains("have changed"));
  CHECK_THROWS_WITH(model.resume(changed.x, changed.y, {.epochs = 6}), contains("have changed"));
  CHECK(model.resume(data.x, data.y, {.epochs = 6}).epochs() == 6);
}

TEST_CASE("partial_fit learns a class that its first chunk lacked", "[training][faults]") {
  const auto data = test::blobs(150, 5, 3, 3);
  lvq::List<Index> first = lvq::detail::indices(150);
  std::erase_if(first, [](Index i) { return i % 3 == 2; });
  for (const auto& model : test::vector_models<float>()) {
    CAPTURE(model->kind());
    model->partial_fit(lvq::select_rows(data.x, first), lvq::select_rows(data.y, first),
                       {.classes = {0, 1, 2}});
    const std::vector<int> early = model->predict(data.x);
    CHECK(std::count(early.begin(), early.end(), 2) == 0);
    for (int chunk = 0; chunk < 5; ++chunk) model->partial_fit(data.x, data.y);
    CHECK(test::accuracy(*model, data) > 0.9);
  }
}

TEST_CASE("a chunk that fails leaves the model as it was", "[training]") {
  const auto data = test::blobs(60, 5);
  models::Gmlvq model, twin;
  for (auto* each : {&model, &twin}) each->partial_fit(data.x, data.y);
  const auto fails = [](const lvq::Progress& /*progress*/) -> bool { throw std::runtime_error("stop"); };
  CHECK_THROWS_WITH(model.partial_fit(data.x, data.y, {.on_step = fails}), "stop");
  for (auto* each : {&model, &twin}) each->partial_fit(data.x, data.y);
  CHECK(test::same_parameters(model, twin));
}

TEST_CASE("labels may come as people have them", "[training]") {
  const auto data = test::blobs(30, 4, 2);
  const Eigen::VectorXi vector = Eigen::Map<const Eigen::VectorXi>(data.y.data(), 30);
  std::vector<std::string> texts;
  for (const int label : data.y) texts.emplace_back(label == 0 ? "ill" : "well");
  models::Glvq plain, other;
  plain.fit(data.x, data.y, {.epochs = 2});
  for (const lvq::Labels& y : {lvq::Labels(vector), lvq::Labels(std::span(data.y)), lvq::Labels(texts)}) {
    other.fit(data.x, y, {.epochs = 2});
    CHECK(test::same_parameters(plain, other));
  }
  CHECK(other.predict_names(data.x) == texts);
  CHECK_THROWS_AS(other.fit(data.x, std::vector<double>(30, 0.5)), lvq::DataError);
}

}  // namespace refusals_test
