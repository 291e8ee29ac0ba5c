#pragma once

#include <cstdint>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace lvq::detail {

/// For its lifetime, this thread rounds to nearest, traps nothing and flushes denormals to zero.
/// Adam's moments for prototypes that never win decay into denormals, which are slow.
class FloatMode {
 public:
  FloatMode() : FloatMode(flushing) {}
  /// Returns to a mode that an outer scope replaced, as around a user's callback.
  explicit FloatMode(std::uint64_t mode) : outer_(read()), changed_(((outer_ ^ mode) & control) != 0) {
    if (changed_) write(mode);
  }
  ~FloatMode() {
    if (changed_) write(outer_);
  }
  FloatMode(const FloatMode&) = delete;
  FloatMode& operator=(const FloatMode&) = delete;

  std::uint64_t outer() const { return outer_; }

 private:
#if defined(__x86_64__)
  static constexpr std::uint64_t flushing = 0x9FC0, control = 0xFFC0;
  static std::uint64_t read() { return _mm_getcsr(); }
  static void write(std::uint64_t mode) { _mm_setcsr(static_cast<unsigned>(mode)); }
#elif defined(__aarch64__)
  static constexpr std::uint64_t flushing = 1U << 24U, control = ~std::uint64_t{0};
  static std::uint64_t read() {
    std::uint64_t mode = 0;
    asm volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
  }
  static void write(std::uint64_t mode) { asm volatile("msr fpcr, %0" : : "r"(mode) : "memory"); }
#else
  static constexpr std::uint64_t flushing = 0, control = 0;
  static std::uint64_t read() { return 0; }
  static void write(std::uint64_t /*mode*/) {}
#endif

  std::uint64_t outer_;
  bool changed_;
};

}  // namespace lvq::detail
