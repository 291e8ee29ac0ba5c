#pragma once

// The options that several families have, each declared once.

#include "lvq/core/policy.hpp"
#include "lvq/training/starts.hpp"

namespace lvq::detail {

template <class Options>
void prototype_fields(const Archive& archive, Options& options) {
  archive("prototypes_per_class", options.prototypes_per_class,
          {"prototypes", "Prototypes per class", at_least(1)});
  if constexpr (requires { options.samples_per_prototype; }) {
    archive("samples_per_prototype", options.samples_per_prototype,
            {"samples-per-prototype", "A small class gets only one prototype for this many of its samples",
             at_least(1)});
  }
  archive("prototype_counts", options.prototype_counts);
  archive("start", options.start, {"start", "Where the prototypes start"});
}

template <class Options>
void training_policy_fields(const Archive& archive, Options& options) {
  policy_fields(archive, "squashing", options.squashing, {"squashing", "What turns a margin into the loss"});
  policy_fields(archive, "optimizer", options.optimizer, {"optimizer", "What takes the steps"});
}

template <class Options>
void input_fields(const Archive& archive, Options& options, ImageShape& image) {
  archive("scaling", options.scaling, {"scaling", "Of the columns; automatic is per-column for tables"});
  archive("image", image,
          {"image", "Height, width and channels, if rows are images and the data do not say so"});
  archive("gaps", options.gaps, {"gaps", "Takes NaN in a bare matrix or array for a missing value"});
}

}  // namespace lvq::detail
