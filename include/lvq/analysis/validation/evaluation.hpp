#pragma once

// The figures by which a classifier is judged. A figure that would be 0 / 0 is absent.

#include <optional>

#include "lvq/analysis/validation/intervals.hpp"
#include "lvq/core/labels.hpp"
#include "lvq/core/matrix.hpp"

namespace lvq {

struct Curve {
  std::vector<double> x, y;
};

struct ClassFigures {
  int label = 0;
  Index support = 0;
  std::optional<double> precision = {}, recall = {}, specificity = {}, auc = {};
  Curve roc = {};  ///< of this class against the rest: the true over the false positive rate
};

struct ConfusionCell {
  Index truth = 0, predicted = 0;  ///< positions in Evaluation::classes
  Index count = 0;
};

struct Evaluation {
  Index samples = 0;
  double accuracy = 0;
  double balanced_accuracy = 0;    ///< the mean recall of the classes that occur
  double baseline_accuracy = 0;    ///< the largest class's share
  std::optional<double> auc;       ///< each class against the rest, weighted by its size
  std::optional<double> log_loss;  ///< in nats, of a model with probabilities that knows every label
  /// Of two classes, those of the `positive` one; of more, the means over the classes.
  std::optional<double> sensitivity, specificity;
  std::optional<int> positive;

  /// 95 % intervals, for the figures that are there.
  Interval accuracy_interval, balanced_accuracy_interval, auc_interval, log_loss_interval,
      sensitivity_interval, specificity_interval;
  std::string grouping;  ///< which rows those count as one; empty if none

  List<ClassFigures> classes;  ///< by ascending label
  /// A row per true class, a column per predicted one; empty beyond 1,000 classes. Of repeats, it is the
  /// first's.
  Matrix<Index> confusion;
  List<ConfusionCell> confusion_cells;  ///< those that are not 0

  /// The samples are the model's training set, so the figures flatter it.
  bool on_training_data = false;
};

/// The share of equal entries. Throws DataError unless there are as many of each, and some.
inline double accuracy(const Labels& predicted, const Labels& truth) {
  require<DataError>(predicted.size() == truth.size() && truth.size() > 0, "there are ", predicted.size(),
                     " predictions for ", truth.size(), " labels");
  const bool named = !predicted.names.empty() && !truth.names.empty();
  double right = 0;
  for (Index i = 0; i < truth.size(); ++i) {
    const int a = predicted.values[i], b = truth.values[i];
    right += (named ? predicted.names.data()[a] == truth.names.data()[b] : a == b) ? 1 : 0;
  }
  return right / static_cast<double>(truth.size());
}

}  // namespace lvq
