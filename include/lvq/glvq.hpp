#pragma once

#include "lvq/dissimilarity/squared_euclidean.hpp"
#include "lvq/models/classifier.hpp"

namespace lvq {

/// Generalised LVQ: prototypes under the squared Euclidean distance.
template <class T, Squashing S = Softplus, Optimizer O = Adam, Margin M = RelativeDifference>
using Glvq = Classifier<SquaredEuclidean<T>, S, O, M>;

#ifdef LVQ_COMPILED
extern template class Classifier<SquaredEuclidean<float>>;
#endif

}  // namespace lvq
