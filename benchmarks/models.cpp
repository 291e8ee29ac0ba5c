// Training and prediction on MNIST with default options. An item is one sample. Training times are those of a
// whole fit, with its checks, its scaling and its start.

#include "lvq/lvq.hpp"
#include "support.hpp"

namespace bench {
namespace {

template <class M>
void add_model(const std::string& name, const M& unfitted, int epochs, Index rows = 60'000) {
  const auto fit = [=](benchmark::State& state, int passes) {
    const Data& data = mnist(state);
    M model = unfitted;
    model.fit(data.x.topRows(rows), {data.y.begin(), data.y.begin() + rows},
              {.epochs = passes, .batch_size = 128});
    return model;
  };
  add("train/" + name, [=](benchmark::State& state) {
    mnist(state);
    measure(state, epochs * rows, [&] { fit(state, epochs); });
  });
  add("predict/" + name, [=, model = std::make_shared<M>()](benchmark::State& state) {
    if (!model->fitted()) *model = fit(state, 1);
    measure(state, rows, [&] { benchmark::DoNotOptimize(model->predict(mnist(state).x.topRows(rows))); });
  });
}

/// Three classes of 16 features.
template <class M>
void add_single(const std::string& name) {
  add("predict_one/" + name, [](benchmark::State& state) {
    const Data data = noise(256, 16, 3);
    M model;
    model.fit(data.x, data.y, {.epochs = 1});
    Index i = 0;
    measure(state, 1, [&] { benchmark::DoNotOptimize(model.predict_one({&data.x(i++ % 256, 0), 16})); });
  })->Unit(benchmark::kNanosecond);
}

[[maybe_unused]] const bool models_added = [] {
  add_model("glvq-1", lvq::Glvq<float>(), 5);
  add_model("glvq-128", lvq::Glvq<float>({.prototypes_per_class = 128}), 5);
  add_model("grlvq-1", lvq::Grlvq<float>(), 5);
  add_model("gmlvq-1", lvq::Gmlvq<float>(), 5);
  add_model("local-gmlvq-1", lvq::LocalGmlvq<float>({.dissimilarity = {.rank = 32}}), 5);
  add_model("gtlvq-1", lvq::Gtlvq<float>({.dissimilarity = {.tangents = 12}}), 5);
  add_model("gtlvq-10", lvq::Gtlvq<float>({.prototypes_per_class = 10, .dissimilarity = {.tangents = 12}}),
            5);
  add_model("restricted-gtlvq-1", lvq::RestrictedGtlvq<float>({.dissimilarity = {.tangents = 12}}), 5);
  add_model(
      "cbc-cnn",
      lvq::Cbc<lvq::Cosine<float>>({.structure = {.image = {28, 28, 1}}, .extractor = lvq::four_layer_cnn()}),
      1, 12'800);
  add_model("reclvq",
            lvq::RecLvq<lvq::SquaredEuclidean<float>>(
                {.encoder = {.units = 64, .layers = 2, .readout = lvq::Readout::last_state}, .channels = 28}),
            1);
  add_single<lvq::Glvq<float>>("glvq");
  add_single<lvq::Gmlvq<float>>("gmlvq");
  add_single<lvq::LocalGmlvq<float>>("local-gmlvq");
  add_single<lvq::Gtlvq<float>>("gtlvq");
  return true;
}();

}  // namespace
}  // namespace bench
