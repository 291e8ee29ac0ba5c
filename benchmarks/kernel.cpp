// The product beside the processor's limit. An item is one floating-point operation.

#include "lvq/kernel/product.hpp"
#include "support.hpp"

namespace bench {
namespace {

constexpr Index chain_steps = 1'000'000;
constexpr int chains = 12;  // enough independent sums to fill the pipelines, and few enough for the registers

template <class Vector>
[[gnu::always_inline]] inline void fused_chains() {
  float seed = 0.5F;
  benchmark::DoNotOptimize(seed);
  const Vector factor = Vector{} + seed;
  Vector sums[chains];
  for (int j = 0; j < chains; ++j) sums[j] = factor * static_cast<float>(j);
  for (Index i = 0; i < chain_steps; ++i) {
#pragma GCC unroll 12
    for (Vector& sum : sums) sum = sum * factor + factor;
  }
#pragma GCC unroll 12
  for (const Vector& sum : sums) seed += sum[0];
  benchmark::DoNotOptimize(seed);
}

void fused_chains(lvq::kernel::portable::Cpu /*cpu*/) { fused_chains<lvq::kernel::portable::Floats>(); }
#if defined(__x86_64__)
[[gnu::target("avx2,fma")]] void fused_chains(lvq::kernel::avx2::Cpu /*cpu*/) {
  fused_chains<lvq::kernel::avx2::Floats>();
}
[[gnu::target("avx512f")]] void fused_chains(lvq::kernel::avx512::Cpu /*cpu*/) {
  fused_chains<lvq::kernel::avx512::Floats>();
}
#endif

void peak(benchmark::State& state) {
  const Index tasks = lvq::ThreadLimit::cores(),
              lanes = lvq::kernel::dispatch([](auto cpu) { return cpu.bytes / 4; });
  measure(state, 2 * lanes * chains * chain_steps * tasks, [&] {
    lvq::detail::parallel_for(
        tasks, 1, [](Index, Index) { lvq::kernel::dispatch([](auto cpu) { fused_chains(cpu); }); });
  });
}

/// A batch of MNIST against 1,280 prototypes.
void product(benchmark::State& state) {
  const lvq::Matrix<float> samples = noise(128, 784).x, prototypes = noise(1280, 784).x;
  lvq::Matrix<float> out(128, 1280);
  lvq::kernel::Packed<float> packed;
  packed.pack(lvq::kernel::transposed(prototypes));
  measure(state, 2 * out.size() * 784, [&] { packed.multiply(samples, out); });
}

[[maybe_unused]] const bool kernel_added = [] {
  const lvq::List<std::string> names = {"portable", "avx2", "avx512"};
  const lvq::kernel::InstructionSet best = lvq::kernel::best_instruction_set();
  for (int set = 0; set <= static_cast<int>(best); ++set) {
    for (const auto& [name, body] : {std::pair("peak/", &peak), std::pair("product/", &product)}) {
      add(name + names[set], [set, best, run = body](benchmark::State& state) {
        lvq::kernel::use_instruction_set(static_cast<lvq::kernel::InstructionSet>(set));
        run(state);
        lvq::kernel::use_instruction_set(best);
      });
    }
  }
  return true;
}();

}  // namespace
}  // namespace bench
