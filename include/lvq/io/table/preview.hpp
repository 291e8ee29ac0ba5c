#pragma once

// The first rows of a table, from which its separator and its width are judged.

#include <map>

#include "lvq/io/table/rows.hpp"

namespace lvq::io::detail {

inline bool is_word(std::string_view cell) { return !is_number(cell) && !means_missing(cell); }

inline bool has_number(const Row& row) {
  return std::any_of(row.cells.begin(), row.cells.end(),
                     [](const Cell& cell) { return is_number(cell.raw); });
}

inline Index count_filled(const Row& row) {
  return std::count_if(row.cells.begin(), row.cells.end(),
                       [](const Cell& cell) { return !cell.raw.empty(); });
}

/// Up to 200 rows; fewer if they are very long.
inline List<Row> first_rows(CsvRows reader) {
  List<Row> rows;
  Index bytes = 0, long_rows = 0;
  for (Row row; rows.size() < 200 && (bytes < 500000 || long_rows < 5) && reader.next(row);) {
    bytes += std::ssize(row.text);
    long_rows += Index{row.text.size() > 1000};
    rows.push_back(row);
  }
  return rows;
}

/// How well a separator splits the first rows.
struct Split {
  Index rows = 0;
  Index score = 0;  ///< 1 for each row that it splits, and 4 if a cell is then all figures
  Index alike = 0;  ///< the rows that have the most common number of cells, if that is at least 2
  Index cells = 0;  ///< that number
  Index numbers = 0;

  Split(const Lines& lines, char separator) {
    std::map<Index, Index> counts;
    for (const Row& row : first_rows(CsvRows(lines, separator))) {
      if (row[0].starts_with('#') && count_filled(row) < 2) continue;
      ++rows;
      const bool padding = separator != ',' && (row[0].ends_with(',') || row[0].ends_with(';'));
      if (row.flaw != nullptr || padding || row.cells.size() < 2) continue;
      const Index figures = std::count_if(row.cells.begin(), row.cells.end(), [](const Cell& cell) {
        return !cell.raw.empty() && is_digit(cell.raw.back()) &&
               std::all_of(cell.raw.begin(), cell.raw.end(),
                           [](char c) { return (c >= '+' && c <= '9') || (c | 32) == 'e'; });
      });
      if (count_filled(row) >= 2) score += figures > 0 ? 4 : 1;
      numbers += figures;
      if (++counts[row.cells.size()] >= alike) alike = counts[cells = row.cells.size()];
    }
  }

  bool regular() const { return 3 * alike >= 2 * rows && alike > 0; }
};

/// Tab, semicolon or bar if they split most rows about as well as the comma, which may be a decimal mark.
/// Spaces are common inside cells, so they count only where they make a better table.
inline char find_separator(const Lines& lines) {
  char separator = ',';
  Split best(lines, separator);
  const std::string_view start = lines.rest.substr(0, std::size_t{1} << 22U);
  for (const char other : {'|', ';', '\t'}) {
    if (start.find(other) == npos) continue;
    const Split split(lines, other);
    const bool close = other == '|' ? split.score > best.score : 2 * split.score > best.score;
    if (close && (split.regular() || !best.regular())) best = split, separator = other;
  }
  if (start.find(' ') == npos && separator != '\t') return separator;
  const Split spaces(lines, ' ');
  const bool table = 2 * spaces.alike >= spaces.rows && (spaces.numbers > 0 || spaces.cells > 2);
  const bool figures = 2 * spaces.numbers >= spaces.alike * spaces.cells;
  const bool better = spaces.numbers > best.numbers || (separator == '\t' && spaces.alike > best.alike);
  return table && (2 * best.alike < spaces.alike || (figures && better && spaces.alike >= best.alike))
             ? ' '
             : separator;
}

struct Preview {
  Lines lines;
  char separator;
  List<Row> rows;
  /// The most common number of cells in a row of data, and how many of them are ever filled.
  Index cells = 0;
  Index width = 0;
  /// The columns in which the later rows hold more numbers than words.
  List<char> numeric;

  /// `given` is the user's separator, or 0.
  Preview(std::string_view text, char given) : lines{text}, separator(given) {
    Lines after = lines;
    if (std::string_view first; after.next(first)) {  // Excel's hint
      if (first.starts_with('"') && first.size() == 7) first = first.substr(1, 5);
      if (folded(first.substr(0, 4)) == "sep=" && first.size() <= 5) {
        lines = after;
        if (separator == 0 && first.size() == 5 && first[4] != '"') separator = first[4];
      }
    }
    if (separator == 0) separator = find_separator(lines);
    rows = first_rows(reader());
    if (!rows.empty()) measure();
  }

  CsvRows reader() const { return {lines, separator}; }
  bool is_numeric(Index column) const { return column < numeric.size() && numeric[column] != 0; }

 private:
  void measure() {
    std::map<Index, Index> counts;
    const Index later = rows.size() / 2;  // titles and headers can hold numbers too
    const bool numbers = std::any_of(rows.begin() + later, rows.end(), has_number);
    for (const Row& row : rows) {
      if ((!numbers || has_number(row)) && ++counts[row.cells.size()] >= counts[cells])
        cells = row.cells.size();
    }
    List<Index> lead(cells, 0);
    for (Index i = later; i < rows.size(); ++i) {
      const Row& row = rows[i];
      if (row.cells.size() == cells) width = std::max(width, row.width);
      for (Index j = 0; j < std::min(row.width, cells); ++j)
        lead[j] += is_number(row[j]) ? 1 : means_missing(row[j]) ? 0 : -1;
    }
    if (width == 0) width = cells;
    for (Index j = 0; j < width; ++j) numeric.push_back(static_cast<char>(lead[j] > 0));
  }
};

}  // namespace lvq::io::detail
