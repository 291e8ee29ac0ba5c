#pragma once

#include <cmath>
#include <limits>

#include "lvq/kernel/quick_product.hpp"
#include "lvq/linalg/rounding.hpp"

namespace lvq::detail {

/// The largest Euclidean length among the rows.
template <class T>
T longest_row(ConstView<T> rows) {
  T square = 0;
  for (Index i = 0; i < rows.rows; ++i)
    square = std::max(square, kernel::squared_norm(rows.row(i), rows.cols));
  return std::sqrt(square);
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
    parallel_each(points.rows, points.cols,
                  [&](Index k) { offsets_[k] = T{-0.5} * kernel::squared_norm(points.row(k), points.cols); });
    largest_square_ = -2 * kernel::least(offsets_.data(), points.rows);
    rounding_ = rounding_bound<T>(kernel::roundings_in_sum<T>(points.cols) + 16);
  }

  /// Until this call, distances() may be quick and rough.
  void finish(ConstView<T> points) {
    if (!kernel::narrow(points.rows, points.cols)) packed_.pack_exactly(kernel::transposed(points));
  }
  bool can_be_rough() const { return packed_.is_narrow(); }

  /// The terms cancel, so slack[i] receives how far sample i's distances may be off. No term passes more than
  /// 4 roundings beyond those of a sum, and their magnitudes sum to |x|^2 + 2 |x| |w| + 2 |w|^2 <= 2 |x|^2 +
  /// 3 |w|^2. The other 12 cover samples and points whose entries were rounded twice on their way here.
  void distances(ConstView<T> samples, ConstView<T> points, View<T> out, T* slack, bool rough = false) const {
    const bool in_place = kernel::narrow(points.rows, points.cols);
    const ConstView<T> start = kernel::repeated(offsets_.data());
    rough = !in_place && packed_.is_narrow() && (rough || !packed_.is_exact());
    if (!in_place)
      rough ? packed_.multiply_narrow(samples, out, start) : packed_.multiply(samples, out, start);
    const T roughness = rough ? 2 * packed_.error() * (2 + packed_.error()) *
                                    (std::sqrt(largest_square_) + kernel::Words::least_length)
                              : 0;
    parallel_for(samples.rows, 12 * grain_for(12 * (samples.cols + out.cols)), [&](Index begin, Index end) {
      if (in_place) {
        kernel::multiply(samples.middle_rows(begin, end - begin), kernel::transposed(points),
                         out.middle_rows(begin, end - begin), start);
      }
      kernel::dispatch([&](auto cpu) {
        complete_squares(cpu, samples.middle_rows(begin, end - begin), out.middle_rows(begin, end - begin),
                         slack + begin);
      });
      for (Index i = begin; i < end; ++i) {
        const T square = slack[i];
        slack[i] = rounding_ * (2 * square + 3 * largest_square_) + underflow_bound<T>;
        if (rough) slack[i] += roughness * (std::sqrt(square) + kernel::Words::least_length);
      }
    });
  }

  /// The nearest point to each sample, up to that slack.
  List<Index> nearest(ConstView<T> samples, ConstView<T> points) const {
    constexpr Index block = 96;
    List<Index> found(samples.rows);
    parallel_for(samples.rows, block, [&](Index begin, Index end) {
      Buffer<T> buffer(end - begin, offsets_.size());
      const View<T> out = buffer.view();
      T slack[block];
      distances(samples.middle_rows(begin, out.rows), points, out, slack);
      for (Index i = 0; i < out.rows; ++i) found[begin + i] = kernel::argmin(out.row(i), out.cols);
    });
    return found;
  }

 private:
  kernel::QuickPacked<T> packed_;
  List<T> offsets_;  // -|w|^2 / 2
  T largest_square_ = 0;
  T rounding_ = 0;
};

}  // namespace lvq::detail
