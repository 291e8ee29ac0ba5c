#pragma once

#include "lvq/dissimilarity/shape.hpp"

namespace lvq {

/// A fitted vector model as plain numbers in double, whatever its policies. It predicts the class of the
/// prototype that is nearest to (x - center) / scale; ties go to the earlier one.
struct Geometry {
  MetricShape metric = {};
  Matrix<double> prototypes = {};  ///< scaled, ordered by class
  List<Index> classes = {};        ///< of each prototype: positions in `labels`
  List<int> labels = {};
  RowVector<double> center = {};
  RowVector<double> scale = {};
  bool common_scale = true;  ///< all columns have the same scale
  double epsilon = 0;        ///< of the scalar type in which the model predicts

  Index features() const { return prototypes.cols(); }
};

}  // namespace lvq
