#pragma once

#include "common/program.hpp"
#include "lvq/analysis/validation/evaluation.hpp"

namespace cli {

/// An evaluation's figures, with each label under its name.
inline program::Json figures_of(const lvq::Evaluation& e, lvq::FunctionRef<std::string(int)> name) {
  program::Json result;
  const auto add = [&](const std::string& key, const std::optional<double>& value,
                       const lvq::Interval& interval) {
    if (value) result[key] = *value;
    if (value) result[key + "_interval"] = {interval.low, interval.high};
  };
  const auto or_null = [](const std::optional<double>& value) {
    return value ? program::Json(*value) : program::Json();
  };
  if (e.on_training_data) result["on_training_data"] = true;
  add("accuracy", e.accuracy, e.accuracy_interval);
  result["baseline_accuracy"] = e.baseline_accuracy;
  add("balanced_accuracy", e.balanced_accuracy, e.balanced_accuracy_interval);
  add("auc", e.auc, e.auc_interval);
  if (e.positive) result["positive"] = name(*e.positive);
  add("sensitivity", e.sensitivity, e.sensitivity_interval);
  add("specificity", e.specificity, e.specificity_interval);
  add("log_loss", e.log_loss, e.log_loss_interval);
  result["samples"] = e.samples;
  if (!e.grouping.empty()) result["grouping"] = e.grouping;
  for (const lvq::ClassFigures& c : e.classes) {
    result["classes"].push_back({{"label", name(c.label)},
                                 {"samples", c.support},
                                 {"precision", or_null(c.precision)},
                                 {"recall", or_null(c.recall)},
                                 {"specificity", or_null(c.specificity)}});
    if (c.auc) result["classes"].back()["auc"] = *c.auc;
  }
  if (e.classes.size() <= 100) {
    for (const auto& row : e.confusion.rowwise())
      result["confusion"].push_back(std::vector<lvq::Index>(row.begin(), row.end()));
    return result;
  }
  for (const lvq::ConfusionCell& cell : e.confusion_cells) {
    result["confusion_cells"].push_back({{"true", name(e.classes[cell.truth].label)},
                                         {"predicted", name(e.classes[cell.predicted].label)},
                                         {"count", cell.count}});
  }
  return result;
}

}  // namespace cli
