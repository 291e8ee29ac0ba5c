#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "common/program.hpp"

namespace reproduce {

struct Context {
  std::filesystem::path data;
  /// Score on a twelfth or a fifth of the training set, held out, and leave the test set alone.
  bool validate = false;
  std::optional<int> epochs;       ///< in place of the recipe's
  std::filesystem::path pictures;  ///< a folder for what an experiment draws; without one it draws nothing
};

struct Experiment {
  std::string name;
  std::optional<double> published;
  std::function<program::Json(const Context&)> run;  ///< gives at least "accuracy"
};

std::vector<Experiment> all_experiments();

}  // namespace reproduce
