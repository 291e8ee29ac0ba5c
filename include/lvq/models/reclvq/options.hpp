#pragma once

#include "lvq/dissimilarity/metric.hpp"
#include "lvq/models/shared_options.hpp"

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

  ImageShape image = {};
  bool gaps = false;

  void fields(const Archive& archive) {
    detail::prototype_fields(archive, *this);
    detail::dissimilarity_fields<D>(archive, dissimilarity);
    encoder.fields(archive.within("encoder"));
    detail::training_policy_fields(archive, *this);
    archive("prototype_lengths", prototype_lengths,
            {"prototype-lengths", "Steps of each prototype, or of all; by default the class's median",
             at_least(1).at_most(1e7)});
    archive("channels", channels,
            {"channels", "Reads a row as steps of this many values; by default 1, or an image's width",
             at_least(1)});
    archive("standardise", standardise, {"standardise", "Z-scores each series or spectrum by itself"});
    detail::input_fields(archive, *this, image);
  }
};

}  // namespace lvq
