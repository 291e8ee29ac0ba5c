#pragma once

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
