// lvq::compiled: RecLVQ in float.

#include "lvq/catalog/models.hpp"

namespace lvq {

template class detail::EncodedModel<float, SeriesEncoder<float>>;
template class RecLvq<SquaredEuclidean<float>>;

template class RecLvq<SquaredEuclidean<float>, AnySquashing, AnyOptimizer>;
template class RecLvq<Quadratic<float>, AnySquashing, AnyOptimizer>;
template class RecLvq<Tangent<float>, AnySquashing, AnyOptimizer>;

}  // namespace lvq
