#pragma once

#include <cmath>
#include <limits>

#include "lvq/kernel/product.hpp"

namespace lvq {

/// A generous estimate of the relative error of a sum of n products, taken on the size of its terms.
template <class T>
T rounding_of_sum(Index n) {
  return std::numeric_limits<T>::epsilon() * (8 + 2 * std::sqrt(static_cast<T>(n)));
}

/// Squared Euclidean distances to some points through one product: |x|^2 - 2 x.w + |w|^2. Each method takes
/// the points that were assigned, since a few long ones are read in place: a packed copy would only add to
/// what passes between cores at each step.
template <class T>
class PointSet {
 public:
  void assign(ConstView<T> points) {
    if (!kernel::narrow(points.rows, points.cols)) packed_.pack(kernel::transposed(points));
    offsets_.resize(points.rows);
    detail::parallel_each(points.rows, points.cols, [&](Index k) {
      offsets_[k] = T{-0.5} * kernel::squared_norm(points.row(k), points.cols);
    });
    largest_square_ = -2 * kernel::least(offsets_.data(), points.rows);
    rounding_ = rounding_of_sum<T>(points.cols);
  }

  /// The terms cancel, so slack[i] receives how far sample i's distances may be off.
  void distances(ConstView<T> samples, ConstView<T> points, View<T> out, T* slack) const {
    const bool in_place = kernel::narrow(points.rows, points.cols);
    const ConstView<T> start = kernel::repeated(offsets_.data());
    if (!in_place) packed_.multiply(samples, out, start);
    detail::parallel_for(
        samples.rows, 12 * detail::grain_for(12 * (samples.cols + out.cols)), [&](Index begin, Index end) {
          if (in_place) {
            kernel::multiply(samples.middle_rows(begin, end - begin), kernel::transposed(points),
                             out.middle_rows(begin, end - begin), start);
          }
          for (Index i = begin; i < end; ++i) {
            const T square = kernel::squared_norm(samples.row(i), samples.cols);
            kernel::dispatch([&](auto cpu) { complete_squares(cpu, out.row(i), square, out.cols); });
            slack[i] = rounding_ * (square + largest_square_);
          }
        });
  }

  /// The nearest point to each sample, up to that slack.
  List<Index> nearest(ConstView<T> samples, ConstView<T> points) const {
    constexpr Index block = 96;
    List<Index> found(samples.rows);
    detail::parallel_for(samples.rows, block, [&](Index begin, Index end) {
      thread_local detail::Buffer<T> buffer;
      const View<T> out = buffer.shape(end - begin, offsets_.size());
      T slack[block];
      distances(samples.middle_rows(begin, out.rows), points, out, slack);
      for (Index i = 0; i < out.rows; ++i) found[begin + i] = kernel::argmin(out.row(i), out.cols);
    });
    return found;
  }

 private:
  kernel::Packed<T> packed_;
  List<T> offsets_;  // -|w|^2 / 2
  T largest_square_ = 0;
  T rounding_ = 0;
};

}  // namespace lvq
