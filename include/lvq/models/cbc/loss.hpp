#pragma once

#include "lvq/kernel/rows.hpp"
#include "lvq/squashing/concept.hpp"
#include "lvq/training/training_set.hpp"

namespace lvq::detail {

/// One sample's loss on its class possibilities p: the squashed gap p- - p+ to the best wrong class, or the
/// squared error. Under a `soft_rival` s > 0, p- is log(sum exp(s p)) / s over all wrong classes; with a
/// softplus of the same slope, that makes the cross-entropy of softmax(s p). Writes the gradient by p to
/// `slopes`.
template <class T, Squashing S>
LossSums possibility_loss(const T* p, Index classes, Index right, double weight, const S& squashing,
                          bool squared_error, double soft_rival, T* slopes) {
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
  std::fill_n(slopes, classes, T{0});
  slopes[wrong] = 1;
  double rival = p[wrong], total = 1;
  if (soft_rival > 0) {
    for (Index c = 0; c < classes; ++c) {
      if (c == right || c == wrong) continue;
      slopes[c] = static_cast<T>(std::exp(soft_rival * (p[c] - rival)));
      total += slopes[c];
    }
    rival += std::log(total) / soft_rival;
  }
  const Squashed loss = squashing(rival - p[right]);
  sums.loss = weight * loss.value;
  kernel::scale(slopes, static_cast<T>(weight * loss.derivative / total), slopes, classes);
  slopes[right] = static_cast<T>(-weight * loss.derivative);
  return sums;
}

}  // namespace lvq::detail
