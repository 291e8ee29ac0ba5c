#pragma once

// Which rows must stay on one side of every split: those of one of the data's groups, and identical ones.

#include "lvq/input/digest.hpp"

namespace lvq {

struct Grouping {
  List<Index> of_row;   ///< a number from 0 for each row; empty if each stands alone
  Index groups = 0;     ///< counting those of one row
  std::string summary;  ///< what was grouped; empty if nothing was
};

namespace detail {

/// For each row, the first that has the same key.
inline List<Index> first_with_key(const List<std::uint64_t>& keys) {
  const Index size = static_cast<Index>(std::bit_ceil(static_cast<std::size_t>(2 * keys.size())));
  List<Index> table(size, -1), first(keys.size());
  for (Index i = 0; i < keys.size(); ++i) {
    Index at = static_cast<Index>(Random(keys[i]).bits() >> 1U) & (size - 1);
    while (table[at] >= 0 && keys[table[at]] != keys[i]) at = (at + 1) & (size - 1);
    if (table[at] < 0) table[at] = i;
    first[i] = table[at];
  }
  return first;
}

/// Parts identical rows again if chance explains them: were the columns independent, the other rows would be
/// expected to repeat such a row at least 0.02 times. `first` is each row's first twin.
template <class T>
[[gnu::cold]] void part_chance_twins(const Samples<T>& x, List<Index>& first) {
  List<double> copies(x.size(), 0.0), expected(x.size(), static_cast<double>(x.size()));
  for (const Index twin : first) ++copies[twin];
  List<Index> open = indices(x.size());
  std::erase_if(open, [&](Index i) { return copies[i] < 2; });
  Buffer<T> scratch(1, x.cols());
  List<std::uint64_t> cells(x.size());
  for (Index j = 0; j < x.cols() && !open.empty(); ++j) {
    for (Index i = 0; i < x.size(); ++i) cells[i] = bits_of(row_of(x, i, scratch.data()).data[j]);
    const List<Index> alike = first_with_key(cells);
    List<double> counts(x.size(), 0.0);
    for (const Index i : alike) ++counts[i];
    std::erase_if(open, [&](Index i) {
      expected[i] *=
          (counts[alike[i]] - copies[i]) / std::max(static_cast<double>(x.size()) - copies[i], 1.0);
      return expected[i] < 0.02;
    });
  }
  for (const Index i : open) copies[i] = 0;
  for (Index i = 0; i < x.size(); ++i) first[i] = copies[first[i]] == 0 ? i : first[i];
}

/// `hashes` are the row_hashes().
template <class T>
[[gnu::cold]] Grouping grouping_of(const Samples<T>& x, const List<std::uint64_t>& hashes) {
  List<Index> root = first_with_key(hashes);
  const auto joined = [&] {
    Index count = 0;
    for (Index i = 0; i < x.size(); ++i) count += root[i] != i ? 1 : 0;
    return count;
  };
  if (joined() > 0 && !x.ragged() && x.in_place()) part_chance_twins(x, root);
  const Index twins = joined();
  const auto find = [&](Index i) {
    while (root[i] != i) i = root[i] = root[root[i]];
    return i;
  };
  if (x.facts() != nullptr && !x.facts()->groups.empty()) {
    List<std::uint64_t> keys(x.size());
    for (Index i = 0; i < x.size(); ++i)
      keys[i] = static_cast<std::uint64_t>(x.facts()->groups.data()[x.source(i)]);
    const List<Index> first = first_with_key(keys);
    for (Index i = 0; i < x.size(); ++i) {
      const Index a = find(i), b = find(first[i]);
      root[std::max(a, b)] = std::min(a, b);
    }
  }
  Grouping found = {{}, x.size() - joined(), {}};
  if (found.groups == x.size()) return found;
  for (Index i = 0, next = 0; i < x.size(); ++i)
    found.of_row.push_back(find(i) == i ? next++ : found.of_row[find(i)]);
  const bool named = x.facts() != nullptr && !x.facts()->groups.empty();
  const std::string by = named && !x.facts()->grouped_by.empty() ? x.facts()->grouped_by : "group";
  found.summary = concat(named ? "rows with the same " + by : "", named && twins > 0 ? " and " : "",
                         twins > 0 ? "identical rows" : "", " stay together: ", x.size(), " rows in ",
                         found.groups, " groups");
  return found;
}

}  // namespace detail
}  // namespace lvq
