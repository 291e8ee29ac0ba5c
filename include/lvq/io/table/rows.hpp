#pragma once

#include "lvq/io/text.hpp"

namespace lvq::io::detail {

inline constexpr Index max_columns = Index{1} << 20U;

struct Cell {
  /// Without padding and outer quotes; inner quotes are still doubled.
  std::string_view raw = {};
  bool quoted = false;

  std::string text() const {
    if (!quoted) return std::string(raw);
    std::string result;
    for (std::size_t i = 0; i < raw.size(); ++i) {
      if (raw[i] == '"' || raw.substr(i).starts_with("\r\n")) ++i;
      result += raw[i];
    }
    return result;
  }
};

struct Row {
  List<Cell> cells;
  Index line = 0;
  /// The number of cells up to the last one that is not blank.
  Index width = 0;
  /// What is wrong with the last cell, or null. It is not thrown, since a title need not be CSV.
  const char* flaw = nullptr;

  std::string_view operator[](Index j) const { return j < cells.size() ? cells[j].raw : std::string_view(); }
};

/// Splits text into rows as RFC 4180 does, with any line end and with padding around cells.
class CsvRows {
 public:
  CsvRows(Lines lines, char separator)
      : at_(lines.rest.data()),
        end_(at_ + lines.rest.size()),
        line_(lines.number + 1),
        separator_(separator) {}

  /// Reads the next row that is not blank.
  bool next(Row& row) {
    while (at_ != end_) {
      row.cells.clear();
      row.line = line_;
      row.width = 0;
      row.flaw = nullptr;
      while (read_cell(row) && at_ != end_ && *at_ == separator_) ++at_;
      at_ = std::find_if(at_, end_, is_line_end);
      if (at_ != end_) pass_line_end();
      if (row.width > 0 || row.flaw != nullptr) return true;
    }
    return false;
  }

 private:
  bool read_cell(Row& row) {
    skip_padding();
    Cell& cell = row.cells.emplace_back();
    if (at_ != end_ && *at_ == '"') {
      row.flaw = read_quoted(cell);
    } else {
      const char* const first = at_;
      const char* last = first;
      while (last != end_ && !ends_cell(*last)) ++last;
      cell.raw = trim({first, last});
      at_ = last;
    }
    if (row.cells.size() > max_columns) row.flaw = "a table can have at most 1048576 columns";
    if (!cell.raw.empty()) row.width = row.cells.size();
    return row.flaw == nullptr;
  }

  const char* read_quoted(Cell& cell) {
    const CsvRows start = *this;
    const char* flaw = "the quote that opens this cell is never closed";
    for (++at_; at_ != end_;) {
      if (is_line_end(*at_)) {
        pass_line_end();
      } else if (*at_++ == '"' && (at_ == end_ || *at_ != '"')) {
        cell = {trim({start.at_ + 1, at_ - 1}), true};
        skip_padding();
        if (at_ == end_ || ends_cell(*at_)) return nullptr;
        flaw = "text follows the closing quote; a quote inside quotes must be doubled";
        break;
      } else if (at_[-1] == '"') {
        ++at_;
      }
    }
    *this = start;  // so that the flaw costs one line, not all up to some later quote
    cell = {{at_, std::find_if(at_, end_, is_line_end)}, false};
    return flaw;
  }

  bool ends_cell(char c) const { return c == separator_ || is_line_end(c); }

  void skip_padding() {
    while (at_ != end_ && (*at_ == ' ' || *at_ == '\t') && *at_ != separator_) ++at_;
  }

  void pass_line_end() {
    if (*at_++ == '\r' && at_ != end_ && *at_ == '\n') ++at_;
    ++line_;
  }

  const char* at_;
  const char* end_;
  Index line_;
  char separator_;
};

}  // namespace lvq::io::detail
