#pragma once

#include "lvq/dissimilarity/quadratic.hpp"
#include "lvq/models/classifier.hpp"

namespace lvq {

/// Generalised matrix LVQ: learns one linear map of the features.
template <class T, Squashing S = Softplus, Optimizer O = Adam, Margin M = RelativeDifference>
using Gmlvq = Classifier<Quadratic<T>, S, O, M>;

#ifdef LVQ_COMPILED
extern template class Classifier<Quadratic<float>>;
#endif

}  // namespace lvq
