#pragma once

#include "lvq/linalg/point_set.hpp"
#include "lvq/linalg/principal_directions.hpp"

namespace lvq::detail {

/// Finds the nearest of many long points without computing most distances. A point's sketch is its
/// coordinates along the set's principal directions and the length of the remainder; the distance of two
/// sketches is a lower bound on that of their points.
template <class T>
class BoundedSearch {
 public:
  /// Stays unused where the sketches would save too little.
  void assign(ConstView<T> points) {
    usable_ = 4 * sketch_size * (points.rows + points.cols) < points.rows * points.cols;
    if (!usable_) return;
    Random random(0);
    const Matrix<T> directions = principal_directions(points.copy(), sketch_size, random);
    directions_.pack(kernel::transposed(directions));
    sketches_.resize(points.rows, sketch_size + 1);
    // With g = rounding_bound(n), the s coordinates are off by sqrt(s) g |x| together, and the directions'
    // defect adds its own share, so |x|^2 less their squares is off by (2 g + 2 sqrt(s) g + defect) |x|^2.
    rounding_ = (2 + 2 * std::sqrt(T{sketch_size})) * rounding_bound<T>(points.cols + sketch_size) +
                2 * orthonormality_defect<T>(directions);
    sketch(points, sketches_);
    point_drift_ = 0;
    for (Index k = 0; k < points.rows; ++k) point_drift_ = std::max(point_drift_, drift_of(&sketches_(k, 0)));
    packed_sketches_.assign(sketches_);
  }

  /// Fills `out` with squared distances, or with lower bounds where those exceed the least distance by more
  /// than twice the slack. False, early, if the bounds rule out too few points.
  bool distances(ConstView<T> samples, ConstView<T> points, View<T> out, T* slack) const {
    if (!usable_) return false;
    const Index probe = std::min<Index>(6, samples.rows);
    const auto part = [&](Index first, Index count) {
      return search(samples.middle_rows(first, count), points, out.middle_rows(first, count), slack + first);
    };
    return part(0, probe) && part(probe, samples.rows - probe);
  }

 private:
  static constexpr Index sketch_size = 48;

  void sketch(ConstView<T> points, View<T> out) const {
    directions_.multiply(points, out.middle_cols(0, sketch_size));
    for (Index i = 0; i < points.rows; ++i) {
      const T rest =
          kernel::squared_norm(points.row(i), points.cols) - kernel::squared_norm(out.row(i), sketch_size);
      out(i, sketch_size) = std::sqrt(std::max(rest, T{0}));
    }
  }

  /// How far a computed sketch may be from the true one. If a square is off by e, its root r is off by at
  /// most sqrt(e) and at most e / r.
  T drift_of(const T* sketch) const {
    const T square = kernel::squared_norm(sketch, sketch_size + 1),
            off = rounding_ * square + underflow_bound<T>;
    return rounding_ * std::sqrt(square) + off / std::max(std::sqrt(off), sketch[sketch_size]);
  }

  bool search(ConstView<T> samples, ConstView<T> points, View<T> out, T* slack) const {
    Buffer<T> buffer;
    const View<T> sketches = buffer.shape(samples.rows, sketch_size + 1);
    sketch(samples, sketches);
    packed_sketches_.distances(sketches, sketches_, out, slack);
    const T rounding = rounding_bound<T>(points.cols + 8);  // of a distance by the plain formula
    // A lone distance costs several times its share of a product.
    Index budget = samples.rows * points.rows / 24;
    for (Index i = 0; i < samples.rows; ++i) {
      T* const row = out.row(i);
      const auto exact = [&](Index k) {
        return kernel::squared_distance(samples.row(i), points.row(k), points.cols);
      };
      const T drift = drift_of(sketches.row(i)) + point_drift_;
      const auto limit = [&](T best) {
        return (1 + 4 * rounding) * (std::sqrt(best) + drift) * (std::sqrt(best) + drift) + 4 * slack[i];
      };
      const Index first = kernel::argmin(row, out.cols);
      T best = row[first] = exact(first);
      T reach = limit(best);
      // Where a bound rules out next to nothing, give up before spending the budget.
      if (i == 0 && std::count_if(row, row + out.cols, [&](T d) { return d > reach; }) < out.cols / 16)
        return false;
      kernel::for_each_at_most(row, out.cols, reach, [&](Index k) {
        if (k == first || row[k] > reach || --budget < 0) return;
        row[k] = exact(k);
        if (row[k] < best) reach = limit(best = row[k]);
      });
      if (budget < 0) return false;
      slack[i] = 2 * rounding * best + underflow_bound<T>;
    }
    return true;
  }

  bool usable_ = false;
  kernel::Packed<T> directions_;
  Matrix<T> sketches_;
  PointSet<T> packed_sketches_;
  T rounding_ = 0, point_drift_ = 0;
};

}  // namespace lvq::detail
