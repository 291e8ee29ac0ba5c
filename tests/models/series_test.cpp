#include "support/series.hpp"
#include "lvq/analysis/explanation/rows.hpp"
#include "lvq/analysis/validation/calibration.hpp"
#include "lvq/catalog.hpp"
#include "lvq/checks.hpp"
#include "support/zoo.hpp"

namespace series_test {

using lvq::EncoderKind, lvq::Index, lvq::Matrix;
using Model = models::EuclideanRecLvq;

/// Each encoder, small.
lvq::EncoderOptions small(EncoderKind kind) {
  if (kind == EncoderKind::convolution)
    return {.kind = kind, .layers = 2, .latent = 8, .filters = 8, .stride = 2};
  if (kind == EncoderKind::filters) return {.kind = kind, .filters = 160};
  return {.units = 6, .filters = 8, .stride = 6};
}

lvq::FitOptions brief(EncoderKind kind) {
  if (kind == EncoderKind::filters) return {};
  return {.epochs = 20, .batch_size = 8, .learning_rate = 0.1};
}

TEST_CASE("every encoder finds a planted motif, and the explanation marks it", "[series]") {
  const EncoderKind kind = GENERATE(EncoderKind::convolution, EncoderKind::filters, EncoderKind::recurrent);
  CAPTURE(kind);
  const auto data = test::motifs(24, 48, 2, 1, 12), fresh = test::motifs(30, 48, 2, 2, 12);
  Model model({.encoder = small(kind)});
  model.fit(data.x, data.y, brief(kind));
  CHECK(test::accuracy(model, fresh) > 0.9);
  for (Index i = 0; i < 2; ++i) {
    const lvq::SeriesExplanation<float> why = lvq::explain_series(model, lvq::Samples<float>(fresh.x)[i]);
    const Index place = fresh.places[i], end = place + test::Motifs::width;
    CHECK((why.label == i && why.runner_up_label == 1 - i && why.distance < why.runner_up_distance));
    CHECK((why.sample == fresh.x[i] && why.prototype == model.prototypes()[why.winner]));
    double inside = 0, all = 0;
    for (Index t = 0; t < fresh.x.length(i); ++t) {
      all += std::max(why.shares.data()[t], 0.0);
      if (t >= place && t < end) inside += std::max(why.shares.data()[t], 0.0);
    }
    CHECK(all == Approx(1));
    CHECK(inside > 0.6);
    REQUIRE(!why.stretches.empty());
    CHECK((why.stretches[0].begin >= place - 3 && why.stretches[0].end <= end + 3));
  }
  const lvq::RowExplanation row =
      lvq::explain_rows(model, lvq::Samples<float>(fresh.x).slice(0, 2), {.reasons = 1})[1];
  REQUIRE((row.label == 1 && row.stretches.size() == 1 && row.margin > 0));
  CHECK(std::abs(row.stretches[0].begin - fresh.places[1]) < test::Motifs::width);
  CHECK_THROWS_WITH(lvq::explain_series(model, fresh.x), contains("one sample"));
}

TEST_CASE("every encoder takes channels, any lengths and gaps, and passes the battery", "[series]") {
  const EncoderKind kind = GENERATE(EncoderKind::convolution, EncoderKind::filters, EncoderKind::recurrent);
  CAPTURE(kind);
  auto data = test::waves(12);
  const float gap = lvq::gap<float>();
  data.x.push_back(Matrix<float>{{-1, gap}, {gap, gap}, {1, gap}});
  data.x.push_back(Matrix<float>{{1, 0}});
  data.y.insert(data.y.end(), {0, 1});
  const Model unfitted({.prototypes_per_class = 2, .encoder = small(kind), .gaps = true});
  const lvq::FitOptions options = {.epochs = 2, .batch_size = 8};
  CHECK_NOTHROW(lvq::check::model<float>(unfitted, data.x, data.y, options));

  Model whole = unfitted, stopped = unfitted, loaded;
  whole.fit(data.x, data.y, options);
  lvq::FitOptions stopping = options;
  stopping.on_step = [](const lvq::Progress& progress) { return progress.step < 1; };
  stopped.fit(data.x, data.y, stopping);
  loaded.from_record(stopped.to_record(true));
  loaded.resume(data.x, data.y, options);
  CHECK(test::same_parameters(loaded, whole));
}

TEST_CASE("the options and the data choose the encoder", "[series]") {
  const auto settled = [](const lvq::EncoderOptions& given, Index count, Index steps) {
    return lvq::SeriesEncoder<float>::resolved(given, {count, 2, steps, steps, steps});
  };
  CHECK(settled({}, 100, 50).kind == EncoderKind::convolution);
  CHECK(settled({}, 500, 50).kind == EncoderKind::recurrent);
  CHECK(settled({.latent = 2}, 100, 50).kind == EncoderKind::recurrent);
  CHECK(settled({.cell = lvq::Cell::gru}, 100, 50).stride == 1);
  CHECK(settled({.cell = lvq::Cell::gru}, 100, 2000).stride == 40);
  CHECK_THROWS_WITH(settled({.kind = EncoderKind::filters, .units = 4}, 100, 50),
                    contains("`units` does not apply"));
  CHECK_THROWS_WITH(settled({.units = 4, .filters = 4}, 100, 50), contains("`stride`"));
  const auto data = test::motifs(4, 20);
  CHECK_THROWS_WITH(
      Model({.encoder = small(EncoderKind::filters), .prototype_lengths = {5}}).fit(data.x, data.y),
      contains("`prototype_lengths`"));
  CHECK_THROWS_WITH(models::Glvq().fit(data.x, data.y, {.augmentation = {.series = {.gain = 0.1}}}),
                    contains("series"));
}

TEST_CASE("series of one length are the same as sequences and as rows", "[series]") {
  const auto data = test::motifs(12, 20);
  const Matrix<float> rows = data.x.steps().reshaped(20).copy();
  for (const auto& model :
       {Model({.encoder = small(EncoderKind::filters)}).clone(), models::Glvq().clone()}) {
    model->fit(rows, data.y, {.epochs = 1});
    const Matrix<float> costs = model->costs(rows);
    model->fit(data.x, data.y, {.epochs = 1});
    CHECK((model->costs(data.x) == costs && model->predict(data.x) == model->predict(rows)));
  }
}

TEST_CASE("fixed filters show training series, and give honest probabilities", "[series]") {
  auto data = test::motifs(24, 30, 3);
  Model model({.prototypes_per_class = 2, .encoder = small(EncoderKind::filters)});
  model.fit(data.x, data.y);
  CHECK(model.provenance().held_out_accuracy > 0.9);
  const lvq::Sequences<float> shown = model.prototypes();
  for (Index k = 0; k < 6; ++k) {
    Index matches = 0;
    for (Index i = k / 2; i < 24; i += 3) matches += test::difference(shown[k], data.x[i]) < 1e-5 ? 1 : 0;
    CHECK((matches == 1 && shown[k] != shown[k ^ 1]));
  }

  SECTION("twins with labels that mean nothing") {
    lvq::List<Index> twice;
    for (Index i = 0; i < 48; ++i) twice.push_back(i / 2);
    for (Index i = 0; i < 24; ++i) data.y.data()[i] = static_cast<int>(i / 3 % 2);
    model.fit(lvq::select_rows(data.x, twice), lvq::select_rows(data.y, twice));
    CHECK(model.provenance().held_out_accuracy < 0.7);
    CHECK(lvq::class_probabilities(model, test::motifs(10, 30, 3, 2).x).maxCoeff() < 0.8);
  }
}

TEST_CASE("the maps of several blocks average to one that classifies", "[series]") {
  auto data = test::motifs(25, 30);
  data.y.back() = 2;  // too rare for every block
  const lvq::detail::LabelledRows<float> rows = {data.x, std::vector<Index>(data.y.begin(), data.y.end())};
  lvq::FilterEncoder<float> encoder;
  encoder.configure({.filters = 160, .span = 30}, 1, 3);
  CHECK(lvq::detail::FilterStarter<float>::run(encoder, rows, data.x, lvq::Random(1), 10).rows.size() == 9);
  Matrix<float> features(1, encoder.features()), latent(1, 3);
  for (Index i = 0; i < 25; ++i) {
    encoder.measure(data.x.steps(i), features.data());
    encoder.map(features, latent);
    CHECK(latent(data.y.data()[i]) == latent.maxCoeff());
  }
}

TEST_CASE("fixed filters learn a class that comes in a later chunk", "[series]") {
  const auto early = test::motifs(12, 30), late = test::motifs(18, 30, 3, 2);
  Model model({.encoder = small(EncoderKind::filters)});
  model.partial_fit(early.x, early.y, {.classes = {0, 1, 2}});
  model.partial_fit(late.x, late.y, {.epochs = 10, .batch_size = 3});
  CHECK(test::accuracy(model, test::motifs(30, 30, 3, 3)) > 0.85);
  CHECK(model.predict(model.prototypes()) == std::vector{0, 1, 2});
}

TEST_CASE("series are not stretched where the pitch tells the class", "[series]") {
  lvq::Random random(1);
  lvq::Sequences<float> x;
  lvq::List<Index> classes;
  for (Index i = 0; i < 16; ++i) {
    Matrix<float> wave = 0.1F * random.normal<float>(80, 1);
    const double phase = random.uniform(0, 7), pace = i % 2 == 0 ? 1 : 1.02;
    for (Index t = 0; t < 80; ++t)
      wave(t) += static_cast<float>(std::sin(phase + pace * static_cast<double>(t)));
    x.push_back(wave);
    classes.push_back(i % 2);
  }
  const lvq::SeriesAugmentation found = lvq::detail::harmless_augmentation<float>(
      {x, classes}, [&](const lvq::List<Index>& rows) { return select_rows(x, rows); }, 2, random);
  CHECK((found.stretch == 0 && found.slide > 0));
}

TEST_CASE("auto keeps the filters on series, unless a rival is clearly better", "[series][catalog][large]") {
  const auto data = test::motifs(12, 20);
  const lvq::Trained<float> usual = lvq::Recipe<float>("auto").fit(data.x, data.y);
  CHECK(dynamic_cast<const Model&>(*usual.model).encoder().kind == EncoderKind::filters);
  CHECK(usual.model->has_probabilities());

  lvq::detail::Duel duel;
  for (int i = 0; i < 6; ++i) duel.add(1);
  CHECK((!duel.clear() && duel.hopeless({}) && !duel.hopeless({1, 1})));

  // The label is in the small difference of two of many channels, which few filters see.
  Matrix<float> rows = lvq::Random(1).normal<float>(100, 12);
  std::vector<int> y;
  for (Index i = 0; i < rows.rows(); ++i) {
    y.push_back(static_cast<int>(i % 2));
    rows(i, 0) = 0.6F * rows(i, 5) - 0.3F * rows(i, 10) + 0.2F * static_cast<float>(i % 2);
  }
  const lvq::Trained<float> linear =
      lvq::Recipe<float>("auto", {{"channels", 4.0}, {"epochs", 60.0}}).fit(rows, y);
  CHECK(linear.model->kind() == "lvq/quadratic");
  CHECK((linear.candidates.size() > 1 && linear.candidates[0].model == "gmlvq"));
}

}  // namespace series_test
