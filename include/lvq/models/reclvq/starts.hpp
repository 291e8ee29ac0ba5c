#pragma once

#include "lvq/training/starts.hpp"

namespace lvq::detail {

/// Stretches or shrinks a sequence in time to the rows of `out`, by linear interpolation.
template <class T>
void resample(std::type_identity_t<ConstView<T>> sequence, View<T> out) {
  for (Index t = 0; t < out.rows; ++t) {
    const double share = out.rows == 1 ? 0.5 : static_cast<double>(t) / static_cast<double>(out.rows - 1);
    const double at = share * static_cast<double>(sequence.rows - 1);
    const auto before = static_cast<Index>(at);
    std::copy_n(sequence.row(before), out.cols, out.row(t));
    kernel::add_difference(out.row(t), static_cast<T>(at - static_cast<double>(before)),
                           sequence.row(std::min(before + 1, sequence.rows - 1)), sequence.row(before),
                           out.cols);
  }
}

/// Scaled prototypes for `classes`, from the scaled training sequences in `groups`. Each class's sequences
/// are brought to their median length, where they start prototypes as vectors do. `lengths` may be empty.
template <class T>
Sequences<T> start_sequences(const Sequences<T>& sequences, const List<List<Index>>& groups,
                             const List<Index>& classes, const List<Index>& lengths, Start start,
                             Random random) {
  require(lengths.size() <= 1 || lengths.size() == classes.size(), "prototype_lengths needs 1 or ",
          classes.size(), " entries, but has ", lengths.size());
  const List<Index> starts = class_starts(classes);
  const Index channels = sequences.channels();
  Sequences<T> prototypes;
  for (Index c = 0; c < groups.size(); ++c) {
    const List<Index> members = random.sample(groups[c], 2048);
    List<Index> sizes;
    for (const Index i : members) sizes.push_back(sequences.length(i));
    std::nth_element(sizes.begin(), sizes.begin() + (sizes.size() - 1) / 2, sizes.end());
    const Index median = sizes[(sizes.size() - 1) / 2];
    Matrix<T> stretched(members.size(), median * channels);
    for (Index i = 0; i < members.size(); ++i) {
      const View<T> steps = View<T>(stretched).middle_rows(i, 1).reshaped(channels);
      resample({sequences[members[i]].data(), sequences.length(members[i]), channels}, steps);
    }
    const TrainingSet<T> plain(std::move(stretched), List<Index>(members.size(), 0));
    const Matrix<T> centres =
        Starter<T>(plain, 1, random.fork(c)).of_class(0, starts[c + 1] - starts[c], start);
    for (Index i = 0; i < centres.rows(); ++i) {
      const Index length = lengths.empty() ? median : lengths[std::min(starts[c] + i, lengths.size() - 1)];
      require(length >= 1 && length <= 10'000'000,
              "a prototype's length must be from 1 to 10,000,000, but is ", length);
      Matrix<T> prototype(length, channels);
      resample(ConstView<T>(centres).middle_rows(i, 1).reshaped(channels), View<T>(prototype));
      prototypes.push_back(prototype);
    }
  }
  return prototypes;
}

}  // namespace lvq::detail
