#pragma once

// Every split that the library makes. Each class is dealt out evenly, and a group of rows is never divided.

#include <cmath>

#include "lvq/core/classes.hpp"
#include "lvq/core/random.hpp"

namespace lvq {

/// Row numbers, ascending.
struct Split {
  List<Index> training;
  List<Index> held_out;
};

namespace detail {

/// What a split deals out: the groups of rows, each with the class of its first.
struct SplitUnits {
  /// `groups` has a number from 0 for each row, or is empty if each row stands alone.
  SplitUnits(const List<Index>& classes, const List<Index>& groups, Random& random)
      : of_row(groups.empty() ? indices(classes.size()) : groups),
        sizes(classes.size(), 0),
        by_class(*std::max_element(classes.begin(), classes.end()) + 1) {
    List<Index> class_of(classes.size());
    for (Index row = 0; row < classes.size(); ++row) {
      if (sizes[of_row[row]]++ == 0) class_of[of_row[row]] = classes[row];
    }
    for (Index unit = 0; unit < sizes.size(); ++unit) {
      if (sizes[unit] > 0) by_class[class_of[unit]].push_back(unit);
    }
    for (List<Index>& own : by_class) random.shuffle(own);
  }

  List<Index> of_row, sizes;
  List<List<Index>> by_class;  ///< in random order
};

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
  const SplitUnits units(classes, groups, random);
  for (const List<Index>& own : units.by_class) {
    for (const Index unit : own) owed += fraction * static_cast<double>(units.sizes[unit]);
    for (Index u = 0; u + 1 < own.size() && owed >= 0.5; ++u) {
      if (2 * owed < static_cast<double>(units.sizes[own[u]])) continue;
      owed -= static_cast<double>(units.sizes[own[u]]);
      held[own[u]] = 1;
    }
    owed = std::min(owed, 0.5);
  }
  return split_at(select_rows(held, units.of_row), 1);
}

/// Each row's fold. The largest groups go first, each to the fold that has the least of its class.
[[gnu::cold]] inline List<Index> deal_folds(const List<Index>& classes, const List<Index>& groups,
                                            Index folds, Random random) {
  List<Index> fold_of(classes.size()), sizes(folds, 0);
  Index dealt = 0;
  SplitUnits units(classes, groups, random);
  for (List<Index>& order : units.by_class) {
    List<Index> own(folds, 0);
    if (!groups.empty()) sort_by(order, [&](Index a, Index b) { return units.sizes[a] > units.sizes[b]; });
    for (const Index u : order) {
      Index fold = dealt++ % folds;
      for (Index f = 0; f < folds && !groups.empty(); ++f) {
        if (std::pair(own[f], sizes[f]) < std::pair(own[fold], sizes[fold])) fold = f;
      }
      own[fold] += units.sizes[u];
      sizes[fold] += units.sizes[u];
      fold_of[u] = fold;
    }
  }
  return select_rows(fold_of, units.of_row);
}

}  // namespace detail
}  // namespace lvq
