#pragma once

#include "lvq/models/cbc/shapes.hpp"
#include "lvq/models/shared_options.hpp"
#include "lvq/squashing/hinge.hpp"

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

namespace detail {
/// A hinge at 0.3 gives clear components of images; tables are more accurate at 0.1.
template <class S>
S usual_squashing(const CbcStructure& structure) {
  if constexpr (std::is_constructible_v<S, Hinge> && (ChosenAtRunTime<S> || std::is_same_v<S, Hinge>)) {
    return Hinge{structure.image.empty() ? 0.1 : 0.3};
  } else {
    return {};
  }
}
}  // namespace detail

template <class D, class S, class O, class Extractor>
struct CbcOptions {
  CbcStructure structure = {};
  typename Extractor::Options extractor = {};
  typename D::Options detection = {};
  S squashing = detail::usual_squashing<S>(structure);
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
  std::optional<Box> box = {};
  bool gaps = false;
  /// The sharpness s of a soft maximum over the wrong classes; 0 takes the best one alone. Under Softplus{s},
  /// the loss is then the cross-entropy of softmax(s possibilities).
  double soft_rival = 0;
  /// Trains on the certificate at this Euclidean radius, in the user's units. The squashing then sees about
  /// the certified radius over this one, so a hinge belongs a little above 1.
  double worst_case = 0;

  void fields(const Archive& archive) {
    structure.fields(archive);
    Extractor::fields(archive.within("extractor"), extractor);
    detection.fields(archive.within("detection"));
    detail::training_policy_fields(archive, *this);
    archive("start", start,
            {"start", "Where the components start; automatic is kmeans, and noise for patches"});
    archive("fixed_components", fixed_components);
    archive("fixed_classes", fixed_classes);
    archive("squared_error", squared_error,
            {"squared-error", "Trains on the squared error of the possibilities"});
    archive(
        "soft_rival", soft_rival,
        {"soft-rival",
         "Sharpness of a soft maximum over the wrong classes; by default 20 with cnn, else 0: the best alone",
         at_least(0)});
    archive(
        "worst_case", worst_case,
        {"worst-case", "Trains on the certificate at this Euclidean radius; robust sets it", at_least(0)});
    archive("gradient_stop", gradient_stop,
            {"gradient-stop", "The extractor learns from the samples' path only"});
    detail::input_fields(archive, *this, structure.image);
    archive("box", box,
            {"box", "The low and the high end of the components' values; for images by default the data's"});
    if (archive.loading()) initial_components = {};
  }
};

}  // namespace lvq
