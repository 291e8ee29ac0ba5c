#pragma once

// Row numbers for validation. Each class is dealt out evenly, and a group of rows is never divided.

#include "lvq/training/fit_options.hpp"
#include "lvq/training/groups.hpp"
#include "lvq/training/splits.hpp"

namespace lvq {

/// The rows that belong together: those of one of a Dataset's groups, and identical ones, unless the columns
/// take so few values that repeats are expected.
template <class T>
Grouping group_rows(const Samples<T>& x) {
  return detail::grouping_of(x, detail::row_hashes(x, true));
}

/// Holds out that fraction of each class, but leaves each at least one training sample.
inline Split stratified_split(const Labels& y, double fraction, std::uint64_t seed = 0,
                              const Grouping& grouping = {}) {
  require<DataError>(y.size() > 0, "there are no samples");
  Split split = detail::hold_out(detail::classes_of(detail::distinct_labels(y.values), y.values, "sample"),
                                 grouping.of_row, fraction, Random(seed));
  require<DataError>(!split.held_out.empty(), "there are too few samples to hold out a fraction of ",
                     fraction);
  return split;
}

/// Every sample is held out once. Throws OptionError if there are fewer samples or groups than folds.
inline std::vector<Split> stratified_folds(const Labels& y, Index folds, std::uint64_t seed = 0,
                                           const Grouping& grouping = {}) {
  require(folds >= 2 && folds <= y.size(), "`folds` must satisfy 2 <= folds <= samples, but is ", folds,
          " with ", y.size(), " samples");
  require(grouping.of_row.empty() || folds <= grouping.groups, grouping.summary, ", too few for ", folds,
          " folds; ", grouping.groups >= 2 ? "set `folds` to their number, or " : "",
          "if the rows are independent after all, `ignore` the column that groups them");
  const List<Index> fold_of =
      detail::deal_folds(detail::classes_of(detail::distinct_labels(y.values), y.values, "sample"),
                         grouping.of_row, folds, Random(seed));
  std::vector<Split> splits;
  for (Index f = 0; f < folds; ++f) splits.push_back(detail::split_at(fold_of, f));
  return splits;
}

/// A copy of some labelled samples, be they rows or sequences, with their names, levels and groups.
template <class T>
class Subset {
 public:
  Subset(const Samples<T>& all, const std::vector<int>& labels, const List<Index>& rows)
      : y(select_rows(labels, rows)), bare_(all.facts() == nullptr) {
    const Samples<T> some = all.select(rows);
    if (!bare_) static_cast<DataFacts&>(data_) = *all.facts();
    data_.groups.clear();
    for (Index i = 0; i < rows.size(); ++i) {
      if (all.ragged()) data_.sequences.push_back(detail::row_of<T>(some, i, nullptr));
      if (!bare_ && !all.facts()->groups.empty())
        data_.groups.push_back(all.facts()->groups.data()[some.source(i)]);
    }
    data_.x = all.ragged() ? Matrix<T>(0, all.cols()) : detail::to_matrix(some);
  }

  Samples<T> x() const {
    if (!bare_) return data_;
    return data_.sequences.size() > 0 ? Samples<T>(data_.sequences) : Samples<T>(data_.x);
  }

  std::vector<int> y;

 private:
  Dataset<T> data_;
  bool bare_;
};

namespace detail {

/// The options for some of the rows, which have these labels: without what names other rows or classes.
inline FitOptions narrowed(FitOptions options, const List<Index>& rows, const std::vector<int>& y) {
  if (!options.sample_weights.empty()) options.sample_weights = select_rows(options.sample_weights, rows);
  const List<int> labels = distinct_labels(y);
  for (auto* by_label : {&options.class_weights, &options.costs})
    std::erase_if(*by_label, [&](const auto& entry) { return find_class(labels, entry.first) < 0; });
  return options;
}

}  // namespace detail
}  // namespace lvq
