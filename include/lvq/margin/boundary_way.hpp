#pragma once

#include <optional>

#include "lvq/core/buffer.hpp"
#include "lvq/kernel/rows.hpp"

namespace lvq::detail {

/// Per scaled feature: the square of its user's length in Units::length, and the box, if there is one.
template <class T>
struct BoundarySpace {
  RowVector<T> weights, inverse_weights, low, high;
};

/// The shortest change e of a sample x with g(x + e) = e'Ae + 2b'e + c = 0.
template <class T>
class BoundaryWay {
 public:
  struct End {
    double length = 0;     ///< with the sign of c
    double factor = 0;     ///< its derivative by c
    bool settled = false;  ///< else the way ends on the plane 2b'e + c = 0
  };

  BoundaryWay(const T* x, const T* b, double c, const BoundarySpace<T>& space)
      : x_(x), b_(b), c_(c), space_(space), n_(space.weights.size()) {}

  /// slope_at(point, out) gives half of g's gradient. A way that begins well beyond `to_beat` is not
  /// followed.
  std::optional<End> find(FunctionRef<void(const T*, T*)> slope_at, double to_beat, T* e) const {
    // In float the gradient need not be finer than a batch's noise.
    constexpr double tolerance = sizeof(T) == 4 ? 3e-3 : 1e-16;
    constexpr int most_steps = sizeof(T) == 4 ? 8 : 100;
    const std::optional<End> first = to_plane(b_, c_, e);
    if (!first || first->length > to_beat + 0.2 * std::abs(to_beat)) return first;
    Buffer<T> buffer(4, n_);
    T *const at = buffer.view().row(0), *const point = at + n_, *const b = point + n_, *const next = b + n_;
    std::copy_n(e, n_, at);
    for (int i = 0; i < most_steps; ++i) {
      std::copy_n(x_, n_, point);
      kernel::add_scaled(point, T{1}, at, n_);
      slope_at(point, b);
      // g(x + at) = c + (b + b(at))'at, and the tangent there has the constant g - 2 b(at)'at.
      std::optional<End> end = to_plane(b, c_ + kernel::dot(b_, at, n_) - kernel::dot(b, at, n_), next);
      if (!end || end->length * first->length <= 0) break;
      if (kernel::squared_distance(next, at, n_) <= tolerance * kernel::squared_norm(next, n_)) {
        std::copy_n(next, n_, e);
        end->settled = true;
        return end;
      }
      kernel::add_difference(at, T{0.75}, next, at, n_);  // a whole step overshoots where g is convex
    }
    return first;
  }

 private:
  std::optional<End> to_plane(const T* b, double c, T* e) const {
    Buffer<T> buffer(1, n_);
    T* const direction = buffer.data();
    kernel::multiply_entries(direction, b, space_.inverse_weights.data(), n_);
    const double steepness = kernel::dot(b, direction, n_);
    if (steepness < 1e-20) return std::nullopt;
    double lambda = c / (2 * steepness);
    if (space_.low.size() == 0 || c_ <= 1e-12 || c <= 1e-12) {
      kernel::scale(e, static_cast<T>(-lambda), direction, n_);
      return End{lambda * std::sqrt(steepness), 0.5 / std::sqrt(steepness)};
    }
    // Newton's method on c + 2b'e(lambda), which is convex and piecewise linear, so it ends from below.
    for (int iteration = 0; iteration < 50; ++iteration) {
      const auto [gain, slope] = kernel::dispatch([&](auto cpu) {
        return clipped_step(cpu, e, static_cast<T>(lambda), direction, b, x_, space_.low.data(),
                            space_.high.data(), n_);
      });
      const double left = c + 2 * gain;
      if (left <= 256 * std::numeric_limits<T>::epsilon() * c) {
        kernel::multiply_entries(direction, e, space_.weights.data(), n_);
        const double length = std::sqrt(kernel::dot(direction, e, n_));
        return End{length, lambda / (2 * length)};
      }
      if (slope < 1e-20) break;
      lambda += left / (2 * slope);
    }
    return std::nullopt;
  }

  const T *x_, *b_;
  double c_;
  const BoundarySpace<T>& space_;
  Index n_;
};

}  // namespace lvq::detail
