#pragma once

// The options of `fit`, `partial_fit` and `resume`. None is needed.
//
//     model.fit(x, y, {.epochs = 20, .seed = 1});

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "lvq/core/labels.hpp"
#include "lvq/core/parameter.hpp"
#include "lvq/training/augmentation.hpp"
#include "lvq/training/history.hpp"
#include "lvq/training/schedule.hpp"

namespace lvq {

/// fields() says what each means.
struct FitOptions {
  std::optional<int> epochs = {};
  std::optional<Index> batch_size = {};
  std::uint64_t seed = 0;
  int threads = 0;  ///< at most; 0 is all cores. The result does not depend on it.

  /// Rates are relative to each parameter's natural size in scaled units, so one value suits all data.
  std::optional<double> learning_rate = {};
  std::optional<double> metric_rate = {};
  std::optional<double> encoder_rate = {};
  Schedule schedule = {};
  std::vector<Role> frozen = {};
  std::optional<double> clip_norm = {};
  /// s in the loss's term s / samples * |parameters - start|^2.
  std::optional<double> pull = {};

  std::optional<double> validation_fraction = {};
  std::optional<int> patience = {};

  std::map<int, double> class_weights = {};  ///< by label; 1 for those left out
  bool balance_classes = false;
  std::vector<double> sample_weights = {};
  Augmentation augmentation = {};

  std::optional<bool> calibrate = {};
  // These move the decision, and leave the probabilities alone.
  std::map<int, double> costs = {};  ///< of missing a class, by label; 1 for those left out
  std::optional<double> threshold = {};
  std::optional<double> sensitivity = {};
  std::optional<int> positive = {};  ///< the label that those two refer to; by default the rarer one

  /// Keeps the fitted classes, scaling and parameters, and starts a new run from them.
  bool warm_start = false;
  /// For the first partial_fit: all labels, if its chunk lacks some.
  Labels classes = {};

  /// Called on the calling thread; false stops the run, which resume() can take up again.
  /// These two see the final fit only.
  std::function<bool(const History&)> on_epoch = {};
  std::function<bool(const Progress&)> on_step = {};
  /// Called now and then during the inner fits that come before it, with the fraction of them that is done.
  std::function<bool(double)> on_search = {};

  void fields(const Archive& archive) {
    archive("epochs", epochs,
            {"epochs", "Passes over the data; by default enough for about 1,500 steps", at_least(0)});
    archive("batch_size", batch_size,
            {"batch-size", "Samples per step; by default 128, or 32 for reclvq on few", at_least(1)});
    archive("seed", seed, {"seed", "The same seed gives the same model"});
    archive("learning_rate", learning_rate,
            {"rate", "The learning rate, relative to the data's spread; 0.02 for adam", above(0)});
    archive("metric_rate", metric_rate,
            {"metric-rate", "For matrices, tangents and reasoning; by default the same", above(0)});
    archive("encoder_rate", encoder_rate,
            {"encoder-rate", "For the layers of cbc and reclvq; by default the same", above(0)});
    archive("clip_norm", clip_norm,
            {"clip-norm", "Longer gradients are shortened to this; 1 for reclvq", above(0)});
    archive("pull", pull,
            {"pull", "Strength of the pull towards the start; on tables chosen on inner folds, else 0",
             at_least(0)});
    archive("validation_fraction", validation_fraction,
            {"validation", "Holds out this fraction to watch the training", above(0).below(1)});
    archive(
        "patience", patience,
        {"patience", "Stops after this many epochs without a lower validation loss, and restores the best",
         at_least(1)});
    archive("class_weights", class_weights);
    archive("balance_classes", balance_classes, {"balance", "Gives all classes the same weight"});
    augmentation.fields(archive.within("augmentation"));
    archive("calibrate", calibrate,
            {"calibrate", "Fits class probabilities on held-out rows; on tables by default"});
    archive("costs", costs);
    archive("threshold", threshold,
            {"threshold", "Of two classes, decides for the positive one from this probability on",
             above(0).below(1)});
    archive(
        "sensitivity", sensitivity,
        {"sensitivity", "Sets that threshold to find this share of the positive class", above(0).below(1)});
    archive("positive", positive);
  }

  bool moves_decision() const { return !costs.empty() || threshold || sensitivity; }
};

}  // namespace lvq
