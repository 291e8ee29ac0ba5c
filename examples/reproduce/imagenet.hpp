#pragma once

// The thesis's section 4.5.7: patch components among the feature maps of a frozen ResNet-50, which
// examples/imagenet/features.py writes. The files are mapped, so they may be larger than the memory.

#include "lvq/analysis/explanation/cbc_maps.hpp"
#include "reproduce/cbc_figures.hpp"

namespace reproduce {

/// For up to 20 classes, the five components that each asks for most. Each is shown where it is detected
/// best, in a picture that is dimmed around the patch.
inline drawing::Svg best_patches(const AnyCbc& model, const lvq::Samples<float>& x, const Data& pictures) {
  using lvq::Index;
  const lvq::List<lvq::NearestPatch<float>> patches = lvq::nearest_patches(model, x);
  const lvq::Matrix<float> positive = model.reasoning().effective_positive;
  const lvq::ImageShape maps = model.shapes().image, patch = model.shapes().component, shape = pictures.image;
  drawing::Gallery gallery = {.largest = 112};
  for (Index c = 0; c < positive.rows(); c += lvq::detail::ceil_div(positive.rows(), 20)) {
    lvq::List<Index> order = lvq::detail::indices(patches.size());
    lvq::detail::sort_by(order, [&](Index a, Index b) { return positive(c, a) > positive(c, b); });
    gallery.rows.push_back(model.class_names().data()[c]);
    gallery.tiles.emplace_back();
    for (Index k = 0; k < 5; ++k) {
      const lvq::NearestPatch<float>& best = patches[order[k]];
      lvq::RowVector<double> picture =
          lvq::detail::to_matrix(pictures.samples()[x.source(best.sample)]).cast<double>();
      for (Index i = 0; i < picture.size(); ++i) {
        const Index row = i / shape.channels / shape.width * maps.height / shape.height - best.top,
                    col = i / shape.channels % shape.width * maps.width / shape.width - best.left;
        if (row < 0 || row >= patch.height || col < 0 || col >= patch.width) picture(i) *= 0.45;
      }
      gallery.tiles.back().push_back(drawing::photograph(picture, shape));
    }
  }
  drawing::Svg svg(drawing::full_width);
  draw_gallery(svg, gallery);
  return svg;
}

inline Json imagenet_cbc(const Context& context) {
  const auto [train, test] =
      read_both(context, "imagenet/train_features.npy", "imagenet/test_features.npy",
                "imagenet/train_labels.txt", "imagenet/test_labels.txt", {.compact = true});
  lvq::require(!train.image.empty(),
               "imagenet/train_features.npy must hold maps: samples x height x width x channels");
  Data pictures;
  if (!context.pictures.empty()) {
    pictures = lvq::io::read_dataset<float>(file(context, "imagenet/train_pictures.npy"), lvq::io::Schema{},
                                            {.compact = true});
    lvq::require(!pictures.image.empty() && pictures.samples().size() == train.samples().size(),
                 "imagenet/train_pictures.npy must hold an image for each training sample");
  }
  const lvq::Split split = context.validate ? validation_split(train)
                                            : lvq::Split{lvq::detail::indices(train.samples().size()), {}};
  const lvq::Samples<float> x = train.samples().select(split.training),
                            held = context.validate ? train.samples().select(split.held_out) : test.samples();
  const std::vector<int> truth = context.validate ? lvq::select_rows(train.y, split.held_out) : test.y;

  models::CosineCbc model(
      {.structure = {.components = 5 * std::ssize(train.class_names), .patch = {2, 2}, .global_pool = true},
       .squashing = lvq::Hinge{0.1},
       .start = lvq::CbcStart::samples});
  model.fit(x, lvq::select_rows(train.y, split.training), adapted({.epochs = 10}, context.epochs));
  model.description().class_names = train.class_names;
  if (!context.pictures.empty())
    save_picture(context, "imagenet-cbc-components", best_patches(model, x, pictures));
  return {{"accuracy", lvq::top_k_accuracy(model, held, truth, 1)},
          {"top_five_accuracy", lvq::top_k_accuracy(model, held, truth, 5)},
          {"published_top_five_accuracy", 0.824}};
}

inline std::vector<Experiment> imagenet_experiments() { return {{"imagenet-cbc", {}, imagenet_cbc}}; }

}  // namespace reproduce
