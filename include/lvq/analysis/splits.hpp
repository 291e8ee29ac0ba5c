#pragma once

#include "lvq/training/data.hpp"

namespace lvq {

namespace detail {
inline List<List<Index>> rows_by_label(const std::vector<int>& y) {
  const List<int> labels = distinct_labels(y);
  return group_by_class(indices(std::ssize(y)), classes_of(labels, y, "sample"), labels.size());
}
}  // namespace detail

/// Holds out that fraction of each class, but leaves each at least one training sample.
inline Split stratified_split(const std::vector<int>& y, double fraction, std::uint64_t seed = 0) {
  return split_groups(detail::rows_by_label(y), fraction, Random(seed));
}

/// Every sample is held out once, and each class is dealt out evenly.
inline List<Split> stratified_folds(const std::vector<int>& y, Index folds, std::uint64_t seed = 0) {
  require(folds >= 2 && folds <= std::ssize(y), "folds must satisfy 2 <= folds <= samples, but is ", folds,
          " with ", y.size(), " samples");
  Random random(seed);
  List<Index> fold_of(std::ssize(y));
  Index dealt = 0;
  for (List<Index>& group : detail::rows_by_label(y)) {
    random.shuffle(group);
    for (const Index row : group) fold_of[row] = dealt++ % folds;
  }
  List<Split> splits(folds);
  for (Index f = 0; f < folds; ++f) {
    for (Index row = 0; row < fold_of.size(); ++row)
      (fold_of[row] == f ? splits[f].held_out : splits[f].training).push_back(row);
  }
  return splits;
}

template <class Value>
std::vector<Value> select_rows(const std::vector<Value>& values, const List<Index>& rows) {
  std::vector<Value> chosen;
  chosen.reserve(static_cast<std::size_t>(rows.size()));
  for (const Index row : rows) chosen.push_back(values.data()[row]);
  return chosen;
}

/// A copy of some labelled samples, be they rows or sequences.
template <class T>
class Subset {
 public:
  Subset(const Samples<T>& all, const std::vector<int>& labels, const List<Index>& rows)
      : y(select_rows(labels, rows)),
        rows_(rows),
        total_(all.size()),
        matrix_(all.ragged() ? 0 : rows.size(), all.cols()) {
    for (Index i = 0; i < rows.size(); ++i) {
      if (all.ragged()) {
        sequences_.push_back(all[rows[i]]);
      } else {
        all[rows[i]].copy_to(View<T>(matrix_).middle_rows(i, 1));
      }
    }
  }

  Samples<T> x() const { return sequences_.size() > 0 ? Samples<T>(sequences_) : Samples<T>(matrix_); }

  /// The options, with the weights cut down to these samples and their classes.
  FitOptions narrowed(FitOptions options) const {
    if (!options.sample_weights.empty()) {
      require(std::ssize(options.sample_weights) == total_, "there are ", total_, " samples but ",
              options.sample_weights.size(), " sample weights");
      options.sample_weights = select_rows(options.sample_weights, rows_);
    }
    std::erase_if(options.class_weights,
                  [&](const auto& entry) { return std::find(y.begin(), y.end(), entry.first) == y.end(); });
    return options;
  }

  std::vector<int> y;

 private:
  List<Index> rows_;
  Index total_;
  Matrix<T> matrix_;
  Sequences<T> sequences_;
};

}  // namespace lvq
