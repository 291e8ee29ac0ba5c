#pragma once

// A data frame goes through the library's reader of tables, as a workbook does, so that identifiers, groups,
// levels, gaps and names follow the rules of a CSV file. Columns of plain numbers are never turned into text.

#include <charconv>

#include "lvq/io/formats/csv.hpp"
#include "lvq/io/formats/rewritten.hpp"

namespace binding {

using lvq::Index;
using lvq::List;

struct FrameColumn {
  std::string name;
  lvq::io::detail::Kind declared = lvq::io::detail::Kind::unknown;
  const double* numbers = nullptr;  ///< `stride` apart; null for text
  Index stride = 1;
  const int* codes = nullptr;  ///< positions in `words`, or -1 for a gap
  List<std::string> words = {};
};

/// The last column holds the labels' codes.
class FrameReader {
 public:
  /// `schema` is null in training.
  FrameReader(List<FrameColumn> columns, Index rows, lvq::io::ReadOptions options,
              const lvq::io::Schema* schema)
      : columns_(std::move(columns)),
        rows_(rows),
        options_(std::move(options)),
        schema_(schema),
        plain_(columns_.size(), false) {
    options_.separator = ',';
    options_.decimal = '.';
    options_.label_column = columns_.back().name;
    find_plain_columns();
  }

  /// Sets `sources` to the frame's column for each feature.
  template <class T>
  lvq::Dataset<T> read(List<Index>& sources) const {
    const bool all_plain = std::count(plain_.begin(), plain_.end(), true) + 1 == plain_.size();
    lvq::Dataset<double> found = parse(all_plain ? 1 : rows_, sources);
    lvq::Dataset<T> data;
    static_cast<lvq::DataFacts&>(data) = found;
    data.identifiers = std::move(found.identifiers);
    data.remarks = std::move(found.remarks);
    data.x.resize(rows_, sources.size());
    List<lvq::io::detail::Rounding> rounding(sources.size());
    for (Index first = 0; first < rows_; first += 256) {  // a frame lies column by column
      for (Index f = 0; f < sources.size(); ++f) {
        const FrameColumn& column = columns_[sources[f]];
        const bool plain = plain_[sources[f]];
        for (Index i = first; i < std::min(first + 256, rows_); ++i) {
          const double value = plain ? column.numbers[i * column.stride] : found.x(i, f);
          if (std::isnan(value)) {
            data.x(i, f) = plain ? lvq::gap<T>() : static_cast<T>(value);
            continue;
          }
          lvq::require<lvq::DataError>(lvq::io::detail::fits<T>(value), "X, row ", i, ", column '",
                                       column.name, "': ", value, " is infinite or too large");
          data.x(i, f) = rounding[f].template round<T>(value);
        }
      }
    }
    for (Index f = 0; f < sources.size() && schema_ == nullptr; ++f) {
      if (rounding[f].harmful())
        lvq::detail::fail<lvq::DataError>("X, column '", columns_[sources[f]].name, "': ", rounding[f].why(),
                                          ", or set dtype='float64'");
    }
    return data;
  }

  /// The reader counts lines of text from 1, with the header; a frame counts rows from 0.
  static constexpr std::string_view unit = "\x1f";
  static std::string with_rows(std::string message) {
    for (std::size_t at = 0; (at = message.find(unit, at)) != std::string::npos;) {
      Index line = 0;
      const char* const end = message.data() + message.size();
      const char* const last =
          std::from_chars(std::min<const char*>(message.data() + at + 2, end), end, line).ptr;
      message.replace(at, static_cast<std::size_t>(last - message.data()) - at,
                      line < 2 ? "header" : lvq::detail::concat("row ", line - 2));
    }
    return message;
  }

 private:
  /// Those that the reader would take as numbers after seeing the first rows, whatever follows.
  void find_plain_columns() {
    using namespace lvq::io::detail;
    const Index head = std::min<Index>(rows_, 32);
    const RewrittenTable text = as_text(head);
    Table table(text.view(), options_, schema_);
    Columns roles(table.header, options_, schema_);
    const Plan plan(table, roles, true, schema_ != nullptr ? &schema_->levels : nullptr);
    for (const Index j : plan.numbers) plain_[j] = columns_[j].numbers != nullptr;
    if (!plain_[0] || schema_ != nullptr) return;
    std::set<double> whole;  // only all rows tell whether the first column is a shuffled running number
    for (Index i = 0; i < head; ++i) {
      if (const double value = columns_[0].numbers[i * columns_[0].stride]; value == std::floor(value))
        whole.insert(value);
    }
    plain_[0] = std::ssize(whole) < head;
  }

  lvq::Dataset<double> parse(Index rows, List<Index>& sources) const {
    using namespace lvq::io::detail;
    const RewrittenTable text = as_text(rows);
    Table table(text.view(), options_, schema_);
    lvq::Dataset<double> found = TableReader<double>(table, options_, schema_).read();
    lvq::require<lvq::DataError>(found.x.rows() == rows, "X has a row that repeats the names of its columns");
    for (const std::string& name : found.feature_names) {
      const List<Index> named = table.header.find_all(name);
      sources.push_back(named.at(0));
    }
    return found;
  }

  lvq::io::detail::RewrittenTable as_text(Index rows) const {
    lvq::io::detail::RewrittenTable table = {{}, "X", unit.data()};
    for (const FrameColumn& column : columns_) {
      lvq::io::detail::append_cell(table.text, column.name);
      table.text += &column == &columns_.back() ? '\n' : ',';
      table.declared.push_back(column.declared);
    }
    for (Index i = 0; i < rows; ++i) {
      for (Index j = 0; j < columns_.size(); ++j) {
        const FrameColumn& column = columns_[j];
        if (plain_[j]) {
          table.text += '0';
        } else if (column.numbers != nullptr) {
          append_number(table.text, column.numbers[i * column.stride]);
        } else if (column.codes[i] >= 0) {
          lvq::io::detail::append_cell(table.text, column.words[column.codes[i]]);
        }
        table.text += j + 1 == columns_.size() ? '\n' : ',';
      }
    }
    return table;
  }

  static void append_number(std::string& text, double value) {
    if (std::isnan(value)) return;
    char digits[32];
    const bool whole = value == std::floor(value) && std::abs(value) < 0x1p63;
    text.append(digits, whole ? std::to_chars(digits, digits + 32, static_cast<long long>(value)).ptr
                              : std::to_chars(digits, digits + 32, value).ptr);
  }

  List<FrameColumn> columns_;
  Index rows_;
  lvq::io::ReadOptions options_;
  const lvq::io::Schema* schema_;
  List<bool> plain_;
};

}  // namespace binding
