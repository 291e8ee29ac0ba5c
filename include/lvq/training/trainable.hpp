#pragma once

#include "lvq/optimizer/concept.hpp"
#include "lvq/training/data.hpp"

namespace lvq {

/// What the training loop uses where FitOptions is silent.
struct TrainingDefaults {
  double rate = 0;
  bool full_batch = false;
  Index batch_size = 128;
  Index steps = 1500;  ///< at least
  int epochs = 10;     ///< at least
  std::optional<double> clip_norm = {};
};

template <class O>
TrainingDefaults defaults_of(const O& optimizer) {
  return detail::with_policy(optimizer, [](const auto& chosen) {
    TrainingDefaults defaults = {.rate = chosen.default_rate, .full_batch = chosen.full_batch};
    if (defaults.full_batch) defaults.steps = 200;
    return defaults;
  });
}

/// A model as the training loop sees it. The calls come once per batch, so they can be virtual.
template <class T>
class Trainable {
 public:
  virtual ~Trainable() = default;

  /// Every trainable matrix, in scaled units.
  virtual Parameters<T> parameters() = 0;

 protected:
  Trainable() = default;
  Trainable(const Trainable&) = default;
  Trainable(Trainable&&) noexcept = default;
  Trainable& operator=(const Trainable&) = default;
  Trainable& operator=(Trainable&&) noexcept = default;

  virtual TrainingDefaults training_defaults(Index samples) const = 0;
  /// Takes note of new parameter values before any batch.
  virtual void prepare() = 0;
  /// The loss's terms that depend on no sample; adds their gradients.
  virtual double penalty(GradientViews<T> /*gradients*/) const { return 0; }
  /// The batch's weighted loss; adds its gradients.
  virtual Tally accumulate(const Batch<T>& batch, GradientViews<T> gradients) = 0;
  /// Restores those constraints that Parameter::unit_block does not state. A frozen role may be skipped.
  virtual void project(const Parameters<T>& parameters) = 0;
  virtual void step(OptimizerState<T>& state, const Objective<T>& objective) const = 0;

  /// The loss of a batch of any size, in pieces that bound the memory; sets the gradients, if any are given.
  Tally evaluate(const Batch<T>& batch, Parameters<T>* parameters) {
    constexpr Index piece = 768;
    const GradientViews<T> gradients =
        parameters != nullptr ? GradientViews<T>(*parameters) : GradientViews<T>();
    for (Index i = 0; parameters != nullptr && i < parameters->size(); ++i) {
      Matrix<T>& gradient = (*parameters)[i].gradient;
      detail::parallel_for(gradient.size(), 32768, [&](Index begin, Index end) {
        std::fill(gradient.data() + begin, gradient.data() + end, T{0});
      });
    }
    prepare();
    Tally tally = {.loss = penalty(gradients)};
    for (Index first = 0; first < batch.size(); first += piece)
      tally += accumulate(batch.part(first, piece), gradients);
    return tally;
  }

  /// Restores all constraints.
  void constrain(const Parameters<T>& parameters) {
    project(parameters);
    for (const Parameter<T>& p : parameters) {
      if (p.unit_block == 0 || p.frozen()) continue;
      const Index block = p.unit_block * p.cols;
      detail::parallel_each(p.rows / p.unit_block, block,
                            [&](Index b) { normalise(p.value->data() + b * block, block); });
    }
  }

 private:
  static void normalise(T* entries, Index count) {
    constexpr Index stretch = 32768;
    thread_local List<double> sum_buffer;
    List<double>& sums = sum_buffer;
    sums.resize(detail::ceil_div(count, stretch));
    detail::parallel_for(count, stretch, [&](Index begin, Index end) {
      sums[begin / stretch] = kernel::squared_norm(entries + begin, end - begin);
    });
    const double length = std::sqrt(std::accumulate(sums.begin(), sums.end(), 0.0));
    require(detail::is_finite(length),
            "training diverged: a matrix is no longer finite; lower the learning rate");
    if (length == 0) return;
    detail::parallel_for(count, stretch, [&](Index begin, Index end) {
      kernel::scale(entries + begin, static_cast<T>(1 / length), entries + begin, end - begin);
    });
  }

  template <class>
  friend class TrainingLoop;
};

/// Gives each parameter whose role is not frozen room for its gradient.
template <class T>
Parameters<T> with_gradients(Parameters<T> parameters, const std::vector<Role>& frozen = {}) {
  for (Parameter<T>& p : parameters) {
    if (!p.constant && std::find(frozen.begin(), frozen.end(), p.role) == frozen.end())
      p.gradient.setZero(p.rows, p.cols);
  }
  return parameters;
}

}  // namespace lvq
