#pragma once

#include "lvq/dissimilarity/metric.hpp"
#include "lvq/models/shared_options.hpp"
#include "lvq/squashing/softplus.hpp"

namespace lvq {
namespace detail {

/// An encoder soon separates its training series. Under a gentler softplus it goes on learning from them.
template <class S>
S series_squashing() {
  if constexpr (std::is_convertible_v<Softplus, S>) return Softplus{5};
  return {};
}

}  // namespace detail

template <class D, class S, class O, class Encoder>
struct RecLvqOptions {
  Index prototypes_per_class = 1;
  typename D::Options dissimilarity = {};
  typename Encoder::Options encoder = {};
  S squashing = detail::series_squashing<S>();
  O optimizer = {};

  std::map<int, int> prototype_counts = {};   ///< by label, for classes that differ from prototypes_per_class
  std::vector<Index> prototype_lengths = {};  ///< one for all, or one each; by default as they start
  Start start = Start::kmeans;  ///< for the convolution, on the series nearest to the latent centres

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
            {"prototype-lengths", "Steps of each prototype, or of all; by default typical of the class",
             at_least(1).at_most(1e7)});
    archive("channels", channels,
            {"channels", "Reads a row as steps of this many values; by default 1, or an image's width",
             at_least(1)});
    archive("standardise", standardise, {"standardise", "Z-scores each series or spectrum by itself"});
    detail::input_fields(archive, *this, image);
  }
};

}  // namespace lvq
