#pragma once

#include "lvq/dissimilarity/tangent.hpp"
#include "lvq/models/classifier.hpp"

namespace lvq {

/// Restricted GTLVQ: each prototype is an orthotope, such as a line segment.
template <class T, Squashing S = Softplus, Optimizer O = Adam, Margin M = RelativeDifference>
using RestrictedGtlvq = Classifier<RestrictedTangent<T>, S, O, M>;

#ifdef LVQ_COMPILED
extern template class Classifier<RestrictedTangent<float>>;
#endif

}  // namespace lvq
