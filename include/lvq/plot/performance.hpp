#pragma once

// How well a model learned and predicts.

#include "lvq/analysis/explanation/assessment.hpp"
#include "lvq/plot/relevances.hpp"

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

inline Figure margins_of(const List<double>& margins, const List<int>& predicted, const List<int>& truth) {
  constexpr Index bins = 25;
  const double top = std::max(*std::max_element(margins.begin(), margins.end()), 1e-6);
  Matrix<double> counts = Matrix<double>::Zero(2, bins), shares = counts;
  for (Index i = 0; i < margins.size(); ++i) {
    ++counts(predicted[i] == truth[i] ? 0 : 1,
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
             i % 2 == 0 ? silver : black,
             concat(number(counts(i % 2, i / 2), 9), i % 2 == 0 ? " right" : " wrong"));
  }
  legend(svg, {{number(counts.row(0).sum(), 9) + " right", 0, silver},
               {number(counts.row(1).sum(), 9) + " wrong", 0, black}});
  return svg.finish(
      "Margins",
      "How far the winning class was ahead of the next, from 0 (a tie) to 1; errors should gather near 0.");
}

inline Figure rejections_of(const List<double>& margins, const List<int>& predicted, const List<int>& truth) {
  Curve curve = accuracy_rejection_curve(margins, predicted, truth);
  while (curve.x.size() > 1 && curve.x.back() > 0.9) {  // too few are left to say anything
    curve.x.pop_back();
    curve.y.pop_back();
  }
  Svg svg(half_width);
  Chart(svg, {Range{0, 0.9}.padded(0.02), "fraction rejected"},
        {Range().include(curve.y).include(0.95).include(1).padded(), "accuracy on the rest"})
      .line(curve.x, curve.y, {slate, 2});
  return svg.finish(
      "Accuracy and rejection",
      "The accuracy that remains when the predictions with the smallest margins are set aside.");
}

/// In place of a matrix that is too large to read.
inline Figure frequent_confusions(const Evaluation& evaluation, const List<std::string>& names) {
  List<ConfusionCell> errors = evaluation.confusion_cells;
  std::erase_if(errors, [](const ConfusionCell& cell) { return cell.truth == cell.predicted; });
  List<double> counts;
  for (const ConfusionCell& cell : errors) counts.push_back(static_cast<double>(cell.count));
  List<Index> order = by_falling(counts);
  order.resize(std::min<Index>(order.size(), 14));
  List<std::string> pairs(errors.size());
  for (const Index e : order)
    pairs[e] = shortened(names[errors[e].truth], 95) + " as " + shortened(names[errors[e].predicted], 95);
  Svg svg(half_width);
  order.empty() ? svg.text({20, 20}, "No sample is taken for another class.")
                : void(ranked_bars(svg, pairs, counts, order, 10, half_width - 20, "samples"));
  return svg.finish("Confusions", concat("The most frequent errors among the ", names.size(), " classes."));
}

}  // namespace detail

inline Figure learning_curves(const History& history) {
  using namespace detail;
  require(history.epochs() > 0, "the model has no finished epoch to show");
  Svg svg(full_width);
  const bool validated = !history.validation_loss.empty();
  const auto panel = [&](Index i, const char* name, const List<double>& training,
                         const List<double>& validation) {
    const Axis epochs = {Range{1, static_cast<double>(training.size())}.padded(0.02), "epoch", true};
    const Chart chart(svg, Panels{2, 76, 96, 200}(svg, i), epochs,
                      {Range()
                           .include(training)
                           .include(validation)
                           .include(i == 1 ? std::min(training[0], 0.95) : training[0])
                           .padded(),
                       name});
    chart.line(counting(training.size()), training, {slate, 2});
    if (validation.size() == training.size()) chart.line(counting(training.size()), validation, {silver, 3});
  };
  panel(0, "loss", history.loss, history.validation_loss);
  panel(1, validated ? "accuracy" : "training accuracy", history.accuracy, history.validation_accuracy);
  if (validated) legend(svg, {{"training", 0, slate}, {"validation", 0, silver}});
  return svg.finish("Learning curves",
                    validated
                        ? "A validation curve that turns away from the training curve shows overfitting."
                        : "Means over each epoch's training batches; a loss that has levelled off shows that "
                          "the run has settled. This accuracy says nothing of new data.");
}

template <class T>
Figure confusion_matrix(const Subject<T>& subject, const Evaluation& evaluation) {
  using namespace detail;
  List<std::string> names;
  for (const ClassFigures& figures : evaluation.classes) names.push_back(subject.name(figures.label));
  if (names.size() > most_classes) return frequent_confusions(evaluation, names);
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
  using namespace detail;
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
  if (reach == 1) chart.line({0, 1}, {0, 1}, {grey});
  // Of two classes, one curve mirrors the other.
  if (evaluation.positive && classes.size() == 2)
    std::erase_if(classes, [&](const auto* c) { return c->label != evaluation.positive; });
  List<LegendEntry> entries;
  List<Stroke> strokes;  // the worst classes are named, as long as their colours differ
  for (Index i = 0; i < std::min(classes.size(), most_classes); ++i) {
    const Color color = color_of(subject, classes[i]->label);
    const bool named =
        entries.size() == i &&
        std::none_of(entries.begin(), entries.end(), [&](const LegendEntry& e) { return e.color == color; });
    strokes.push_back(named ? Stroke{color, 1.8} : Stroke{silver});
    if (!named) continue;
    entries.push_back(
        {shortened(subject.name(classes[i]->label), 150) + ": " + fixed(classes[i]->auc.value_or(0), 3),
         std::max<Index>(find_class(subject.model.labels(), classes[i]->label), 0), color});
  }
  for (Index i = strokes.size() - 1; i >= 0; --i) {
    const Curve curve = corner_of(classes[i]->roc, reach);
    chart.line(curve.x, curve.y, strokes[i]);
  }
  if (classes.size() > entries.size()) entries.push_back({"better classes", 0, silver});
  legend(svg, entries);
  return svg.finish("ROC curves", concat(classes.size() == 1 ? "The positive class" : "Each class",
                                         " against the rest, with the area under its curve; the "
                                         "nearer the top left corner, the better.",
                                         reach < 1 ? " Only that corner is shown." : ""));
}

template <class T>
Figure margin_histogram(const Subject<T>& subject) {
  return detail::margins_of(confidence(subject.model, subject.x, Confidence::relative_margin),
                            subject.predicted, subject.y);
}

template <class T>
Figure rejection_curve(const Subject<T>& subject) {
  return detail::rejections_of(confidence(subject.model, subject.x, Confidence::relative_margin),
                               subject.predicted, subject.y);
}

/// Throws OptionError unless the assessment has figures with probabilities.
template <class T>
Figure calibration_plot(const Subject<T>& subject, const Assessment& assessment) {
  using namespace detail;
  require(!assessment.calibration.empty(), "there are no held-out probabilities to show");
  const bool positive = assessment.figures && assessment.figures->positive;
  const int label = positive ? assessment.figures->positive.value_or(0) : 0;
  const Color color = positive ? color_of(subject, label) : slate;
  Range reach;
  for (const CalibrationBin& bin : assessment.calibration)
    reach.include(bin.probability).include(bin.interval.low).include(bin.interval.high);
  reach = {reach.low > 0.5 ? 0.5 : 0, reach.high < 0.5 ? 0.5 : 1};
  Svg svg(half_width);
  const Chart chart(svg,
                    {reach.padded(0.03), positive ? "probability given to " + subject.name(label)
                                                  : "probability given to the predicted class"},
                    {reach.padded(0.03), positive ? "share that really were" : "share that were right"});
  chart.line({reach.low, reach.high}, {reach.low, reach.high}, {grey});
  for (const CalibrationBin& bin : assessment.calibration) {
    chart.line({bin.probability, bin.probability}, {bin.interval.low, bin.interval.high}, {color, 1.5});
    chart.line({bin.probability}, {bin.observed}, {color});
  }
  return svg.finish(
      "Calibration",
      "Each mark is a group of samples with similar probabilities, and its bar a 95 % interval. "
      "Probabilities can be believed where the bars meet the diagonal.");
}

inline Figure certified_accuracy_curve(const Certificates& certificates, Norm norm = Norm::euclidean) {
  using namespace detail;
  List<double> radii = certificates.radius, x = {0}, y = {certificates.certified_accuracy(0)};
  std::erase_if(radii, [](double radius) { return radius == 0 || !is_finite(radius); });
  std::sort(radii.begin(), radii.end());
  for (const double radius : radii) {
    x.insert(x.end(), {radius, radius});
    y.insert(y.end(), {y.back(), y.back() - 1 / static_cast<double>(certificates.radius.size())});
  }
  Svg svg(half_width);
  const char* const label = norm == Norm::euclidean ? "Euclidean radius, in the data's units"
                                                    : "radius in the maximum norm, in the data's units";
  Chart(svg, {Range().include(x).padded(0.02), label}, {Range{0, 1}.padded(0.02), "certified accuracy"})
      .line(x, y, {slate, 2});
  return svg.finish("Certified accuracy",
                    concat("The fraction of ", certificates.radius.size(),
                           " samples that provably stay right under every change shorter than the radius."));
}

}  // namespace lvq::plot
