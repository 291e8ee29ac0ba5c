#pragma once

// Local GMLVQ: GLVQ under d = |Q_k (x - w_k)|^2, with a learned matrix for each prototype or class.
//
//     lvq::LocalGmlvq<float> model({.prototypes_per_class = 3, .dissimilarity = {.per_class = true}});
//     model.fit(x, y);
//
// Its options are ClassifierOptions. What it can do, and what it throws, is in Model, PrototypeModel and
// VectorModel. It needs Eigen alone.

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
