#pragma once

// What a model said of some labelled samples: all that the figures of an Evaluation come from.

#include "lvq/analysis/validation/scores.hpp"

namespace lvq {

/// Entry i is one prediction. A cross-validation has one for each row and repeat, by repeat and then by row.
struct Predictions {
  struct Score {
    int label = 0;
    double value = -infinity;
  };

  List<int> truth, predicted;
  /// For each, `kept` scores: of all classes by ascending label, or of the likeliest ones if that would take
  /// too much memory. Spare ones are -infinity.
  List<Score> scores;
  Index kept = 0;
  bool are_probabilities = false;  ///< else they are class_scores()
  List<double> own_scores;         ///< of the true class; -infinity if the model lacks it

  Index size() const { return truth.size(); }
  std::span<const Score> scores_of(Index i) const {
    return {scores.data() + i * kept, static_cast<std::size_t>(kept)};
  }
};

namespace detail {

inline Predictions blank_predictions(const List<int>& truth, Index classes, bool probabilities) {
  const Index n = truth.size(), kept = std::min(classes, std::max<Index>(16, (1 << 21) / n));
  return {truth, truth, List<Predictions::Score>(n * kept), kept, probabilities, List<double>(n, -infinity)};
}

/// Fills entry place(i) for each sample i.
template <class T>
void predict_into(Predictions& out, const Model<T>& model, const Samples<T>& x,
                  FunctionRef<Index(Index)> place) {
  const List<int>& labels = model.labels();
  visit_scores(model, x, out.are_probabilities, [&](Index i, const double* row, Index predicted) {
    const Index at = place(i), own = find_class(labels, out.truth[at]);
    out.predicted[at] = labels[predicted];
    if (own >= 0) out.own_scores[at] = row[own];
    double floor = -infinity;
    if (labels.size() > out.kept) {
      Buffer<double> copy(1, labels.size());
      std::nth_element(copy.data(), copy.data() + out.kept - 1, std::copy_n(row, labels.size(), copy.data()),
                       std::greater());
      floor = copy.data()[out.kept - 1];
    }
    Index ties =
        out.kept - std::count_if(row, row + labels.size(), [&](double score) { return score > floor; });
    for (Index c = 0, next = at * out.kept; c < labels.size(); ++c) {
      if (row[c] > floor || (row[c] == floor && ties-- > 0)) out.scores[next++] = {labels[c], row[c]};
    }
  });
}

}  // namespace detail
}  // namespace lvq
