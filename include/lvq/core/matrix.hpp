#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <type_traits>

#include "lvq/core/list.hpp"

// lvq::compiled stands in for the float templates, unless this file's Eigen allocates in another way than the
// library's does, as it would under -march=native. The file then compiles its own.
#if defined(LVQ_LINKS_COMPILED) && EIGEN_DEFAULT_ALIGN_BYTES == 16 && !defined(__SANITIZE_ADDRESS__)
#define LVQ_COMPILED
#endif

namespace lvq {

/// One sample, prototype or direction per row.
template <class T>
using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

template <class T>
using RowVector = Eigen::Matrix<T, 1, Eigen::Dynamic>;

/// Rows of someone else's memory. Unlike Eigen::Ref it never copies, and it is cheap to compile.
template <class T>
struct View {
  using Scalar = std::remove_const_t<T>;
  using Owner = std::conditional_t<std::is_const_v<T>, const Matrix<Scalar>, Matrix<Scalar>>;

  T* data = nullptr;
  Index rows = 0;
  Index cols = 0;
  Index stride = 0;

  View() = default;
  View(T* first, Index height, Index width) : View(first, height, width, width) {}
  View(T* first, Index height, Index width, Index step)
      : data(first), rows(height), cols(width), stride(step) {}
  View(Owner& matrix) : View(matrix.data(), matrix.rows(), matrix.cols()) {}
  template <class Mutable>
  requires std::is_same_v<const Mutable, T> View(View<Mutable> other)
      : View(other.data, other.rows, other.cols, other.stride) {}

  bool empty() const { return rows == 0 || cols == 0; }
  T* row(Index i) const { return data + i * stride; }
  T& operator()(Index i, Index j) const { return row(i)[j]; }
  View middle_rows(Index first, Index count) const { return {row(first), count, cols, stride}; }
  View middle_cols(Index first, Index count) const { return {data + first, rows, count, stride}; }
  /// The same entries in rows of another width; they must be contiguous.
  View reshaped(Index width) const { return {data, rows * cols / width, width}; }

  void fill(Scalar value) const {
    for (Index i = 0; i < rows; ++i) std::fill_n(row(i), cols, value);
  }
  void copy_to(View<Scalar> target) const {
    for (Index i = 0; i < rows; ++i) std::copy_n(row(i), cols, target.row(i));
  }
  Matrix<Scalar> copy() const {
    Matrix<Scalar> matrix(rows, cols);
    copy_to(matrix);
    return matrix;
  }
};

template <class T>
using ConstView = View<const T>;

/// The chosen values, in the order given.
template <class Value>
std::vector<Value> select_rows(const std::vector<Value>& values, const List<Index>& rows) {
  std::vector<Value> chosen;
  chosen.reserve(static_cast<std::size_t>(rows.size()));
  for (const Index row : rows) chosen.push_back(values.data()[row]);
  return chosen;
}

/// The chosen rows, in the order given.
template <class T>
Matrix<T> select_rows(const Matrix<T>& matrix, const List<Index>& rows) {
  Matrix<T> chosen(rows.size(), matrix.cols());
  for (Index i = 0; i < rows.size(); ++i) chosen.row(i) = matrix.row(rows[i]);
  return chosen;
}

}  // namespace lvq
