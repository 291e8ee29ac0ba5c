#pragma once

#include <memory>

#include "lvq/core/dataset.hpp"

namespace lvq {

/// What every model takes as input: any Eigen matrix with a sample per row, or Sequences.
/// Row-major data of the model's scalar are read in place; anything else is converted once.
/// An argument type: like std::string_view, it must not outlive the data.
template <class T>
class Samples {
 public:
  Samples(ConstView<T> rows) : rows_(rows), count_(rows.rows) {}
  Samples(const Sequences<T>& sequences)
      : rows_(sequences.steps()), offsets_(sequences.offsets().data()), count_(sequences.size()) {}

  Samples(const Dataset<T>& data)
      : Samples(data.sequences.size() > 0 ? Samples(data.sequences) : Samples(ConstView<T>(data.x))) {}

  template <class Derived>
  Samples(const Eigen::DenseBase<Derived>& matrix) : count_(matrix.rows()) {
    if constexpr (std::is_same_v<typename Derived::Scalar, T> && bool(Derived::IsRowMajor) &&
                  (Derived::Flags & Eigen::DirectAccessBit) != 0 && Derived::InnerStrideAtCompileTime == 1) {
      rows_ = {matrix.derived().data(), matrix.rows(), matrix.cols(), matrix.derived().outerStride()};
    } else {
      copy_ = std::make_shared<const Matrix<T>>(matrix.derived().matrix().template cast<T>());
      rows_ = *copy_;
    }
  }

  Index size() const { return count_; }
  /// Features, or the channels of sequences.
  Index cols() const { return rows_.cols; }
  bool ragged() const { return offsets_ != nullptr; }
  ConstView<T> rows() const { return rows_; }

  /// One row, or a sequence's steps.
  ConstView<T> operator[](Index i) const {
    return ragged() ? rows_.middle_rows(offsets_[i], offsets_[i + 1] - offsets_[i]) : rows_.middle_rows(i, 1);
  }

  /// Throws, naming the place, if sample i holds NaN or infinity.
  void require_finite(Index i) const {
    const ConstView<T> sample = (*this)[i];
    for (Index t = 0; t < sample.rows; ++t) {
      const Index column = detail::first_non_finite(sample.row(t), sample.cols);
      if (column == sample.cols) continue;
      detail::fail(ragged() ? detail::concat("sequence ", i, ", step ", t, ", channel ")
                            : detail::concat("row ", i, ", column "),
                   column, " is ", sample(t, column), ": NaN and infinity are not allowed");
    }
  }

  /// For a sample that is not finite after scaling.
  [[noreturn]] void refuse(Index i) const {
    require_finite(i);
    detail::fail(ragged() ? "sequence " : "row ", i, " holds values too large for the model's scalar type");
  }

 private:
  std::shared_ptr<const Matrix<T>> copy_;
  ConstView<T> rows_;
  const Index* offsets_ = nullptr;
  Index count_ = 0;
};

}  // namespace lvq
