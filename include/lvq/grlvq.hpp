#pragma once

#include "lvq/dissimilarity/diagonal.hpp"
#include "lvq/models/classifier.hpp"

namespace lvq {

/// Generalised relevance LVQ: learns a weight for each feature.
template <class T, Squashing S = Softplus, Optimizer O = Adam, Margin M = RelativeDifference>
using Grlvq = Classifier<Diagonal<T>, S, O, M>;

#ifdef LVQ_COMPILED
extern template class Classifier<Diagonal<float>>;
#endif

}  // namespace lvq
