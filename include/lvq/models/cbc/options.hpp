#pragma once

#include "lvq/models/cbc/shapes.hpp"
#include "lvq/training/scaler.hpp"

namespace lvq {

/// Component k starts from class k mod classes.
enum class CbcStart {
  automatic,  ///< kmeans for full-size components, noise for patches
  kmeans,     ///< the centres of the class's k-means, with reasoning that leans towards the class
  samples,    ///< the middle of random samples, with random reasoning biased towards the class
  noise,      ///< faint noise, and uniformly random reasoning
};
inline std::vector<std::string> names_of(CbcStart /*choice*/) {
  return {"automatic", "kmeans", "samples", "noise"};
}

template <class D, class S, class O, class Extractor>
struct CbcOptions {
  CbcStructure structure = {};
  typename Extractor::Options extractor = {};
  typename D::Options detection = {};
  S squashing = {};
  O optimizer = {};

  CbcStart start = CbcStart::automatic;
  /// Given components, in the user's units, in the order of components(). Reasoning then starts at random.
  Matrix<typename D::Scalar> initial_components = {};
  std::vector<Index> fixed_components = {};  ///< training leaves these alone,
  std::vector<int> fixed_classes = {};       ///< and the reasoning of these labels

  /// Trains on |p - one-hot|^2 / classes instead of the squashed gap, as a warm-up.
  bool squared_error = false;
  bool gradient_stop = true;             ///< the extractor learns from the samples' path only
  Scaling scaling = Scaling::automatic;  ///< automatic is peak for images, and per_column for tables
  std::optional<Box> box = {};           ///< components stay inside it

  void fields(const Archive& archive) {
    structure.fields(archive);
    Extractor::fields(archive.within("extractor"), extractor);
    detection.fields(archive.within("detection"));
    detail::policy_fields(archive, "squashing", squashing);
    detail::policy_fields(archive, "optimizer", optimizer);
    archive("start", start);
    archive("fixed_components", fixed_components);
    archive("fixed_classes", fixed_classes);
    archive("squared_error", squared_error);
    archive("gradient_stop", gradient_stop);
    archive("scaling", scaling);
    archive("box", box);
    if (archive.loading()) initial_components = {};
  }
};

}  // namespace lvq
