#pragma once

#include "lvq/dissimilarity/local_quadratic.hpp"
#include "lvq/models/classifier.hpp"

namespace lvq {

/// Local GMLVQ: learns a linear map for each prototype or class.
template <class T, Squashing S = Softplus, Optimizer O = Adam, Margin M = RelativeDifference>
using LocalGmlvq = Classifier<LocalQuadratic<T>, S, O, M>;

#ifdef LVQ_COMPILED
extern template class Classifier<LocalQuadratic<float>>;
#endif

}  // namespace lvq
