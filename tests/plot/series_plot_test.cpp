#include "lvq/plot/series.hpp"
#include "support/series.hpp"
#include "support/zoo.hpp"

namespace series_plot_test {

TEST_CASE("a series is drawn beside its prototype, with its stretches shaded", "[plot][series]") {
  const auto data = test::motifs(8, 30);
  models::EuclideanRecLvq model({.encoder = {.kind = lvq::EncoderKind::filters, .filters = 64}});
  model.fit(data.x, {data.y, {"<wave>", "zigzag"}});
  const auto why = lvq::explain_series(model, lvq::Samples<float>(data.x)[0]);
  const lvq::plot::Figure figure = lvq::plot::series_explanation(model, why);
  CHECK(figure.title == "Why <wave> and not zigzag");
  CHECK_THAT(figure.svg, contains("The prototype of &#60;wave&#62;"));
  std::size_t shaded = 0;
  for (std::size_t at = 0; (at = figure.svg.find("<polygon", at + 1)) != std::string::npos;) ++shaded;
  CHECK((shaded > 0 && shaded == 2 * why.stretches.size()));
}

}  // namespace series_plot_test
