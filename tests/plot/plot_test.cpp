// That whole reports are well-formed XML is tested with the program, in programs/test_report.py.

#include "lvq/plot/report.hpp"
#include "support/zoo.hpp"

namespace plot_test {

namespace plot = lvq::plot;
namespace detail = lvq::plot::detail;

TEST_CASE("names stay text", "[plot]") {
  CHECK(detail::escaped("<a href='x'>&\"\x01\xCE\xB2") ==
        "&#60;a href=&#39;x&#39;&#62;&#38;&#34;\xEF\xBF\xBD\xCE\xB2");
  CHECK(detail::escaped("a\xFF") == "a\xEF\xBF\xBD");
  CHECK(detail::shortened("\xCE\xB1\xCE\xB2\xCE\xB3\xCE\xB4\xCE\xB5\xCE\xB6", 30) ==
        "\xCE\xB1\xE2\x80\xA6\xCE\xB6");
}

TEST_CASE("ticks are round numbers inside the range", "[plot]") {
  const auto texts = [](const detail::Axis& axis) {
    std::string all;
    for (const auto& mark : axis.marks(6)) all += mark.second + ' ';
    return all;
  };
  CHECK(texts({{-0.03, 1.02}}) == "0 0.2 0.4 0.6 0.8 1 ");
  CHECK(texts({{0.9, 3.1}, "", true}) == "1 2 3 ");
  CHECK(texts({{10000.01, 10000.29}}) == "10000.05 10000.1 10000.15 10000.2 10000.25 ");
}

TEST_CASE("a chart puts values where its axes say", "[plot]") {
  detail::Svg svg(200);
  detail::Chart(svg, {50, 10, 100, 80}, {{0, 10}}, {{-1, 1}}).line({0, 2.5, 10}, {-1, 0.5, 1}, {});
  CHECK_THAT(svg.finish("", "").svg, contains(R"(points="50,90 75,30 150,10")"));
}

TEST_CASE("a ROC curve is cut where it leaves the corner", "[plot]") {
  const lvq::Curve part = detail::corner_of({{0, 0.25, 1}, {0, 1, 1}}, 0.5);
  CHECK(part.x == std::vector{0.125, 0.25, 0.25, 0.5});
  CHECK(part.y == std::vector{0.5, 1.0, 1.0, 1.0});
}

TEST_CASE("values outside an image's range are marked, and images are embedded as PNG", "[plot]") {
  const detail::Bitmap bitmap = detail::photograph(lvq::RowVector<double>{{-1, 0, 1, 2}}, {1, 4, 1});
  CHECK(bitmap == detail::Bitmap{{0x2F7BFFU, 0x000000U, 0xFFFFFFU, 0xE01010U}});
  CHECK(detail::data_uri(bitmap).starts_with("data:image/png;base64,iVBORw0KGgo"));
  CHECK(detail::base64("light w") == "bGlnaHQgdw==");
}

TEST_CASE("pictures carry the analyses' values", "[plot]") {
  const auto data = test::blobs(90, 4, 3, 0.8);
  models::Gmlvq model;
  model.fit(data.x, data.y, {.epochs = 5});
  model.description() = {.class_names = {"a", "b", "c"}, .feature_names = {"p", "q", "r", "s"}};
  const plot::Subject subject(model, data.x, data.y);
  const lvq::Evaluation e = lvq::evaluate(model, data.x, data.y);
  CHECK_THAT(plot::confusion_matrix(subject, e).svg,
             contains(lvq::detail::concat("<title>b, c: ", e.confusion(1, 2), '<')));
  CHECK_THAT(plot::roc_curves(subject, e).svg,
             contains(">a: " + detail::fixed(e.classes[0].auc.value_or(0), 3)));
  CHECK_THAT(plot::margin_histogram(subject).svg,
             contains(lvq::detail::concat('>', 90 - e.confusion.trace(), " wrong</text>")));
  const auto relevances = lvq::relevances(model, data.x);
  CHECK_THAT(plot::ranked_relevances(relevances).svg,
             contains("<title>r: " + detail::number(relevances[0].diagonal[2])));
  CHECK_THAT(plot::relevance_matrix(relevances[0]).svg,
             contains("<title>p, s: " + detail::number(relevances[0].matrix(0, 3))));
  const lvq::ColumnRelevances columns = lvq::column_relevances(model);
  CHECK_THAT(plot::ranked_relevances(columns, model.class_names()).svg,
             contains("<title>r: " + detail::number(100 * columns.shares[2])));
  CHECK_THAT(plot::projection(subject, relevances[0]).svg, contains("direction 2"));
  CHECK_THAT(plot::principal_projection(subject).svg, contains("principal direction 2"));
  const auto fresh = test::blobs(90, 4, 3, 0.8, 2);
  CHECK_THAT(plot::report(plot::Subject(model, fresh.x, fresh.y)),
             contains("<dt>Accuracy</dt><dd>" + detail::percent(test::accuracy(model, fresh))));
  CHECK_THROWS_WITH(plot::report(subject, "", lvq::assess(model, fresh.x.topRows(3), {0, 1, 2})),
                    contains("other samples"));
  CHECK_THROWS_WITH(plot::latent_space(subject), contains("has no latent space"));
}

TEST_CASE("a class keeps its colour, whatever its place in a legend", "[plot]") {
  auto data = test::blobs(90, 4, 3, 0.5);
  for (lvq::Index i = 0; i < 90; i += 3)
    data.x(i, 0) += 9;  // the first class gets the best curve, which is listed last
  models::Glvq model;
  model.fit(data.x, data.y, {.epochs = 5, .pull = 0});
  const plot::Subject subject(model, data.x, data.y);
  const auto colour_before = [](const std::string& svg, const std::string& text) {
    return svg.substr(svg.find("fill=", svg.rfind("<circle", svg.rfind(text))) + 6, 7);
  };
  const std::string first = detail::hex(detail::category(0));
  CHECK(colour_before(plot::roc_curves(subject, lvq::evaluate(model, data.x, data.y)).svg, ">0: ") == first);
  CHECK(colour_before(plot::projection(subject).svg, ">0</text>") == first);
  CHECK_THAT(plot::prototype_profiles(subject).svg, contains(first));
}

TEST_CASE("the metric of images is drawn as images", "[plot]") {
  const auto data = test::strokes(30, {4, 4, 1});
  models::Gmlvq model({.image = {4, 4, 1}});
  model.fit(data.x, data.y, {.epochs = 2});
  const plot::Figure figure =
      plot::relevance_images(plot::Subject(model, data.x, data.y), lvq::relevances(model, data.x));
  CHECK_THAT(figure.svg, contains("direction 9") && contains("data:image/png"));
}

TEST_CASE("a report needs neither every class, nor a right prediction, nor a finished epoch", "[plot]") {
  const lvq::ImageShape shape = {4, 4, 1};
  const auto data = test::strokes(12, shape);
  const bool images = GENERATE(false, true);
  std::vector<std::unique_ptr<lvq::Model<float>>> all;
  for (auto& model : test::vector_models<float>()) all.push_back(std::move(model));
  all.push_back(models::CosineCbc({.structure = {.image = shape, .patch = {2, 2}}}).clone());
  all.push_back(models::EuclideanRecLvq({.encoder = {.units = 2, .latent = 1}, .channels = 4}).clone());
  for (const auto& model : all) {
    CAPTURE(model->kind());
    model->fit(data.x, data.y, {.epochs = 0});
    model->description().image = images ? shape : lvq::ImageShape{};
    const std::string page = plot::report(plot::Subject(*model, data.x.topRows(2), {0, 8}));
    CHECK_THAT(page, contains("Confusion matrix") && !contains("\"nan") && !contains("nan\"") &&
                         !contains("Learning curves"));
  }
}

}  // namespace plot_test
