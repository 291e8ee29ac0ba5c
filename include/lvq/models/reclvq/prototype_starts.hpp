#pragma once

// Series for prototypes to start from: means in the input space, or the samples nearest to latent points.

#include "lvq/input/series.hpp"
#include "lvq/training/starts.hpp"

namespace lvq::detail {

/// Gives the scaled training series with those numbers.
template <class T>
using ReadSeries = FunctionRef<Sequences<T>(const List<Index>&)>;

/// The length that is given for prototype k, or else the usual one.
inline Index prototype_length(const List<Index>& lengths, Index k, Index usual) {
  return lengths.empty() ? usual : lengths[std::min(k, lengths.size() - 1)];
}

inline Index median_of(List<Index> sizes) {
  std::nth_element(sizes.begin(), sizes.begin() + (sizes.size() - 1) / 2, sizes.end());
  return sizes[(sizes.size() - 1) / 2];
}

template <class T>
Index median_length(const Sequences<T>& sequences) {
  List<Index> sizes;
  for (Index i = 0; i < sequences.size(); ++i) sizes.push_back(sequences.length(i));
  return median_of(std::move(sizes));
}

template <class T>
Matrix<T> resampled(ConstView<T> steps, Index length) {
  Matrix<T> out(length, steps.cols);
  resample(steps, View<T>(out));
  return out;
}

/// For each point, the nearest of the latent vectors of its class that no earlier point has, while there are
/// any.
template <class T>
List<Index> nearest_members(ConstView<T> points, const List<Index>& classes, ConstView<T> latent,
                            const List<List<Index>>& groups) {
  List<Index> chosen, uses(latent.rows, 0);
  for (Index k = 0; k < points.rows; ++k) {
    std::pair<Index, double> least = {points.rows, infinity};
    chosen.push_back(groups[classes[k]][0]);
    for (const Index i : groups[classes[k]]) {
      const std::pair<Index, double> rank = {
          uses[i], kernel::squared_distance(points.row(k), latent.row(i), latent.cols)};
      if (rank < least) chosen[k] = i;
      least = std::min(least, rank);
    }
    ++uses[chosen[k]];
  }
  return chosen;
}

/// Scaled prototypes for `classes`, from the scaled training sequences in `groups`. Each class's sequences
/// are brought to their median length, where they start prototypes as vectors do. `lengths` may be empty.
template <class T>
Sequences<T> start_sequences(ReadSeries<T> read, const List<List<Index>>& groups, const List<Index>& classes,
                             const List<Index>& lengths, Start start, Random random) {
  const List<Index> starts = class_starts(classes);
  List<List<Index>> drawn;
  List<Random> streams;
  for (Index c = 0; c < groups.size(); ++c) {
    drawn.push_back(random.sample(groups[c], 2048));
    streams.push_back(random.fork(c));
  }
  List<Matrix<T>> steps(classes.size());
  parallel_for(groups.size(), 1, [&](Index c, Index /*end*/) {
    const Sequences<T> members = read(drawn[c]);
    const Index median = median_length(members), channels = members.channels();
    Matrix<T> stretched(members.size(), median * channels);
    for (Index i = 0; i < members.size(); ++i)
      resample(members.steps(i), View<T>(stretched).middle_rows(i, 1).reshaped(channels));
    const TrainingSet<T> plain(std::move(stretched), List<Index>(members.size(), 0));
    const Matrix<T> centres = Starter<T>(plain, 1, streams[c]).of_class(0, starts[c + 1] - starts[c], start);
    for (Index i = 0, k = starts[c]; i < centres.rows(); ++i, ++k) {
      steps[k] = resampled(ConstView<T>(centres).middle_rows(i, 1).reshaped(channels),
                           prototype_length(lengths, k, median));
    }
  });
  Sequences<T> prototypes;
  for (const Matrix<T>& one : steps) prototypes.push_back(ConstView<T>(one));
  return prototypes;
}

}  // namespace lvq::detail
