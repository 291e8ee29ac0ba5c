#pragma once

// A metric in general parts. A dissimilarity that describes itself so, by `MetricShape shape() const`, gets
// exact close calls, certificates, relevances, pictures and the C export. For a scaled sample x and prototype
// k:
//
//     1. a linear map      v = Q_k R x - Q_k R w_k, with R = diag(sqrt(relevances))
//     2. a subspace        v becomes v - B_k' theta, with theta = B_k v
//     3. bounds            theta is clamped to +-bounds.row(k) first
//     4. a norm            d = |v|_p ^ degree, with the dissimilarity's own degree
//
// A part that is left empty does nothing, so `return {};` is the Euclidean distance.

#include "lvq/core/matrix.hpp"

namespace lvq {

struct MetricShape {
  RowVector<double> relevances = {};   ///< R^2, an entry per feature
  List<Matrix<double>> matrices = {};  ///< the Q, all of one shape
  List<Index> owner = {};              ///< for each prototype, its entry in `matrices`; not needed for one
  bool angular = false;                ///< Q R x and Q R w are brought to length 1 before they are compared
  List<Matrix<double>> bases = {};     ///< a B for each prototype, with orthonormal rows
  Matrix<double> bounds = {};          ///< a row per prototype
  double p = 2;                        ///< at least 1; may be infinity

  bool has_map() const { return relevances.size() > 0 || !matrices.empty(); }
  bool has_one_map() const { return matrices.size() <= 1; }
  bool has_sets() const { return !bases.empty() && bases[0].rows() > 0; }
  Index map_of(Index prototype) const { return has_one_map() ? 0 : owner[prototype]; }
};

/// Cuts `count` stacked matrices of one height apart.
template <class T>
List<Matrix<double>> unstack(const Matrix<T>& stacked, Index count) {
  List<Matrix<double>> matrices(count);
  const Index rows = stacked.rows() / count;
  for (Index m = 0; m < count; ++m) {
    matrices[m].resize(rows, stacked.cols());
    std::copy_n(stacked.data() + m * matrices[m].size(), matrices[m].size(), matrices[m].data());
  }
  return matrices;
}

}  // namespace lvq
