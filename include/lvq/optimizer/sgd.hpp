#pragma once

#include "lvq/kernel/rows.hpp"
#include "lvq/optimizer/concept.hpp"

namespace lvq {

/// v = momentum v + g; the step follows v, or with Nesterov's look-ahead g + momentum v.
struct Sgd {
  static constexpr std::string_view name = "sgd";
  static constexpr double default_rate = 0.05;
  static constexpr bool full_batch = false;

  double momentum = 0.9;
  bool nesterov = false;

  template <class T>
  void step(OptimizerState<T>& state, const Objective<T>& objective) const {
    objective.evaluate();
    ++state.steps;
    const auto decay = static_cast<T>(momentum);
    for (Index i = 0; i < objective.parameters.size(); ++i) {
      Parameter<T>& p = objective.parameters[i];
      if (p.frozen()) continue;
      T* const velocity = state.slot(i, p.rows, p.cols).data();
      const auto rate = static_cast<T>(objective.schedule * p.rate * p.gradient_step);
      detail::for_each_stretch(p, [&](Index at, Index count) {
        T *value = p.value->data() + at, *v = velocity + at;
        const T* const g = p.gradient.data() + at;
        kernel::scale(v, decay, v, count);
        kernel::add_scaled(v, T{1}, g, count);
        if (nesterov) kernel::add_scaled(value, -rate, g, count);
        kernel::add_scaled(value, nesterov ? -rate * decay : -rate, v, count);
      });
    }
    objective.project();
  }

  void fields(const Archive& archive) {
    archive("momentum", momentum, {"momentum", "Of sgd", at_least(0).below(1)});
    archive("nesterov", nesterov, {"nesterov", "Lets sgd look ahead"});
  }
};

}  // namespace lvq
