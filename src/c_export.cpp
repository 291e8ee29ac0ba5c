// lvq::compiled: the C export of float models.

#include "lvq/export/c_export.hpp"

namespace lvq {

template class CExport<float>;

}  // namespace lvq
