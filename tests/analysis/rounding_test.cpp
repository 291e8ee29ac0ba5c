// Certificates where rounding is at its worst: wide, flat samples, and columns of very different spreads.

#include "lvq/analysis/robustness/certify.hpp"
#include "support/zoo.hpp"

namespace rounding_test {

using lvq::Index, lvq::Norm;
using Matrix = lvq::Matrix<float>;

/// Flat images between and around two bright prototypes. Along that line, the label's first change is known.
template <class M>
void check_flat_images(Index features, float grey, typename M::Options options) {
  CAPTURE(features, grey);
  Matrix prototypes(16, features);
  for (Index k = 0; k < 16; ++k) {
    prototypes.row(k).setConstant(k < 14 ? 0.02F * static_cast<float>(k)
                                         : grey + 0.008F * static_cast<float>(k - 14));
    options.initial_labels.push_back(static_cast<int>(k));
  }
  options.initial_prototypes = prototypes;
  M model(options);
  model.fit(prototypes, options.initial_labels, {.epochs = 0});
  Matrix x(21, features);
  for (Index i = 0; i < x.rows(); ++i) x.row(i).setConstant(grey - 0.0021F + 0.0006F * static_cast<float>(i));
  const lvq::List<int> labels = model.predict(x);
  const lvq::List<double> radius = lvq::certify(model, x, labels).radius;
  for (Index i = 0; i < x.rows(); ++i) {
    const double beyond = x(i, 0) - (grey + 0.004);
    CHECK(labels[i] == (beyond < 0 ? 14 : 15));
    const double truth = std::abs(beyond) * std::sqrt(static_cast<double>(features));
    CHECK((radius[i] <= truth * 1.001 && radius[i] >= truth * 0.99));
  }
}

TEST_CASE("labels and radii of wide, flat images are right", "[certificates][faults]") {
  const float grey = GENERATE(0.8F, 0.91F, 0.99F);
  check_flat_images<models::Glvq>(12288, grey, {});
  check_flat_images<models::Grlvq>(4096, grey, {.scaling = lvq::Scaling::none});
  check_flat_images<models::Grlvq>(8200, grey, {.scaling = lvq::Scaling::none});
  check_flat_images<models::Gmlvq>(4096, grey, {.dissimilarity = {.rank = 2}});
}

TEST_CASE("on wide ramps every model picks the plain formula's winner, and keeps it within its radius",
          "[certificates][faults]") {
  constexpr Index features = 1500;
  Matrix x(24, features);
  std::vector<int> y;
  lvq::Random random(1);
  for (Index i = 0; i < x.rows(); ++i) {
    y.push_back(static_cast<int>(i % 3));
    const double level =
        (i % 3 == 0 ? 0.1 : 0.9 + 0.004 * static_cast<double>(i % 3)) + 0.001 * random.normal();
    for (Index j = 0; j < features; ++j)
      x(i, j) = static_cast<float>(level + 1e-4 * static_cast<double>((i * j) % 7));
  }
  const auto zoo = test::vector_models<float>(1, lvq::Scaling::none);
  for (const std::size_t which : {0U, 1U, 3U, 4U, 6U, 8U, 9U, 10U}) {  // all but those of full rank
    lvq::VectorModel<float>& model = *zoo[which];
    CAPTURE(model.kind());
    model.fit(x, y, {.epochs = 0});
    const lvq::List<int> labels = model.predict(x);
    const lvq::List<double> radius = lvq::certify(model, x, labels).radius;
    for (const double sign : {-1.0, 1.0}) {
      Matrix moved = x;
      for (Index i = 0; i < x.rows(); ++i)
        moved.row(i).array() +=
            static_cast<float>(sign * std::max(0.0, std::min(radius[i], 99.0) / std::sqrt(features) - 1e-7));
      CHECK(model.predict(moved) == labels);
    }
  }
}

TEST_CASE("a narrow column does not shorten a radius along a wide one", "[certificates][faults]") {
  const Norm norm = GENERATE(Norm::euclidean, Norm::maximum);
  const Matrix x{{-5000, -2}, {-5000, 2}, {5000, -2}, {5000, 2}}, sample{{3000, 0}};
  models::Glvq model;
  model.fit(x, {0, 0, 1, 1}, {.epochs = 0});
  const lvq::Certificates proved = lvq::certify(model, sample, {1}, {.norm = norm});
  CHECK((proved.radius[0] > 2990 && proved.radius[0] <= 3000 && proved.exact[0]));
}

TEST_CASE("a column in huge units does not shorten a radius along one in tiny units",
          "[certificates][faults]") {
  Matrix x = lvq::Random(1).normal<float>(60, 2);
  std::vector<int> y;
  for (Index i = 0; i < x.rows(); ++i) {
    y.push_back(static_cast<int>(i % 2));
    x(i, 0) = 1e-3F * (x(i, 0) + static_cast<float>(6 * y.back()));
    x(i, 1) *= 1e4F;
  }
  models::Glvq model;
  model.fit(x, y, {.epochs = 5, .pull = 1});
  const Matrix sample{{2e-3F, 2e4F}};
  const auto radius = static_cast<float>(lvq::certify(model, sample, std::vector{0}).radius[0]);
  CHECK(model.predict(Matrix{{2e-3F + 0.999F * radius, 2e4F}})[0] == 0);
  CHECK(model.predict(Matrix{{2e-3F + 1.01F * radius, 2e4F}})[0] == 1);
}

}  // namespace rounding_test
