#pragma once

#include "lvq/analysis/geometry.hpp"
#include "lvq/analysis/robustness/certificates.hpp"

namespace lvq::detail {

/// How one sample's features may move when its numbers change. Levels and gaps are held fixed.
/// A change e is counted in `unit`s of the user's, and moves the features by shrink * e.
struct Freedom {
  RowVector<double> z;
  RowVector<double> shrink;     ///< at most 1; 0 for a feature that cannot move
  RowVector<double> low, high;  ///< of e, from the clipping and the box; empty if there is neither
  double unit = 1;
  bool clipped = false;  ///< some number lies beyond its limit, so a change must be longer than it seems
  /// The model scales in its own scalar, with two roundings. So a change of size r looks to it like one of at
  /// most r (1 + blur) + 2 blur |x - center|, where that length is in `offset`.
  double blur = 0, offset = 0;
  /// In a column of far wider spread than the others, that rounding is a long change of no effect. So it is
  /// left out of `offset`, and counted here: the Euclidean length by which it may move the features.
  double jitter = 0;

  bool bounded() const { return low.size() > 0; }
  Index movable() const {
    return std::count_if(shrink.data(), shrink.data() + shrink.size(), [](double s) { return s > 0; });
  }
  /// The radius in the user's units.
  double to_user(double radius) const {
    return std::max(0.0, (radius - 2 * blur * offset) / (1 + blur) * unit);
  }
};

/// For sample i, whose features are z.
template <class T>
Freedom freedom_of(const InputMap<T>& input, const Samples<T>& x, Index i, const double* z, Norm norm,
                   const std::optional<Box>& box) {
  const Index n = input.features();
  const bool clips = input.low().size() > 0;
  Freedom found = {ConstView<double>(z, 1, n).copy(),
                   RowVector<double>(n),
                   RowVector<double>(clips || box ? n : 0),
                   {},
                   infinity};
  found.high = found.low;
  found.blur = rounding_bound<T>(3);
  const auto moves = [&](Index f) {
    return input.is_number(f) && (!clips || input.low()(f) < input.high()(f));
  };
  for (Index f = 0; f < n; ++f)
    found.unit = moves(f) ? std::min(found.unit, 1 / double{input.factor()(f)}) : found.unit;
  if (!is_finite(found.unit)) found.unit = 1;
  Buffer<T> scratch(1, x.cols());
  const T* const row = row_of(x, i, scratch.data()).data;
  for (Index f = 0; f < n; ++f) {
    const double shrink = found.shrink(f) =
        moves(f) && is_finite(row[input.column_of(f)]) ? found.unit * input.factor()(f) : 0;
    const bool wide = shrink < 0.05;
    if (wide && shrink > 0) found.jitter += z[f] * z[f];
    const double size = wide ? 0 : std::abs(z[f]) / shrink;
    found.offset = norm == Norm::maximum ? std::max(found.offset, size) : found.offset + size * size;
    if (!found.bounded()) continue;
    // Rounding keeps the order, so the ends are scaled just as a sample is.
    const auto scaled = [&](double end) -> double {
      return (static_cast<T>(end) - input.center()(f)) * input.factor()(f);
    };
    double low = box ? scaled(box->low) : -infinity, high = box ? scaled(box->high) : infinity;
    if (clips) {
      low = std::max<double>(low, input.low()(f));
      high = std::min<double>(high, input.high()(f));
      found.clipped = found.clipped || (shrink > 0 && (z[f] <= input.low()(f) || z[f] >= input.high()(f)));
    }
    found.low(f) = shrink > 0 ? std::min(0.0, (low - z[f]) / shrink) : 0;
    found.high(f) = shrink > 0 ? std::max(0.0, (high - z[f]) / shrink) : 0;
  }
  found.jitter = 2 * found.blur * std::sqrt(found.jitter);
  if (norm == Norm::euclidean) found.offset = std::sqrt(found.offset);
  return found;
}

/// How far the plain formula may be off in an unsquared distance, for features of at most that Euclidean
/// length. It is counted twice: for the model's prediction, and for the certificate's own use of it.
inline double length_allowance(const PlainMetric& metric, double length) {
  return 2 * metric.relative_rounding<double>() * metric.stretch * (length + metric.longest);
}

/// The largest m such that the right prototype still wins if both unsquared distances move by m against it.
inline double pair_margin(const Geometry& geometry, Index right, Index wrong, const double* lengths) {
  if (geometry.rule.plain()) return (lengths[wrong] - lengths[right]) / 2;
  const auto wins = [&](double m) {
    return geometry.cost(right, std::max(lengths[right] + m, 0.0)) <
           geometry.cost(wrong, std::max(lengths[wrong] - m, 0.0));
  };
  if (geometry.metric->degree == 2 && wins(0)) {  // the root of a m^2 + 2 b m = c
    const double own = geometry.rule.factor(geometry.classes[right]),
                 other = geometry.rule.factor(geometry.classes[wrong]);
    const double b = own * lengths[right] + other * lengths[wrong],
                 c = geometry.cost(wrong, lengths[wrong]) - geometry.cost(right, lengths[right]);
    const double root = (1 - 1e-9) * c / (b + std::sqrt(std::max(b * b + (own - other) * c, 0.0)));
    if (root <= lengths[wrong] && wins(root)) return root;
  }
  double low = wins(0) ? 0 : -lengths[right], high = wins(0) ? lengths[wrong] + lengths[right] + 1e-30 : 0;
  for (int i = 0; i < 100 && low >= 0 && wins(high); ++i) low = std::exchange(high, 2 * high);
  for (int i = 0; i < 30; ++i) (wins((low + high) / 2) ? low : high) = (low + high) / 2;
  return low;
}

}  // namespace lvq::detail
