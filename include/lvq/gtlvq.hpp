#pragma once

#include "lvq/dissimilarity/tangent.hpp"
#include "lvq/models/classifier.hpp"

namespace lvq {

/// Generalised tangent LVQ: each prototype is an affine subspace.
template <class T, Squashing S = Softplus, Optimizer O = Adam, Margin M = RelativeDifference>
using Gtlvq = Classifier<Tangent<T>, S, O, M>;

}  // namespace lvq
