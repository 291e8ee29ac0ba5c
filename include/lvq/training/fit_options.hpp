#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "lvq/core/parameter.hpp"
#include "lvq/training/augmentation.hpp"
#include "lvq/training/history.hpp"
#include "lvq/training/schedule.hpp"

namespace lvq {

struct FitOptions {
  std::optional<int> epochs = {};        ///< by default enough for about 1,500 steps, and at least 10
  std::optional<Index> batch_size = {};  ///< by default 128, or the model's own choice
  std::uint64_t seed = 0;
  int threads = 0;  ///< at most; 0 is all cores. The result does not depend on it.

  /// Rates are relative to each parameter's natural size in scaled units, so one value suits all data.
  std::optional<double> learning_rate = {};  ///< by default the optimizer's
  std::optional<double> metric_rate = {};    ///< by default learning_rate
  std::optional<double> encoder_rate = {};   ///< by default learning_rate
  Schedule schedule = {};
  std::vector<Role> frozen = {};
  /// Longer gradients are shortened to this; by default the model's choice.
  std::optional<double> clip_norm = {};

  std::optional<double> validation_fraction = {};  ///< held out of each class
  /// Stops after this many epochs without a new lowest validation loss, and restores the best.
  std::optional<int> patience = {};

  std::map<int, double> class_weights = {};  ///< by label; 1 for those left out
  bool balance_classes = false;              ///< weighs each class by the inverse of its size
  std::vector<double> sample_weights = {};
  Augmentation augmentation = {};

  /// Keeps the fitted classes, scaling and parameters, and starts a new run from them.
  bool warm_start = false;

  /// Called on the calling thread; false stops the run, which resume() can take up again.
  std::function<bool(const History&)> on_epoch = {};
  std::function<bool(const Progress&)> on_step = {};

  void check() const {
    require(epochs.value_or(0) >= 0, "epochs must be >= 0, but is ", epochs.value_or(0));
    require(batch_size.value_or(1) >= 1, "batch_size must be >= 1, but is ", batch_size.value_or(1));
    require(patience.value_or(1) >= 1, "patience must be >= 1, but is ", patience.value_or(1));
    for (const auto& [name, given] :
         {std::pair("learning_rate", learning_rate), std::pair("metric_rate", metric_rate),
          std::pair("encoder_rate", encoder_rate), std::pair("clip_norm", clip_norm)}) {
      const double value = given.value_or(1);
      require(value > 0 && detail::is_finite(value), name, " must be > 0 and finite, but is ", value);
    }
    if (const auto* plateau = std::get_if<Plateau>(&schedule)) {
      require(plateau->factor > 0 && plateau->factor < 1 && plateau->patience >= 1,
              "a plateau schedule needs 0 < factor < 1 and patience >= 1");
    }
  }
};

}  // namespace lvq
