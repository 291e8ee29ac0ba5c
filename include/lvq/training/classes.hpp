#pragma once

#include <algorithm>
#include <cmath>
#include <set>
#include <vector>

#include "lvq/core/error.hpp"
#include "lvq/core/random.hpp"

namespace lvq {

/// The distinct labels, ascending. A label's position there is its class.
inline List<int> distinct_labels(const std::vector<int>& labels) {
  const std::set<int> distinct(labels.begin(), labels.end());
  return std::vector<int>(distinct.begin(), distinct.end());
}

/// The class of a label, or -1.
inline Index find_class(const List<int>& classes, int label) {
  const auto found = std::lower_bound(classes.begin(), classes.end(), label);
  return found != classes.end() && *found == label ? found - classes.begin() : -1;
}

/// `what` names the labels in the error.
inline List<Index> classes_of(const List<int>& classes, const std::vector<int>& labels, const char* what) {
  List<Index> found;
  found.reserve(labels.size());
  for (const int label : labels) {
    found.push_back(find_class(classes, label));
    require(found.back() >= 0, what, " ", found.size() - 1, " has the label ", label,
            ", which is not one of the model's classes");
  }
  return found;
}

/// The given rows, grouped by their class.
inline List<List<Index>> group_by_class(const List<Index>& rows, const List<Index>& class_of_row,
                                        Index classes) {
  List<List<Index>> groups(classes);
  for (const Index row : rows) groups[class_of_row[row]].push_back(row);
  return groups;
}

struct Split {
  List<Index> training;
  List<Index> held_out;
};

/// Holds out a fraction of each group at random, but never a group's last row. Both parts ascend.
inline Split split_groups(List<List<Index>> groups, double fraction, Random random) {
  require(fraction > 0 && fraction < 1, "a held-out fraction must satisfy 0 < fraction < 1, but is ",
          fraction);
  Split split;
  double owed = 0;  // rounding is carried on, so that many small classes still give their share
  for (List<Index>& group : groups) {
    if (group.empty()) continue;
    random.shuffle(group);
    const double share = fraction * static_cast<double>(group.size()) + owed;
    const Index held = std::clamp<Index>(std::lround(share), 0, group.size() - 1);
    owed = std::min(share - static_cast<double>(held), 0.5);
    split.held_out.insert(split.held_out.end(), group.begin(), group.begin() + held);
    split.training.insert(split.training.end(), group.begin() + held, group.end());
  }
  require(!split.held_out.empty(), "there are too few samples to hold out a fraction of ", fraction);
  std::sort(split.training.begin(), split.training.end());
  std::sort(split.held_out.begin(), split.held_out.end());
  return split;
}

}  // namespace lvq
