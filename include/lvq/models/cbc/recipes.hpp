#pragma once

// Extractors and ways of training for CBC on images: the thesis's, and the catalog's.

#include "lvq/input/series.hpp"
#include "lvq/layers/layer.hpp"
#include "lvq/squashing/hinge.hpp"
#include "lvq/squashing/softplus.hpp"
#include "lvq/training/fit_options.hpp"

namespace lvq {

/// Four convolutions of 32, 64, 64 and 128 unit filters under Swish, with max pooling after the second and,
/// if asked, after the fourth.
inline std::vector<Layer> four_layer_cnn(Index first_size = 3, bool final_pool = true) {
  using layer::Convolution, layer::MaxPool;
  const layer::Swish swish;
  std::vector<Layer> layers = {Convolution{32, first_size}, swish, Convolution{64, 3},  swish, MaxPool{},
                               Convolution{64, 3},          swish, Convolution{128, 3}, swish};
  if (final_pool) layers.emplace_back(MaxPool{});
  return layers;
}

/// The same four convolutions with standardised input, batch normalisation and dropout, which photographs
/// need.
inline std::vector<Layer> regularised_cnn(Index first_size = 3, bool final_pool = true) {
  std::vector<Layer> layers = four_layer_cnn(first_size, final_pool);
  layers.insert(layers.begin() + 5, {layer::BatchNorm{}, layer::Dropout{0.1}});
  layers.insert(layers.begin(), layer::Standardise{});
  layers.emplace_back(layer::Dropout{0.2});
  return layers;
}

/// What the catalog's `cnn` stands for: that extractor, learning from samples and components alike, under the
/// cross-entropy of softmax(20 possibilities). For a Cbc with Softplus or AnySquashing.
template <class Cbc>
typename Cbc::Options cnn_options(const ImageShape& image) {
  return {.structure = {.image = image},
          .extractor = regularised_cnn(),
          .squashing = Softplus{20},
          .gradient_stop = false,
          .soft_rival = 20};
}

/// Z-scores each image by itself, clips it to [-2, 2], and maps that to [0, 1].
template <class T>
void normalise_contrast(Matrix<T>& images) {
  for (Index i = 0; i < images.rows(); ++i) {
    detail::standardise_entries(&images(i, 0), images.cols());
    images.row(i) = (images.row(i).array().max(T{-2}).min(T{2}) + 2) / 4;
  }
}

/// Epochs under a hinge at `margin`, or without one under the squared error.
struct CbcStage {
  std::optional<double> margin = {};
  int epochs = 1;
};

/// Trains a CBC with Hinge or AnySquashing stage by stage, each with a fresh optimizer and schedule.
template <class Cbc>
History fit_in_stages(Cbc& model, const Samples<typename Cbc::Scalar>& x, const Labels& y,
                      const std::vector<CbcStage>& stages, FitOptions options = {}) {
  require(!stages.empty() && !options.epochs, "fit_in_stages needs stages, and takes the epochs from them");
  Cbc next = model;
  for (const CbcStage& stage : stages) {
    next.use_squared_error(!stage.margin);
    if (stage.margin) next.squashing() = Hinge{*stage.margin};
    options.epochs = stage.epochs;
    if (next.fit(x, y, options).interrupted) break;
    options.warm_start = true;
    ++options.seed;
  }
  model = std::move(next);
  return model.history();
}

}  // namespace lvq
