#pragma once

// Summaries and relevances as tables of text, for a terminal.
//
//     std::cout << lvq::summary_text(lvq::summarise(model));

#include "lvq/analysis/explanation/summary.hpp"

namespace lvq {
namespace detail {

/// Control characters could break the line or steer a terminal.
inline std::string printable(std::string text) {
  std::replace_if(
      text.begin(), text.end(), [](char c) { return static_cast<unsigned char>(c) < ' ' || c == 0x7F; }, '?');
  return text;
}

/// In characters, of which those of East Asian scripts count double.
inline Index display_width(std::string_view text) {
  Index width = 0;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    width += (byte & 0xC0U) == 0x80 ? 0 : (byte >= 0xE3 && byte != 0xEE ? 2 : 1);
  }
  return width;
}

/// Rows of cells in aligned columns. Where a line would pass 110 characters the table goes on below, with its
/// first column repeated.
inline std::string aligned(const List<List<std::string>>& rows) {
  List<Index> widths(rows[0].size(), 0);
  for (const List<std::string>& row : rows) {
    for (Index c = 0; c < row.size(); ++c) widths[c] = std::max(widths[c], display_width(row[c]) + 2);
  }
  std::string text;
  for (Index first = 1, end = 1; first < widths.size(); first = end) {
    for (Index used = widths[0]; end < widths.size() && (end == first || used + widths[end] <= 112); ++end)
      used += widths[end];
    if (first > 1) text += '\n';
    for (const List<std::string>& row : rows) {
      std::string line;
      for (Index c = 0; c < end; c = std::max(c + 1, first))
        line.append(row[c]).append(static_cast<std::size_t>(widths[c] - display_width(row[c])), ' ');
      text += printable(line.substr(0, line.find_last_not_of(' ') + 1)) + '\n';
    }
  }
  return text;
}

/// With more decimals if even the `largest` of its kind is small.
inline std::string percent_text(double share, double largest = 1) {
  char text[32];
  const int decimals = largest >= 0.05 ? 1 : (largest >= 0.005 ? 2 : 3);
  return std::string(
             text,
             std::to_chars(text, text + 32, 100 * share + 0.0, std::chars_format::fixed, decimals).ptr) +
         " %";
}

inline std::string columns_left(Index shown, Index all) {
  return shown < all ? concat("and ", all - shown, " more columns\n") : "";
}

/// The cells of the prototypes' table, with a heading row: the first columns by relevance, and the first
/// prototypes.
inline List<List<std::string>> prototype_table(const ModelSummary& summary, Index columns, Index prototypes) {
  const List<ColumnDescription>& all = summary.columns;
  const bool ranges =
      std::any_of(all.begin(), all.end(), [](const auto& column) { return column.range.has_value(); });
  List<List<std::string>> rows = {{"column", "relevance"}};
  if (ranges) rows[0].push_back("usual range");
  prototypes = std::min(prototypes, summary.prototypes.size());
  for (Index k = 0; k < prototypes; ++k)
    rows[0].push_back(concat(summary.prototypes[k].label, " (#", k, ')'));
  for (Index place = 0; place < std::min(columns, all.size()); ++place) {
    const Index j = summary.order[place];
    List<std::string>& row = rows.emplace_back(List<std::string>{
        all[j].name,
        percent_text(all[j].relevance.value_or(0), all[summary.order[0]].relevance.value_or(1))});
    const auto& range = all[j].range;
    if (ranges) row.push_back(range ? exact_text(range->first) + " to " + exact_text(range->second) : "");
    for (Index k = 0; k < prototypes; ++k) row.push_back(summary.cell(k, j));
  }
  return rows;
}

}  // namespace detail

/// What the model is, and then its prototypes side by side, with a line for each of the `top` columns.
inline std::string summary_text(const ModelSummary& summary, Index top = 40) {
  using detail::concat;
  const List<std::string> classes = summary.classes;
  const bool patches = summary.prototypes.empty();
  std::string text =
      concat(summary.title, " with ", patches ? "" : concat(summary.prototypes.size(), ' '),
             summary.components ? "components" : "prototypes", " for ",
             !summary.image.empty()   ? "images of " + summary.image.text()
             : summary.series.empty() ? concat(summary.columns.size(), " columns")
                                      : concat("series of ", summary.series[0].cols(), " channels"),
             '\n', classes.size(),
             summary.class_sizes.empty() ? " classes:" : " classes, with their training samples:");
  for (Index c = 0; c < std::min<Index>(classes.size(), 40); ++c)
    text += concat(
        c > 0 ? ", " : " ", detail::printable(classes[c]),
        summary.class_sizes.empty() ? "" : " (" + detail::exact_text(summary.class_sizes.data()[c]) + ')');
  text += classes.size() > 40 ? ", ...\n" : "\n";
  if (summary.held_out_accuracy)
    text += "Accuracy on inner folds: " + detail::percent_text(*summary.held_out_accuracy) + '\n';
  if (patches || summary.columns.empty() || !summary.image.empty()) return text + "The report draws them.\n";
  const bool levels = std::any_of(summary.columns.begin(), summary.columns.end(),
                                  [](const auto& c) { return !c.levels.empty(); });
  return concat(
      text, '\n', detail::aligned(detail::prototype_table(summary, top, summary.prototypes.size())),
      detail::columns_left(top, summary.columns.size()),
      levels ? "\nA category shows its strongest level, with that level's weight from 0 to 1.\n" : "");
}

/// A line for each of the `top` columns, with what favours each class. `classes` are the model's
/// class_names().
inline std::string relevances_text(const ColumnRelevances& found, const std::vector<std::string>& classes,
                                   Index top = 40) {
  const bool folds = !found.spreads.empty();
  const auto percent = [&](double share) {
    return detail::percent_text(share, found.shares[found.order[0]]);
  };
  List<List<std::string>> rows = {{"column", "relevance"}};
  if (folds) rows[0].insert(rows[0].end(), {"over the folds", "ranks"});
  for (const std::string& name : classes) rows[0].push_back("for " + name);
  for (Index place = 0; place < std::min(top, found.order.size()); ++place) {
    const Index j = found.order[place];
    List<std::string>& row = rows.emplace_back(List<std::string>{found.columns[j], percent(found.shares[j])});
    if (folds) {
      row.push_back(percent(found.spreads[j].mean) + " +- " + percent(found.spreads[j].deviation));
      row.push_back(detail::concat(found.ranks[j].first, " to ", found.ranks[j].second));
    }
    for (const List<std::string>& of_class : found.favours)
      row.push_back(of_class[j].empty() ? "-" : of_class[j]);
  }
  return detail::aligned(rows) + detail::columns_left(top, found.order.size());
}

}  // namespace lvq
