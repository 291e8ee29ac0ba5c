#pragma once

// Since 1,234 may be a thousand and more, either the separator's custom or some other number must show which
// mark is the decimal one.

#include "lvq/io/table/table.hpp"

namespace lvq::io::detail {

class DecimalMark {
 public:
  /// `given` is the user's choice, or 0; else the first rows of these columns of numbers decide.
  DecimalMark(char given, const Table& table, const List<Index>& columns)
      : mark_(given != 0                       ? given
              : table.preview.separator == ';' ? ','
                                               : '.') {
    if (given != 0) reason_ = "that was asked for";
    const char customary = mark_;
    for (const Row& row : table.first_rows()) {
      for (Index k = 0; k < columns.size() && (reason_.empty() || mark_ != customary); ++k) {
        const std::string_view text = row[columns[k]];
        const char mark = mark_in(text);
        if (mark == customary || (mark != 0 && reason_.empty() && !could_be_thousands(text)))
          settle(mark, text, table.header.line_name(row.line));
      }
    }
  }

  char mark() const { return mark_; }

  /// The mark for a column of text. If the first rows showed none, its own numbers may.
  DecimalMark for_column(Table& table, Index column) const {
    DecimalMark own = *this;
    const Word* doubtful = nullptr;
    for (const Word& word : table.words(column).distinct) {
      const std::string_view text = word.cell.raw;
      const char mark = own.reason_.empty() ? mark_in(text) : '\0';
      if (mark == 0) continue;
      if (mark == mark_ || !could_be_thousands(text))
        own.settle(mark, text, table.header.line_name(table.line(word.first)));
      if (doubtful == nullptr) doubtful = &word;
    }
    if (doubtful == nullptr || !own.reason_.empty()) return own;
    fail<DataError>(
        table.place(doubtful->first, column), ": ", shown(doubtful->cell.raw),
        " may have a decimal mark or a thousands separator; set `decimal`, or remove the separators");
  }

  /// Why the text is no usable number.
  std::string why_not(std::string_view text) const {
    if (const auto value = to_number(text, mark_)) return why_too_large(*value);
    if (!is_number(text)) return why_no_number(text);
    return concat(shown(text), " does not have the decimal mark '", mark_, "' ", reason_,
                  " (thousands separators are not read)");
  }

 private:
  /// 0 unless the text is a number that has one.
  static char mark_in(std::string_view text) {
    const std::size_t at = text.find_first_of(".,");
    return at != npos && is_number(text) ? text[at] : '\0';
  }

  static bool could_be_thousands(std::string_view number) {
    number.remove_prefix(number.find_first_of("0123456789.,"));
    const std::string_view before = take_until(number, ".,");
    return !before.empty() && before.size() <= 3 && before.front() != '0' && number.size() == 3 &&
           std::all_of(number.begin(), number.end(), is_digit);
  }

  void settle(char mark, std::string_view example, const std::string& line) {
    mark_ = mark;
    reason_ = concat("of ", shown(example), " in ", line);
  }

  char mark_;
  std::string reason_;  ///< empty while the mark is only the customary one
};

}  // namespace lvq::io::detail
