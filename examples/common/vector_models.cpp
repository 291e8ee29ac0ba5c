#include "common/models.hpp"

namespace lvq {

template class Classifier<SquaredEuclidean<float>, AnySquashing, AnyOptimizer, AnyMargin>;
template class Classifier<Minkowski<float>, AnySquashing, AnyOptimizer, AnyMargin>;
template class Classifier<Diagonal<float>, AnySquashing, AnyOptimizer, AnyMargin>;
template class Classifier<Quadratic<float>, AnySquashing, AnyOptimizer, AnyMargin>;
template class Classifier<LocalQuadratic<float>, AnySquashing, AnyOptimizer, AnyMargin>;
template class Classifier<Tangent<float>, AnySquashing, AnyOptimizer, AnyMargin>;
template class Classifier<RestrictedTangent<float>, AnySquashing, AnyOptimizer, AnyMargin>;

}  // namespace lvq
