#pragma once

#include "lvq/models/model.hpp"

namespace lvq {

/// Each sample's costs divided by the sum of its two lowest, which frees them of units. The winner's is at
/// most 1/2, and the runner-up's less the winner's is the relative margin.
template <class T>
Matrix<double> relative_costs(const Model<T>& model, const std::type_identity_t<Samples<T>>& x) {
  Matrix<double> costs = model.costs(x).template cast<double>();
  for (Index i = 0; i < costs.rows(); ++i) {
    RowVector<double> rest = costs.row(i);
    const double lowest = std::exchange(rest(kernel::argmin(rest.data(), rest.size())), infinity);
    costs.row(i) /= std::max(lowest + rest.minCoeff(), 1e-100);
  }
  return costs;
}

/// For each sample and class, the best other class's relative cost less this one's: only the winner's is > 0.
template <class T>
Matrix<double> class_scores(const Model<T>& model, const std::type_identity_t<Samples<T>>& x) {
  Matrix<double> scores = relative_costs(model, x);
  for (Index i = 0; i < scores.rows(); ++i) {
    const Index winner = kernel::argmin(&scores(i, 0), scores.cols());
    const double lowest = std::exchange(scores(i, winner), infinity), second = scores.row(i).minCoeff();
    scores.row(i) = lowest - scores.row(i).array();
    scores(i, winner) = second - lowest;
  }
  return scores;
}

}  // namespace lvq
