#pragma once

// The hot loops are written once, in loops/, on the compiler's vector types, and compiled here for each
// instruction set. The processor picks among them at run time, so a consumer needs no compiler flag.

#include <atomic>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <utility>

#include "lvq/core/error.hpp"
#include "lvq/kernel/arguments.hpp"
#include "lvq/kernel/layer_arguments.hpp"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#define LVQ_INLINE [[gnu::always_inline]] LVQ_TARGET inline
#define LVQ_UNROLL _Pragma("GCC unroll 16")

#define LVQ_TARGET
namespace lvq::kernel::portable {
#include "lvq/kernel/targets/portable.inc"
//
#include "lvq/kernel/loops/all.inc"
}  // namespace lvq::kernel::portable
#undef LVQ_TARGET

#if defined(__x86_64__)
#define LVQ_TARGET __attribute__((target("avx2,fma")))
namespace lvq::kernel::avx2 {
#include "lvq/kernel/targets/avx2.inc"
//
#include "lvq/kernel/loops/all.inc"
}  // namespace lvq::kernel::avx2
#undef LVQ_TARGET

#define LVQ_TARGET __attribute__((target("avx2,fma,avx512f,avx512dq")))
namespace lvq::kernel::avx512 {
#include "lvq/kernel/targets/avx512.inc"
//
#include "lvq/kernel/loops/all.inc"
}  // namespace lvq::kernel::avx512
#undef LVQ_TARGET
#endif

#undef LVQ_INLINE
#undef LVQ_UNROLL

namespace lvq::kernel {

enum class InstructionSet { portable, avx2, avx512 };

inline InstructionSet best_instruction_set() {
#if defined(__x86_64__)
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq")) return InstructionSet::avx512;
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return InstructionSet::avx2;
#endif
  return InstructionSet::portable;
}

inline std::atomic<InstructionSet> active_set = best_instruction_set();

inline InstructionSet instruction_set() { return active_set.load(std::memory_order_relaxed); }

/// Whether the active set has 16-bit products.
inline bool multiplies_words() {
#if defined(__x86_64__)
  if (instruction_set() == InstructionSet::avx512) return __builtin_cpu_supports("avx512vnni");
#endif
  return instruction_set() == InstructionSet::avx2;
}

/// Whether additions have units of their own, which a plain product leaves idle.
inline bool adds_beside_products() {
#if defined(__x86_64__)
  return instruction_set() == InstructionSet::avx512 && __builtin_cpu_is("amd");
#else
  return false;
#endif
}

/// For tests and benchmarks: later work uses this set. Call it while no other thread uses the library.
inline void use_instruction_set(InstructionSet set) {
  require(set <= best_instruction_set(), "this processor lacks the instruction set");
  active_set = set;
}

/// Calls `loop` with the tag of an instruction set; argument-dependent lookup then finds that set's loops:
///   dispatch([&](auto cpu) { return dot(cpu, a, b, n); });
template <class Loop>
auto dispatch(const Loop& loop, [[maybe_unused]] InstructionSet set = instruction_set()) {
#if defined(__x86_64__)
  if (set == InstructionSet::avx512) return loop(avx512::Cpu{});
  if (set == InstructionSet::avx2) return loop(avx2::Cpu{});
#endif
  return loop(portable::Cpu{});
}

}  // namespace lvq::kernel
