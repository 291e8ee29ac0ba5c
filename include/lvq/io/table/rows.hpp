#pragma once

// Cuts text into rows and cells as RFC 4180 does, with any line end and with padding around cells.

#include <bit>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

#include "lvq/io/number.hpp"

namespace lvq::io::detail {

inline constexpr Index max_columns = Index{1} << 20U;

struct Cell {
  /// Without padding and outer quotes; inner quotes are still doubled.
  std::string_view raw = {};
  bool quoted = false;

  std::string text() const {
    if (!quoted || (raw.find('"') == npos && raw.find('\r') == npos)) return std::string(raw);
    std::string result;
    for (std::size_t i = 0; i < raw.size(); ++i) {
      if (raw[i] == '"' || (raw[i] == '\r' && raw.substr(i).starts_with("\r\n"))) ++i;
      result += raw[i];
    }
    return result;
  }
};

struct Row {
  List<Cell> cells;
  /// As written, without the line end.
  std::string_view text;
  Index line = 0;
  /// The number of cells up to the last one that is not blank.
  Index width = 0;
  /// What is wrong with the last cell, or null. It is not thrown, since a title need not be CSV.
  const char* flaw = nullptr;

  std::string_view operator[](Index j) const { return j < cells.size() ? cells[j].raw : std::string_view(); }
};

/// A position in a table's text. A space as the separator stands for any run of spaces and tabs.
class CsvRows {
 public:
  CsvRows(Lines lines, char separator)
      : at_(lines.rest.data()),
        end_(at_ + lines.rest.size()),
        line_(lines.number + 1),
        separator_(separator) {}

  const char* position() const { return at_; }
  Index line() const { return line_; }

  /// Reads the next row that is not blank.
  bool next(Row& row) {
    while (at_ != end_) {
      const char* const start = at_;
      row.cells.clear();
      row.line = line_;
      row.width = 0;
      do {
        row.flaw = read_cell(row.cells.emplace_back());
        if (row.cells.size() > max_columns) row.flaw = "a table can have at most 1048576 columns";
        if (!row.cells.back().raw.empty()) row.width = row.cells.size();
      } while (row.flaw == nullptr && next_cell());
      row.text = {start, at_};
      next_line();
      if (row.width > 0 || row.flaw != nullptr) return true;
    }
    return false;
  }

  /// Returns what is wrong with the cell, or null.
  [[gnu::always_inline]] const char* read_cell(Cell& cell) {
    skip_padding();
    if (at_ != end_ && *at_ == '"') return read_quoted(cell);
    const char* const first = at_;
    for (at_ = find_stop(at_, separator_); at_ != end_ && !ends_cell(*at_);)
      at_ = find_stop(at_ + 1, separator_);
    cell = {trim({first, at_}), false};
    return nullptr;
  }

  /// Reads the cell only if it is a bare number, which may be NaN or infinite. It finds the cell's end as it
  /// goes.
  [[gnu::always_inline]] bool read_number(char mark, double& value) {
    // The sign is taken without a branch, which would be mispredicted for every other number.
    const bool negative = at_ != end_ && *at_ == '-';
    const char* const first = at_ + Index{negative};
    // Tables of counts have the most cells per byte, and for them the general parser costs more than the
    // digits.
    const char* last = first;
    int count = 0;
    for (; last != end_ && last - first < 9 && is_digit(*last); ++last) count = 10 * count + (*last - '0');
    value = count;
    if (last != end_ && !ends_cell(*last) && *first != '-') last = scan_number(first, end_, mark, value);
    value = std::bit_cast<double>(std::bit_cast<std::uint64_t>(value) | std::uint64_t{negative} << 63U);
    if (last == first || (last != end_ && !ends_cell(*last))) return false;
    at_ = last;
    return true;
  }

  /// After a cell: passes the separator, or returns false at the row's end.
  [[gnu::always_inline]] bool next_cell() {
    if (separator_ == ' ') skip_padding();
    if (at_ == end_ || is_line_end(*at_)) return false;
    if (separator_ != ' ') ++at_;
    return true;
  }

  void next_line() {
    while (at_ != end_ && !is_line_end(*at_)) ++at_;
    if (at_ != end_) pass_line_end();
  }

  /// Passes the line if it is this text, which must hold no line end.
  bool pass(std::string_view line) {
    const std::string_view rest(at_, end_);
    if (line.empty() || *at_ != line.front() || !rest.starts_with(line)) return false;
    if (rest.size() > line.size() && !is_line_end(rest[line.size()])) return false;
    next_line();
    return true;
  }

 private:
  /// The first byte that is `stop` or below 14, as tabs and line ends are.
  [[gnu::always_inline]] const char* find_stop(const char* at, char stop) const {
#if defined(__SSE2__)
    const auto found_in = [stop](const char* sixteen) {
      const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(sixteen));
      const __m128i low = _mm_cmpeq_epi8(_mm_min_epu8(bytes, _mm_set1_epi8(13)), bytes);
      return static_cast<unsigned>(
          _mm_movemask_epi8(_mm_or_si128(low, _mm_cmpeq_epi8(bytes, _mm_set1_epi8(stop)))));
    };
    for (; end_ - at >= 32; at += 32) {
      if (const unsigned found = found_in(at) | found_in(at + 16) << 16U; found != 0)
        return at + std::countr_zero(found);
    }
#endif
    while (at != end_ && *at != stop && static_cast<unsigned char>(*at) >= 14) ++at;
    return at;
  }

  [[gnu::always_inline]] const char* read_quoted(Cell& cell) {
    const CsvRows start = *this;
    const char* flaw = "the quote that opens this cell is never closed";
    for (++at_; (at_ = find_stop(at_, '"')) != end_;) {
      if (is_line_end(*at_)) {
        pass_line_end();
      } else if (*at_++ == '"' && (at_ == end_ || *at_ != '"')) {
        cell = {trim({start.at_ + 1, at_ - 1}), true};
        if (separator_ != ' ') skip_padding();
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

  bool ends_cell(char c) const {
    return c == separator_ || is_line_end(c) || (c == '\t' && separator_ == ' ');
  }

  void skip_padding() {
    while (at_ != end_ && (*at_ == ' ' || (*at_ == '\t' && separator_ != '\t'))) ++at_;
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
