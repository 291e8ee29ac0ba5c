#pragma once

// Two generated sets in the plane, for trying things out.

#include <numbers>
#include <vector>

#include "lvq/core/random.hpp"

namespace lvq {

template <class T>
struct ToyData {
  Matrix<T> x;
  std::vector<int> y;
};

/// Two arms of 1.75 turns and radius 5, with uniform noise of +-0.25. No model can beat about 98.7 %.
template <class T>
ToyData<T> spiral(Index per_class, std::uint64_t seed) {
  Random random(seed);
  ToyData<T> data = {Matrix<T>(2 * per_class, 2), {}};
  for (Index i = 0; i < data.x.rows(); ++i) {
    data.y.push_back(static_cast<int>(i % 2));
    const double u = random.uniform(), angle = std::numbers::pi * (3.5 * u + data.y.back());
    data.x(i, 0) = static_cast<T>(5 * u * std::sin(angle) + random.uniform(-0.25, 0.25));
    data.x(i, 1) = static_cast<T>(5 * u * std::cos(angle) + random.uniform(-0.25, 0.25));
  }
  return data;
}

/// A disc of radius 2.5 in a ring from 3.5 to 5. Label 1 means that the point, moved by uniform noise of
/// +-0.5, lies in the disc. No model can beat about 97.3 %.
template <class T>
ToyData<T> circle(Index per_class, std::uint64_t seed) {
  Random random(seed);
  ToyData<T> data = {Matrix<T>(2 * per_class, 2), {}};
  for (Index i = 0; i < data.x.rows(); ++i) {
    const double radius = i % 2 == 0 ? random.uniform(0, 2.5) : random.uniform(3.5, 5),
                 angle = random.uniform(0, 2 * std::numbers::pi);
    data.x(i, 0) = static_cast<T>(radius * std::sin(angle));
    data.x(i, 1) = static_cast<T>(radius * std::cos(angle));
    const double moved_x = data.x(i, 0) + random.uniform(-0.5, 0.5),
                 moved_y = data.x(i, 1) + random.uniform(-0.5, 0.5);
    data.y.push_back(std::hypot(moved_x, moved_y) < 2.5 ? 1 : 0);
  }
  return data;
}

}  // namespace lvq
