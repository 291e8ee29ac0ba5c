#pragma once

// RecLVQ: GLVQ for series of any lengths, among the latent vectors that one encoder makes of samples and
// prototypes.
//
//     lvq::RecLvq<lvq::SquaredEuclidean<float>> model({.encoder = {.kind = lvq::EncoderKind::filters}});
//     model.fit(sequences, y);
//
// Its options are RecLvqOptions. What it can do, and what it throws, is in Model, PrototypeModel and
// SequenceModel. It needs Eigen alone.

#include "lvq/dissimilarity/squared_euclidean.hpp"
#include "lvq/models/reclvq/reclvq.hpp"

namespace lvq {

#ifdef LVQ_COMPILED
extern template class RecLvq<SquaredEuclidean<float>>;
#endif

}  // namespace lvq
