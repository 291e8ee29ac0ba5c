#pragma once

// ExportSize::bytes at 8 bits before a model is trained: the tables of each stage, at the widest types that
// they can take. The real size is at most this, and a few bytes for each class below it unless the folded
// form is smaller.

#include "lvq/export/inputs.hpp"
#include "lvq/export/rows.hpp"

namespace lvq::detail::c_export {

/// Of a Euclidean MetricShape with matrices or subspaces, and without bounds.
struct ShapeSizes {
  Index features = 0, classes = 0, prototypes = 0;
  Index matrices = 0, rank = 0, tangents = 0;
};

inline Index most_metric_bytes(const ShapeSizes& s) {
  const auto narrow = [](Index entries) {
    return Arithmetic{Precision::int8}.of_table(entries).precision == Precision::int8;
  };
  const auto weights = [&](Index entries) { return entries * (narrow(entries) ? 1 : 2); };
  const auto index_bytes = [](Index most) { return most < 256 ? 1 : (most < 65536 ? 2 : 4); };
  const Index width = s.matrices > 0 ? s.rank : s.features, centers = s.prototypes * width;
  const Index classes =
      (s.classes + 1) * index_bytes(s.prototypes) + 9 * s.classes;  // first prototypes, and the rule
  const Index prototypes = weights(centers) + (narrow(centers) ? s.prototypes : 0);  // with their steps
  const Index matrices = weights(s.matrices * Rows::entries(s.rank, s.features, true)) + s.matrices * s.rank;
  const Index owners = s.matrices > 1 ? s.prototypes * index_bytes(s.matrices - 1) : 0;
  const Index origin = s.matrices == 1 && narrow(centers) ? 2 * width : 0;
  const Index bases = weights(s.prototypes * s.tangents * s.features) + s.prototypes * s.tangents;
  return classes + prototypes + matrices + owners + origin + bases;
}

/// Without limits of the model's own, the prototypes have a say in the range, and so in the tables' types.
inline Index most_input_bytes(Columns columns, bool has_matrices) {
  if (has_matrices) columns.share_one_unit();
  const bool settled = columns.clips() || (columns.images && columns.scaling != Scaling::per_column &&
                                           columns.scaling != Scaling::spread);
  const Index unsettled = settled ? 0 : columns.size() * (columns.scaling == Scaling::none ? 6 : 3);
  const Arithmetic arithmetic = {Precision::int8};
  CText out("", arithmetic);
  Inputs(std::move(columns), {.far_length = 8}, arithmetic).write(out);
  return out.bytes + unsettled;
}

}  // namespace lvq::detail::c_export
