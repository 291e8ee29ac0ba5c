#pragma once

#include <set>

#include "lvq/optimizer/concept.hpp"
#include "lvq/training/training_set.hpp"

namespace lvq::detail {

/// Where a run stands.
struct RunProgress {
  std::string plan;  ///< the sizes and the seed, which a resumed run must repeat; empty if there is no run
  std::optional<double> data_digest;  ///< likewise of its samples and labels, in their order
  bool repeats = false;               ///< it cannot go on from its place, so a resumed run starts again
  Index steps = 0;
  LossSums epoch;  ///< over the unfinished epoch

  std::optional<double> lowest_loss;
  int epochs_since_lowest = 0;
  int epochs_on_plateau = 0;
  double plateau_factor = 1;
  bool holds_best = false;

  // For partial_fit.
  double calibrated_at = 0;  ///< the samples seen when the probabilities were last fitted
  /// Of the distinct chunks. It is not saved, since two such sums would show a row's hash.
  std::uint64_t digest_sum = 0;
};

/// All that a run needs, beside the parameters, to go on as if it had never stopped.
template <class T>
struct RunState : RunProgress {
  OptimizerState<T> optimizer;
  /// With early stopping: the best epoch's parameters, or, while the model holds those, the latest.
  List<Matrix<T>> spare;
  List<Matrix<T>> anchors;  ///< where the pull leads

  List<Matrix<T>> gradients;  ///< kept from chunk to chunk
  std::set<std::uint64_t> chunks;

  /// A new run towards the same anchors.
  void begin_anew() {
    RunProgress fresh;
    fresh.calibrated_at = calibrated_at;
    fresh.digest_sum = digest_sum;
    static_cast<RunProgress&>(*this) = fresh;
    optimizer = {};
    spare.clear();
  }

  /// For when the parameters change shape: the run keeps its place but forgets their past.
  void forget_parameters() {
    optimizer = {};
    spare = anchors = gradients = {};
    holds_best = false;
    lowest_loss.reset();
  }

  void fields(const Archive& archive) {
    archive("plan", plan);
    archive("data_digest", data_digest);
    archive("repeats", repeats);
    archive("steps", steps, {.limits = at_least(0)});
    archive("optimizer_steps", optimizer.steps, {.limits = at_least(0)});
    archive("converged", optimizer.converged);
    archive("epoch_loss", epoch.loss);
    archive("epoch_right", epoch.right);
    archive("lowest_loss", lowest_loss);
    archive("epochs_since_lowest", epochs_since_lowest);
    archive("epochs_on_plateau", epochs_on_plateau);
    archive("plateau_factor", plateau_factor);
    archive("holds_best", holds_best);
    archive("calibrated_at", calibrated_at);
  }
};

}  // namespace lvq::detail
