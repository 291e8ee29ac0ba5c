#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <utility>

#include "lvq/core/matrix.hpp"

namespace lvq {

/// SplitMix64 with its own distributions: the standard library's differ between implementations.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  /// An independent stream that depends only on this one's state and the key, so tasks need no order.
  Random fork(Index key) const {
    return Random(mix(mix(state_ + increment) ^ static_cast<std::uint64_t>(key)));
  }

  std::uint64_t bits() { return mix(state_ += increment); }
  double uniform() { return static_cast<double>(bits() >> 11U) * 0x1p-53; }
  double uniform(double low, double high) { return low + (high - low) * uniform(); }
  Index below(Index count) { return static_cast<Index>(bits() % static_cast<std::uint64_t>(count)); }

  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  template <class T>
  Matrix<T> normal(Index rows, Index cols) {
    Matrix<T> values(rows, cols);
    std::generate_n(values.data(), values.size(), [&] { return static_cast<T>(normal()); });
    return values;
  }

  template <class T>
  Matrix<T> uniform(Index rows, Index cols, double low, double high) {
    Matrix<T> values(rows, cols);
    std::generate_n(values.data(), values.size(), [&] { return static_cast<T>(uniform(low, high)); });
    return values;
  }

  template <class T>
  void shuffle(List<T>& items) {
    for (Index i = items.size(); i > 1; --i) std::swap(items[i - 1], items[below(i)]);
  }

  /// At most `count` of the items, in random order.
  template <class T>
  List<T> sample(List<T> items, Index count) {
    shuffle(items);
    items.resize(std::min(count, items.size()));
    return items;
  }

 private:
  static constexpr std::uint64_t increment = 0x9E3779B97F4A7C15U;

  static std::uint64_t mix(std::uint64_t z) {
    z = (z ^ (z >> 30U)) * 0xBF58476D1CE4E5B9U;
    z = (z ^ (z >> 27U)) * 0x94D049BB133111EBU;
    return z ^ (z >> 31U);
  }

  std::uint64_t state_;
};

}  // namespace lvq
