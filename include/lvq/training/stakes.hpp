#pragma once

// From class weights, costs, a threshold or a sensitivity to the stakes of a Decision.

#include "lvq/training/fit_decision.hpp"
#include "lvq/training/fitted.hpp"

namespace lvq::detail {

/// Of two classes, the one that was named, or else the rarer.
inline std::optional<int> positive_label(const List<int>& labels, const List<double>& sizes,
                                         const FitOptions& options) {
  require(labels.size() == 2 || !(options.positive || options.threshold || options.sensitivity),
          "`positive`, `threshold` and `sensitivity` need two classes, but there are ", labels.size(),
          "; use `costs`");
  require(!options.positive || find_class(labels, *options.positive) >= 0,
          "`positive` is not one of the classes");
  require(!options.costs.empty() + options.threshold.has_value() + options.sensitivity.has_value() <= 1,
          "give only one of `costs`, `threshold` and `sensitivity`");
  if (labels.size() != 2) return std::nullopt;
  return options.positive.value_or(labels[sizes[0] < sizes[1] ? 0 : 1]);
}

/// The probability that this share of the held-out positives reach, halfway down to the next one.
inline double threshold_for(double sensitivity, Index positive, const HeldOut& held,
                            const Decision& decision) {
  const List<double> chances = score(held, decision).own_chances;
  List<Index> rows = indices(chances.size());
  std::erase_if(rows, [&](Index i) { return held.classes[i] != positive; });
  require<DataError>(!rows.empty(),
                     "`sensitivity` needs held-out samples of the positive class, but it has too few");
  sort_by(rows, [&](Index a, Index b) { return chances[a] > chances[b]; });
  const Index found =
      std::min(static_cast<Index>(std::ceil(sensitivity * static_cast<double>(rows.size()))), rows.size());
  return std::clamp((chances[rows[found - 1]] + (found < rows.size() ? chances[rows[found]] : 0)) / 2, 1e-12,
                    1 - 1e-12);
}

/// The stakes that cancel the decision's weights, so that the nearest prototype wins.
inline List<double> stakes_of_nearest(const Decision& decision) {
  List<double> stakes;
  for (const double weight : decision.weights)
    stakes.push_back(std::pow(weight, decision.sharpness.value_or(1)));
  return stakes;
}

/// `usual` are the stakes, or none, if the options do not move the decision.
template <class T>
[[gnu::cold]] std::vector<double> stakes_for(const Fitted<T>& state, const FitOptions& options,
                                             const List<double>& usual, const HeldOut& held) {
  List<double> stakes =
      usual.empty() || options.moves_decision() ? List<double>(state.labels.size(), 1.0) : usual;
  for (const auto& [label, cost] : options.costs) {
    require(find_class(state.labels, label) >= 0, "`costs` names the label ", label,
            ", which is not one of the classes");
    require(cost > 0, "`costs` must be > 0, but one is ", cost);
    stakes[find_class(state.labels, label)] = cost;
  }
  if (options.threshold || options.sensitivity) {
    const Index positive = find_class(state.labels, state.provenance.positive.value_or(0));
    const double threshold =
        options.threshold ? *options.threshold
                          : threshold_for(options.sensitivity.value_or(0), positive, held, state.decision);
    stakes[positive] = (1 - threshold) / threshold;
  }
  if (std::count(stakes.begin(), stakes.end(), stakes[0]) == stakes.size()) stakes.clear();
  return stakes;
}

}  // namespace lvq::detail
