#pragma once

#include "lvq/core/matrix.hpp"

namespace lvq {

/// A dissimilarity as plain numbers, on scaled features. Certificates, relevances, pictures and the C export
/// work from this alone. With u = x - w:
struct MetricShape {
  enum class Kind {
    euclidean,  ///< |u|^2
    minkowski,  ///< |u|_p, not squared
    diagonal,   ///< sum_j relevances[j] u_j^2
    quadratic,  ///< |Q u|^2, with Q = matrix(k)
    tangent,    ///< |u - B' theta|^2, with orthonormal rows B = matrix(k) and theta = B u
    orthotope,  ///< the same with theta clamped to +-bounds.row(k)
  };

  Kind kind = Kind::euclidean;
  double p = 2;  ///< may be infinity
  RowVector<double> relevances = {};
  List<Matrix<double>> matrices = {};
  List<Index> owner = {};  ///< for each prototype, its entry in `matrices`
  Matrix<double> bounds = {};

  const Matrix<double>& matrix(Index prototype) const { return matrices[owner[prototype]]; }
};

/// Cuts stacked matrices of `rows` rows each apart.
template <class T>
List<Matrix<double>> unstack(const Matrix<T>& stacked, Index count, Index rows) {
  List<Matrix<double>> matrices(count);
  for (Index m = 0; m < count; ++m) matrices[m] = stacked.middleRows(m * rows, rows).template cast<double>();
  return matrices;
}

}  // namespace lvq
