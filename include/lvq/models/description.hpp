#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lvq/core/archive.hpp"

namespace lvq {

/// What is known about a model's data. It is saved with the model and never changes a predicted label.
/// A fresh fit clears it, so fill it in afterwards.
struct Description {
  std::vector<std::string> class_names = {};  ///< in the order of Model::labels()
  std::vector<std::string> feature_names = {};
  std::string label_column = {};
  ImageShape image = {};
  std::optional<double> sharpness = {};  ///< of the class probabilities; see calibrate(). Training clears it.

  void fields(const Archive& archive) {
    archive("class_names", class_names);
    archive("feature_names", feature_names);
    archive("label_column", label_column);
    archive("image", image);
    archive("sharpness", sharpness);
  }
};

}  // namespace lvq
