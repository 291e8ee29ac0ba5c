#pragma once

#include "lvq/training/starts.hpp"

namespace lvq {

template <class D, class S, class O, class Encoder>
struct RecLvqOptions {
  Index prototypes_per_class = 1;
  typename D::Options dissimilarity = {};
  typename Encoder::Options encoder = {};
  S squashing = {};
  O optimizer = {};

  std::map<int, int> prototype_counts = {};   ///< by label, for classes that differ from prototypes_per_class
  std::vector<Index> prototype_lengths = {};  ///< one for all, or one each; by default their class's median
  Start start = Start::kmeans;                ///< on the class's sequences, stretched to that median

  /// A row of a matrix is read as steps of this many channels: an image's width, or a piece of a spectrum.
  std::optional<Index> channels = {};
  bool standardise = false;  ///< z-scores each sequence by itself first; prototypes are then in those units
  Scaling scaling = Scaling::automatic;  ///< of the channels; automatic is per_column

  void fields(const Archive& archive) {
    archive("prototypes_per_class", prototypes_per_class);
    encoder.fields(archive.within("encoder"));
    detail::policy_fields(archive, "squashing", squashing);
    detail::policy_fields(archive, "optimizer", optimizer);
    archive("prototype_counts", prototype_counts);
    archive("prototype_lengths", prototype_lengths);
    archive("start", start);
    archive("channels", channels);
    archive("standardise", standardise);
    archive("scaling", scaling);
  }
};

}  // namespace lvq
