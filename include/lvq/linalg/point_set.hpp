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

/// Points packed for squared Euclidean distances through one product: |x|^2 - 2 x.w + |w|^2.
template <class T>
class PointSet {
 public:
  void assign(ConstView<T> points) {
    packed_.pack(kernel::transposed(points));
    offsets_.resize(points.rows);
    parallel_each(points.rows, points.cols,
                  [&](Index k) { offsets_[k] = T{-0.5} * kernel::squared_norm(points.row(k), points.cols); });
    largest_square_ = -2 * kernel::least(offsets_.data(), points.rows);
    rounding_ = rounding_of_sum<T>(points.cols);
  }

  /// The terms cancel, so slack[i] receives how far sample i's distances may be off.
  void distances(ConstView<T> samples, View<T> out, T* slack) const {
    packed_.multiply(samples, out, kernel::repeated(offsets_.data()));
    parallel_each(samples.rows, samples.cols + out.cols, [&](Index i) {
      const T square = kernel::squared_norm(samples.row(i), samples.cols);
      kernel::dispatch([&](auto cpu) { complete_squares(cpu, out.row(i), square, out.cols); });
      slack[i] = rounding_ * (square + largest_square_);
    });
  }

  /// The nearest point to each sample, up to that slack.
  List<Index> nearest(ConstView<T> samples) const {
    constexpr Index block = 96;
    List<Index> found(samples.rows);
    parallel_for(samples.rows, block, [&](Index begin, Index end) {
      thread_local Buffer<T> buffer;
      const View<T> out = buffer.shape(end - begin, offsets_.size());
      T slack[block];
      distances(samples.middle_rows(begin, out.rows), out, slack);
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
