#include "lvq/catalog.hpp"

#include "lvq/analysis/toy_data.hpp"
#include "lvq/checks.hpp"
#include "lvq/gmlvq.hpp"
#include "support/zoo.hpp"

namespace catalog_test {

using Recipe = lvq::Recipe<float>;

TEST_CASE("every model of the catalog passes the battery, and opens by its kind", "[catalog]") {
  const auto data = test::blobs(30, 6);
  for (const lvq::detail::Variant<float>& variant : lvq::detail::variants<float>()) {
    const auto model = variant.make({}, false);
    CAPTURE(model->kind());
    CHECK_NOTHROW(lvq::check::model(*model, data.x, data.y, {.epochs = 1, .pull = 1, .calibrate = false}));
    model->fit(data.x, data.y, {.epochs = 0});
    CHECK(lvq::model_from(model->to_record())->kind() == model->kind());
  }
}

TEST_CASE("the catalog and the plain type give the same model", "[catalog]") {
  auto data = test::blobs(60, 5);
  data.x.col(0) *= 1000;
  lvq::Gmlvq<float> plain({.prototypes_per_class = 2, .dissimilarity = {.rank = 3}});
  plain.fit(data.x, data.y, {.epochs = 5, .seed = 3});
  const Recipe recipe("gmlvq", {{"prototypes", 2.0}, {"rank", 3.0}, {"epochs", 5.0}, {"seed", 3.0}});
  CHECK(recipe.fit(data.x, data.y).model->costs(data.x) == plain.costs(data.x));
}

TEST_CASE("every option has help, and a setting without use or out of range is refused", "[catalog]") {
  for (const std::string& name : lvq::model_names()) {
    for (const lvq::OptionInfo& option : Recipe::options(name)) {
      CAPTURE(name, option.flag);
      CHECK(!option.help.empty());
    }
  }
  CHECK_THROWS_WITH(lvq::make_model("glvq", {{"rank", 2.0}}), contains("`rank` does not apply"));
  CHECK_THROWS_WITH(lvq::make_model("gmlvq", {{"rank", 0.0}}), contains("`rank` must be >= 1"));
  CHECK_THROWS_WITH(Recipe("auto", {{"tangents", 2.0}}), contains("name a `model`"));
  CHECK_THROWS_AS(Recipe("forest"), lvq::OptionError);
}

TEST_CASE("auto stays simple where that is enough, and grows where it is not", "[catalog][large]") {
  const Recipe recipe("auto", {{"epochs", 30.0}});
  const auto plain = test::blobs(120, 4, 2, 0.7);
  const lvq::Trained<float> simple = recipe.fit(plain.x, plain.y);
  CHECK(dynamic_cast<const lvq::VectorModel<float>&>(*simple.model).prototypes().rows() == 2);
  CHECK(simple.candidates.size() > 2);

  const auto curved = lvq::spiral<float>(150, 1), fresh = lvq::spiral<float>(300, 2);
  const auto grown = recipe.fit(curved.x, curved.y).model;
  CHECK(test::accuracy(*grown, fresh) > 0.9);
  const test::PretendCores cores(16);
  CHECK(test::same_parameters(*grown, *recipe.fit(curved.x, curved.y).model));
}

TEST_CASE("auto keeps to a budget, can be stopped and resumed, and is GTLVQ on images", "[catalog]") {
  const auto data = test::blobs(60, 4);
  CHECK(Recipe("auto", {{"epochs", 5.0}, {"budget", 1e-6}}).fit(data.x, data.y).candidates.size() == 1);
  const Recipe recipe("auto", {{"epochs", 5.0}});
  auto stopped = recipe.fit(data.x, data.y, {.threads = 1, .on_search = [](double) { return false; }}).model;
  REQUIRE(stopped->history().interrupted);
  CHECK(test::same_parameters(*recipe.resume(std::move(stopped), data.x, data.y).model,
                              *recipe.fit(data.x, data.y).model));
  const auto images = test::strokes(30, {5, 5, 1});
  const Recipe on_images("auto", {{"epochs", 1.0}, {"image", std::vector<double>{5, 5}}});
  CHECK(on_images.fit(images.x, images.y).model->kind() == "lvq/tangent");
}

struct WrongSlope {
  lvq::Squashed operator()(double x) const { return {x * x, x}; }
};

TEST_CASE("the battery passes the library's policies, and names what is wrong with another", "[checks]") {
  CHECK_NOTHROW(lvq::check::squashing(lvq::Sigmoid{}));
  CHECK_NOTHROW(lvq::check::margin(lvq::Likelihood{.mixture = true}));
  CHECK_NOTHROW(lvq::check::optimizer(lvq::Sgd{}));
  CHECK_NOTHROW(lvq::check::dissimilarity<lvq::Minkowski<double>>({lvq::infinity, 0.2}));
  CHECK_THROWS_WITH(lvq::check::squashing(WrongSlope{}), contains("finite differences"));
}

}  // namespace catalog_test
