#pragma once

#include "lvq/training/starts.hpp"

namespace lvq {

template <class D, class S, class O, class M>
struct ClassifierOptions {
  Index prototypes_per_class = 1;
  typename D::Options dissimilarity = {};
  S squashing = {};
  O optimizer = {};
  M margin = {};

  std::map<int, int> prototype_counts = {};  ///< by label, for classes that differ from prototypes_per_class
  Start start = Start::kmeans;
  /// Given prototypes, in the user's units, with their labels. They replace the three options above.
  Matrix<typename D::Scalar> initial_prototypes = {};
  std::vector<int> initial_labels = {};

  Scaling scaling = Scaling::automatic;
  std::optional<Box> box = {};  ///< prototypes stay inside it

  /// Given prototypes are not saved: they are the start of a run that is over.
  void fields(const Archive& archive) {
    archive("prototypes_per_class", prototypes_per_class);
    archive("prototype_counts", prototype_counts);
    archive("start", start);
    archive("scaling", scaling);
    archive("box", box);
    detail::policy_fields(archive, "squashing", squashing);
    detail::policy_fields(archive, "optimizer", optimizer);
    detail::policy_fields(archive, "margin", margin);
    if (!archive.loading()) return;
    initial_prototypes = {};
    initial_labels = {};
  }
};

}  // namespace lvq
