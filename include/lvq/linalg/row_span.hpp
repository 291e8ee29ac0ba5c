#pragma once

#include "lvq/kernel/product.hpp"

namespace lvq::detail {

/// a b' in double; with `lower`, little more than up to the diagonal.
template <class T>
Matrix<double> products_in_double(ConstView<T> a, ConstView<T> b, bool lower = false) {
  constexpr Index tile = 24, slice = 512;
  Matrix<double> c = Matrix<double>::Zero(a.rows, b.rows);
  parallel_for(a.rows, tile, [&](Index begin, Index end) {
    Buffer<double> left, right;
    const auto widened = [&](auto cpu, ConstView<T> rows, Index k,
                             Buffer<double>& memory) -> ConstView<double> {
      const View<double> wide = memory.shape(rows.rows, std::min(slice, rows.cols - k));
      for (Index i = 0; i < rows.rows; ++i) widen(cpu, wide.row(i), rows.row(i) + k, 1.0, wide.cols);
      return wide;
    };
    kernel::dispatch([&](auto cpu) {
      for (Index k = 0, last = lower ? end : b.rows; k < a.cols; k += slice) {
        const ConstView<double> own = widened(cpu, a.middle_rows(begin, end - begin), k, left);
        for (Index j = 0; j < last; j += 4) {
          const View<double> part =
              View<double>(c).middle_rows(begin, own.rows).middle_cols(j, std::min<Index>(4, last - j));
          multiply_rows(cpu, own, widened(cpu, b.middle_rows(j, part.cols), k, right),
                        ConstView<double>(part), part);
        }
      }
    });
  });
  return c;
}

/// The span of the rows of z, of which there are fewer than columns. With z z' = L L', the rows of L^-1 z are
/// an orthonormal basis, and those of L are z's coordinates in it. L is found in double, and leaves out each
/// row that those before it span to four digits.
template <class T>
class RowSpan {
 public:
  explicit RowSpan(Matrix<T> z) : z_(std::move(z)) {
    const Index n = z_.rows();
    Matrix<double> l = products_in_double<T>(z_, z_, true), inverse = Matrix<double>::Zero(n, n);
    List<Index> kept;
    for (Index i = 0; i < n; ++i) {
      for (Index j = 0; j < i; ++j)
        l(i, j) = l(j, j) > 0 ? (l(i, j) - kernel::dot(&l(i, 0), &l(j, 0), j)) / l(j, j) : 0;
      const double pivot = l(i, i) - kernel::squared_norm(&l(i, 0), i);
      l(i, i) = pivot > 1e-8 * l(i, i) ? std::sqrt(pivot) : 0;
      if (l(i, i) == 0) continue;
      kept.push_back(i);
      inverse(i, i) = 1 / l(i, i);
      for (Index j = 0; j < i; ++j)
        kernel::add_scaled(&inverse(i, 0), -l(i, j) / l(i, i), &inverse(j, 0), j + 1);
    }
    inverse_ = select_rows(inverse, kept);
    coordinates_.resize(n, kept.size());
    for (Index i = 0; i < n; ++i) {
      for (Index j = 0; j < kept.size(); ++j)
        coordinates_(i, j) = kept[j] <= i ? static_cast<T>(l(i, kept[j])) : 0;
    }
  }

  Index size() const { return inverse_.rows(); }
  Index features() const { return z_.cols(); }

  /// In double, since nearly dependent rows cancel.
  Matrix<T> basis() const {
    Matrix<T> rows(size(), features());
    parallel_for(features(), 256, [&](Index begin, Index end) {
      const Index n = end - begin;
      Buffer<double> wide(z_.rows(), n), sum;
      for (Index j = 0; j < z_.rows(); ++j) std::copy_n(&z_(j, begin), n, wide.view().row(j));
      for (Index i = 0; i < size(); ++i) {
        sum.zeros(1, n);
        for (Index j = 0; j < z_.rows(); ++j) {
          if (inverse_(i, j) != 0) kernel::add_scaled(sum.data(), inverse_(i, j), wide.view().row(j), n);
        }
        std::transform(sum.data(), sum.data() + n, &rows(i, begin),
                       [](double v) { return static_cast<T>(v); });
      }
    });
    return rows;
  }

  /// Frees most of the memory, which basis() and the coordinates of other rows need.
  void forget_rows() { z_.resize(0, z_.cols()); }

  /// Of the rows of z.
  const Matrix<T>& coordinates() const { return coordinates_; }

  /// Of other rows. A further column has the length of what lies outside the span.
  Matrix<T> coordinates(const Matrix<T>& rows) const {
    const Matrix<double> along = products_in_double<double>(products_in_double<T>(rows, z_), inverse_);
    Matrix<T> found(rows.rows(), size() + 1);
    for (Index i = 0; i < rows.rows(); ++i) {
      for (Index j = 0; j < size(); ++j) found(i, j) = static_cast<T>(along(i, j));
      const double outside = kernel::dot_in_double(&rows(i, 0), &rows(i, 0), rows.cols()) -
                             kernel::squared_norm(&along(i, 0), size());
      found(i, size()) = static_cast<T>(std::sqrt(std::max(outside, 0.0)));
    }
    return found;
  }

 private:
  Matrix<T> z_, coordinates_;
  Matrix<double> inverse_;  // the kept rows of L^-1
};

}  // namespace lvq::detail
