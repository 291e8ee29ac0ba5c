#pragma once

// Turns the feature columns that were read as text into cells of the matrix: numbers, gaps and levels.

#include "lvq/io/table/columns.hpp"
#include "lvq/io/table/decimal_mark.hpp"
#include "lvq/io/table/levels.hpp"

namespace lvq::io::detail {

/// A cell of a column of numbers that is none.
struct OddCell {
  Index row, column;
  std::string text, why;
};

template <class T>
struct Feature {
  List<T> of_word;  ///< the matrix's cell for each of the column's words
  std::vector<std::string> levels;
  Rounding rounding;
  List<OddCell> odd;  ///< the first few
  Index odd_cells = 0;

  /// `known` are the levels of training.
  void read_categories(Table& table, Index column, const std::vector<std::string>& known) {
    const Levels found(table.words(column), known, table.declared(column) == Kind::category);
    require<DataError>(found.names.size() < most_levels, table.place(0, column), ": the column has ",
                       found.names.size(), " levels, which is too many; `ignore` it");
    for (const int position : found.of_word) of_word.push_back(position < 0 ? gap<T>() : level<T>(position));
    levels = found.names;
  }

  void read_numbers(Table& table, Index column, const DecimalMark& usual) {
    const DecimalMark mark = usual.for_column(table, column);
    for (const Word& word : table.words(column).distinct) {
      const std::string_view text = word.cell.raw;
      const std::optional<double> value = to_number(text, mark.mark());
      const bool usable = value && fits<T>(*value);
      of_word.push_back(usable ? rounding.round<T>(*value) : gap<T>());
      if (usable || means_missing(text) || text == "None") continue;
      odd_cells += word.count;
      if (odd.size() < 5) odd.push_back({word.first, column, shown(text), mark.why_not(text)});
    }
  }
};

/// Throws if any column has odd cells, and names the first of them in the file.
template <class T>
void refuse_odd_cells(const Table& table, const List<Feature<T>>& features, bool training) {
  List<const OddCell*> odd;
  Index total = 0;
  for (const Feature<T>& feature : features) {
    for (const OddCell& cell : feature.odd) odd.push_back(&cell);
    total += feature.odd_cells;
  }
  if (odd.empty()) return;
  std::sort(odd.begin(), odd.end(), [](const OddCell* a, const OddCell* b) {
    return std::tie(a->row, a->column) < std::tie(b->row, b->column);
  });
  std::string others;
  for (Index k = 1; k < std::min<Index>(odd.size(), 5); ++k) {
    others += concat(k == 1 ? concat("; ", total, " cells are odd, also ") : ", ", odd[k]->text, " (",
                     table.header.line_name(table.line(odd[k]->row)), ", ",
                     table.header.quoted(odd[k]->column), ')');
  }
  fail<DataError>(table.place(odd[0]->row, odd[0]->column), ": ", odd[0]->why, others,
                  "; mend or empty such cells",
                  training ? ", or name the column in `ignore` or `categorical`" : "");
}

}  // namespace lvq::io::detail
