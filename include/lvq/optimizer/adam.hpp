#pragma once

#include <cmath>

#include "lvq/kernel/dispatch.hpp"
#include "lvq/optimizer/concept.hpp"

namespace lvq {

/// Kingma and Ba's Adam, dense: a prototype that did not win still moves by its momentum.
struct Adam {
  static constexpr std::string_view name = "adam";
  static constexpr double default_rate = 0.02;
  static constexpr bool full_batch = false;

  double beta1 = 0.9;
  double beta2 = 0.999;
  double epsilon = 1e-8;

  template <class T>
  void step(OptimizerState<T>& state, const Objective<T>& objective) const {
    objective.evaluate();
    const auto t = static_cast<double>(++state.steps);
    const double spread = std::sqrt(1 - std::pow(beta2, t)), correction = spread / (1 - std::pow(beta1, t));
    for (Index i = 0; i < objective.parameters.size(); ++i) {
      Parameter<T>& p = objective.parameters[i];
      if (p.frozen()) continue;
      T* const mean = state.slot(2 * i, p.rows, p.cols).data();
      T* const variance = state.slot(2 * i + 1, p.rows, p.cols).data();
      const kernel::AdamStep<T> constants = {
          static_cast<T>(objective.schedule * p.rate * p.entry_step * correction), static_cast<T>(beta1),
          static_cast<T>(beta2), static_cast<T>(epsilon * spread)};
      detail::for_each_stretch(p, [&](Index at, Index count) {
        kernel::dispatch([&](auto cpu) {
          adam(cpu, constants, p.value->data() + at, p.gradient.data() + at, mean + at, variance + at, count);
        });
      });
    }
    objective.project();
  }

  void fields(const Archive& archive) {
    archive("beta1", beta1, {"beta1", "Adam's decay of the gradient's mean", at_least(0).below(1)});
    archive("beta2", beta2, {"beta2", "Adam's decay of its square", at_least(0).below(1)});
    archive("epsilon", epsilon, {.limits = at_least(1e-30)});
  }
};

}  // namespace lvq
