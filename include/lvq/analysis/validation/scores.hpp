#pragma once

#include "lvq/models/model.hpp"

namespace lvq::detail {

/// Turns one sample's costs into its scores: the best other class's cost less each class's own, over the sum
/// of the two least. Only the winner's is positive, and it is the relative margin.
inline void to_relative_scores(double* costs, Index classes) {
  const auto [first, second] = two_least(costs, classes);
  for (Index c = 0; c < classes; ++c)
    costs[c] = ((costs[c] == first ? second : first) - costs[c]) / std::max(first + second, 1e-100);
}

/// Calls visit(sample, scores, predicted class), perhaps from several threads. The scores are the
/// probabilities if those are asked for, and else the relative ones.
template <class T>
void visit_scores(const Model<T>& model, const Samples<T>& x, bool probabilities,
                  FunctionRef<void(Index, const double*, Index)> visit) {
  const Index classes = model.labels().size();
  const Decision::Rule rule = model.decision().rule(classes);
  model.visit_distances(x, [&](Index i, const T* distances, Index predicted) {
    Buffer<double> buffer(1, classes);
    double* const row = buffer.data();
    for (Index c = 0; c < classes; ++c) row[c] = probabilities ? distances[c] : rule.cost(c, distances[c]);
    probabilities ? model.decision().to_probabilities(row, classes) : to_relative_scores(row, classes);
    if (!probabilities) row[predicted] = std::max(row[predicted], 0.0);
    visit(i, row, predicted);
  });
}

}  // namespace lvq::detail
