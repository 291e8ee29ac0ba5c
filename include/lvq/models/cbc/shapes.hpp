#pragma once

#include <optional>

#include "lvq/core/archive.hpp"
#include "lvq/layers/window.hpp"

namespace lvq {

/// A height and a width; the default is "all of it".
struct Extent {
  Index height = 0;
  Index width = 0;

  bool whole() const { return height == 0 && width == 0; }

  /// One flag sets both sides.
  void fields(const Archive& archive, const Option& option) {
    archive("height", height, option);
    archive("width", width, option);
  }
};

/// The options of a CBC that fix its sizes and its reasoning.
struct CbcStructure {
  std::optional<Index> components = {};  ///< per process; by default one per class
  ImageShape image = {};                 ///< leave it out for tables
  Extent patch = {};                     ///< of a component; by default the whole image
  Index pool = 1;                        ///< size and stride of max pooling over the detections
  bool global_pool = false;              ///< keeps only each component's best detection
  /// The part of the pooled detections that a reasoning sees. A smaller one slides; its best place counts.
  Extent window = {};

  Index versions = 1;    ///< of each component; the best detected one counts
  Index reasonings = 1;  ///< per class and process; the most probable one counts
  Index processes = 1;   ///< each has components and reasonings of its own

  /// For the window's pixels, in any proportion; by default equal.
  std::vector<double> pixel_probabilities = {};
  bool learn_pixel_probabilities = false;
  /// For the components of all processes, in any proportion; by default equal.
  std::vector<double> priors = {};
  bool learn_priors = false;

  void fields(const Archive& archive) {
    const Limits count = at_least(1).at_most(1 << 20);
    archive("components", components, {"components", "Of each process; by default one per class", count});
    patch.fields(archive.within("patch"),
                 {"patch", "Side of the components, in pixels; 0 is the whole image", at_least(0)});
    archive("pool", pool, {"pool", "Max pooling over the detections of patches", count});
    archive("global_pool", global_pool, {"global-pool", "Keeps only each component's best detection"});
    window.fields(archive.within("window"),
                  {"reasoning-window", "Side of the part of the detections that a reasoning sees; 0 is all",
                   at_least(0)});
    archive("versions", versions, {"versions", "Forms of each component", count});
    archive("reasonings", reasonings, {"reasonings", "Per class", count});
    archive("processes", processes, {"processes", "Whole CBCs side by side", count});
    archive("pixel_probabilities", pixel_probabilities);
    archive("learn_pixel_probabilities", learn_pixel_probabilities,
            {"learn-pixel-probabilities", "Learns the weight of each place"});
    archive("priors", priors);
    archive("learn_priors", learn_priors, {"learn-priors", "Learns the weight of each component"});
  }
};

/// The sizes along a CBC's pipeline. A table's row is an image of one pixel.
struct CbcShapes {
  ImageShape image;
  ImageShape component;
  ImageShape features;      ///< of an image, after the extractor
  detail::Window detector;  ///< a component's features, sliding over those
  Index stride = 1;         ///< image pixels between two detections
  detail::Window pool;
  detail::Window window;  ///< of a reasoning, sliding over the pooled detections
  Index components = 0;   ///< of all processes
  Index versions = 1;
  Index reasonings = 1;  ///< per class, of all processes

  ImageShape detections() const { return detector.output(features, components); }
  ImageShape pooled() const { return pool.output(detections(), components); }
  Index places() const { return window.output(pooled(), 1).pixels(); }
  Index window_pixels() const { return window.height * window.width; }
  Index feature_size() const { return detector.patch_size(features); }
};

namespace detail {

/// Works out the sizes but for the count of components, and refuses impossible ones.
template <class Extractor>
CbcShapes cbc_shapes(const CbcStructure& s, const ImageShape& image, const Extractor& extractor) {
  require(image.valid(), "the image shape ", image, " is impossible");
  require(ImageShape{s.versions, s.reasonings, s.processes}.valid() &&
              ImageShape{s.components.value_or(1), s.pool, 1}.valid(),
          "components, versions, reasonings, processes and pool must be >= 1");
  CbcShapes shapes;
  shapes.image = image;
  shapes.component = s.patch.whole() ? image : ImageShape{s.patch.height, s.patch.width, image.channels};
  require(shapes.component.valid() && detail::Window{s.patch.height, s.patch.width}.fits(image),
          "a patch of ", shapes.component, " does not fit into the image of ", image);
  shapes.features = extractor.output_shape(image);
  const ImageShape seen = extractor.output_shape(shapes.component);
  shapes.detector = {seen.height, seen.width};
  shapes.stride = extractor.stride();

  const ImageShape map = shapes.detections();
  require(!s.global_pool || s.pool == 1, "choose `pool` or `global_pool`, not both");
  shapes.pool =
      s.global_pool ? detail::Window{map.height, map.width} : detail::Window{s.pool, s.pool, s.pool};
  require(shapes.pool.fits(map), "pooling by ", s.pool, " leaves no pixels of the ", map.height, "x",
          map.width, " detections");
  const ImageShape pooled = shapes.pooled();
  shapes.window = s.window.whole() ? detail::Window{pooled.height, pooled.width}
                                   : detail::Window{s.window.height, s.window.width};
  require(shapes.window.height >= 1 && shapes.window.width >= 1 && shapes.window.fits(pooled),
          "a reasoning window of ", s.window.height, "x", s.window.width, " does not fit into the ",
          pooled.height, "x", pooled.width, " pooled detections");
  require(shapes.window_pixels() > 1 || !s.learn_pixel_probabilities,
          "there are no pixel probabilities to learn: a reasoning sees one pixel");
  shapes.versions = s.versions;
  shapes.reasonings = s.reasonings * s.processes;
  return shapes;
}

}  // namespace detail
}  // namespace lvq
