#pragma once

// The experiments of the thesis's section 4.5.

#include "reproduce/task.hpp"

namespace reproduce {

inline models::CosineCbc full_size_cbc(double margin, std::vector<lvq::Layer> extractor = {}) {
  return models::CosineCbc({.structure = {.image = digit},
                            .extractor = std::move(extractor),
                            .squashing = lvq::Hinge{margin},
                            .box = lvq::Box{0, 1}});
}

inline Recipe patch_cbc(bool learn_pixel_probabilities) {
  using namespace lvq::layer;
  return {models::CosineCbc({.structure = {.components = 8,
                                           .image = digit,
                                           .patch = {7, 7},
                                           .pool = 3,
                                           .reasonings = 2,
                                           .learn_pixel_probabilities = learn_pixel_probabilities},
                             .extractor = {Convolution{32, 5}, Swish{}, Convolution{64, 3}, Swish{}},
                             .squashing = lvq::Hinge{0.1},
                             .box = lvq::Box{0, 1}}),
          {.epochs = 10, .learning_rate = 0.08, .metric_rate = 0.04, .encoder_rate = 0.02}};
}

/// Reads FOLDER/{train,test}_{images,labels}.npy, and raises the margin in stages of 150 epochs.
inline Json colour_images(const Context& context, const std::string& folder, bool signs) {
  Task task = from_files(context, folder + "/train_images.npy", folder + "/test_images.npy",
                         folder + "/train_labels.npy", folder + "/test_labels.npy");
  lvq::require(!task.train.image.empty(), folder,
               "/train_images.npy must hold images: samples x height x width x channels");
  if (signs) {
    lvq::normalise_contrast(task.train.x);
    lvq::normalise_contrast(task.test.x);
  }
  std::vector<lvq::CbcStage> stages = {{0.1, 150}, {0.2, 150}, {0.3, 150}};
  if (!signs) stages.insert(stages.begin(), {std::nullopt, 25});
  for (lvq::CbcStage& stage : stages) stage.epochs = context.epochs.value_or(stage.epochs);
  models::CosineCbc model({.structure = {.image = task.train.image},
                           .extractor = signs ? lvq::four_layer_cnn(7, false) : lvq::four_layer_cnn(),
                           .box = lvq::Box{0, 1}});
  lvq::FitOptions options =
      task.adapted({.learning_rate = signs ? 0.012 : 0.004, .augmentation = {task.train.image, 2, 15}});
  options.epochs.reset();
  lvq::fit_in_stages(model, task.train.x, task.train.y, stages, options);
  return {{"accuracy", task.score(model)}};
}

inline std::vector<Experiment> component_experiments() {
  return {on_mnist("mnist-cbc-0.3", 0.835, {full_size_cbc(0.3), {.epochs = 20}}),
          on_mnist("mnist-cbc-0.1", 0.895, {full_size_cbc(0.1), {.epochs = 20}}),
          on_mnist("mnist-cbc-cnn", 0.9927,
                   {full_size_cbc(0.3, lvq::four_layer_cnn()),
                    {.epochs = 6, .learning_rate = 0.012, .metric_rate = 0.006, .encoder_rate = 0.02}}),
          on_mnist("mnist-cbc-patch", 0.9733, patch_cbc(true)),
          on_mnist("mnist-cbc-patch-uniform", {}, patch_cbc(false)),
          {"cifar10-cbc", 0.772, [](const Context& c) { return colour_images(c, "cifar10", false); }},
          {"gtsrb-cbc", 0.972, [](const Context& c) { return colour_images(c, "gtsrb", true); }}};
}

}  // namespace reproduce
