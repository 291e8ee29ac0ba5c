#pragma once

#include "lvq/dissimilarity/metric.hpp"
#include "lvq/models/shared_options.hpp"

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
  std::optional<Box> box = {};
  ImageShape image = {};
  bool gaps = false;
  std::optional<double> samples_per_prototype = {};

  /// Given prototypes are not saved: they are the start of a run that is over.
  void fields(const Archive& archive) {
    detail::prototype_fields(archive, *this);
    detail::dissimilarity_fields<D>(archive, dissimilarity);
    detail::training_policy_fields(archive, *this);
    detail::policy_fields(
        archive, "margin", margin,
        {"margin", "What is squashed; boundary with a hinge trains for a certified radius"});
    detail::input_fields(archive, *this, image);
    archive("box", box, {"box", "The low and the high end of the values that prototypes may take"});
    if (!archive.loading()) return;
    initial_prototypes = {};
    initial_labels = {};
  }
};

}  // namespace lvq
