// lvq::compiled: CBC in float.

#include "lvq/catalog/models.hpp"

namespace lvq {

template class Cbc<Cosine<float>>;
template class Cbc<Gaussian<float>>;

template class Cbc<Cosine<float>, AnySquashing, AnyOptimizer>;
template class Cbc<Gaussian<float>, AnySquashing, AnyOptimizer>;

}  // namespace lvq
