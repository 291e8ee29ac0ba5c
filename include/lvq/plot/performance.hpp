#pragma once

// How well a model learned and predicts.

#include "lvq/analysis/robustness/rejection.hpp"
#include "lvq/plot/grids.hpp"
#include "lvq/plot/subject.hpp"

namespace lvq::plot {

namespace detail {

/// The part of a ROC curve within `reach` of the top left corner.
inline Curve corner_of(const Curve& roc, double reach) {
  Curve part;
  for (std::size_t j = 1; j < roc.x.size(); ++j) {
    if (roc.y[j] < 1 - reach || roc.x[j - 1] > reach) continue;
    const double dx = roc.x[j] - roc.x[j - 1], dy = roc.y[j] - roc.y[j - 1];
    const double from = roc.y[j - 1] < 1 - reach ? (1 - reach - roc.y[j - 1]) / dy : 0;
    const double to = roc.x[j] > reach ? (reach - roc.x[j - 1]) / dx : 1;
    if (from > to) continue;
    part.x.insert(part.x.end(), {roc.x[j - 1] + from * dx, roc.x[j - 1] + to * dx});
    part.y.insert(part.y.end(), {roc.y[j - 1] + from * dy, roc.y[j - 1] + to * dy});
  }
  return part;
}

}  // namespace detail

inline Figure learning_curves(const History& history) {
  require(history.epochs() > 0, "the model has no finished epoch to show");
  Svg svg(full_width);
  const bool validated = !history.validation_loss.empty();
  const auto panel = [&](Index i, const char* name, const List<double>& training,
                         const List<double>& validation) {
    const Axis epochs = {Range{1, static_cast<double>(training.size())}.padded(0.02), "epoch", true};
    const Chart chart(svg, Panels{2, 76, 96, 200}(svg, i), epochs,
                      {Range().include(training).include(validation).padded(), name});
    chart.line(counting(training.size()), training, {blue, 2});
    if (validation.size() == training.size()) chart.line(counting(training.size()), validation, {red, 2});
  };
  panel(0, "loss", history.loss, history.validation_loss);
  panel(1, "accuracy", history.accuracy, history.validation_accuracy);
  if (validated) legend(svg, {{"training", 0}, {"validation", 1}});
  return svg.finish("Learning curves",
                    validated
                        ? "A validation curve that turns away from the training curve shows overfitting."
                        : "Means over each epoch's training batches; a loss that has levelled off shows that "
                          "the run has settled.");
}

template <class T>
Figure confusion_matrix(const Subject<T>& subject, const Evaluation& evaluation) {
  List<std::string> names;
  for (const ClassFigures& figures : evaluation.classes) names.push_back(subject.name(figures.label));
  const Matrix<double> counts = evaluation.confusion.cast<double>();
  Matrix<double> shares = counts;
  for (Index c = 0; c < shares.rows(); ++c) shares.row(c) /= std::max(counts.row(c).sum(), 1.0);
  return figure_of(
      Heatmap{shares, names, names, "true", "predicted", "share of the true class", false, 1, counts},
      "Confusion matrix",
      "Each row counts where one class's samples went; all that lies off the diagonal is an error.");
}

template <class T>
Figure roc_curves(const Subject<T>& subject, const Evaluation& evaluation) {
  List<const ClassFigures*> classes;
  for (const ClassFigures& figures : evaluation.classes) {
    if (figures.auc) classes.push_back(&figures);
  }
  std::stable_sort(classes.begin(), classes.end(),
                   [](const auto* a, const auto* b) { return a->auc < b->auc; });
  double lowest = 1;  // where curves hug the corner, the picture zooms in on it
  for (const ClassFigures* figures : classes) lowest = std::min(lowest, figures->auc.value_or(0));
  const double reach = lowest > 0.97 ? 0.25 : 1;
  Svg svg(half_width);
  const Chart chart(svg, {Range{0, reach}.padded(0.02), "false positive rate"},
                    {Range{1 - reach, 1}.padded(0.02), "true positive rate"});
  List<LegendEntry> entries;
  for (Index i = std::min(classes.size(), most_classes) - 1; i >= 0; --i) {
    const Curve curve = detail::corner_of(classes[i]->roc, reach);
    chart.line(curve.x, curve.y, i < categories ? Stroke{category(i), 1.8} : Stroke{grey});
    if (i >= categories) continue;
    entries.insert(
        entries.begin(),
        {shortened(subject.name(classes[i]->label), 130) + ": " + fixed(classes[i]->auc.value_or(0), 4), i});
  }
  if (classes.size() > categories) entries.push_back({"better classes", 0, grey});
  legend(svg, entries);
  return svg.finish("ROC curves",
                    detail::concat("Each class against the rest, with the area under its curve; the "
                                   "nearer the top left corner, the better.",
                                   reach < 1 ? " Only that corner is shown." : ""));
}

template <class T>
Figure margin_histogram(const Subject<T>& subject) {
  constexpr Index bins = 25;
  const List<double> margins = confidence(subject.model, subject.x, Confidence::relative_margin);
  const double top = std::max(*std::max_element(margins.begin(), margins.end()), 1e-6);
  Matrix<double> counts = Matrix<double>::Zero(2, bins), shares = counts;
  for (Index i = 0; i < margins.size(); ++i) {
    ++counts(subject.predicted[i] == subject.y[i] ? 0 : 1,
             std::clamp<Index>(static_cast<Index>(margins[i] / top * bins), 0, bins - 1));
  }
  for (Index kind = 0; kind < 2; ++kind)
    shares.row(kind) = counts.row(kind) / std::max(counts.row(kind).sum(), 1.0);
  Svg svg(half_width);
  const Chart chart(svg, {{0, top}, "relative margin"},
                    {{0, 1.05 * shares.maxCoeff()}, "share of its group"});
  for (Index i = 0; i < 2 * bins; ++i) {
    const Point corner = chart.at(top * static_cast<double>(i) / (2 * bins), shares(i % 2, i / 2));
    svg.rect({corner.x, corner.y, chart.area.width / (2 * bins) - 0.5, chart.area.bottom() - corner.y},
             category(i % 2),
             detail::concat(number(counts(i % 2, i / 2), 9), i % 2 == 0 ? " right" : " wrong"));
  }
  legend(svg,
         {{number(counts.row(0).sum(), 9) + " right", 0}, {number(counts.row(1).sum(), 9) + " wrong", 1}});
  return svg.finish(
      "Margins",
      "How far the winning class was ahead of the next, from 0 (a tie) to 1; errors should gather near 0.");
}

template <class T>
Figure rejection_curve(const Subject<T>& subject) {
  const Curve curve = accuracy_rejection_curve(
      confidence(subject.model, subject.x, Confidence::relative_margin), subject.predicted, subject.y);
  Svg svg(half_width);
  Chart(svg, {Range{0, 1}.padded(0.02), "fraction rejected"},
        {Range().include(curve.y).include(1).padded(), "accuracy on the rest"})
      .line(curve.x, curve.y, {blue, 2});
  return svg.finish(
      "Accuracy and rejection",
      "The accuracy that remains when the predictions with the smallest margins are set aside.");
}

inline Figure certified_accuracy_curve(const Certificates& certificates, Norm norm = Norm::euclidean) {
  List<double> radii = certificates.radius, x = {0}, y = {certificates.certified_accuracy(0)};
  std::erase_if(radii, [](double radius) { return radius == 0 || !detail::is_finite(radius); });
  std::sort(radii.begin(), radii.end());
  for (const double radius : radii) {
    x.insert(x.end(), {radius, radius});
    y.insert(y.end(), {y.back(), y.back() - 1 / static_cast<double>(certificates.radius.size())});
  }
  Svg svg(half_width);
  const char* const label = norm == Norm::euclidean ? "Euclidean radius, in the data's units"
                                                    : "radius in the maximum norm, in the data's units";
  Chart(svg, {Range().include(x).padded(0.02), label}, {Range{0, 1}.padded(0.02), "certified accuracy"})
      .line(x, y, {blue, 2});
  return svg.finish(
      "Certified accuracy",
      detail::concat("The fraction of ", certificates.radius.size(),
                     " samples that provably stay right under every change shorter than the radius."));
}

}  // namespace lvq::plot
