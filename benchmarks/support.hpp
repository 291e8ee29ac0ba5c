#pragma once

#include <benchmark/benchmark.h>

#include <cstdlib>

#include "lvq/core/random.hpp"
#include "lvq/io/dataset.hpp"

namespace bench {

using lvq::Index;
using Data = lvq::io::Dataset<float>;

/// Uniform noise, with labels in turn.
inline Data noise(Index rows, Index features, int classes = 10) {
  Data data;
  data.x = lvq::Random(1).uniform<float>(rows, features, 0, 1);
  for (Index i = 0; i < rows; ++i) data.y.push_back(static_cast<int>(i % classes));
  return data;
}

/// MNIST's training set from LVQ_DATA_DIR; without that, noise of its shape, which the label then says.
inline const Data& mnist(benchmark::State& state) {
  const char* const folder = std::getenv("LVQ_DATA_DIR");
  if (folder == nullptr) state.SetLabel("on noise: LVQ_DATA_DIR is not set");
  static const Data data =
      folder == nullptr
          ? noise(60'000, 784)
          : lvq::io::read_dataset<float>(lvq::detail::concat(folder, "/mnist/train-images-idx3-ubyte.gz"),
                                         {lvq::detail::concat(folder, "/mnist/train-labels-idx1-ubyte.gz")});
  return data;
}

/// Times `work` by the wall clock, and reports `items` of them per second.
inline void measure(benchmark::State& state, Index items, lvq::FunctionRef<void()> work) {
  while (state.KeepRunning()) work();
  state.SetItemsProcessed(state.iterations() * items);
}

template <class Body>
benchmark::internal::Benchmark* add(const std::string& name, const Body& body) {
  return benchmark::RegisterBenchmark(name.c_str(), body)->UseRealTime()->Unit(benchmark::kMillisecond);
}

}  // namespace bench
