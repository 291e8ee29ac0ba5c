#include "lvq/analysis/robustness/audit.hpp"
#include "lvq/catalog.hpp"
#include "support/zoo.hpp"

namespace attack_test {

using lvq::Index, lvq::Norm;

constexpr lvq::Box box = {0, 1};

TEST_CASE("every attack fools a CBC inside the box, and reports the size of its change", "[attacks]") {
  const Norm norm = GENERATE(Norm::euclidean, Norm::maximum, Norm::count);
  const auto data = test::strokes(6, {5, 5, 1});
  models::CosineCbc model({.structure = {.image = {5, 5, 1}}});
  model.fit(data.x, data.y, {.epochs = 5});
  const lvq::Audit<float> found = lvq::audit(model, data.x, data.y, {norm, box, {"all"}});
  CHECK(found.attacks.size() == (norm == Norm::euclidean ? 5 : (norm == Norm::maximum ? 3 : 2)));
  for (const auto& attack : found.attacks) {
    const lvq::AttackResult<float>& result = attack.second;
    CAPTURE(attack.first);
    CHECK(lvq::accuracy(model.predict(result.examples), data.y) == 0);
    CHECK((result.examples.minCoeff() >= 0 && result.examples.maxCoeff() <= 1));
    const lvq::RowVector<float> change = (result.examples.row(0) - data.x.row(0)).cwiseAbs();
    const float sizes[] = {change.norm(), change.maxCoeff(), change.cwiseSign().sum()};
    CHECK(result.distance[0] == Approx(sizes[static_cast<int>(norm)]));
    CHECK(found.worst.distance[0] <= result.distance[0]);
  }
  CHECK(found.beaten() == 0);
}

TEST_CASE("no attack beats a CBC's certificate, which training for a radius lengthens",
          "[certificates][cbc]") {
  const std::string detection = GENERATE("cosine", "gaussian");
  const auto data = test::strokes(8, {5, 5, 1});
  const auto median_radius = [&](lvq::Settings settings, Norm norm) {
    settings.insert({{"detection", detection}, {"epochs", 60.0}});
    const auto model = lvq::Recipe<float>("cbc", settings).fit(data.x, data.y).model;
    const lvq::Audit<float> found = lvq::audit(*model, data.x, data.y, {norm, {}, {"deepfool", "pgd"}});
    CHECK(found.beaten() == 0);
    CHECK(found.proved->median_radius() > 0.2 * found.worst.median_distance());
    return found.proved->median_radius();
  };
  const lvq::Field image = std::vector<double>{5, 5, 1};
  const double usual = median_radius({{"image", image}}, Norm::euclidean);
  CHECK(median_radius({{"image", image}, {"robust", usual}}, Norm::euclidean) > usual);
  median_radius({{"versions", 2.0}, {"reasonings", 2.0}, {"components", 6.0}, {"pull", 1.0}}, Norm::maximum);
}

TEST_CASE("the attacks without gradients come near the exact radius", "[attacks]") {
  const auto data = test::strokes(6, {5, 5, 1});
  models::Glvq model({.image = {5, 5, 1}});
  model.fit(data.x, data.y, {.epochs = 5});
  const double radius = lvq::certify(model, data.x, data.y, {.box = box}).median_radius();
  CHECK(lvq::boundary_attack(model, data.x, data.y, {.box = box, .steps = 1500}).median_distance() <
        1.15 * radius);
  CHECK(lvq::pointwise(model, data.x, data.y, Norm::count, {box}).median_distance() <=
        lvq::salt_and_pepper(model, data.x, data.y, {box}).median_distance());
  CHECK_THROWS_WITH(lvq::boundary_attack(model, data.x, data.y, {}), contains("box"));
  CHECK_THROWS_WITH(lvq::audit(model, data.x, data.y, {.attacks = {"fgsm"}}), contains("no attack in this"));
}

TEST_CASE("in the maximum norm, a subspace's certificate comes near the attacks", "[certificates]") {
  const auto data = test::strokes(30, {9, 9, 1});
  models::Gtlvq model({.dissimilarity = {.tangents = 3}, .image = {9, 9, 1}});
  model.fit(data.x, data.y, {.epochs = 5});
  const lvq::Audit<float> found =
      lvq::audit(model, data.x.topRows(9), {data.y.begin(), data.y.begin() + 9}, {Norm::maximum, box});
  CHECK(found.beaten() == 0);
  CHECK(found.proved.value_or(lvq::Certificates{}).median_radius() > 0.8 * found.worst.median_distance());
}

TEST_CASE("the boundary margin of a curved boundary is the exact radius", "[margin][certificates]") {
  const auto data = test::blobs<double>(30, 6, 2, 1.5);
  const auto zoo =
      test::vector_models<double>(1, lvq::Scaling::common, lvq::Identity{}, lvq::BoundaryDistance{});
  lvq::VectorModel<double>& tangent = *zoo[9];
  tangent.fit(data.x, data.y, {.epochs = 0});
  const lvq::List<double> radius = lvq::certify(tangent, data.x, data.y).radius;
  double exact = 0, right = 0;
  for (Index i = 0; i < radius.size(); ++i) {
    const double margin =
        -tangent.loss(data.x.row(i), {data.y.data()[i]}) * tangent.input().unit() * std::sqrt(6);
    right += radius[i] > 0 ? 1 : 0;
    exact += radius[i] > 0 && std::abs(margin / radius[i] - 1) < 1e-4 ? 1 : 0;
  }
  CHECK(exact > 0.8 * right);
}

TEST_CASE("`robust` trains each family for its radius", "[certificates][catalog][large]") {
  // One column tells the classes apart without error, but only by a hair.
  auto data = test::blobs(200, 4, 2, 0);
  for (Index i = 0; i < 200; ++i) {
    data.x(i, 0) = 0.05F * static_cast<float>(i % 2) + 0.005F * data.x(i, 0);
    data.x(i, 1) += 5 * static_cast<float>(i % 2);
  }
  const std::string name = GENERATE("auto", "glvq", "gmlvq", "gtlvq", "restricted-gtlvq");
  CAPTURE(name);
  const auto model = lvq::Recipe<float>(name, {{"robust", 1.0}, {"epochs", 60.0}}).fit(data.x, data.y).model;
  CHECK(lvq::certify(*model, data.x, data.y).certified_accuracy(1) > 0.8);
}

}  // namespace attack_test
