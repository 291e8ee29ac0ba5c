#pragma once

#include <optional>

#include "lvq/core/buffer.hpp"
#include "lvq/dissimilarity/concept.hpp"
#include "lvq/margin/concept.hpp"

namespace lvq {

/// The negated first-order Euclidean distance to the decision boundary, in the user's units. With
/// g(x + e) = d(x + e, w-) - d(x + e, w+) = e'Ae + 2b'e + c, it is c / (2|b|), least over a few wrong
/// prototypes. Under a hinge it trains for a certified radius. The dissimilarity must be a quadratic form.
struct BoundaryDistance {
  static constexpr std::string_view name = "boundary";
  static constexpr bool probes = true;
  static constexpr bool as_published = true;

  int rivals = 3;               ///< how many of the nearest wrong prototypes to try
  std::optional<Box> box = {};  ///< if given, the way to the boundary must stay inside it

  /// Per scaled feature: the square of its user's length in Units::length, and the box.
  template <class T>
  struct Space {
    RowVector<T> weights, inverse_weights, low, high;
  };

  /// Codes of levels and gaps cannot move.
  template <class Map>
  auto space(const Map& input) const {
    using T = typename std::decay_t<decltype(input.scale())>::Scalar;
    Space<T> found = {RowVector<T>(input.features()), RowVector<T>(input.features()), {}, {}};
    for (Index f = 0; f < input.features(); ++f) {
      found.weights(f) = static_cast<T>(std::pow(input.scale()(f) / input.unit(), 2));
      found.inverse_weights(f) = input.is_number(f) ? 1 / found.weights(f) : 0;
    }
    if (box) found.low = input.scaled(box->low);
    if (box) found.high = input.scaled(box->high);
    return found;
  }

  /// With the step e to the boundary, the derivative of `value` by any parameter is `factor` times that of
  /// c + 2b'e = g(x) + (g(x + e) - g(x - e)) / 2. So the dissimilarity's own gradients serve.
  struct Probe {
    double value = 0;
    Index rival = 0;
    double factor = 0;
  };

  /// `own` is the range of prototypes of the sample's class. Writes e, in scaled units, to `step`.
  template <class D, class T>
  Probe operator()(const D& metric, ConstView<T> prototypes, const T* x, const Contest<T>& contest,
                   std::pair<Index, Index> own, const Space<T>& space, T* step) const {
    const List<Index> tried = nearest_rivals(contest, own);
    const Index n = prototypes.cols, count = tried.size();
    detail::Buffer<T> buffer, code_buffer;
    const View<T> rows = buffer.zeros(2 * count + 4, n);
    const View<T> copies = rows.middle_rows(0, count + 1), slopes = rows.middle_rows(count + 1, count + 1);
    T *direction = rows.row(rows.rows - 2), *trial = rows.row(rows.rows - 1);

    List<Pair<T>> pairs = {{count, contest.right, T{0.5}}};
    for (Index i = 0; i < count; ++i) pairs.push_back({i, tried[i], T{0.5}});
    std::sort(pairs.begin(), pairs.end(),
              [](const auto& a, const auto& b) { return a.prototype < b.prototype; });
    for (Index i = 0; i <= count; ++i) std::copy_n(x, n, copies.row(i));
    const View<T> codes = code_buffer.shape(count + 1, metric.code_size());
    metric.encode(copies, codes);
    metric.add_gradients({.samples = copies,
                          .codes = codes,
                          .prototypes = prototypes,
                          .pairs = pairs,
                          .sample_gradient = slopes});

    std::optional<Probe> nearest;
    for (Index i = 0; i < count; ++i) {
      T* const b = slopes.row(i);
      kernel::add_scaled(b, T{-1}, slopes.row(count), n);
      kernel::multiply_entries(direction, b, space.inverse_weights.data(), n);
      const double steepness = kernel::dot(b, direction, n),
                   c = contest.distances[tried[i]] - contest.right_distance();
      if (steepness < 1e-20) continue;
      double lambda = c / (2 * steepness), length = lambda * std::sqrt(steepness),
             factor = 0.5 / std::sqrt(steepness);
      if (nearest && -length * contest.units.length <= nearest->value) continue;  // the box only lengthens it
      kernel::scale(trial, static_cast<T>(-lambda), direction, n);
      if (box && c > 1e-12) {
        if (!reach_within_box(lambda, c, direction, b, x, space, trial)) continue;
        kernel::multiply_entries(direction, trial, space.weights.data(), n);
        length = std::sqrt(kernel::dot(direction, trial, n));
        factor = lambda / (2 * length);
      }
      if (nearest && -length * contest.units.length <= nearest->value) continue;
      nearest = {-length * contest.units.length, tried[i], -factor * contest.units.length};
      std::copy_n(trial, n, step);
    }
    // No boundary in reach: a sample's usual length stands in for the distance, without a gradient.
    return nearest.value_or(
        Probe{(contest.won() ? -1 : 1) * contest.units.length * std::sqrt(contest.units.features)});
  }

  void check() const { require(!box || box->low < box->high, "the margin's box needs low < high"); }

  void fields(const Archive& archive) {
    archive("rivals", rivals,
            {"rivals", "Of the boundary margin: how many wrong prototypes it tries", at_least(1)});
    archive("box", box);
  }

 private:
  template <class T>
  List<Index> nearest_rivals(const Contest<T>& contest, std::pair<Index, Index> own) const {
    List<Index> wrong = detail::indices(contest.prototypes);
    wrong.erase(wrong.begin() + own.first, wrong.begin() + own.second);
    const Index count = std::min<Index>(rivals, wrong.size());
    std::partial_sort(wrong.begin(), wrong.begin() + count, wrong.end(), [&](Index a, Index b) {
      return std::pair(contest.distances[a], a) < std::pair(contest.distances[b], b);
    });
    wrong.resize(count);
    return wrong;
  }

  /// Newton's method on c + 2b'e(lambda), which is convex and piecewise linear, so it ends from below.
  template <class T>
  static bool reach_within_box(double& lambda, double c, const T* direction, const T* b, const T* x,
                               const Space<T>& space, T* step) {
    for (int iteration = 0; iteration < 50; ++iteration) {
      const auto [gain, slope] = kernel::dispatch([&](auto cpu) {
        return clipped_step(cpu, step, static_cast<T>(lambda), direction, b, x, space.low.data(),
                            space.high.data(), space.low.size());
      });
      const double left = c + 2 * gain;
      if (left <= 256 * std::numeric_limits<T>::epsilon() * c) return true;
      if (slope < 1e-20) return false;
      lambda += left / (2 * slope);
    }
    return false;
  }
};

}  // namespace lvq
