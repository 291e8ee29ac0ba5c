// lvq::compiled: the float vector models, with their default policies and with those of the catalog.

#include "lvq/lvq.hpp"

namespace lvq {

template class Classifier<SquaredEuclidean<float>>;
template class Classifier<Diagonal<float>>;
template class Classifier<Quadratic<float>>;
template class Classifier<LocalQuadratic<float>>;
template class Classifier<Tangent<float>>;
template class Classifier<RestrictedTangent<float>>;

template class Classifier<SquaredEuclidean<float>, AnySquashing, AnyOptimizer, AnyMargin>;
template class Classifier<Minkowski<float>, AnySquashing, AnyOptimizer, AnyMargin>;
template class Classifier<Diagonal<float>, AnySquashing, AnyOptimizer, AnyMargin>;
template class Classifier<Quadratic<float>, AnySquashing, AnyOptimizer, AnyMargin>;
template class Classifier<Angle<float>, AnySquashing, AnyOptimizer, AnyMargin>;
template class Classifier<LocalQuadratic<float>, AnySquashing, AnyOptimizer, AnyMargin>;
template class Classifier<Tangent<float>, AnySquashing, AnyOptimizer, AnyMargin>;
template class Classifier<RestrictedTangent<float>, AnySquashing, AnyOptimizer, AnyMargin>;

}  // namespace lvq
