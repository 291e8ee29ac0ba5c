#pragma once

// Robust training with certificates, and the attacks of the thesis's section 3.5.

#include <chrono>

#include "lvq/analysis/robustness/audit.hpp"
#include "reproduce/colour.hpp"
#include "reproduce/vectors.hpp"

namespace reproduce {

inline Json certified(const Task& task, const Recipe& recipe, lvq::Norm norm, double radius) {
  using Clock = std::chrono::steady_clock;
  const auto model = recipe.model->clone();
  const double accuracy = task.fit_and_score(*model, recipe.options);
  const Clock::time_point start = Clock::now();
  const lvq::Certificates proved =
      lvq::certify(*model, task.test.x, task.test.y, {.norm = norm, .box = lvq::Box{0, 1}, .enough = radius});
  return {{"accuracy", accuracy},
          {"certified_accuracy", proved.certified_accuracy(radius)},
          {"radius", radius},
          {"certify_seconds", std::chrono::duration<double>(Clock::now() - start).count()}};
}

/// A row per attack with its median distance and threshold accuracy, and the worst case and the certificate
/// of each norm. Returns what was found in each.
inline lvq::List<lvq::Audit<float>> audit(const std::string& name, const lvq::Model<float>& model,
                                          const Data& test, Json& result) {
  lvq::List<lvq::Audit<float>> audits;
  for (const auto& [norm, threshold] :
       {std::pair(lvq::Norm::euclidean, 1.5), std::pair(lvq::Norm::maximum, 0.3),
        std::pair(lvq::Norm::count, 12.0)}) {
    const auto add = [&, norm = norm, threshold = threshold](const std::string& attack,
                                                             const std::vector<double>& distances) {
      result["attacks"].push_back(
          {{"model", name},
           {"norm", names_of(norm)[static_cast<std::size_t>(norm)]},
           {"attack", attack},
           {"median", lvq::detail::median(distances)},
           {"threshold_accuracy", lvq::detail::fraction_above(distances, threshold)}});
    };
    const lvq::Audit<float> found = lvq::audit(model, test.x, test.y, {norm, lvq::Box{0, 1}, {"all"}});
    for (const auto& [attack, own] : found.attacks) add(attack, own.distance);
    add("worst case", found.worst.distance);
    if (found.proved) add("certificate", found.proved->radius);
    result["certificates_beaten"] = result.value("certificates_beaten", 0) + found.beaten();
    audits.push_back(found);
  }
  return audits;
}

/// On every fifth test image. "accuracy" is that of GTLVQ with 10 prototypes per class, on all of them.
inline Json attacks(const Context& context) {
  const Task task = mnist(context);
  lvq::List<lvq::Index> rows = lvq::detail::indices(task.test.x.rows());
  std::erase_if(rows, [](lvq::Index row) { return row % 5 != 0; });
  const std::tuple<const char*, Recipe, Json> models[] = {
      {"glvq-1", glvq_1(), 1.46},        {"glvq-128", glvq_128(), 2.05}, {"gmlvq-1", gmlvq_1(), 0.46},
      {"gmlvq-49", gmlvq_49(), nullptr}, {"gtlvq-1", gtlvq_1(), 2.06},   {"gtlvq-10", gtlvq_10(), 2.24}};
  Json result;
  for (const auto& [name, recipe, published] : models) {
    const auto model = recipe.model->clone();
    const double accuracy = task.fit_and_score(*model, recipe.options);
    result["accuracy"] = accuracy;
    result["models"].push_back(
        {{"model", name}, {"accuracy", accuracy}, {"published_worst_euclidean_median", published}});
    audit(name, *model, part_of(task.test, rows), result);
  }
  return result;
}

inline std::vector<Experiment> robustness_experiments() {
  const Recipe euclidean = {models::Gtlvq({.prototypes_per_class = 16,
                                           .dissimilarity = {.tangents = 32},
                                           .squashing = lvq::Hinge{2.1},
                                           .margin = lvq::BoundaryDistance{.box = lvq::Box{0, 1}}}),
                            {.epochs = 8, .learning_rate = 0.04, .metric_rate = 0.02}};
  const Recipe maximum = {
      models::MinkowskiGlvq(
          {.prototypes_per_class = 128, .dissimilarity = {lvq::infinity}, .squashing = lvq::Identity{}}),
      {.epochs = 50, .learning_rate = 0.12}};
  return {{"mnist-certified",
           {},
           [=](const Context& c) { return certified(c, euclidean, lvq::Norm::euclidean, 1.58); }},
          {"mnist-certified-linf",
           {},
           [=](const Context& c) {
             Json result = certified(c, maximum, lvq::Norm::maximum, 0.3);
             result["published_certified_accuracy"] = 0.791;
             return result;
           }},
          {"mnist-attacks", 0.974, attacks}};
}

}  // namespace reproduce
