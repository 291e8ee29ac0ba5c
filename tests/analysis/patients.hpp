#pragma once

#include "support/zoo.hpp"

namespace test {

/// Columns: 0 `marker`, high in the ill; 1 `dose`, low in them and in other units; 2 `smoker`, a category
/// that they mostly have as "yes". The rest tell nothing: 3 `site`, a category; 4 `visits`, whole and never
/// negative; 5 `tail`, with a heavy tail; 6 and 7, which follow each other. `dose` and `site` have gaps. A
/// third are ill.
inline lvq::Dataset<float> patients(Index rows, std::uint64_t seed = 1) {
  lvq::Random random(seed);
  lvq::List<std::vector<double>> numbers(6);
  std::vector<std::string> smoker, site, labels;
  for (Index i = 0; i < rows; ++i) {
    const double ill = i % 3 == 0 ? 1 : 0, shared = random.normal();
    labels.emplace_back(ill > 0 ? "ill" : "well");
    numbers[0].push_back(100 + 20 * (random.normal() + 2 * ill));
    numbers[1].push_back(random.uniform() < 0.05 ? lvq::gap<double>() : 1e-3 * (random.normal() - 1.4 * ill));
    smoker.emplace_back(random.uniform() < 0.2 + 0.55 * ill ? "yes" : "no");
    site.emplace_back(lvq::List<const char*>{"", "east", "north", "west"}[random.below(4)]);
    numbers[2].push_back(static_cast<double>(random.below(12)));
    numbers[3].push_back(std::exp(random.normal()));
    for (const Index k : {4, 5}) numbers[k].push_back(1000 * (shared + 0.3 * random.normal()));
  }
  lvq::Dataset<float> data;
  data.add_numbers("marker", numbers[0]);
  data.add_numbers("dose", numbers[1]);
  data.add_categories("smoker", smoker);
  data.add_categories("site", site);
  for (Index k = 2; k < 6; ++k)
    data.add_numbers(lvq::List<const char*>{"visits", "tail", "left", "right"}[k - 2], numbers[k]);
  data.set_labels(labels);
  return data;
}

/// Every vector model and both CBCs, fitted to patients(300) once for all tests.
inline const std::vector<std::unique_ptr<lvq::Model<float>>>& models_of_patients() {
  static const auto all = [] {
    std::vector<std::unique_ptr<lvq::Model<float>>> fitted;
    for (auto& model : vector_models<float>(1, lvq::Scaling::per_column)) fitted.push_back(std::move(model));
    fitted.push_back(models::Gmlvq({.prototypes_per_class = 3}).clone());
    fitted.push_back(models::GaussianCbc().clone());
    fitted.push_back(models::CosineCbc().clone());
    const lvq::Dataset<float> data = patients(300);
    for (const auto& model : fitted) model->fit(data, {.epochs = 10, .pull = 16});
    return fitted;
  }();
  return all;
}

}  // namespace test
