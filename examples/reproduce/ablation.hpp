#pragma once

// The thesis's default setting of a CBC against its opposite, each beside a plain CNN on the same layers:
// their components (section 4.5.1), and their robustness (4.5.3). The names end in the score from 0 to 5 that
// the thesis's judges gave to the components.

#include "reproduce/cbc_figures.hpp"
#include "reproduce/plain_cnn.hpp"
#include "reproduce/robustness.hpp"

namespace reproduce {

/// Free filters, ReLU, and batch normalisation after the first pooling.
inline std::vector<lvq::Layer> ordinary_layers() {
  using lvq::layer::MaxPool;
  const auto free = [](lvq::Index filters) {
    return lvq::layer::Convolution{.filters = filters, .unit_filters = false};
  };
  const lvq::layer::Relu relu;
  return {free(32), relu, free(64),  relu, MaxPool{}, lvq::layer::BatchNorm{},
          free(64), relu, free(128), relu, MaxPool{}};
}

/// It starts from noise, so that whatever its components show was learned.
inline Recipe ablation_cbc(std::vector<lvq::Layer> layers) {
  return {models::CosineCbc({.structure = {.image = digit},
                             .extractor = std::move(layers),
                             .squashing = lvq::Hinge{0.3},
                             .start = lvq::CbcStart::noise,
                             .box = lvq::Box{0, 1}}),
          {.epochs = 6}};
}

inline Recipe ablation_cnn(std::vector<lvq::Layer> layers) {
  const lvq::Layer activation = layers[1];
  layers.insert(layers.end(), {lvq::layer::Dense{512}, activation, lvq::layer::Dropout{0.5}});
  return {PlainCnn<float>({digit, std::move(layers)}),
          {.epochs = 4, .learning_rate = 0.01, .augmentation = {digit, 2, 15}}};
}

/// Table 4.2: the share of each group that is rejected for a low possibility, a small gap, either, or both.
inline Json rejections(const NamedConfidences& groups) {
  Json rows;
  for (const auto& [name, group] : groups) {
    double low = 0, close = 0, both = 0;
    for (lvq::Index i = 0; i < group.gap.size(); ++i) {
      low += group.highest[i] < 0.4 ? 1 : 0;
      close += group.gap[i] < 0.3 ? 1 : 0;
      both += group.highest[i] < 0.4 && group.gap[i] < 0.3 ? 1 : 0;
    }
    const double count = std::max(static_cast<double>(group.gap.size()), 1.0);
    rows.push_back({{"images", name},
                    {"count", group.gap.size()},
                    {"possibility", low / count},
                    {"gap", close / count},
                    {"either", (low + close - both) / count},
                    {"both", both / count}});
  }
  return rows;
}

/// The images that the attacks changed with success.
inline Confidences adversarial(const AnyCbc& model, const lvq::List<lvq::Audit<float>>& audits) {
  Confidences found;
  for (const lvq::Audit<float>& in_norm : audits) {
    for (const auto& attack : in_norm.attacks) {
      const lvq::List<double> distance = attack.second.distance;
      lvq::List<lvq::Index> rows = lvq::detail::indices(distance.size());
      std::erase_if(rows,
                    [&](lvq::Index i) { return distance[i] == 0 || !lvq::detail::is_finite(distance[i]); });
      found.add(model, lvq::Samples<float>(attack.second.examples).select(rows));
    }
  }
  return found;
}

/// "accuracy" is that of CBC-4. Attacks are on 200 test images drawn at random.
inline Json ablation(const Context& context, bool attacks) {
  const Task task = mnist(context);
  const Data attacked =
      part_of(task.test, lvq::Random(0).sample(lvq::detail::indices(task.test.x.rows()), 200));
  const std::tuple<std::string, Recipe, double> models[] = {
      {"cnn-0", ablation_cnn(ordinary_layers()), 0.996},
      {"cnn-4", ablation_cnn(lvq::four_layer_cnn()), 0.996},
      {"cbc-0", ablation_cbc(ordinary_layers()), 0.986},
      {"cbc-4", ablation_cbc(lvq::four_layer_cnn()), 0.994}};
  Json result;
  for (const auto& [name, recipe, published] : models) {
    const auto model = recipe.fitted_to(task);
    Json row = {{"model", name}, {"published", published}};
    row.update(name.starts_with("cbc") ? describe(context, "mnist-" + name, task, *model)
                                       : Json{{"accuracy", task.score(*model)}});
    result["accuracy"] = row["accuracy"];
    result["models"].push_back(row);
    if (!attacks) continue;
    const lvq::List<lvq::Audit<float>> audits = audit(name, *model, attacked, result);
    if (name != "cbc-4") continue;
    const auto& cbc = dynamic_cast<const AnyCbc&>(*model);
    NamedConfidences groups = right_and_wrong(cbc, task.test);
    groups.emplace_back("adversarial", adversarial(cbc, audits));
    result["rejected"] = rejections(groups);
    save_picture(context, "mnist-cbc-attacks", histograms(groups));
  }
  result.erase("certificates_beaten");  // these models have none
  return result;
}

inline std::vector<Experiment> ablation_experiments() {
  return {{"mnist-cbc-ablation", 0.994, [](const Context& c) { return ablation(c, false); }},
          {"mnist-cbc-attacks", 0.994, [](const Context& c) { return ablation(c, true); }}};
}

}  // namespace reproduce
