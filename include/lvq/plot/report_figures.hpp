#pragma once

// The parts of the report that rest on held-out predictions: how good the model is, whether its probabilities
// can be believed, and where it fails.

#include "lvq/plot/images.hpp"
#include "lvq/plot/page.hpp"
#include "lvq/plot/performance.hpp"

namespace lvq::plot::detail {

inline std::string percent_range(const Interval& interval) {
  return concat(fixed(100 * interval.low, 1), " to ", percent(interval.high));
}

inline std::string quoted_name(const std::string& name) {
  return "\xE2\x80\x9C" + shortened(name, 400) + "\xE2\x80\x9D";
}

inline bool ranks_by_chance(const Evaluation& e) { return e.auc && e.auc_interval.low <= 0.5; }

template <class T>
void write_quality(Page& page, const Subject<T>& subject, const Evaluation& e) {
  const auto largest = std::max_element(e.classes.begin(), e.classes.end(),
                                        [](const auto& a, const auto& b) { return a.support < b.support; });
  const std::string guess = "always answering " + quoted_name(subject.name(largest->label));
  const bool better = e.accuracy_interval.low > e.baseline_accuracy;
  page.paragraph(
      concat("It is right for ", percent(e.accuracy), " of ", e.samples, " samples, where ", guess, " gives ",
             percent(e.baseline_accuracy), ". ",
             better ? "That lead is more than chance would give."
             : !e.auc || ranks_by_chance(e)
                 ? "These data do not show that it is better than that."
                 : "That is no clear lead, but the AUC shows that its scores do tell the classes apart.",
             " Under each figure is its 95 % interval", e.grouping.empty() ? "." : "; " + e.grouping + '.'));
  List<Page::Tile> tiles = {{"Accuracy", percent(e.accuracy), percent_range(e.accuracy_interval)},
                            {"Baseline", percent(e.baseline_accuracy), "the largest class"}};
  const auto add = [&](const char* name, const std::optional<double>& value, const Interval& interval) {
    if (value)
      tiles.push_back(
          {name, fixed(*value, 3), concat(fixed(interval.low, 3), " to ", fixed(interval.high, 3))});
  };
  if (e.positive && e.sensitivity && e.specificity) {
    tiles.push_back({"Sensitivity for " + shortened(subject.name(*e.positive), 110), percent(*e.sensitivity),
                     percent_range(e.sensitivity_interval)});
    tiles.push_back({"Specificity", percent(*e.specificity), percent_range(e.specificity_interval)});
  } else {
    tiles.push_back(
        {"Balanced accuracy", percent(e.balanced_accuracy), percent_range(e.balanced_accuracy_interval)});
  }
  add("AUC", e.auc, e.auc_interval);
  add("Log loss", e.log_loss, e.log_loss_interval);
  page.tiles(tiles);
  page.figures({confusion_matrix(subject, e), roc_curves(subject, e)});
}

template <class T>
void write_trust(Page& page, const Subject<T>& subject, const Assessment& found, const Evaluation& e) {
  const Predictions& p = found.predictions;
  List<Figure> figures = {margins_of(found.margins, p.predicted, p.truth)};
  if (found.calibration.empty()) {
    page.paragraph(
        "The model gives no probabilities; training with --calibrate adds them. Its margins still show which "
        "calls are close.");
    return page.figures(figures);
  }
  double given = 0, observed = 0;
  Index off = 0;
  for (const CalibrationBin& bin : found.calibration) {
    const double weight = static_cast<double>(bin.samples) / static_cast<double>(p.size());
    given += weight * bin.probability;
    observed += weight * bin.observed;
    off += bin.probability < bin.interval.low || bin.probability > bin.interval.high ? 1 : 0;
  }
  const std::optional<int>& positive = e.positive;
  page.paragraph(concat("On average it gives ",
                        positive ? quoted_name(subject.name(*positive)) : "its answer", " a probability of ",
                        percent(given), ", and ", percent(observed),
                        positive ? " of the samples are of that class. " : " of its answers are right. ",
                        off == 0 ? "In none" : concat("In ", off), " of the ", found.calibration.size(),
                        " groups below, the probability given lies outside the interval of what came true."));
  figures.insert(figures.begin(), calibration_plot(subject, found));
  page.figures(figures);
}

/// The errors in which the true class scored lowest.
inline List<Index> worst_errors(const Predictions& p, Index count) {
  List<Index> rows = indices(p.size());
  std::erase_if(rows, [&](Index i) { return p.predicted[i] == p.truth[i]; });
  sort_by(rows, [&](Index a, Index b) { return p.own_scores[a] < p.own_scores[b]; });
  rows.resize(std::min(rows.size(), count));
  return rows;
}

template <class T>
std::string row_name(const Subject<T>& subject, Index i) {
  return subject.identifiers.empty() ? concat("no. ", i + 1) : subject.identifiers[0].cells.data()[i];
}

template <class T>
Figure error_gallery(const Subject<T>& subject, const Predictions& p) {
  const Darkroom develop(subject);
  const List<Index> rows = worst_errors(p, 27);
  Svg svg(full_width);
  Gallery line = {.tiles = {{}}, .largest = 90};
  for (const Index i : rows) {
    line.tiles[0].push_back(develop(in_double(subject.x[i])));
    line.columns.push_back(concat(row_name(subject, i), '\n', subject.name(p.truth[i]), '\n', "as ",
                                  subject.name(p.predicted[i])));
    if (line.columns.size() == 9 || i == rows.back())
      draw_gallery(svg, std::exchange(line, {.tiles = {{}}, .largest = 90}));
  }
  return svg.finish("The worst errors",
                    "Each with its name or number, its true class, and what it was taken for.");
}

/// `columns` are those whose cells are shown.
template <class T>
void write_error_table(Page& page, const Subject<T>& subject, const Assessment& found,
                       const List<Index>& columns) {
  const Predictions& p = found.predictions;
  const auto named = subject.identifiers.first(std::min<std::size_t>(subject.identifiers.size(), 2));
  const List<std::string> names =
      columns.empty() ? List<std::string>() : List<std::string>(subject.model.feature_names());
  List<List<Page::Cell>> table(1);
  for (const Identifier& identifier : named) table[0].push_back({identifier.name});
  table[0].insert(table[0].end(), {{"sample no."},
                                   {"true class"},
                                   {"taken for"},
                                   {p.are_probabilities ? "with probability" : "by a margin of"}});
  for (const Index j : columns) table[0].push_back({names[j]});
  for (const Index i : worst_errors(p, 15)) {
    List<Page::Cell>& row = table.emplace_back();
    for (const Identifier& identifier : named) row.push_back({identifier.cells.data()[i]});
    row.push_back({concat(i + 1)});
    for (const int label : {p.truth[i], p.predicted[i]})
      row.push_back({subject.name(label), color_of(subject, label)});
    row.push_back(
        {p.are_probabilities ? percent(score_of(p, i, p.predicted[i])) : fixed(found.margins[i], 3)});
    const Matrix<T> cells = to_matrix(subject.x[i]);
    for (const Index j : columns) row.push_back({cell_text(subject.x, j, cells(j))});
  }
  page.table("The worst errors", table,
             concat("Those in which the true class scored lowest",
                    columns.empty() ? "" : ", with their most relevant columns",
                    ". A wrong label is a common cause."));
}

template <class T>
void write_failures(Page& page, const Subject<T>& subject, const Assessment& found, const Evaluation& e,
                    List<Index> columns) {
  const Predictions& p = found.predictions;
  const Index errors = worst_errors(p, p.size()).size();
  const auto weakest = std::min_element(e.classes.begin(), e.classes.end(), [](const auto& a, const auto& b) {
    return a.recall.value_or(2) < b.recall.value_or(2);
  });
  page.paragraph(errors == 0 ? "It makes no error on these samples."
                             : concat("It is wrong for ", errors, " of ", p.size(),
                                      " samples. It does worst on the class ",
                                      quoted_name(subject.name(weakest->label)), ", where it finds ",
                                      percent(weakest->recall.value_or(0)), " of ", weakest->support, '.'));
  List<Figure> figures;
  columns.resize(std::min<Index>(columns.size(), subject.identifiers.size() > 1 ? 3 : 4));
  if (errors > 0 && subject.model.description().image.empty())
    write_error_table(page, subject, found, columns);
  if (errors > 0 && !subject.model.description().image.empty()) figures.push_back(error_gallery(subject, p));
  figures.push_back(rejections_of(found.margins, p.predicted, p.truth));
  if (found.certificates) figures.push_back(certified_accuracy_curve(*found.certificates, found.norm));
  page.figures(figures);
}

}  // namespace lvq::plot::detail
