#pragma once

// A model as one C99 header that allocates nothing. It defines `int PREFIX_predict(const float *x)`, which
// takes the user's columns and gives an index into PREFIX_labels[]. CExport also tells the header's size, and
// checks it on data; export/c_export.hpp says which models it takes and what it throws.

#include "lvq/export/c_export.hpp"

namespace lvq::io {

template <class T>
std::string c_header(const Model<T>& model, const ExportOptions& options) {
  return CExport<T>(model, options).header();
}

/// In floating point.
template <class T>
std::string c_header(const Model<T>& model, const std::string& prefix = "model") {
  return c_header(model, ExportOptions{.prefix = prefix});
}

}  // namespace lvq::io
