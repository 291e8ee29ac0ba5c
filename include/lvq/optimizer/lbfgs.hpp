#pragma once

#include <cmath>

#include "lvq/kernel/rows.hpp"
#include "lvq/optimizer/concept.hpp"

namespace lvq {

/// Limited-memory BFGS with a backtracking line search, on all samples at once: an epoch is one iteration.
/// Matrices of unit norm move along their sphere. The rates only weigh the parameters against each other.
struct Lbfgs {
  static constexpr std::string_view name = "lbfgs";
  static constexpr double default_rate = 1;
  static constexpr bool full_batch = true;

  int memory = 10;
  double tolerance = 1e-7;  ///< converged once an iteration lowers the loss by less

  template <class T>
  void step(OptimizerState<T>& state, const Objective<T>& objective) const {
    Parameters<T>& parameters = objective.parameters;
    const double loss = objective.evaluate();
    const RowVector<T> start = position(parameters), slope = gradient(parameters);
    state.slot(1, memory, start.size());
    Matrix<T>&moves = state.slot(0, memory, start.size()), &changes = state.slots[1];
    const RowVector<T> direction = descent(slope, moves, changes, state.steps);
    const double expected = direction.dot(slope);

    double length = 1;
    for (int trial = 0; trial < 30 && expected < 0; ++trial, length /= 2) {
      move_to(parameters, RowVector<T>(start + static_cast<T>(length) * direction));
      objective.project();
      const double lower = objective.evaluate();
      if (!detail::is_finite(lower) || lower > loss + 1e-4 * length * expected) continue;
      const RowVector<T> move = position(parameters) - start, change = gradient(parameters) - slope;
      // Only such a pair keeps the estimate positive definite.
      if (move.dot(change) > static_cast<T>(1e-6) * move.norm() * change.norm()) {
        moves.row(state.steps % memory) = move;
        changes.row(state.steps++ % memory) = change;
      } else {
        state.steps = 0;
      }
      state.converged = loss - lower < tolerance;
      return;
    }
    move_to(parameters, start);
    objective.project();
    state.converged = std::exchange(state.steps, 0) == 0;  // one more try along the plain gradient
  }

  void fields(const Archive& archive) {
    archive("memory", memory, {"memory", "The steps that lbfgs remembers", at_least(1).at_most(1000)});
    archive("tolerance", tolerance,
            {"tolerance", "lbfgs ends once a step lowers the loss by less", at_least(0)});
  }

 private:
  /// The two-loop recursion over the last `memory` of the `stored` pairs.
  template <class T>
  RowVector<T> descent(const RowVector<T>& slope, const Matrix<T>& moves, const Matrix<T>& changes,
                       Index stored) const {
    RowVector<T> q = -slope;
    if (stored == 0) return q * (static_cast<T>(0.1) / std::max(slope.norm(), static_cast<T>(1e-12)));
    const Index first = std::max<Index>(0, stored - memory);
    List<T> alpha(memory);
    const auto curvature = [&](Index i) { return moves.row(i).dot(changes.row(i)); };
    for (Index n = stored - 1; n >= first; --n) {
      const Index i = n % memory;
      alpha[i] = moves.row(i).dot(q) / curvature(i);
      q -= alpha[i] * changes.row(i);
    }
    q *= curvature((stored - 1) % memory) / changes.row((stored - 1) % memory).squaredNorm();
    for (Index n = first; n < stored; ++n) {
      const Index i = n % memory;
      q += (alpha[i] - changes.row(i).dot(q) / curvature(i)) * moves.row(i);
    }
    return q;
  }

  // The search runs on one vector of all free parameters, each divided by its natural size.

  template <class T, class Visit>
  static Index for_each_part(Parameters<T>& parameters, const Visit& visit) {
    Index at = 0;
    for (Parameter<T>& p : parameters) {
      if (p.frozen()) continue;
      visit(p, at, static_cast<T>(std::sqrt(p.rate * p.gradient_step)));
      at += p.value->size();
    }
    return at;
  }

  template <class T>
  static RowVector<T> flat(Parameters<T>& parameters) {
    return RowVector<T>(for_each_part(parameters, [](const auto&... /*part*/) {}));
  }

  template <class T>
  static RowVector<T> position(Parameters<T>& parameters) {
    RowVector<T> all = flat(parameters);
    for_each_part(parameters, [&](Parameter<T>& p, Index at, T size) {
      kernel::scale(all.data() + at, 1 / size, p.value->data(), p.value->size());
    });
    return all;
  }

  template <class T>
  static RowVector<T> gradient(Parameters<T>& parameters) {
    RowVector<T> all = flat(parameters);
    for_each_part(parameters, [&](Parameter<T>& p, Index at, T size) {
      kernel::scale(all.data() + at, size, p.gradient.data(), p.gradient.size());
      const Index block = p.unit_block * p.cols;
      for (Index i = 0; block > 0 && i < p.value->size();
           i += block) {  // the part along the radius is projected away
        T* const g = all.data() + at + i;
        kernel::add_scaled(g, -kernel::dot(g, p.value->data() + i, block), p.value->data() + i, block);
      }
    });
    return all;
  }

  template <class T>
  static void move_to(Parameters<T>& parameters, const RowVector<T>& all) {
    for_each_part(parameters, [&](Parameter<T>& p, Index at, T size) {
      kernel::scale(p.value->data(), size, all.data() + at, p.value->size());
    });
  }
};

}  // namespace lvq
