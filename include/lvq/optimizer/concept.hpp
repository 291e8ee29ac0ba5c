#pragma once

#include <concepts>

#include "lvq/core/parallel.hpp"
#include "lvq/core/parameter.hpp"
#include "lvq/core/policy.hpp"

namespace lvq {

/// What an optimizer carries from step to step. All share this form, so one piece of code saves it.
template <class T>
struct OptimizerState {
  Index steps = 0;
  bool converged = false;  ///< further steps on the same data would change nothing
  List<Matrix<T>> slots = {};

  /// Slot `index`, zeroed if it does not have this shape yet.
  Matrix<T>& slot(Index index, Index rows, Index cols) {
    if (slots.size() <= index) slots.resize(index + 1);
    if (slots[index].rows() != rows || slots[index].cols() != cols) slots[index].setZero(rows, cols);
    return slots[index];
  }
};

/// One step's problem.
template <class T>
struct Objective {
  Parameters<T>& parameters;
  double schedule;                 ///< this step's factor on every parameter's rate
  FunctionRef<double()> evaluate;  ///< gives the batch's loss at the present values, and sets the gradients
  FunctionRef<void()> project;     ///< restores the constraints; a step must end with it
};

/// Holds hyper-parameters and takes one step. A `full_batch` one gets all samples at once and needs a smooth
/// model. Optional: a `name`, `check()` and `fields(archive)`.
template <class O>
concept Optimizer = std::semiregular<O> &&(
    requires { O::names(); } ||
    requires(const O& optimizer, OptimizerState<float>& state, const Objective<float>& objective) {
      { O::default_rate } -> std::convertible_to<double>;
      { O::full_batch } -> std::convertible_to<bool>;
      optimizer.step(state, objective);
    });

namespace detail {

/// Whether the type alone shows that the optimizer cannot train a model with hard constraints or kinks.
template <class O>
concept NeedsSmoothModel = O::full_batch;

/// Calls update(begin, count) on stretches of a parameter's entries, in parallel.
template <class T, class Update>
void for_each_stretch(const Parameter<T>& parameter, const Update& update) {
  detail::parallel_for(parameter.value->size(), 8192,
                       [&](Index begin, Index end) { update(begin, end - begin); });
}

}  // namespace detail
}  // namespace lvq
