#pragma once

#include "lvq/dissimilarity/squared_euclidean.hpp"
#include "lvq/models/reclvq/reclvq.hpp"

namespace lvq {

#ifdef LVQ_COMPILED
extern template class RecLvq<SquaredEuclidean<float>>;
#endif

}  // namespace lvq
