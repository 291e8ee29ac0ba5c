#pragma once

// CBC on MNIST: the thesis's sections 4.4, 4.5.2 and 4.5.4.

#include "reproduce/cbc_figures.hpp"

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

inline Recipe few_components(lvq::Index count) {
  return {models::CosineCbc({.structure = {.components = count, .image = digit},
                             .extractor = lvq::four_layer_cnn(),
                             .squashing = lvq::Hinge{0.3},
                             .box = lvq::Box{0, 1}}),
          {.epochs = 6}};
}

inline Experiment cbc_on_mnist(const std::string& name, double published, const Recipe& recipe) {
  return {name, published,
          [=](const Context& context) { return fit_and_describe(context, name, mnist(context), recipe); }};
}

inline std::vector<Experiment> component_experiments() {
  return {on_mnist("mnist-cbc-0.3", 0.835, {full_size_cbc(0.3), {.epochs = 20}}),
          on_mnist("mnist-cbc-0.1", 0.895, {full_size_cbc(0.1), {.epochs = 20}}),
          on_mnist("mnist-cbc-cnn", 0.9927,
                   {full_size_cbc(0.3, lvq::four_layer_cnn()),
                    {.epochs = 6, .learning_rate = 0.012, .metric_rate = 0.006, .encoder_rate = 0.02}}),
          on_mnist("mnist-cbc-patch", 0.9733, patch_cbc(true)),
          on_mnist("mnist-cbc-patch-uniform", {}, patch_cbc(false)),
          cbc_on_mnist("mnist-cbc-9", 0.9927, few_components(9)),
          cbc_on_mnist("mnist-cbc-8", 0.9907, few_components(8))};
}

}  // namespace reproduce
