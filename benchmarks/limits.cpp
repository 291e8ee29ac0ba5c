// Growth with size, unfriendly data and machines, and the largest CBC.

#include <malloc.h>

#include <thread>

#include "lvq/lvq.hpp"
#include "support.hpp"

namespace bench {
namespace {

double heap_megabytes() {
#if defined(__GLIBC__)
  const struct mallinfo2 heap = mallinfo2();
  return static_cast<double>(heap.uordblks + heap.hblkhd) / 1e6;
#else
  return 0;
#endif
}

/// Two epochs and a prediction, for samples, features and prototypes per class. The counter is the most
/// memory in use after any step, beside the data; run one case per process, since threads keep their buffers.
void growth(benchmark::State& state) {
  const Data data = noise(state.range(0), state.range(1));
  const double before = heap_megabytes();
  double most = before;
  measure(state, data.x.rows(), [&] {
    lvq::Gtlvq<float> model({.prototypes_per_class = state.range(2), .dissimilarity = {.tangents = 8}});
    model.fit(data.x, data.y, {.epochs = 2, .on_step = [&](const lvq::Progress& progress) {
                                 if (progress.step % 16 == 0) most = std::max(most, heap_megabytes());
                                 return true;
                               }});
    benchmark::DoNotOptimize(model.predict(data.x));
  });
  state.counters["megabytes"] = most - before;
}

/// GTLVQ with a limit of `threads`, while `spinners` other threads keep the cores busy.
void crowded(benchmark::State& state) {
  const Data& data = mnist(state);
  std::vector<std::jthread> spinners;
  for (Index i = 0; i < state.range(1); ++i) {
    spinners.emplace_back([](const std::stop_token& stop) {
      while (!stop.stop_requested()) continue;
    });
  }
  measure(state, data.x.rows(), [&] {
    lvq::Gtlvq<float>().fit(data.x, data.y, {.epochs = 1, .threads = static_cast<int>(state.range(0))});
  });
}

/// It sets up no lower bound.
struct Unbounded : lvq::SquaredEuclidean<float> {
  using SquaredEuclidean::SquaredEuclidean;
  static void finish(lvq::ConstView<float> /*prototypes*/) {}
};

/// The winners among 1,280 points of noise, with and without a lower bound that rules out nothing.
void failing_bound(benchmark::State& state) {
  const lvq::Matrix<float> samples = noise(9600, 784).x;
  using Policy = lvq::SquaredEuclidean<float>;
  lvq::detail::Codebook<float> codebook;
  std::unique_ptr<lvq::detail::Metric<float>> metric =
      std::make_unique<lvq::detail::MetricOf<Policy>>(Policy::Options{});
  if (state.range(0) == 0) metric = std::make_unique<lvq::detail::MetricOf<Unbounded>>(Policy::Options{});
  codebook.configure(std::move(metric), {784, lvq::detail::indices(1280)}, 1280);
  codebook.points = lvq::Random(2).uniform<float>(1280, 784, 0, 1);
  codebook.prepare();
  codebook.finish({});
  lvq::detail::Buffer<float> memory;
  lvq::List<Index> winners(96);
  const lvq::ThreadLimit limit(1);
  measure(state, samples.rows(), [&] {
    for (Index first = 0; first < samples.rows(); first += 96) {
      codebook.decide(codebook.block(lvq::ConstView<float>(samples).middle_rows(first, 96), memory),
                      winners.data());
    }
  });
}

/// One step of 32 samples with 5,000 components of 2x2x2048 over 7x7x2048 maps, for 1,000 classes.
void imagenet_step(benchmark::State& state) {
  const lvq::ImageShape maps = {7, 7, 2048};
  const Data data = noise(1000, maps.size(), 1000);
  lvq::Cbc<lvq::Cosine<float>> model(
      {.structure = {.components = 5000, .image = maps, .patch = {2, 2}, .global_pool = true},
       .squashing = {0.1},
       .start = lvq::CbcStart::samples});
  // The benchmark's loop is driven from inside one fit, after a first step that allocates.
  model.fit(data.x, data.y,
            {.epochs = 1000, .batch_size = 32, .on_step = [&](const lvq::Progress& /*progress*/) {
               return state.KeepRunning();
             }});
  state.SetItemsProcessed(32 * state.iterations());
}

[[maybe_unused]] const bool limits_added = [] {
  add("growth", growth)
      ->ArgNames({"samples", "features", "prototypes"})
      ->Args({20'000, 200, 4})
      ->Args({200'000, 200, 4})
      ->Args({20'000, 2000, 4})
      ->Args({20'000, 200, 40});
  add("crowded", crowded)
      ->ArgNames({"threads", "spinners"})
      ->Args({1, 0})
      ->Args({2, 0})
      ->Args({16, 0})
      ->Args({2, 2})
      ->Args({2, 6});
  add("failing_bound", failing_bound)->ArgName("tried")->Arg(0)->Arg(1);
  add("cbc_imagenet_step", imagenet_step)->Iterations(5);
  return true;
}();

}  // namespace
}  // namespace bench
