#pragma once

// The experiments of the thesis's section 3.4.

#include "lvq/analysis/toy_data.hpp"
#include "reproduce/task.hpp"

namespace reproduce {

/// Identity squashing, with shifts of one pixel and turns of up to 15 degrees.
template <class M>
Recipe as_in_thesis(lvq::Index prototypes, int epochs, std::optional<double> metric_rate = {},
                    std::optional<lvq::Box> box = {}) {
  return {M({.prototypes_per_class = prototypes,
             .squashing = lvq::Identity{},
             .scaling = lvq::Scaling::common,
             .box = box}),
          {.epochs = epochs, .metric_rate = metric_rate, .augmentation = {digit, 1, 15}}};
}

inline Recipe glvq_1() { return as_in_thesis<models::Glvq>(1, 20); }
inline Recipe glvq_128() { return as_in_thesis<models::Glvq>(128, 12); }
inline Recipe gmlvq_1() { return as_in_thesis<models::Gmlvq>(1, 12, 0.001); }
inline Recipe gmlvq_49() { return as_in_thesis<models::Gmlvq>(49, 6, 0.0005); }
inline Recipe gtlvq_1() { return as_in_thesis<models::Gtlvq>(1, 30); }
inline Recipe gtlvq_10() { return as_in_thesis<models::Gtlvq>(10, 12); }

/// Five epochs with all other options at their defaults.
inline Json mnist_defaults(const Context& context) {
  const Task task = mnist(context);
  const std::pair<const char*, Recipe> recipes[] = {
      {"glvq-1", {models::Glvq(), {.epochs = 5}}},
      {"gmlvq-1", {models::Gmlvq(), {.epochs = 5}}},
      {"local-gmlvq-1", {models::LocalGmlvq({.dissimilarity = {.rank = 32}}), {.epochs = 5}}},
      {"gtlvq-1", {models::Gtlvq({.dissimilarity = {.tangents = 12}}), {.epochs = 5}}},
      {"gtlvq-10",
       {models::Gtlvq({.prototypes_per_class = 10, .dissimilarity = {.tangents = 12}}), {.epochs = 5}}}};
  Json result;
  for (const auto& [name, recipe] : recipes)
    result[name] = task.fit_and_score(*recipe.model->clone(), recipe.options);
  result["accuracy"] = result["gtlvq-10"];
  return result;
}

inline Json indian_pines(const Context& context) {
  const auto cube = lvq::io::read_npy<float>(file(context, "indian_pines/cube.npy"));
  const auto labels = lvq::io::read_npy<float>(file(context, "indian_pines/labels.npy"));
  lvq::require(cube.shape.size() == 3 && cube.shape[0] * cube.shape[1] == labels.values.size(),
               "cube.npy must hold a spectrum for each entry of labels.npy");
  Data all;
  all.x = lvq::ConstView<float>(cube.values).reshaped(cube.shape[2]).copy();
  lvq::List<lvq::Index> labelled;
  for (lvq::Index i = 0; i < all.x.rows(); ++i) {
    lvq::detail::standardise_entries(&all.x(i, 0), all.x.cols());
    all.y.push_back(static_cast<int>(labels.values.data()[i]));
    if (all.y.back() != 0) labelled.push_back(i);
  }
  all = part_of(all, labelled);
  return over_seeds(3, [&](std::uint64_t seed) {
    const lvq::Split split = lvq::stratified_split(all.y, 0.2, seed);
    const Task task(context, part_of(all, split.training), part_of(all, split.held_out));
    std::map<int, int> counts;  // one prototype per 100 samples, and at most 5
    for (const int label : task.train.y) ++counts[label];
    for (auto& [label, count] : counts) count = std::min((count + 99) / 100, 5);
    models::Gtlvq model({.dissimilarity = {.tangents = 15},
                         .squashing = lvq::Hinge{0.3},
                         .prototype_counts = counts,
                         .scaling = lvq::Scaling::common});
    return task.fit_and_score(model,
                              {.epochs = 20, .batch_size = 64, .seed = seed, .pull = 0, .calibrate = false});
  });
}

/// 500 points per class to train on, and 10,000 fresh ones to score. "accuracy" is restricted GTLVQ's.
inline Json toy(const Context& context, lvq::ToyData<float> (*generate)(lvq::Index, std::uint64_t),
                lvq::Index points, const std::map<int, int>& sets) {
  const auto draw = [&](lvq::Index per_class, std::uint64_t seed) {
    lvq::ToyData<float> drawn = generate(per_class, seed);
    Data data;
    data.x = std::move(drawn.x);
    data.y = std::move(drawn.y);
    return data;
  };
  const Task task(context, draw(500, 1), draw(5000, 2));
  const lvq::FitOptions options = {.epochs = 100, .batch_size = 24, .pull = 0, .calibrate = false};
  models::Glvq glvq({.prototypes_per_class = points});
  models::LocalGmlvq local({.prototype_counts = sets});
  models::RestrictedGtlvq restricted({.dissimilarity = {.tangents = 1}, .prototype_counts = sets});
  Json result = over_seeds(8, [&](std::uint64_t seed) {
    lvq::FitOptions seeded = options;
    seeded.seed = seed;
    return task.fit_and_score(restricted, seeded);
  });
  result.update(
      {{"glvq", task.fit_and_score(glvq, options)}, {"local-gmlvq", task.fit_and_score(local, options)}});
  return result;
}

inline std::vector<Experiment> vector_experiments() {
  const Recipe best = {
      models::Gtlvq(
          {.prototypes_per_class = 10, .dissimilarity = {.tangents = 24}, .squashing = lvq::Softplus{20}}),
      {.epochs = 20, .augmentation = {digit, 1, 10}}};
  return {on_mnist("mnist-glvq-1", 0.833, glvq_1()),
          on_mnist("mnist-glvq-box", 0.817, as_in_thesis<models::Glvq>(1, 20, {}, lvq::Box{0, 1})),
          on_mnist("mnist-glvq-128", 0.959, glvq_128()),
          on_mnist("mnist-gmlvq-1", 0.883, gmlvq_1()),
          on_mnist("mnist-gmlvq-49", 0.928, gmlvq_49()),
          on_mnist("mnist-gtlvq-1", 0.945, gtlvq_1()),
          on_mnist("mnist-gtlvq-10", 0.974, gtlvq_10()),
          on_mnist("mnist-best", {}, best),
          {"mnist-defaults", {}, mnist_defaults},
          {"indian-pines", 0.865, indian_pines},
          {"circle", 0.99,
           [](const Context& c) {
             return toy(c, lvq::circle<float>, 5, {{0, 2}, {1, 1}});
           }},
          {"spiral", 0.99, [](const Context& c) {
             return toy(c, lvq::spiral<float>, 10, {{0, 6}, {1, 6}});
           }}};
}

}  // namespace reproduce
