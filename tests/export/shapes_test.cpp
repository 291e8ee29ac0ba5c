#include "export/harness.hpp"
#include "lvq/analysis/geometry.hpp"

namespace export_test {

TEST_CASE("every vector model keeps its classes in integers, and no input overflows", "[c_export][large]") {
  const auto data = test::blobs(120, 12, 4, 0.6);
  const lvq::Matrix<float> fresh = test::blobs(400, 12, 4, 0.6, 2).x;
  SameClasses<float> same;
  for (const auto& model : test::vector_models<float>(2)) {
    model->fit(data.x, data.y, {.epochs = 5, .pull = 4, .costs = {{1, 3.0}}});
    REQUIRE(!model->decision().rule(4).plain());
    same.add(*model, fresh);
  }
  same.check();
}

TEST_CASE("long sums stay inside 32 bits, and keep their digits", "[c_export][large]") {
  const lvq::ImageShape shape = {28, 28, 1};
  const auto data = test::strokes(60, shape);
  lvq::Matrix<float> blends = data.x;  // from clear to close calls
  for (Index i = 0; i < 59; ++i)
    blends.row(i) += (data.x.row(i + 1) - data.x.row(i)) * static_cast<float>(i) / 60;
  models::Glvq plain({.image = shape});
  models::Gmlvq folded({.dissimilarity = {.rank = 8}, .image = shape}),
      projected({.prototypes_per_class = 6, .dissimilarity = {.rank = 8}, .image = shape});
  models::Gtlvq tangents({.dissimilarity = {.tangents = 4}, .image = shape});
  SameClasses<float> same;
  for (lvq::Model<float>* const model :
       std::initializer_list<lvq::Model<float>*>{&plain, &folded, &projected, &tangents}) {
    model->fit(data.x, data.y, {.epochs = 2});
    same.add(*model, blends);
  }
  same.check();

  // The cheaper form is taken, and pixels need no table for their scaling.
  const auto bytes = [](const lvq::Model<float>& model) {
    return lvq::CExport(model, {.precision = Precision::int8}).size().bytes;
  };
  CHECK(bytes(plain) < 3 * 784 + 20);
  CHECK(bytes(folded) < 3 * 784 + 20);
  CHECK(bytes(projected) < 8 * 784 + 18 * 8 + 50);
}

TEST_CASE("each scaling gets a range that holds its data", "[c_export]") {
  const auto data = test::blobs(90, 5, 3, 1);
  SameClasses<float> same;
  for (const lvq::Scaling scaling :
       {lvq::Scaling::none, lvq::Scaling::common, lvq::Scaling::peak, lvq::Scaling::spread}) {
    const lvq::Matrix<float> x = (data.x.array() + 3) * (scaling == lvq::Scaling::none ? 1e-3F : 1e6F);
    models::Gmlvq model({.scaling = scaling});
    model.fit(x, data.y, {.epochs = 3, .calibrate = false});
    CHECK(lvq::CExport(model, {.precision = Precision::int16}).check(x).out_of_range == 0);
    CHECK(lvq::CExport(model, {.precision = Precision::int16}).check(1e4F * x).out_of_range == 90);
    same.add(model, x);
  }
  same.check();
}

/// A user's dissimilarity, of any parts, and unsquared. It does not learn.
class ByParts : public lvq::DissimilarityBase<ByParts, float> {
 public:
  using Options = lvq::MetricShape;
  static constexpr std::string_view name = "by-parts";
  static constexpr int degree = 1;

  explicit ByParts(Options parts = {}) : parts_(std::move(parts)) {}
  void prepare(lvq::ConstView<float> w) {
    plain_ = std::make_shared<lvq::detail::PlainMetric>(parts_, degree, w.copy().cast<double>());
  }
  float distance(const float* x, const float* /*w*/, Index k, float* /*scratch*/) const {
    const std::vector<double> z(x, x + plain_->features());
    return static_cast<float>(
        plain_->power(lvq::detail::plain_lengths(*plain_, {z.data(), 1, std::ssize(z)})(0, k)));
  }
  void add_gradients(const lvq::Backward<float>& /*backward*/) const {}
  lvq::MetricShape shape() const { return parts_; }

 private:
  Options parts_;
  std::shared_ptr<const lvq::detail::PlainMetric> plain_;
};

TEST_CASE("a user's dissimilarity is exported from any combination of parts", "[c_export]") {
  const auto data = test::blobs(300, 6, 3, 1);
  lvq::Random random(3);
  const auto matrix = [&] { return random.normal<double>(5, 6); };
  const auto basis = [&] { return lvq::detail::random_orthonormal<double>(2, 5, random); };
  const lvq::RowVector<double> relevances = random.uniform<double>(1, 6, 0.2, 2);
  SameClasses<float> same;
  for (const lvq::MetricShape& parts : std::initializer_list<lvq::MetricShape>{
           {.angular = true},
           {.relevances = relevances, .matrices = {matrix()}, .p = 1},
           {.matrices = {matrix(), matrix(), matrix()}, .owner = {2, 0, 1}, .p = 1.5},
           {.matrices = {random.normal<double>(9, 6)}},
           {.relevances = relevances,
           .matrices = {matrix(), matrix()},
           .owner = {0, 1, 0},
           .angular = true,
           .bases = {basis(), basis(), basis()},
           .bounds = random.uniform<double>(3, 2, 0, 0.3)}}) {
    lvq::Classifier<ByParts> model({.dissimilarity = parts});
    model.fit(data.x, data.y, {.epochs = 0, .calibrate = true, .costs = {{0, 2.0}}});
    same.add(model, data.x);
  }
  same.check();
}

}  // namespace export_test
