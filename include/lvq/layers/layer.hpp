#pragma once

#include <optional>

#include "lvq/core/policy.hpp"

/// The layers from which a user composes a feature extractor.
namespace lvq::layer {

struct Convolution {
  static constexpr std::string_view name = "convolution";
  Index filters = 32;
  Index size = 3;
  Index stride = 1;
  Index padding = 0;
  bool unit_filters = true;  ///< each filter, but not its bias, is scaled to length 1 after each step

  void fields(const Archive& archive) {
    archive("filters", filters);
    archive("size", size);
    archive("stride", stride);
    archive("padding", padding);
    archive("unit_filters", unit_filters);
  }
};

struct MaxPool {
  static constexpr std::string_view name = "max-pool";
  Index size = 2;
  std::optional<Index> stride = {};  ///< by default the size

  void fields(const Archive& archive) {
    archive("size", size);
    archive("stride", stride);
  }
};

/// Connects all of its input to each unit.
struct Dense {
  static constexpr std::string_view name = "dense";
  Index units = 64;

  void fields(const Archive& archive) { archive("units", units); }
};

struct Relu {
  static constexpr std::string_view name = "relu";
};

/// x sigmoid(x)
struct Swish {
  static constexpr std::string_view name = "swish";
};

}  // namespace lvq::layer

namespace lvq {

using Layer = OneOf<layer::Convolution, layer::MaxPool, layer::Dense, layer::Relu, layer::Swish>;

}  // namespace lvq
