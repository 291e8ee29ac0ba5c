#pragma once

#include "lvq/optimizer/concept.hpp"
#include "lvq/training/data.hpp"

namespace lvq {

/// All that a run needs, beside the parameters, to go on as if it had never stopped.
template <class T>
struct RunState {
  std::string plan;  ///< the sizes and the seed, which a resumed run must repeat; empty if there is no run
  Index steps = 0;
  OptimizerState<T> optimizer;
  Tally epoch;  ///< sums over the unfinished epoch

  std::optional<double> lowest_loss;
  int epochs_since_lowest = 0;
  int epochs_on_plateau = 0;
  double plateau_factor = 1;

  /// With early stopping: the best epoch's parameters, or, while the model holds those, the latest.
  List<Matrix<T>> spare;
  bool holds_best = false;

  /// For when the parameters change shape: the run keeps its place but forgets their past.
  void forget_parameters() {
    optimizer = {};
    spare.clear();
    holds_best = false;
    lowest_loss.reset();
  }

  void fields(const Archive& archive) {
    archive("plan", plan);
    archive("steps", steps);
    archive("optimizer_steps", optimizer.steps);
    archive("converged", optimizer.converged);
    archive("epoch_loss", epoch.loss);
    archive("epoch_right", epoch.right);
    archive("lowest_loss", lowest_loss);
    archive("epochs_since_lowest", epochs_since_lowest);
    archive("epochs_on_plateau", epochs_on_plateau);
    archive("plateau_factor", plateau_factor);
    archive("holds_best", holds_best);
    require(steps >= 0 && optimizer.steps >= 0, "the count of training steps is negative");
  }
};

}  // namespace lvq
