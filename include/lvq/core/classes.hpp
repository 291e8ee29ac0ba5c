#pragma once

#include <algorithm>
#include <vector>

#include "lvq/core/error.hpp"
#include "lvq/core/list.hpp"

namespace lvq::detail {

/// The class of a label, or -1.
inline Index find_class(const List<int>& classes, int label) {
  const auto found = std::lower_bound(classes.begin(), classes.end(), label);
  return found != classes.end() && *found == label ? found - classes.begin() : -1;
}

/// The distinct labels, ascending. A label's position there is its class.
inline List<int> distinct_labels(const std::vector<int>& labels) {
  List<int> distinct;
  for (const int label : labels) {
    const auto place = std::lower_bound(distinct.begin(), distinct.end(), label);
    if (place == distinct.end() || *place != label) distinct.insert(place, label);
  }
  return distinct;
}

/// `what` names the labels in the error.
inline List<Index> classes_of(const List<int>& classes, const std::vector<int>& labels, const char* what) {
  List<Index> found;
  found.reserve(labels.size());
  for (const int label : labels) {
    found.push_back(find_class(classes, label));
    require<DataError>(found.back() >= 0, what, " ", found.size() - 1, " has the label ", label,
                       ", which is not one of the model's classes");
  }
  return found;
}

/// The rows of each class.
inline List<List<Index>> group_by_class(const List<Index>& class_of_row, Index classes) {
  List<List<Index>> groups(classes);
  for (Index row = 0; row < class_of_row.size(); ++row) groups[class_of_row[row]].push_back(row);
  return groups;
}

/// Class c has the prototypes from starts[c] up to starts[c + 1].
inline List<Index> class_starts(const List<Index>& classes) {
  List<Index> starts;
  for (Index k = 0; k < classes.size(); ++k) {
    if (k == 0 || classes[k] != classes[k - 1]) starts.push_back(k);
  }
  starts.push_back(classes.size());
  return starts;
}

}  // namespace lvq::detail
