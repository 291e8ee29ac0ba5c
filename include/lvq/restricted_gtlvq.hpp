#pragma once

// Restricted GTLVQ: GLVQ under the squared distance to an orthotope {w + B' theta, |theta_j| <= a_j}, whose
// basis B and bounds a are learned with the prototype.
//
//     lvq::RestrictedGtlvq<float> model({.prototypes_per_class = 6});
//     model.fit(x, y);
//
// Its options are ClassifierOptions. What it can do, and what it throws, is in Model, PrototypeModel and
// VectorModel. It needs Eigen alone.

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
