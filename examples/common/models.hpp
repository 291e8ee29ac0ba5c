#pragma once

// The models that the programs use: float, with the training policies chosen at run time. They are compiled
// once, in vector_models.cpp and network_models.cpp.

#include "lvq/cbc.hpp"
#include "lvq/dissimilarity/diagonal.hpp"
#include "lvq/dissimilarity/local_quadratic.hpp"
#include "lvq/dissimilarity/minkowski.hpp"
#include "lvq/dissimilarity/quadratic.hpp"
#include "lvq/dissimilarity/squared_euclidean.hpp"
#include "lvq/dissimilarity/tangent.hpp"
#include "lvq/margin/any.hpp"
#include "lvq/models/classifier.hpp"
#include "lvq/optimizer/any.hpp"
#include "lvq/reclvq.hpp"
#include "lvq/squashing/any.hpp"

namespace lvq {

extern template class Classifier<SquaredEuclidean<float>, AnySquashing, AnyOptimizer, AnyMargin>;
extern template class Classifier<Minkowski<float>, AnySquashing, AnyOptimizer, AnyMargin>;
extern template class Classifier<Diagonal<float>, AnySquashing, AnyOptimizer, AnyMargin>;
extern template class Classifier<Quadratic<float>, AnySquashing, AnyOptimizer, AnyMargin>;
extern template class Classifier<LocalQuadratic<float>, AnySquashing, AnyOptimizer, AnyMargin>;
extern template class Classifier<Tangent<float>, AnySquashing, AnyOptimizer, AnyMargin>;
extern template class Classifier<RestrictedTangent<float>, AnySquashing, AnyOptimizer, AnyMargin>;
extern template class Cbc<Cosine<float>, AnySquashing, AnyOptimizer>;
extern template class Cbc<Gaussian<float>, AnySquashing, AnyOptimizer>;
extern template class RecLvq<SquaredEuclidean<float>, AnySquashing, AnyOptimizer>;
extern template class RecLvq<Quadratic<float>, AnySquashing, AnyOptimizer>;
extern template class RecLvq<Tangent<float>, AnySquashing, AnyOptimizer>;

}  // namespace lvq

namespace models {

template <class D>
using Vector = lvq::Classifier<D, lvq::AnySquashing, lvq::AnyOptimizer, lvq::AnyMargin>;
template <class D>
using Cbc = lvq::Cbc<D, lvq::AnySquashing, lvq::AnyOptimizer>;
template <class D>
using RecLvq = lvq::RecLvq<D, lvq::AnySquashing, lvq::AnyOptimizer>;

using Glvq = Vector<lvq::SquaredEuclidean<float>>;
using MinkowskiGlvq = Vector<lvq::Minkowski<float>>;
using Grlvq = Vector<lvq::Diagonal<float>>;
using Gmlvq = Vector<lvq::Quadratic<float>>;
using LocalGmlvq = Vector<lvq::LocalQuadratic<float>>;
using Gtlvq = Vector<lvq::Tangent<float>>;
using RestrictedGtlvq = Vector<lvq::RestrictedTangent<float>>;
using CosineCbc = Cbc<lvq::Cosine<float>>;
using GaussianCbc = Cbc<lvq::Gaussian<float>>;
using EuclideanRecLvq = RecLvq<lvq::SquaredEuclidean<float>>;
using QuadraticRecLvq = RecLvq<lvq::Quadratic<float>>;
using TangentRecLvq = RecLvq<lvq::Tangent<float>>;

}  // namespace models
