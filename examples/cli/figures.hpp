#pragma once

#include "common/program.hpp"
#include "lvq/analysis/metrics.hpp"

namespace cli {

/// Adds an evaluation's figures to the result, with each label under its name.
inline void add_figures(program::Json& result, const lvq::Evaluation& evaluation,
                        lvq::FunctionRef<std::string(int)> name) {
  const auto or_null = [](const std::optional<double>& value) {
    return value ? program::Json(*value) : program::Json();
  };
  result["balanced_accuracy"] = evaluation.balanced_accuracy;
  if (evaluation.log_loss) result["log_loss"] = *evaluation.log_loss;
  result["samples"] = evaluation.confusion.sum();
  for (const lvq::ClassFigures& c : evaluation.classes) {
    result["classes"].push_back({{"label", name(c.label)},
                                 {"samples", c.support},
                                 {"precision", or_null(c.precision)},
                                 {"recall", or_null(c.recall)}});
    if (c.auc) result["classes"].back()["auc"] = *c.auc;
  }
  for (const auto& row : evaluation.confusion.rowwise())
    result["confusion"].push_back(std::vector<lvq::Index>(row.begin(), row.end()));
}

}  // namespace cli
