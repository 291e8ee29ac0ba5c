#pragma once

// The thesis's way to train a CBC on colour images.

#include "lvq/input/series.hpp"
#include "lvq/layers/layer.hpp"
#include "lvq/squashing/hinge.hpp"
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
