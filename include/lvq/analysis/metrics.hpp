#pragma once

#include "lvq/analysis/calibration.hpp"

namespace lvq {

inline double accuracy(const std::vector<int>& predicted, const std::vector<int>& truth) {
  require(predicted.size() == truth.size() && !truth.empty(), "there are ", predicted.size(),
          " predictions for ", truth.size(), " labels");
  const auto right = std::inner_product(truth.begin(), truth.end(), predicted.begin(), Index{0}, std::plus(),
                                        std::equal_to());
  return static_cast<double>(right) / static_cast<double>(truth.size());
}

struct Curve {
  std::vector<double> x, y;
};

/// Positions by falling score.
inline List<Index> by_falling(const List<double>& scores) {
  List<Index> order = detail::indices(scores.size());
  std::stable_sort(order.begin(), order.end(), [&](Index a, Index b) { return scores[a] > scores[b]; });
  return order;
}

/// The true positive rate over the false positive rate; empty without both kinds of sample.
inline Curve roc_curve(const List<double>& scores, const List<bool>& positive) {
  require(scores.size() == positive.size(), "there are ", scores.size(), " scores for ", positive.size(),
          " labels");
  const auto positives = static_cast<double>(std::count(positive.begin(), positive.end(), true));
  const double negatives = static_cast<double>(positive.size()) - positives;
  if (positives == 0 || negatives == 0) return {};
  const List<Index> order = by_falling(scores);
  Curve curve = {{0}, {0}};
  double hits = 0, alarms = 0;
  for (Index i = 0; i < order.size(); ++i) {
    ++(positive[order[i]] ? hits : alarms);
    // Ties make one straight piece.
    if (i + 1 < order.size() && scores[order[i + 1]] == scores[order[i]]) continue;
    curve.x.push_back(alarms / negatives);
    curve.y.push_back(hits / positives);
  }
  return curve;
}

inline double area_under(const Curve& curve) {
  double area = 0;
  for (std::size_t i = 1; i < curve.x.size(); ++i)
    area += (curve.x[i] - curve.x[i - 1]) * (curve.y[i] + curve.y[i - 1]) / 2;
  return area;
}

/// A figure is absent where it would be 0 / 0.
struct ClassFigures {
  int label = 0;
  Index support = 0;
  std::optional<double> precision = {}, recall = {}, auc = {};
  Curve roc = {};  ///< of this class against the rest
};

struct Evaluation {
  double accuracy = 0;
  double balanced_accuracy = 0;    ///< the mean recall of the classes that occur
  List<ClassFigures> classes;      ///< by ascending label
  Matrix<Index> confusion;         ///< a row per true class, a column per predicted one
  std::optional<double> log_loss;  ///< of a calibrated model that knows every label
};

/// `labels` are listed even if they do not occur.
inline Evaluation compare_labels(const std::vector<int>& predicted, const std::vector<int>& truth,
                                 std::vector<int> labels = {}) {
  Evaluation result;
  result.accuracy = accuracy(predicted, truth);
  labels.insert(labels.end(), truth.begin(), truth.end());
  labels.insert(labels.end(), predicted.begin(), predicted.end());
  const List<int> all = distinct_labels(labels);
  result.confusion.setZero(all.size(), all.size());
  for (std::size_t i = 0; i < truth.size(); ++i)
    ++result.confusion(find_class(all, truth[i]), find_class(all, predicted[i]));
  double occurring = 0;
  for (Index c = 0; c < all.size(); ++c) {
    const auto share = [&](Index total) {
      return total > 0
                 ? std::optional(static_cast<double>(result.confusion(c, c)) / static_cast<double>(total))
                 : std::nullopt;
    };
    const Index support = result.confusion.row(c).sum();
    result.classes.push_back({all[c], support, share(result.confusion.col(c).sum()), share(support)});
    result.balanced_accuracy += result.classes.back().recall.value_or(0);
    occurring += support > 0 ? 1 : 0;
  }
  result.balanced_accuracy /= occurring;
  return result;
}

/// A label that the model never saw counts as an error.
template <class T>
Evaluation evaluate(const Model<T>& model, const std::type_identity_t<Samples<T>>& x,
                    const std::vector<int>& y) {
  require_labelled(x, y);
  Evaluation result = compare_labels(model.predict(x), y, model.labels());
  const Matrix<double> scores = class_scores(model, x);
  for (ClassFigures& figures : result.classes) {
    const Index c = find_class(model.labels(), figures.label);
    if (c < 0) continue;
    List<double> own(x.size());
    List<bool> positive(x.size());
    for (Index i = 0; i < x.size(); ++i) {
      own[i] = scores(i, c);
      positive[i] = y.data()[i] == figures.label;
    }
    figures.roc = roc_curve(own, positive);
    if (!figures.roc.x.empty()) figures.auc = area_under(figures.roc);
  }
  if (model.description().sharpness && result.classes.size() == model.labels().size()) {
    const Matrix<double> p = class_probabilities(model, x);
    double sum = 0;
    for (Index i = 0; i < x.size(); ++i)
      sum -= std::log(std::max(p(i, find_class(model.labels(), y.data()[i])), 1e-15));
    result.log_loss = sum / static_cast<double>(x.size());
  }
  return result;
}

}  // namespace lvq
