#pragma once

#include "lvq/models/vector/vector_model.hpp"

namespace lvq {

/// How many of the samples each prototype wins.
template <class T>
List<Index> win_counts(const PrototypeModel<T>& model, const std::type_identity_t<Samples<T>>& x) {
  const List<Index> winners = model.winners(x);
  List<Index> counts(model.prototype_classes().size(), 0);
  for (const Index k : winners) ++counts[k];
  return counts;
}

/// Drops the prototypes that win none of the samples, whose predictions so stay as they were. A class that
/// wins nothing keeps its first. Returns the old numbers of those kept.
template <class T>
List<Index> prune(VectorModel<T>& model, const std::type_identity_t<Samples<T>>& x) {
  require(x.size() > 0, "there are no samples");
  const List<Index> counts = win_counts(model, x), classes = model.prototype_classes();
  List<bool> represented(model.labels().size(), false);
  for (Index k = 0; k < counts.size(); ++k)
    represented[classes[k]] = represented[classes[k]] || counts[k] > 0;
  List<Index> kept;
  for (Index k = 0; k < counts.size(); ++k) {
    if (counts[k] == 0 && represented[classes[k]]) continue;
    kept.push_back(k);
    represented[classes[k]] = true;
  }
  model.keep_prototypes(kept);
  return kept;
}

}  // namespace lvq
