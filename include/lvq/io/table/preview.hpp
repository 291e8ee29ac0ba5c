#pragma once

#include <map>

#include "lvq/io/number.hpp"
#include "lvq/io/table/rows.hpp"

namespace lvq::io::detail {

inline bool is_number(std::string_view cell) { return to_number_any_mark(cell).has_value(); }

inline bool has_number(const Row& row) {
  return std::any_of(row.cells.begin(), row.cells.end(),
                     [](const Cell& cell) { return is_number(cell.raw); });
}

inline Index count_filled(const Row& row) {
  return std::count_if(row.cells.begin(), row.cells.end(),
                       [](const Cell& cell) { return !cell.raw.empty(); });
}

/// Up to 200 rows; fewer if they are very wide.
inline List<Row> first_rows(CsvRows reader) {
  List<Row> rows;
  Index cells = 0;
  for (Row row; rows.size() < (cells < 100000 ? 200 : 16) && reader.next(row);) {
    cells += row.cells.size();
    rows.push_back(row);
  }
  return rows;
}

/// Tab or semicolon if they split most rows about as well as the comma, which may be a decimal mark.
inline char find_separator(const Lines& lines) {
  const auto score = [&](char separator) {
    Index total = 0;
    for (const Row& row : first_rows(CsvRows(lines, separator))) {
      const bool padding = separator == '\t' && (row[0].ends_with(',') || row[0].ends_with(';'));
      if (row.flaw != nullptr || padding || count_filled(row) < 2) continue;
      const bool digits = std::any_of(row.cells.begin(), row.cells.end(), [](const Cell& cell) {
        return !cell.raw.empty() && is_digit(cell.raw.back()) &&
               cell.raw.find_first_not_of("+-0123456789.,eE") == npos;
      });
      total += digits ? 4 : 1;
    }
    return total;
  };
  const Index tab = score('\t');
  const Index semicolon = score(';');
  const Index best = std::max({tab, semicolon, score(',')});
  return 2 * tab > best ? '\t' : 2 * semicolon > best ? ';' : ',';
}

/// The start of a table, from which its layout is judged.
struct Preview {
  Lines lines;
  char separator;
  List<Row> rows;
  /// The most common width of the rows that hold a number.
  Index width = 0;
  /// The columns in which the later rows mostly hold numbers.
  List<char> numeric;

  /// `given` is the user's separator, or 0.
  Preview(std::string_view text, char given) : lines{text}, separator(given) {
    Lines after = lines;
    if (std::string_view first; after.next(first)) {  // Excel's hint
      if (first.starts_with('"') && first.size() == 7) first = first.substr(1, 5);
      if (folded(first.substr(0, 4)) == "sep=" && first.size() <= 5) {
        lines = after;
        if (separator == 0 && first.size() == 5) separator = first[4];
      }
    }
    if (separator == 0) separator = find_separator(lines);
    rows = first_rows(reader());
    measure();
  }

  CsvRows reader() const { return {lines, separator}; }
  bool is_numeric(Index column) const { return column < numeric.size() && numeric[column] != 0; }

  /// Whether the row has a number in every numeric column.
  bool complete(const Row& row) const {
    for (Index j = 0; j < width; ++j) {
      if (is_numeric(j) && !is_number(row[j])) return false;
    }
    return has_number(row);
  }

 private:
  void measure() {
    List<const Row*> body;
    for (const Row& row : rows) {
      if (has_number(row)) body.push_back(&row);
    }
    if (body.empty() && !rows.empty()) body.push_back(&rows.back());
    std::map<Index, Index> counts;
    for (const Row* row : body) {
      if (++counts[row->width] >= counts[width]) width = row->width;
    }
    body.erase(body.begin(), body.begin() + body.size() / 2);  // titles and headers can hold numbers too
    for (Index j = 0; j < width; ++j) {
      const auto numbers =
          std::count_if(body.begin(), body.end(), [j](const Row* row) { return is_number((*row)[j]); });
      numeric.push_back(static_cast<char>(2 * numbers > body.size()));
    }
  }
};

}  // namespace lvq::io::detail
