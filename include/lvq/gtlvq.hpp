#pragma once

// Generalised tangent LVQ: GLVQ under the squared distance to an affine subspace {w + B' theta}, whose
// orthonormal basis B is learned with the prototype.
//
//     lvq::Gtlvq<float> model({.dissimilarity = {.tangents = 12}});
//     model.fit(x, y);
//
// Its options are ClassifierOptions. What it can do, and what it throws, is in Model, PrototypeModel and
// VectorModel. It needs Eigen alone.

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
