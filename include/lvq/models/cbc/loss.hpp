#pragma once

#include "lvq/kernel/rows.hpp"
#include "lvq/squashing/concept.hpp"
#include "lvq/training/training_set.hpp"

namespace lvq::detail {

/// One sample's loss on its class possibilities p: the squashed gap p- - p+ to the best wrong class, or the
/// squared error. Writes the gradient by p to `slopes`.
template <class T, Squashing S>
LossSums possibility_loss(const T* p, Index classes, Index right, double weight, const S& squashing,
                          bool squared_error, T* slopes) {
  Index wrong = right == 0 ? 1 : 0;
  for (Index c = 0; c < classes; ++c) wrong = c != right && p[c] > p[wrong] ? c : wrong;
  LossSums sums = {.right = (right < wrong ? p[right] >= p[wrong] : p[right] > p[wrong]) ? 1.0 : 0.0};
  if (squared_error) {
    weight /= static_cast<double>(classes);
    for (Index c = 0; c < classes; ++c) {
      const double error = p[c] - (c == right ? 1.0 : 0.0);
      sums.loss += weight * error * error;
      slopes[c] = static_cast<T>(2 * weight * error);
    }
    return sums;
  }
  const Squashed loss = squashing(static_cast<double>(p[wrong]) - p[right]);
  sums.loss = weight * loss.value;
  std::fill_n(slopes, classes, T{0});
  slopes[wrong] = static_cast<T>(weight * loss.derivative);
  slopes[right] = -slopes[wrong];
  return sums;
}

}  // namespace lvq::detail
