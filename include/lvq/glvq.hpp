#pragma once

// Generalised LVQ: prototypes under d = |x - w|^2, trained on softplus((d+ - d-) / (d+ + d-)), where d+ and
// d- are the distances to the nearest right and wrong prototype.
//
//     lvq::Glvq<float> model({.prototypes_per_class = 4});
//     model.fit(x, y);
//
// Its options are ClassifierOptions. What it can do, and what it throws, is in Model, PrototypeModel and
// VectorModel. It needs Eigen alone.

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
