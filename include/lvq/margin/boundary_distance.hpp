#pragma once

#include <optional>

#include "lvq/core/buffer.hpp"
#include "lvq/dissimilarity/concept.hpp"
#include "lvq/margin/boundary_way.hpp"
#include "lvq/margin/concept.hpp"

namespace lvq {

/// The negated Euclidean distance to the decision boundary, in the user's units, least over a few wrong
/// prototypes. Under a hinge it trains for a certified radius. The dissimilarity must be a quadratic form.
///
/// After a change e, the wrong distance less the right one is g(x + e) = e'Ae + 2b'e + c. The plane 2b'e + c
/// = 0 gives a first step. The tangent plane of g at its end gives the next, and so on to the boundary's
/// nearest point; where that does not settle, the first step stands.
struct BoundaryDistance {
  static constexpr std::string_view name = "boundary";
  static constexpr bool probes = true;
  static constexpr bool as_published = true;

  int rivals = 3;               ///< how many of the nearest wrong prototypes to try
  std::optional<Box> box = {};  ///< if given, the way to the boundary must stay inside it

  template <class T>
  using Space = detail::BoundarySpace<T>;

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

  /// The derivative of `value` by any parameter is `factor` times that of g at the witness, if the search has
  /// `settled`. Otherwise it is that of c + 2b'e = g(x) + (g(x + e) - g(x - e)) / 2. So the dissimilarity's
  /// own gradients serve.
  struct Probe {
    double value = 0;
    Index rival = 0;
    double factor = 0;
    bool settled = false;
  };

  /// `own` is the range of prototypes of the sample's class. Writes e, in scaled units, to `step`.
  template <class D, class T>
  Probe operator()(const D& metric, ConstView<T> prototypes, const T* x, const Contest<T>& contest,
                   std::pair<Index, Index> own, const Space<T>& space, T* step) const {
    const Index n = prototypes.cols;
    detail::Buffer<T> buffer(3, n), codes(1, metric.code_size());
    const View<T> rows = buffer.view();
    const auto add_slope = [&](const T* at, Index k, T sign, T* out) {  // half the gradient of a distance
      const Pair<T> pair = {0, k, sign / 2};
      metric.encode({at, 1, n}, codes.view());
      metric.add_gradients({.samples = {at, 1, n},
                            .codes = codes.view(),
                            .prototypes = prototypes,
                            .pairs = {&pair, 1},
                            .sample_gradient = {out, 1, n}});
    };
    std::fill_n(rows.row(0), n, T{0});
    add_slope(x, contest.right, -1, rows.row(0));
    std::optional<Probe> nearest;
    for (const Index rival : nearest_rivals(contest, own)) {
      std::copy_n(rows.row(0), n, rows.row(1));
      add_slope(x, rival, 1, rows.row(1));
      const auto slope_at = [&](const T* at, T* out) {
        std::fill_n(out, n, T{0});
        add_slope(at, contest.right, -1, out);
        add_slope(at, rival, 1, out);
      };
      const detail::BoundaryWay<T> way(x, rows.row(1), contest.distances[rival] - contest.right_distance(),
                                       space);
      const auto found =
          way.find(slope_at, nearest ? -nearest->value / contest.units.length : infinity, rows.row(2));
      if (!found || (nearest && -found->length * contest.units.length <= nearest->value)) continue;
      nearest = {-found->length * contest.units.length, rival, -found->factor * contest.units.length,
                 found->settled};
      std::copy_n(rows.row(2), n, step);
    }
    // No boundary in reach: a sample's usual length stands in for the distance, without a gradient.
    return nearest.value_or(
        Probe{(contest.won() ? -1 : 1) * contest.units.length * std::sqrt(contest.units.features)});
  }

  void check() const { require(!box || box->low < box->high, "the margin's box needs low < high"); }

  void fields(const Archive& archive) {
    archive("rivals", rivals,
            {"rivals", "Of the boundary margin: how many wrong prototypes it tries", at_least(1)});
    archive("box", box, {"boundary-box", "Of the boundary margin: the way there stays inside it"});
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
};

}  // namespace lvq
