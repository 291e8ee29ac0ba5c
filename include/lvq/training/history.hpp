#pragma once

#include <optional>

#include "lvq/core/archive.hpp"

namespace lvq {

/// One entry per finished epoch. Training figures are means over the epoch's batches as they were met.
struct History {
  std::vector<double> loss = {};
  std::vector<double> accuracy = {};
  std::vector<double> validation_loss = {};  ///< empty without validation data
  std::vector<double> validation_accuracy = {};
  std::vector<double> rate_factor = {};  ///< the schedule's, at the epoch's last step
  std::optional<int> best_epoch = {};    ///< with early stopping, the index of the one restored
  bool interrupted = false;              ///< a callback stopped the run

  int epochs() const { return static_cast<int>(loss.size()); }

  /// Forgets the epochs from that one on.
  void cut_to(int count) {
    const auto kept = static_cast<std::size_t>(count), dropped = loss.size() - kept;
    for (auto* curve : {&validation_loss, &validation_accuracy})
      curve->resize(curve->size() - std::min(dropped, curve->size()));
    for (auto* curve : {&loss, &accuracy, &rate_factor}) curve->resize(kept);
  }

  void fields(const Archive& archive) {
    archive("loss", loss);
    archive("accuracy", accuracy);
    archive("validation_loss", validation_loss);
    archive("validation_accuracy", validation_accuracy);
    archive("rate_factor", rate_factor);
    archive("best_epoch", best_epoch);
    archive("interrupted", interrupted);
    require<FileError>(accuracy.size() == loss.size() && validation_accuracy.size() == validation_loss.size(),
                       "the history's curves differ in length");
  }
};

/// Where a run stands after a step.
struct Progress {
  int epoch = 0;  ///< from 0
  int epochs = 0;
  Index step = 0;  ///< finished so far
  Index steps = 0;
  double loss = 0;  ///< over this epoch so far
  double accuracy = 0;
};

}  // namespace lvq
