#pragma once

// CIFAR-10 and GTSRB: the thesis's sections 3.4.2, 4.5.5 and 4.5.6.

#include "reproduce/cbc_figures.hpp"

namespace reproduce {

/// From SET/{train,test}_{images,labels}.npy if that is there, and else from the image files.
inline std::pair<Data, Data> read_images(const Context& context, const std::string& set,
                                         const std::string& train, const std::string& test,
                                         const lvq::io::ReadOptions& options = {}) {
  const std::string arrays = set + "/train_images.npy";
  if (!std::filesystem::exists(file(context, arrays))) {
    lvq::require<lvq::FileError>(std::filesystem::exists(file(context, set + train)), context.data.string(),
                                 " holds neither ", set + train, " nor ", arrays);
    return read_both(context, set + train, set + test, "", "", options);
  }
  auto both = read_both(context, arrays, set + "/test_images.npy", set + "/train_labels.npy",
                        set + "/test_labels.npy");
  lvq::require(!both.first.image.empty(), arrays, " must hold images: samples x height x width x channels");
  return both;
}

inline Task cifar10(const Context& context) {
  auto [train, test] = read_images(context, "cifar10", "/train", "/test");
  return {context, std::move(train), std::move(test)};
}

/// A training file is CLASS/TRACK_VIEW.ppm, and a track's views of one sign are held out together.
inline Task gtsrb(const Context& context) {
  auto [train, test] = read_images(context, "gtsrb", "/GTSRB/Final_Training/Images",
                                   "/GTSRB/Final_Test/GT-final_test.csv", {.size = {32}});
  if (!train.identifiers.empty()) {
    std::vector<std::string> tracks = train.identifiers[0].cells, distinct;
    for (std::string& name : tracks) name = name.substr(0, name.rfind('_'));
    train.groups = lvq::detail::number_texts(tracks, distinct);
  }
  lvq::normalise_contrast(train.x);
  lvq::normalise_contrast(test.x);
  return {context, std::move(train), std::move(test)};
}

/// The defaults of `--cnn` on these layers, and then the thesis's hinge at 0.3, which from the start would
/// pull all components together.
inline Json with_margin(const Context& context, const std::string& name, const Task& task,
                        std::vector<lvq::Layer> layers, lvq::FitOptions options, int hinge_epochs) {
  auto settings = lvq::cnn_options<models::CosineCbc>(task.train.image);
  settings.extractor = std::move(layers);
  models::CosineCbc model(settings);
  model.fit(task.train.x, task.train.y, task.adapted(options));
  model.squashing() = lvq::Hinge{0.3};
  model.use_soft_rival(0);
  options.epochs = hinge_epochs;
  options.seed = 1;
  options.learning_rate = 0.006;
  options.warm_start = true;
  model.fit(task.train.x, task.train.y, task.adapted(options));
  return describe(context, name, task, model);
}

inline Json cifar10_cbc(const Context& context) {
  std::vector<lvq::Layer> layers = lvq::regularised_cnn();
  std::erase_if(layers, [](const lvq::Layer& layer) { return layer.name() == lvq::layer::Dropout::name; });
  return with_margin(context, "cifar10-cbc", cifar10(context), layers,
                     {.epochs = 14, .augmentation = {.shift = 2, .mirror = true}}, 6);
}

inline Json gtsrb_cbc(const Context& context) {
  return with_margin(context, "gtsrb-cbc", gtsrb(context), lvq::regularised_cnn(7, false),
                     {.epochs = 7, .augmentation = {.shift = 2, .degrees = 15}}, 3);
}

/// The defaults of `--cnn`, on three pairs of padded convolutions.
inline Json cifar10_cbc_best(const Context& context) {
  using lvq::layer::Convolution;
  auto options = lvq::cnn_options<models::CosineCbc>({});
  options.extractor = {lvq::layer::Standardise{}};
  for (const lvq::Index filters : {32, 64, 128}) {
    const Convolution padded = {.filters = filters, .padding = 1};
    options.extractor.insert(
        options.extractor.end(),
        {padded, lvq::layer::Swish{}, padded, lvq::layer::Swish{}, lvq::layer::MaxPool{},
         filters < 128 ? lvq::Layer(lvq::layer::BatchNorm{}) : lvq::layer::Dropout{0.1}});
  }
  return fit_and_describe(
      context, "cifar10-cbc-best", cifar10(context),
      {models::CosineCbc(options), {.epochs = 12, .augmentation = {.shift = 2, .mirror = true}}});
}

/// "accuracy" is that of the thesis's size: one prototype per class, of 12 tangents.
inline Json cifar10_gtlvq(const Context& context) {
  const Task task = cifar10(context);
  models::Gtlvq one({.dissimilarity = {.tangents = 12}}),
      many({.prototypes_per_class = 8, .dissimilarity = {.tangents = 24}});
  const lvq::FitOptions options = {.epochs = 10, .augmentation = {.shift = 1, .mirror = true}};
  return {{"accuracy", task.fit_and_score(one, options)},
          {"more_prototypes", task.fit_and_score(many, options)}};
}

inline std::vector<Experiment> colour_experiments() {
  return {{"cifar10-cbc", 0.772, cifar10_cbc},
          {"cifar10-cbc-best", {}, cifar10_cbc_best},
          {"gtsrb-cbc", 0.972, gtsrb_cbc},
          {"cifar10-gtlvq", 0.52, cifar10_gtlvq}};
}

}  // namespace reproduce
