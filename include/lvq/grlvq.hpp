#pragma once

// Generalised relevance LVQ: GLVQ under d = sum_j r_j (x_j - w_j)^2, with learned r >= 0 that sum to 1.
//
//     lvq::Grlvq<float> model;
//     model.fit(x, y);
//
// Its options are ClassifierOptions. What it can do, and what it throws, is in Model, PrototypeModel and
// VectorModel. It needs Eigen alone.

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
