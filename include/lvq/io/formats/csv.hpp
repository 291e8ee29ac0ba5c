#pragma once

#include "lvq/io/rounding.hpp"
#include "lvq/io/table/columns.hpp"

namespace lvq::io {
namespace detail {

/// Gives a table's samples one by one, in double precision.
class TableReader {
 public:
  TableReader(std::string_view text, std::string_view name, const ReadOptions& options, const Schema* schema)
      : table_(preview(text, name, options)),
        start_(StartFinder(table_, name, options, schema).find()),
        header_(table_, start_, name),
        columns_(header_, body(), options, schema),
        reader_(table_.reader()),
        mark_(options.decimal, table_.separator),
        labels_(schema, [this](Index line) { return header_.place(line, columns_.label); }) {
    for (Index i = 0; i < first_data_row(); ++i) reader_.next(row_);
  }
  TableReader(const TableReader&) = delete;
  TableReader& operator=(const TableReader&) = delete;

  Index features() const { return columns_.features.size(); }

  /// At least the number of samples: each takes a line, and a byte per feature.
  Index capacity() const {
    const std::string_view text = table_.lines.rest;
    Index lines = 1;
    for (const char end : {'\n', '\r'}) {
      for (std::size_t at = text.find(end); at != npos; at = text.find(end, at + 1)) ++lines;
    }
    return std::min(lines, std::ssize(text) / features() + 1);
  }

  bool next() {
    if (!reader_.next(row_)) return false;
    require_shape(row_);
    for (const Index j : columns_.blank) {
      if (!row_[j].empty())
        fail<DataError>(header_.place(row_.line, j), ": ", shown(row_[j]),
                        " is in an otherwise empty column");
    }
    if (columns_.label >= 0) labels_.add(row_.cells[columns_.label].text(), row_.line);
    return true;
  }

  double value(Index feature) {
    const Index j = columns_.features[feature];
    if (const int count = to_small_count(row_.cells[j].raw); count >= 0) return count;
    const std::optional<double> number = mark_.read(row_.cells[j].raw, row_.line, j);
    if (!number) refuse_cell(feature);
    return *number;
  }

  [[noreturn]] void refuse(Index feature, const std::string& cause) const {
    fail<DataError>(header_.place(row_.line, columns_.features[feature]), ": ", cause);
  }

  [[noreturn]] void refuse_column(Index feature, const std::string& cause) const {
    fail<DataError>(header_.place(table_.rows[start_.row].line, columns_.features[feature]), ": ", cause);
  }

  std::vector<std::string> feature_names() const {
    std::vector<std::string> names;
    if (!header_.present()) return names;
    for (const Index j : columns_.features) names.push_back(header_[j]);
    return names;
  }

  std::string label_column() const {
    if (columns_.label < 0) return {};
    return header_[columns_.label].empty() ? std::to_string(columns_.label + 1) : header_[columns_.label];
  }

  /// The checks that need all rows.
  void finish(std::vector<int>& y, std::vector<std::string>& class_names) {
    if (const auto* doubt = mark_.doubt()) {
      fail<DataError>(
          header_.place(doubt->line, doubt->column), ": ", shown(doubt->text),
          " may have a decimal mark or a thousands separator; set the decimal option, or remove the "
          "separators");
    }
    labels_.finish(y, class_names);
    if (columns_.label_by_default && are_measurements(class_names, std::ssize(y))) {
      fail<DataError>(header_.place(table_.rows[start_.row].line, columns_.label), ": the last column holds ",
                      class_names.size(),
                      " different numbers, more like measurements than classes; name the label column");
    }
  }

 private:
  [[noreturn, gnu::cold]] void refuse_cell(Index feature) const {
    const Index j = columns_.features[feature];
    refuse(feature,
           mark_.why_not(row_[j]) + (table_.is_numeric(j) ? "" : "; ignore the column if it is no feature"));
  }

  static Preview preview(std::string_view text, std::string_view name, const ReadOptions& options) {
    require<DataError>(options.decimal == 0 || options.decimal == '.' || options.decimal == ',',
                       "the decimal mark must be '.' or ','");
    require<DataError>(options.separator != '"' && !is_line_end(options.separator),
                       "the separator cannot be a quote or a line end");
    Preview table(utf8_text(text, name), options.separator);
    require<DataError>(!table.rows.empty(), name, " is empty");
    return table;
  }

  static bool are_measurements(const std::vector<std::string>& labels, Index samples) {
    Index fractions = 0;
    for (const std::string& label : labels) {
      const std::optional<double> number = to_number_any_mark(label);
      if (!number) return false;
      fractions += Index{*number != std::floor(*number)};
    }
    return fractions > 8 || std::ssize(labels) > std::max<Index>(20, 2 * samples / 3);
  }

  Index first_data_row() const { return start_.row + Index{start_.header}; }

  /// The preview's data. A ragged row is reported now, before it causes a stranger complaint about columns.
  List<Row> body() const {
    List<Row> rows;
    rows.assign(table_.rows.begin() + first_data_row(), table_.rows.end());
    require<DataError>(!rows.empty(), header_.place(), ": there are no rows of data below this header");
    for (const Row& row : rows) require_shape(row);
    return rows;
  }

  void require_shape(const Row& row) const {
    if (row.flaw != nullptr) fail<DataError>(header_.place(row.line, row.cells.size() - 1), ": ", row.flaw);
    if (row.cells.size() >= header_.size() && row.width <= header_.size()) return;
    const Index count = row.width > header_.size() ? row.width : row.cells.size();
    fail<DataError>(header_.place(row.line, std::min(count, header_.size())), ": the row has ", count,
                    count == 1 ? " cell" : " cells", ", but ",
                    header_.present() ? "the header has " : "most rows have ", header_.size());
  }

  Preview table_;
  TableStart start_;
  Header header_;
  Columns columns_;
  CsvRows reader_;
  DecimalMark mark_;
  Labels labels_;
  Row row_;
};

}  // namespace detail

/// A table in memory; `name` is for messages. With a schema it is read for prediction.
/// If options.labels is set, no column is taken for the labels; read_dataset adds them.
template <class T>
Dataset<T> parse_table(std::string_view text, std::string_view name, const ReadOptions& options = {},
                       const Schema* schema = nullptr) {
  detail::TableReader table(text, name, options, schema);
  const Index features = table.features();
  List<detail::Rounding> rounding(features);
  Dataset<T> data;
  data.x.resize(table.capacity(), features);
  Index rows = 0;
  for (; table.next(); ++rows) {
    for (Index j = 0; j < features; ++j) {
      const double value = table.value(j);
      if (!detail::fits<T>(value)) table.refuse(j, detail::why_too_large(value));
      data.x(rows, j) = rounding[j].round<T>(value);
    }
  }
  data.x.conservativeResize(rows, features);
  table.finish(data.y, data.class_names);
  for (Index j = 0; j < features && schema == nullptr; ++j) {
    if (rounding[j].harmful()) table.refuse_column(j, rounding[j].why());
  }
  data.feature_names = table.feature_names();
  data.label_column = table.label_column();
  return data;
}

}  // namespace lvq::io
