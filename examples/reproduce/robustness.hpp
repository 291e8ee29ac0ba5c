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

/// On every twentieth test image. "accuracy" is that of GTLVQ with 10 prototypes per class, on all of them.
inline Json attacks(const Context& context) {
  const Task task = mnist(context);
  lvq::List<lvq::Index> rows = lvq::detail::indices(task.test.x.rows());
  std::erase_if(rows, [](lvq::Index row) { return row % 20 != 0; });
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

inline Recipe robust_gtlvq(lvq::Index prototypes, lvq::Index tangents, double hinge,
                           std::optional<lvq::Box> box, lvq::FitOptions options) {
  options.batch_size = 256;
  return {models::Gtlvq({.prototypes_per_class = prototypes,
                         .dissimilarity = {.tangents = tangents},
                         .squashing = lvq::Hinge{hinge},
                         .margin = lvq::BoundaryDistance{.box = box}}),
          options};
}

inline Json mnist_certified(const Context& context) {
  const lvq::FitOptions options = {
      .epochs = 36, .learning_rate = 0.04, .metric_rate = 0.02, .augmentation = {digit, 1}};
  return certified(mnist(context), robust_gtlvq(16, 64, 2.1, lvq::Box{0, 1}, options), lvq::Norm::euclidean,
                   1.58);
}

/// The soft maximum spreads each gradient over the pixels that nearly attain the distance.
inline Json mnist_certified_linf(const Context& context) {
  const Recipe recipe = {
      models::MinkowskiGlvq({.prototypes_per_class = 512,
                             .dissimilarity = {lvq::infinity, 0.2},
                             .squashing = lvq::Sigmoid{10},
                             .margin = lvq::HypothesisMargin{0.3}}),
      {.epochs = 50, .batch_size = 256, .learning_rate = 0.04, .augmentation = {digit, 0, 8}}};
  Json result = certified(mnist(context), recipe, lvq::Norm::maximum, 0.3);
  result["published_certified_accuracy"] = 0.791;
  return result;
}

inline Json cifar10_certified(const Context& context) {
  const lvq::FitOptions options = {.epochs = 20, .augmentation = {.shift = 1, .mirror = true}};
  return certified(cifar10(context), robust_gtlvq(8, 24, 1.2, {}, options), lvq::Norm::euclidean, 36.0 / 255);
}

/// The attacks are on 200 test images.
inline Json mnist_cbc_certified(const Context& context) {
  const Task task = mnist(context);
  models::CosineCbc model(
      {.structure = {.image = digit, .versions = 64}, .squashing = lvq::Hinge{1.35}, .worst_case = 1.58});
  const double accuracy =
      task.fit_and_score(model, {.epochs = 10, .learning_rate = 0.05, .metric_rate = 0.002});
  const lvq::Certificates proved = lvq::certify(model, task.test.x, task.test.y);
  const Data some = part_of(task.test, lvq::detail::spread_rows(task.test.x.rows(), 200));
  const lvq::Audit<float> found = lvq::audit(model, some.x, some.y);
  return {{"accuracy", accuracy},
          {"certified_accuracy", proved.certified_accuracy(1.58)},
          {"radius", 1.58},
          {"median_radius", proved.median_radius()},
          {"median_attack", found.worst.median_distance()},
          {"certificates_beaten", found.beaten()}};
}

inline std::vector<Experiment> robustness_experiments() {
  return {{"mnist-certified", {}, mnist_certified},
          {"mnist-certified-linf", {}, mnist_certified_linf},
          {"cifar10-certified", {}, cifar10_certified},
          {"mnist-cbc-certified", {}, mnist_cbc_certified},
          {"mnist-attacks", 0.974, attacks}};
}

}  // namespace reproduce
