// lvq::compiled: what all float models share, which is training above all, and the catalog.

#include "lvq/catalog.hpp"

namespace lvq {

template class Model<float>;
template class PrototypeModel<float>;
template class VectorModel<float>;
template class Recipe<float>;
template List<detail::Variant<float>> detail::variants();

}  // namespace lvq
