#pragma once

// Classification-by-Components, with both detections and the recipes for images. Each class reasons over
// which learned components must be in a sample and which must not, and the highest possibility wins.
//
//     lvq::Cbc<lvq::Cosine<float>> model({.structure = {.image = {28, 28, 1}}});
//     model.fit(x, y);
//
// Its options are CbcOptions; the constructor throws OptionError for an impossible geometry. What it can do,
// and what else it throws, is in Model and ComponentModel. It needs Eigen alone.

#include "lvq/models/cbc/cbc.hpp"
#include "lvq/models/cbc/cosine.hpp"
#include "lvq/models/cbc/gaussian.hpp"
#include "lvq/models/cbc/recipes.hpp"

namespace lvq {

#ifdef LVQ_COMPILED
extern template class Cbc<Cosine<float>>;
extern template class Cbc<Gaussian<float>>;
#endif

}  // namespace lvq
