#pragma once

// How good a model is, and how far a sample may change before its class does.

#include "lvq/analysis/robustness/audit.hpp"
#include "lvq/analysis/robustness/rejection.hpp"
#include "objects.hpp"
#include "watch.hpp"

namespace binding {

struct CertifyFlags : lvq::CertifyOptions {
  void fields(const lvq::Archive& archive) {
    archive("norm", norm, {"norm", "In which a change is measured"});
    archive("box", box, {"box", "Changed samples stay inside it"});
  }
};

/// Under the keys of the program's JSON.
inline nb::dict figures_of(const lvq::Evaluation& e, const std::map<int, std::string>& names) {
  nb::dict all;
  const auto add = [&](const std::string& key, const std::optional<double>& value,
                       const lvq::Interval& interval) {
    all[key.c_str()] = value;
    all[(key + "_interval").c_str()] =
        value ? std::optional(std::pair(interval.low, interval.high)) : std::nullopt;
  };
  add("accuracy", e.accuracy, e.accuracy_interval);
  add("balanced_accuracy", e.balanced_accuracy, e.balanced_accuracy_interval);
  add("auc", e.auc, e.auc_interval);
  add("log_loss", e.log_loss, e.log_loss_interval);
  add("sensitivity", e.sensitivity, e.sensitivity_interval);
  add("specificity", e.specificity, e.specificity_interval);
  all["baseline_accuracy"] = e.baseline_accuracy;
  all["positive"] = e.positive ? std::optional(names.at(*e.positive)) : std::nullopt;
  all["samples"] = e.samples;
  all["grouping"] = text_of(e.grouping);
  all["on_training_data"] = e.on_training_data;
  all["confusion"] = array_of(e.confusion);
  nb::list classes;
  for (const lvq::ClassFigures& c : e.classes)
    classes.append(nb::make_tuple(names.at(c.label), c.support, c.precision, c.recall, c.specificity, c.auc));
  all["classes"] = classes;
  return all;
}

/// By the model's label, also for the classes that only the data have.
template <class T>
std::map<int, std::string> names_of(const lvq::Model<T>& model, const Data& data) {
  std::map<int, std::string> names;
  const List<int> own = data.labels_for(model);
  for (Index i = 0; i < own.size(); ++i) names.try_emplace(own[i], data.y.names.data()[data.y.values[i]]);
  const List<std::string> classes = model.class_names();
  for (Index c = 0; c < classes.size(); ++c) names[model.labels()[c]] = classes[c];
  return names;
}

template <class T>
lvq::CrossValidation cross_validation(const std::string& name, const Settings& settings, const Data& data,
                                      const lvq::FoldOptions& folds, lvq::FitOptions base, nb::handle show) {
  Watch watch(show);
  const nb::gil_scoped_release released;
  const lvq::ThreadLimit limit(base.threads);
  const lvq::Recipe<T> recipe(name, settings);
  return lvq::cross_validate(watch.folds(recipe.learner()), data.samples<T>(), data.y, folds,
                             watch.on(recipe.fit_options(data.y, std::move(base)), false));
}

inline nb::dict cross_validate(const std::string& name, const Settings& settings, const Data& data,
                               const Settings& flags, const std::optional<Vector<double>>& weights,
                               int threads, nb::handle show) {
  const lvq::CrossValidation run =
      (data.set.index() == 1
           ? cross_validation<double>
           : cross_validation<float>)(name, settings, data, options_from<lvq::FoldOptions>(flags),
                                      {.threads = threads,
                                       .sample_weights = weights ? copy_of(*weights) : std::vector<double>()},
                                      show);
  std::map<int, std::string> names;
  for (const std::string& own : data.y.names) names.emplace(names.size(), own);
  nb::dict all = figures_of(run.pooled, names);
  const lvq::Predictions& p = run.out_of_fold;
  all["fold_accuracy"] = array_of(run.fold_accuracy);
  all["p_value"] = run.p_value;
  all["fold"] = array_of<Index>(run.fold_of);
  all["predictions"] = array_of<int>(p.predicted);
  all["probabilities"] = nb::none();
  if (!p.are_probabilities || p.kept < std::ssize(names)) return all;
  lvq::Matrix<double> probabilities = lvq::Matrix<double>::Zero(p.size(), p.kept);
  for (Index i = 0; i < p.size(); ++i) {
    for (const lvq::Predictions::Score& score : p.scores_of(i)) {
      if (score.value > -lvq::infinity) probabilities(i, score.label) = score.value;
    }
  }
  all["probabilities"] = array_of(std::move(probabilities));
  return all;
}

inline nb::dict evaluate(const Model& model, const Data& data, int threads) {
  const auto [figures, names] = model.read(
      [&](const auto& own) {
        return std::pair(lvq::evaluate(own, data.samples_for(own), data.labels_for(own)),
                         names_of(own, data));
      },
      threads);
  return figures_of(figures, names);
}

/// Without labels, those that the model predicts are certified.
inline nb::tuple certify(const Model& model, const Data& data, const Settings& flags, int threads) {
  const auto options = options_from<CertifyFlags>(flags);
  const lvq::Certificates proved = model.read(
      [&](const auto& own) {
        const auto x = data.samples_for(own);
        return lvq::certify(own, x, data.y.size() > 0 ? data.labels_for(own) : List<int>(own.predict(x)),
                            options);
      },
      threads);
  return nb::make_tuple(array_of(proved.radius), array_of(proved.exact), proved.accuracy,
                        proved.median_radius(), proved.method, proved.holds_fixed);
}

inline nb::tuple attack(const Model& model, const Data& data, const Settings& flags, int threads) {
  const auto options = options_from<lvq::AuditOptions>(flags);
  lvq::Audit<float> found = model.read_float(
      [&](const auto& own) { return lvq::audit(own, data.samples_for(own), data.labels_for(own), options); },
      threads);
  nb::dict each;
  for (const auto& [name, own] : found.attacks) each[name.c_str()] = array_of(own.distance);
  return nb::make_tuple(array_of(found.worst.distance), array_of(std::move(found.worst.examples)),
                        found.worst.median_distance(), each,
                        found.proved ? array_of(found.proved->radius) : nb::none());
}

inline lvq::Confidence confidence_named(std::string kind) {
  const List<std::string> names = {"margin", "radius", "possibility", "gap"};
  lvq::Archive::checking().choice("kind", kind, names, {"kind"});
  return static_cast<lvq::Confidence>(std::find(names.begin(), names.end(), kind) - names.begin());
}

inline void bind_validation(nb::module_& module) {
  module.def("evaluate", evaluate);
  module.def("cross_validate", cross_validate, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(),
             nb::arg(), nb::arg().none());
  module.def("certify", certify);
  module.def("attack", attack);
  module.def("confidence", [](const Model& model, const Data& data, const std::string& kind, int threads) {
    return array_of(model.read(
        [&](const auto& own) { return lvq::confidence(own, data.samples_for(own), confidence_named(kind)); },
        threads));
  });
  module.def("rejected", [](const Model& model, const Data& data,
                            const std::map<std::string, double>& thresholds, bool all, int threads) {
    std::vector<lvq::RejectionTest> tests;
    tests.reserve(thresholds.size());
    for (const auto& [kind, threshold] : thresholds) tests.push_back({confidence_named(kind), threshold});
    const auto rule = all ? lvq::RejectIf::all_fail : lvq::RejectIf::any_fails;
    return array_of(model.read(
        [&](const auto& own) { return lvq::rejected(own, data.samples_for(own), tests, rule); }, threads));
  });
  module.def("rejection_threshold", [](const Vector<double>& confidences, double rate) {
    return lvq::rejection_threshold(copy_of(confidences), rate);
  });
}

}  // namespace binding
