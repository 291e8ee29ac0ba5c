#pragma once

#include <new>
#include <vector>

#include "lvq/core/matrix.hpp"

namespace lvq {

/// Working memory that starts on a cache line and only ever grows, so a loop allocates once.
template <class T>
class Buffer {
 public:
  /// The contents survive only a call that asks for no more than before.
  View<T> shape(Index rows, Index cols) {
    const auto lines = static_cast<std::size_t>(ceil_div(rows * cols, per_line));
    if (lines > lines_.size()) lines_ = std::vector<Line>(lines);
    rows_ = rows;
    cols_ = cols;
    return view();
  }

  View<T> zeros(Index rows, Index cols) {
    std::fill_n(shape(rows, cols).data, rows * cols, T{0});
    return view();
  }

  View<T> view() { return {reinterpret_cast<T*>(lines_.data()), rows_, cols_}; }
  ConstView<T> view() const { return {reinterpret_cast<const T*>(lines_.data()), rows_, cols_}; }

 private:
  static constexpr Index per_line = 64 / sizeof(T);
  struct alignas(64) Line {
    T entries[per_line];
  };

  std::vector<Line> lines_;
  Index rows_ = 0;
  Index cols_ = 0;
};

}  // namespace lvq
