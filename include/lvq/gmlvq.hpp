#pragma once

// Generalised matrix LVQ: GLVQ under d = |Q (x - w)|^2, with one learned matrix at trace(Q'Q) = 1.
//
//     lvq::Gmlvq<float> model({.dissimilarity = {.rank = 2}});
//     model.fit(x, y);
//
// Its options are ClassifierOptions. What it can do, and what it throws, is in Model, PrototypeModel and
// VectorModel. It needs Eigen alone.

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
