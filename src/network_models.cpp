// lvq::compiled: CBC and RecLVQ in float.

#include "lvq/catalog/models.hpp"

namespace lvq {

template class Cbc<Cosine<float>>;
template class Cbc<Gaussian<float>>;
template class RecLvq<SquaredEuclidean<float>>;

template class Cbc<Cosine<float>, AnySquashing, AnyOptimizer>;
template class Cbc<Gaussian<float>, AnySquashing, AnyOptimizer>;
template class RecLvq<SquaredEuclidean<float>, AnySquashing, AnyOptimizer>;
template class RecLvq<Quadratic<float>, AnySquashing, AnyOptimizer>;
template class RecLvq<Tangent<float>, AnySquashing, AnyOptimizer>;

}  // namespace lvq
