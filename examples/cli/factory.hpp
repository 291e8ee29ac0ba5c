#pragma once

#include <memory>

#include "cli/settings.hpp"
#include "lvq/io/dataset_types.hpp"
#include "lvq/models/model.hpp"

namespace cli {

using ModelPointer = std::unique_ptr<lvq::Model<float>>;

/// An unfitted model for these data. Refuses options that this kind has no use for.
ModelPointer make_model(const ModelSettings& settings, const lvq::io::Dataset<float>& data);

/// A saved model of any kind that the program has.
ModelPointer open_model(const std::string& path);

}  // namespace cli
