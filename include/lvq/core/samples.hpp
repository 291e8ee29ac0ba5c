#pragma once

#include <memory>

#include "lvq/core/dataset.hpp"

namespace lvq {

/// What every model takes as input: any Eigen matrix with a sample per row, Sequences, or a Dataset.
/// Row-major data of the model's scalar are read in place; another matrix is converted once.
/// An argument type: like std::string_view, it must not outlive the data, and a part of it copies none.
template <class T>
class Samples {
 public:
  /// `facts` says what the columns are, as a Dataset's do.
  Samples(ConstView<T> rows, const DataFacts* facts = nullptr)
      : data_(rows.data), count_(rows.rows), cols_(rows.cols), stride_(rows.stride), facts_(facts) {}

  Samples(const Sequences<T>& sequences, const DataFacts* facts = nullptr)
      : Samples(sequences.steps(), facts) {
    offsets_ = sequences.offsets().data();
    count_ = sequences.size();
  }

  Samples(const StoredRows& stored, const DataFacts* facts = nullptr)
      : data_(stored.data),
        count_(stored.rows),
        cols_(stored.cols),
        stride_(stored.cols),
        facts_(facts),
        storage_(stored.type),
        divisor_(static_cast<T>(stored.divisor)) {}

  Samples(const Dataset<T>& data)
      : Samples(data.stored.rows > 0        ? Samples(data.stored, &data)
                : data.sequences.size() > 0 ? Samples(data.sequences, &data)
                                            : Samples(data.x, &data)) {
    require<DataError>(data.groups.empty() || std::ssize(data.groups) == count_, "there are ", count_,
                       " samples but ", data.groups.size(), " groups");
  }

  template <class Derived>
  Samples(const Eigen::DenseBase<Derived>& matrix) : Samples(ConstView<T>()) {
    if constexpr (std::is_same_v<typename Derived::Scalar, T> && bool(Derived::IsRowMajor) &&
                  (Derived::Flags & Eigen::DirectAccessBit) != 0 && Derived::InnerStrideAtCompileTime == 1) {
      *this =
          ConstView<T>(matrix.derived().data(), matrix.rows(), matrix.cols(), matrix.derived().outerStride());
    } else {
      const auto copy = std::make_shared<const Matrix<T>>(matrix.derived().matrix().template cast<T>());
      *this = ConstView<T>(*copy);
      copy_ = copy;
    }
  }

  Index size() const { return count_; }
  /// Columns, or the channels of sequences.
  Index cols() const { return cols_; }
  bool ragged() const { return offsets_ != nullptr && !joined_; }
  /// A sequence's steps; 1 for a row.
  Index length(Index i) const { return ragged() ? offsets_[source(i) + 1] - offsets_[source(i)] : 1; }
  /// Null for a bare matrix.
  const DataFacts* facts() const { return facts_; }
  /// Sample i's position in the data that these were taken from.
  Index source(Index i) const { return chosen_ ? (*chosen_)[first_ + i] : first_ + i; }

  Samples slice(Index first, Index count) const {
    Samples part = *this;
    part.first_ += first;
    part.count_ = count;
    return part;
  }
  Samples operator[](Index i) const { return slice(i, 1); }

  /// The chosen samples, in the order given.
  Samples select(List<Index> rows) const {
    for (Index& row : rows) row = source(row);
    Samples part = *this;
    part.first_ = 0;
    part.count_ = rows.size();
    part.chosen_ = std::make_shared<const List<Index>>(std::move(rows));
    return part;
  }

  /// Sequences as rows, with entry step * channels + channel. Throws DataError unless they have one length.
  Samples as_rows() const {
    Samples rows = *this;
    for (Index i = 1; ragged() && i < count_; ++i) {
      require<DataError>(length(i) == length(0), "sequence ", source(i), " has ", length(i),
                         " steps and sequence ", source(0), " has ", length(0),
                         ", but this model takes rows of one size; series of unequal length need RecLVQ");
    }
    if (count_ > 0) rows.cols_ *= length(0);
    rows.joined_ = true;
    return rows;
  }

  // How the numbers lie in memory; detail::row_of() reads them.

  /// Rows that have been through a model's input map already, for the analyses of vector models and CBC.
  static Samples of_features(ConstView<T> rows) {
    Samples samples(rows);
    samples.features_ = true;
    return samples;
  }
  bool are_features() const { return features_; }

  Storage storage() const { return storage_; }
  T divisor() const { return divisor_; }
  bool in_place() const { return storage_ == own_storage && divisor_ == 1; }
  const void* address(Index i) const {
    const Index row = offsets_ != nullptr ? offsets_[source(i)] : source(i);
    return static_cast<const char*>(data_) + (row * stride_ << static_cast<int>(storage_));
  }

 private:
  static constexpr Storage own_storage = sizeof(T) == 4 ? Storage::float32 : Storage::float64;

  const void* data_;
  Index count_, cols_, stride_;
  const DataFacts* facts_;
  Storage storage_ = own_storage;  // an entry has 2^storage bytes
  T divisor_ = 1;
  bool features_ = false;
  const Index* offsets_ = nullptr;
  bool joined_ = false;  // each sequence is read as a row
  Index first_ = 0;
  std::shared_ptr<const List<Index>> chosen_;
  std::shared_ptr<const void> copy_;
};

}  // namespace lvq
