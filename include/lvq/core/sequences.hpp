#pragma once

#include <vector>

#include "lvq/core/error.hpp"
#include "lvq/core/matrix.hpp"

namespace lvq {

/// Sequences of any lengths, each a matrix with a row per step and a column per channel, stored end to end.
template <class T>
class Sequences {
 public:
  Sequences() = default;

  template <class EigenMatrix>
  Sequences(const std::vector<EigenMatrix>& sequences) {
    for (const auto& sequence : sequences) push_back(sequence);
  }

  template <class Derived>
  void push_back(const Eigen::MatrixBase<Derived>& sequence) {
    push_back(ConstView<T>(Matrix<T>(sequence.template cast<T>())));
  }

  void push_back(ConstView<T> sequence) {
    require<DataError>(!sequence.empty(), "sequence ", size(), " is empty");
    require<DataError>(size() == 0 || sequence.cols == channels_, "sequence ", size(), " has ", sequence.cols,
                       " channels, but those before it have ", channels_);
    channels_ = sequence.cols;
    const Index run = sequence.stride == channels_ ? sequence.rows : 1;  // of rows that lie end to end
    for (Index t = 0; t < sequence.rows; t += run)
      values_.insert(values_.end(), sequence.row(t), sequence.row(t) + run * channels_);
    offsets_.push_back(offsets_.back() + sequence.rows);
  }

  /// Makes room for that many entries in all.
  void reserve(Index entries) { values_.reserve(static_cast<std::size_t>(entries)); }

  Index size() const { return offsets_.size() - 1; }
  Index channels() const { return channels_; }
  Index length(Index i) const { return offsets_[i + 1] - offsets_[i]; }
  Eigen::Map<const Matrix<T>> operator[](Index i) const {
    return {steps().row(offsets_[i]), length(i), channels_};
  }
  ConstView<T> steps(Index i) const { return steps().middle_rows(offsets_[i], length(i)); }

  /// All steps; sequence i is rows offsets()[i] up to offsets()[i + 1].
  ConstView<T> steps() const { return {values_.data(), offsets_.back(), channels_}; }
  const List<Index>& offsets() const { return offsets_; }

 private:
  std::vector<T> values_;
  List<Index> offsets_ = {0};
  Index channels_ = 0;
};

template <class T>
Sequences<T> select_rows(const Sequences<T>& sequences, const List<Index>& rows) {
  Sequences<T> chosen;
  for (const Index i : rows) chosen.push_back(sequences[i]);
  return chosen;
}

}  // namespace lvq
