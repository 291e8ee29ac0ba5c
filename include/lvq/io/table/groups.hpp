#pragma once

// Rows that share a cell of a grouping column belong together, and so do rows that a chain of such cells
// links.

#include "lvq/io/table/columns.hpp"
#include "lvq/io/table/labels.hpp"

namespace lvq::io::detail {

/// The groups after rows with the same level of the column have joined. A gap links nothing.
inline std::vector<int> joined_groups(std::vector<int> groups, const Words& column, const Levels& levels) {
  List<int> parent(std::ssize(groups)), of_level(levels.names.size(), -1);
  std::iota(parent.begin(), parent.end(), 0);
  const auto root = [&](int group) {
    while (parent[group] != group) group = parent[group] = parent[parent[group]];
    return group;
  };
  for (Index i = 0; i < parent.size(); ++i) {
    const int level = levels.of_word[column.of_row[i]];
    if (level < 0) continue;
    if (of_level[level] < 0) of_level[level] = groups.data()[i];
    const int earlier = root(of_level[level]);
    parent[root(groups.data()[i])] = earlier;
  }
  for (int& group : groups) group = root(group);
  renumber(groups);
  return groups;
}

/// Whether the groups are the classes under other names, as those of `species_id` are.
inline bool are_classes(const std::vector<int>& groups, const std::vector<int>& y) {
  std::unordered_map<int, int> group_of, class_of;
  for (std::size_t i = 0; i < y.size(); ++i) {
    if (group_of.emplace(y[i], groups[i]).first->second != groups[i] ||
        class_of.emplace(groups[i], y[i]).first->second != y[i])
      return false;
  }
  return !y.empty();
}

/// Sets the groups from the columns that the user named, and then from identifiers that repeat, the finest
/// first. An identifier is passed over if it would join nearly all rows, as `visit_id` does beside
/// `subject_id`.
inline void find_groups(Table& table, const Columns& columns, const List<Index>& repeating,
                        const std::vector<int>& y, DataFacts& data, std::vector<std::string>& remarks) {
  List<Index> order;
  for (Index j = 0; j < columns.size(); ++j) {
    if (columns[j].grouping) order.push_back(j);
  }
  const Index named = order.size();
  order.insert(order.end(), repeating.begin(), repeating.end());
  if (order.empty()) return;
  std::stable_sort(order.begin() + named, order.end(), [&](Index a, Index b) {
    return columns[a].profile.distinct() > columns[b].profile.distinct();
  });

  std::vector<int> groups(static_cast<std::size_t>(table.rows()));
  std::iota(groups.begin(), groups.end(), 0);
  List<Index> useless;
  for (const Index j : order) {
    const std::vector<int> joined = joined_groups(groups, table.words(j), Levels(table.words(j), {}));
    List<Index> sizes(table.rows(), 0);
    for (const int group : joined) ++sizes[group];
    const Index largest = *std::max_element(sizes.begin(), sizes.end());
    if (!columns[j].grouping && (10 * largest > 9 * table.rows() || are_classes(joined, y))) {
      useless.push_back(j);
      continue;
    }
    data.groups = groups = joined;
    data.grouped_by += concat(data.grouped_by.empty() ? "" : ", ", table.header.title(j));
  }
  if (!useless.empty()) {
    remarks.push_back(concat("Rows are not grouped by ", table.header.quoted(useless),
                             ": that would join nearly all of them, or just repeat the classes."));
  }
}

}  // namespace lvq::io::detail
