#pragma once

// Every split that the library makes. Each class is dealt out evenly, and a group of rows is never divided.

#include <cmath>

#include "lvq/core/random.hpp"
#include "lvq/training/classes.hpp"

namespace lvq {

/// Row numbers, ascending.
struct Split {
  List<Index> training;
  List<Index> held_out;
};

namespace detail {

/// For each class, the groups whose first row is of that class, each as its rows, in random order.
/// `groups` has a number from 0 for each row, or is empty if each row stands alone.
[[gnu::cold]] inline List<List<List<Index>>> units_by_class(const List<Index>& classes,
                                                            const List<Index>& groups, Random& random) {
  const Index count = *std::max_element(classes.begin(), classes.end()) + 1;
  List<List<Index>> members =
      group_by_class(groups.empty() ? indices(classes.size()) : groups, classes.size());
  List<List<List<Index>>> units(count);
  for (List<Index>& rows : members) {
    if (!rows.empty()) units[classes[rows[0]]].push_back(std::move(rows));
  }
  for (List<List<Index>>& own : units) random.shuffle(own);
  return units;
}

inline Split split_at(const List<Index>& fold_of, Index fold) {
  Split split;
  for (Index row = 0; row < fold_of.size(); ++row)
    (fold_of[row] == fold ? split.held_out : split.training).push_back(row);
  return split;
}

/// Holds out about that fraction of each class, but never a class's last group. It may hold out nothing.
[[gnu::cold]] inline Split hold_out(const List<Index>& classes, const List<Index>& groups, double fraction,
                                    Random random) {
  require(fraction > 0 && fraction < 1, "a held-out fraction must satisfy 0 < fraction < 1, but is ",
          fraction);
  List<Index> held(classes.size(), 0);
  double owed = 0;  // rounding is carried on, so that many small classes still give their share
  for (const List<List<Index>>& units : units_by_class(classes, groups, random)) {
    for (const List<Index>& rows : units) owed += fraction * static_cast<double>(rows.size());
    for (Index u = 0; u + 1 < units.size(); ++u) {
      if (2 * owed < static_cast<double>(units[u].size())) continue;
      owed -= static_cast<double>(units[u].size());
      for (const Index row : units[u]) held[row] = 1;
    }
    owed = std::min(owed, 0.5);
  }
  return split_at(held, 1);
}

/// Each row's fold. The largest groups go first, each to the fold that has the least of its class.
[[gnu::cold]] inline List<Index> deal_folds(const List<Index>& classes, const List<Index>& groups,
                                            Index folds, Random random) {
  List<Index> fold_of(classes.size()), sizes(folds, 0);
  Index dealt = 0;
  for (const List<List<Index>>& units : units_by_class(classes, groups, random)) {
    List<Index> order = indices(units.size()), own(folds, 0);
    if (!groups.empty()) sort_by(order, [&](Index a, Index b) { return units[a].size() > units[b].size(); });
    for (const Index u : order) {
      Index fold = dealt++ % folds;
      for (Index f = 0; f < folds && !groups.empty(); ++f) {
        if (std::pair(own[f], sizes[f]) < std::pair(own[fold], sizes[fold])) fold = f;
      }
      own[fold] += units[u].size();
      sizes[fold] += units[u].size();
      for (const Index row : units[u]) fold_of[row] = fold;
    }
  }
  return fold_of;
}

}  // namespace detail
}  // namespace lvq
