#pragma once

// A table's text, taken apart: its header, its rows, and the cells of those columns that are needed as text.
// Workbooks and ARFF files are rewritten as CSV and come through here too, so all follow the same rules.

#include <span>

#include "lvq/io/table/body.hpp"
#include "lvq/io/table/words.hpp"

namespace lvq::io::detail {

/// What a column holds.
enum class Kind { unknown, number, category, date, free_text, odd };

struct TableText {
  std::string_view text;
  std::string_view name;
  const char* unit = "line";
  List<Kind> declared = {};  ///< by column, if the format has types
};

class Table {
 public:
  const TableText source;
  const Preview preview;
  const TableStart start;
  const Header header;

  Table(const TableText& text, const ReadOptions& options, const Schema* schema)
      : source(text),
        preview(utf8_text(text.text, text.name), options.separator),
        start(find_start(options, schema)),
        header(preview, start, text.name, text.unit),
        body_(body_text(), preview.separator, header, required_cells(), header_text()),
        cells_(header.size()),
        words_(header.size()) {}
  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;

  Index columns() const { return header.size(); }
  Kind declared(Index column) const {
    return column < source.declared.size() ? source.declared[column] : Kind::unknown;
  }

  /// The first rows of data, which tell how a column is best read but decide nothing.
  std::span<const Row> first_rows() const {
    return {preview.rows.data() + start.row + Index{start.header}, preview.rows.data() + preview.rows.size()};
  }

  bool starts_blank(Index column) const {
    return std::all_of(first_rows().begin(), first_rows().end(),
                       [column](const Row& row) { return row[column].empty(); });
  }

  /// At least the number of rows. A row has a place below it.
  Index places() const { return body_.lines.size(); }

  void want_text(ColumnPass& pass, Index column) {
    cells_[column].reset(new std::uint64_t[static_cast<std::size_t>(places())]);
    pass.cells = cells_[column].get();
    platform::prefer_large_pages(pass.cells, 8 * static_cast<std::size_t>(places()));
  }

  /// The first pass over all rows. A row of separators alone is a sample only if `every_row` is set and data
  /// follow.
  template <class T>
  void read(List<ColumnPass>& passes, View<T> x, char mark, bool every_row) {
    body_.read(passes, x, mark);
    Index last = places();
    while (last > 0 && body_.lines[last - 1] <= 0) --last;
    reserve_large(places_, last);
    for (Index place = 0; place < last; ++place) {
      if (body_.lines[place] > 0 || (body_.lines[place] < 0 && every_row)) places_.push_back(place);
    }
    require<DataError>(last > 0, header.place(), ": there are no rows of data below this header");
  }

  /// Another pass, if any of these columns was not read as text.
  void read_text(const List<Index>& wanted) {
    List<ColumnPass> passes;
    for (const Index j : wanted) {
      if (has_text(j)) continue;
      passes.resize(columns());
      want_text(passes[j], j);
    }
    if (!passes.empty()) body_.read(passes, View<float>(), '.');
  }

  Index rows() const { return places_.size(); }
  Index place_of(Index row) const { return places_[row]; }
  Index line(Index row) const { return std::abs(body_.lines[places_[row]]); }
  std::string place(Index row, Index column) const { return header.place(line(row), column); }
  Index repeated_headers() const { return body_.repeated_headers; }

  bool has_text(Index column) const { return cells_[column] != nullptr; }
  /// Gives the column's Cell in a row. It holds all that it needs by value, for the loops over all rows.
  auto cells(Index column) const {
    return [text = body_.text(), packed = cells_[column].get(), places = places_.data()](Index row) {
      return Body::cell(text, packed[places[row]]);
    };
  }
  Cell cell(Index row, Index column) const { return cells(column)(row); }

  /// Threads may ask for different columns at once.
  const Words& words(Index column) {
    if (words_[column].distinct.empty()) words_[column] = collect_words(rows(), cells(column), text_end());
    return words_[column];
  }

  const char* text_end() const { return source.text.data() + source.text.size(); }

  /// Forgets the rows whose label is -1.
  void keep_rows(const std::vector<int>& y) {
    Index kept = 0;
    for (Index i = 0; i < rows(); ++i) {
      if (y.data()[i] >= 0) places_[kept++] = places_[i];
    }
    places_.resize(kept);
    words_ = List<Words>(columns());
  }

 private:
  TableStart find_start(const ReadOptions& options, const Schema* schema) const {
    require<DataError>(!preview.rows.empty(), source.name, " is empty");
    require<DataError>(preview.cells <= max_columns, source.name, ": a table can have at most ", max_columns,
                       " columns");
    if (!source.declared.empty()) return {0, true};
    return StartFinder(preview, source.name, options, schema).find();
  }

  Lines body_text() const {
    const Row& row = preview.rows[start.row];
    const char* const end = text_end();
    CsvRows reader({{row.text.data(), end}, row.line - 1}, preview.separator);
    if (Row skipped; start.header) reader.next(skipped);
    return {{reader.position(), end}, reader.line() - 1};
  }

  /// Nameless, empty columns at the end may be left off.
  Index required_cells() const {
    Index count = header.size();
    while (count > 1 && header[count - 1].empty() && starts_blank(count - 1)) --count;
    return count;
  }

  /// Files that were joined repeat their header. One of numbers, or of a single word, could be a sample.
  std::string_view header_text() const {
    const Row& row = preview.rows[start.row];
    const bool distinct =
        start.header && row.width > 1 && !has_number(row) && row.text.find_first_of("\r\n") == npos;
    return distinct ? row.text : "";
  }

  Body body_;
  List<std::unique_ptr<std::uint64_t[]>> cells_;
  List<Words> words_;
  List<Index> places_;
};

}  // namespace lvq::io::detail
