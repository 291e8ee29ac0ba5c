#pragma once

#include "lvq/training/fit_decision.hpp"

namespace lvq::detail {

/// From samples that the model was not trained on, where there are any.
[[gnu::cold]] inline Doubt doubt_from(const HeldOut& held, const Decision& decision) {
  const Index n = held.distances.rows(), classes = held.distances.cols();
  const Decision::Rule rule = decision.rule(classes);
  List<double> distances(n), margins(n), errors(n), costs(classes);
  for (Index i = 0; i < n; ++i) {
    for (Index c = 0; c < classes; ++c) costs[c] = rule.cost(c, held.distances(i, c));
    const Index winner = kernel::argmin(costs.data(), classes);
    const auto [first, second] = two_least(costs.data(), classes);
    distances[i] = held.distances(i, winner);
    margins[i] = (second - first) / std::max(second + first, 1e-300);
    errors[i] = winner == held.classes[i] ? 0 : 1;
  }
  List<Index> order = indices(n);
  sort_by(order, [&](Index a, Index b) { return distances[a] < distances[b]; });
  // Rounded, so that neither figure is a single row's.
  const auto rounded = [](double value) {
    return value > 0 ? std::exp2(std::ceil(8 * std::log2(value)) / 8) : 0;
  };
  Doubt doubt = {rounded((1.5 + 15 / static_cast<double>(n)) * distances[order[n - 1 - n / 200]]), 0};
  sort_by(order, [&](Index a, Index b) { return margins[a] < margins[b]; });
  double close = margins[order[n / 2]] / 20, wrong = 0;
  for (Index i = 0; i < n; ++i) {
    wrong += errors[order[i]];
    if (3 * wrong >= static_cast<double>(i + 1)) close = std::max(close, margins[order[i]]);
  }
  doubt.close_margin = rounded(close);
  return doubt;
}

}  // namespace lvq::detail
