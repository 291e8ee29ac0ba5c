#pragma once

// The pull towards the start, which keeps a model from fitting the noise of a small table.

#include "lvq/core/buffer.hpp"
#include "lvq/core/parameter.hpp"
#include "lvq/kernel/rows.hpp"

namespace lvq::detail {

/// Returns strength * stiffness * |value - anchor|^2 over the parameters, and adds its gradient.
/// Several unit blocks, such as local matrices, each deviate by S + L_k at the price of |S|^2 + sum |L_k|^2,
/// which is least where the shared S is the sum of the deviations over their number plus one.
template <class T>
double pull_towards(Parameters<T>& parameters, const List<Matrix<T>>& anchors, double strength) {
  double loss = 0;
  for (Index i = 0; i < anchors.size(); ++i) {
    Parameter<T>& p = parameters[i];
    if (p.frozen() || anchors[i].size() == 0) continue;
    const Index blocks = p.unit_block > 0 ? p.rows / p.unit_block : 1, size = p.value->size() / blocks;
    const double weight = strength * p.stiffness;
    Buffer<T> shared_buffer;
    T* const shared = blocks > 1 ? shared_buffer.zeros(1, size).data : nullptr;
    for (Index at = 0; at < p.value->size(); at += size) {
      const T *value = p.value->data() + at, *anchor = anchors[i].data() + at;
      loss += weight * kernel::squared_distance(value, anchor, size);
      kernel::add_difference(p.gradient.data() + at, static_cast<T>(2 * weight), value, anchor, size);
      if (blocks > 1) kernel::add_difference(shared, 1 / static_cast<T>(blocks + 1), value, anchor, size);
    }
    if (blocks == 1) continue;
    loss -= weight * static_cast<double>(blocks + 1) * kernel::squared_norm(shared, size);
    for (Index at = 0; at < p.value->size(); at += size)
      kernel::add_scaled(p.gradient.data() + at, static_cast<T>(-2 * weight), shared, size);
  }
  return loss;
}

/// The present values of the parameters that have a stiffness.
template <class T>
List<Matrix<T>> anchors_of(const Parameters<T>& parameters) {
  List<Matrix<T>> anchors(parameters.size());
  for (Index i = 0; i < anchors.size(); ++i) {
    if (parameters[i].stiffness > 0) anchors[i] = *parameters[i].value;
  }
  return anchors;
}

}  // namespace lvq::detail
