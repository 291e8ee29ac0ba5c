#pragma once

#include "lvq/dissimilarity/tangent.hpp"
#include "lvq/models/classifier.hpp"

namespace lvq {

/// Generalised tangent LVQ: each prototype is an affine subspace.
template <class T, Squashing S = Softplus, Optimizer O = Adam, Margin M = RelativeDifference>
using Gtlvq = Classifier<Tangent<T>, S, O, M>;

#ifdef LVQ_COMPILED
extern template class Classifier<Tangent<float>>;
#endif

}  // namespace lvq
