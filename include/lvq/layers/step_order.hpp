#pragma once

#include "lvq/core/matrix.hpp"

namespace lvq::detail {

/// Lays sequences out by time, longest first, with no padding. For lengths 3, 2 and 1:
///
///     row        0  1  2 | 3  4 | 5
///     step       0  0  0 | 1  1 | 2
///     sequence   0  1  2 | 0  1 | 0
///
/// So each step is one block of rows, and the sequences still running are its first ones.
class StepOrder {
 public:
  /// The lengths descend.
  void assign(List<Index> lengths) {
    lengths_ = std::move(lengths);
    starts_ = {0};
    Index running = lengths_.size();
    for (Index t = 0; t < lengths_[0]; ++t) {
      while (lengths_[running - 1] <= t) --running;
      starts_.push_back(starts_.back() + running);
    }
  }

  Index sequences() const { return lengths_.size(); }
  Index length(Index sequence) const { return lengths_[sequence]; }
  Index steps() const { return lengths_[0]; }
  Index rows() const { return starts_.back(); }
  Index row(Index step, Index sequence) const { return starts_[step] + sequence; }
  /// How many sequences have this step; none outside the range.
  Index running(Index step) const {
    return step >= 0 && step < steps() ? starts_[step + 1] - starts_[step] : 0;
  }

  /// The same sequences with a step for every `stride`, and one for what is left over.
  StepOrder coarser(Index stride) const {
    List<Index> lengths = lengths_;
    for (Index& length : lengths) length = ceil_div(length, stride);
    StepOrder order;
    order.assign(std::move(lengths));
    return order;
  }

  /// Copies one sequence out of rows in this order.
  template <class T>
  void gather(std::type_identity_t<ConstView<T>> all, Index sequence, View<T> steps) const {
    for (Index t = 0; t < steps.rows; ++t) copy_row(all.row(row(t, sequence)), all.cols, steps.row(t));
  }
  /// And into them.
  template <class T>
  void scatter(std::type_identity_t<ConstView<T>> steps, Index sequence, View<T> all) const {
    for (Index t = 0; t < steps.rows; ++t) copy_row(steps.row(t), all.cols, all.row(row(t, sequence)));
  }

 private:
  template <class T>
  static void copy_row(const T* from, Index count, T* to) {
    if (count == 1) {
      *to = *from;
    } else {
      std::copy_n(from, count, to);
    }
  }

  List<Index> lengths_;
  List<Index> starts_;
};

}  // namespace lvq::detail
