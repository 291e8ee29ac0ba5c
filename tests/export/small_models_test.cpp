#include "export/harness.hpp"
#include "lvq/catalog.hpp"

namespace export_test {

TEST_CASE("the size that the search assumes is the export's own", "[c_export][catalog]") {
  auto table = test::blobs(200, 9, 3, 0.5);
  table.x.col(0) *= 1000;
  const auto images = test::strokes(200, {6, 6, 1});
  for (const bool pixels : {false, true}) {
    const lvq::ToyData<float>& data = pixels ? images : table;
    lvq::Settings own;
    if (pixels) own["image"] = std::vector<double>{6, 6, 1};
    const Index most = pixels ? 1500 : 600;
    std::set<std::string> families;
    for (const auto& ladder : lvq::detail::SmallModels<float>(most, data.x, data.y, own, {}).ladders()) {
      lvq::Candidate largest = ladder.rungs.back();
      CAPTURE(pixels, largest.text(), largest.size);
      largest.settings.insert(own.begin(), own.end());
      const auto model = lvq::make_model(largest.model, largest.settings);
      model->fit(data.x, data.y, {.epochs = 2, .pull = 4, .costs = {{0, 2.0}}});
      const auto bytes =
          static_cast<double>(lvq::CExport(*model, {.precision = Precision::int8}).size().bytes);
      CHECK((largest.size <= static_cast<double>(most) && bytes <= largest.size &&
             bytes >= 0.9 * largest.size - 20));
      families.insert(largest.model);
    }
    CHECK(families.size() == 4);
  }
}

TEST_CASE("more bytes buy a better model, and too few are refused", "[c_export][catalog]") {
  const auto data = lvq::spiral<float>(300, 1), fresh = lvq::spiral<float>(300, 2);
  const auto accuracy_within = [&](double bytes) {
    const lvq::Recipe<float> recipe("auto", {{"max-model-bytes", bytes}, {"epochs", 20.0}, {"pull", 0.25}});
    const lvq::CExport device(*recipe.fit(data.x, data.y).model, {.precision = Precision::int8});
    CHECK(static_cast<double>(device.size().bytes) <= bytes);
    return device.check(fresh.x, fresh.y).accuracy.value();
  };
  CHECK(accuracy_within(400) > accuracy_within(60) + 0.1);
  CHECK_THROWS_WITH(accuracy_within(10), contains("the smallest model"));
}

}  // namespace export_test
