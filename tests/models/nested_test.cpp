// A model may be called from inside another's callback or policy.

#include "support/zoo.hpp"

namespace nested_test {

using lvq::Index;
using Matrix = lvq::Matrix<float>;

TEST_CASE("a callback of cost_gradient may use a second model of the same type", "[faults]") {
  const auto data = test::strokes(20, {4, 4, 1}), other = test::strokes(50, {4, 4, 1}, 2);
  std::vector<std::unique_ptr<lvq::Model<float>>> all;
  for (auto& model : test::vector_models<float>(2)) all.push_back(std::move(model));
  all.push_back(std::make_unique<models::CosineCbc>(models::CosineCbc::Options{
      .structure = {.image = {4, 4, 1}}, .extractor = {lvq::layer::Convolution{2}, lvq::layer::Swish{}}}));
  for (const auto& outer : all) {
    CAPTURE(outer->kind());
    const auto inner = outer->clone();
    outer->fit(data.x, data.y, {.epochs = 1, .pull = 0, .calibrate = false});
    inner->fit(other.x, other.y, {.epochs = 1, .pull = 0, .calibrate = false});
    const auto first = [](Index /*sample*/, const float* /*costs*/, float* weights) { weights[0] = 1; };
    const Matrix nested = outer->cost_gradient(data.x, [&](Index i, const float* costs, float* weights) {
      if (i % 8 == 0) inner->cost_gradient(other.x, first);
      first(i, costs, weights);
    });
    CHECK(nested == outer->cost_gradient(data.x, first));
  }
}

/// The Euclidean distance, taken after a needless call to a model with this same policy.
struct Calling : lvq::DissimilarityBase<Calling, float> {
  struct Options {
    const lvq::Model<float>* other = nullptr;
  };
  static constexpr std::string_view name = "calling";

  explicit Calling(Options options) : other(options.other) {}

  float distance(const float* x, const float* w, Index /*k*/, float* scratch) const {
    lvq::kernel::difference(scratch, 1.0F, x, w, features());
    if (other != nullptr) other->costs(Matrix::Ones(2, features()));
    return lvq::kernel::squared_norm(scratch, features());
  }
  static void add_gradients(const lvq::Backward<float>& backward) {
    lvq::SquaredEuclidean<float>::add_gradients(backward);
  }

  const lvq::Model<float>* other;
};

TEST_CASE("a user's distance may call a model", "[faults]") {
  const auto data = test::blobs(12, 3);
  const lvq::FitOptions options = {.epochs = 2, .pull = 0, .calibrate = false};
  lvq::Classifier<Calling> plain;
  plain.fit(data.x, data.y, options);
  lvq::Classifier<Calling> nested({.dissimilarity = {&plain}});
  nested.fit(data.x, data.y, options);
  CHECK(nested.distances(data.x) == plain.distances(data.x));
}

}  // namespace nested_test
