#pragma once

// `robust`: the settings that train a model for a certified radius. Any of them may be given instead.

#include "lvq/catalog/catalog.hpp"

namespace lvq::detail {

/// `given` are the model's own settings. Their box becomes that of the samples, and leaves the prototypes
/// free.
inline Settings robust_settings(std::string_view model, double radius, Settings given) {
  require(model != "reclvq" && !given.contains("cnn"), "`robust` needs a model that has a certificate");
  require(!given.contains("margin"), "`robust` sets the margin, so leave `margin` out");
  const auto squashing = [&](Settings usual) {
    if (!given.contains("squashing") && !given.contains("hinge")) given.merge(usual);
  };
  if (model == "cbc") {
    given.try_emplace("worst-case", radius);
    squashing({{"hinge", 1.35}});
    return given;
  }
  const auto box = given.extract("box");
  const auto p = given.find("minkowski");
  if (p == given.end() && model != "restricted-gtlvq") {
    given["margin"] = "boundary";
    if (box) given["boundary-box"] = box.mapped();
    squashing({{"hinge", 1.35 * radius}});
    return given;
  }
  require(!box, "`box` does not lengthen the certificate of this model");
  given["margin"] = "hypothesis";
  given.try_emplace("scaling", "common");  // the margin is in the user's units only under one scale
  if (p == given.end() || p->second != Field(infinity)) {
    squashing({{"hinge", 1.35 * radius}});
    return given;
  }
  given.insert({{"softness", 0.2}, {"target", radius}});
  squashing({{"squashing", "softplus"}, {"slope", 6 / radius}});
  return given;
}

}  // namespace lvq::detail
