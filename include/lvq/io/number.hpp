#pragma once

#include <fast_float/fast_float.h>

#include <array>
#include <charconv>
#include <optional>

#include "lvq/core/finite.hpp"
#include "lvq/io/text.hpp"

namespace lvq::io::detail {

/// The whole text as a finite number with a decimal point.
inline std::optional<double> to_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  if (text.empty()) return {};
  double value = 0;
  const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !is_finite(value)) return {};
  return value;
}

/// The value of one to four digits, or -1. Tables of counts have the most cells per byte, and for them both
/// from_chars and returning an optional cost more than the digits do.
inline int to_small_count(std::string_view text) {
  if (text.empty() || text.size() > 4) return -1;
  int count = 0;
  for (const char c : text) count = is_digit(c) && count >= 0 ? 10 * count + (c - '0') : -1;
  return count;
}

/// As to_number, with a decimal point or comma.
inline std::optional<double> to_number_any_mark(std::string_view text) {
  const std::size_t comma = text.find(',');
  if (comma == npos) return to_number(text);
  if (comma + 1 == text.size()) return {};
  std::string copy(text);
  copy[comma] = '.';
  return to_number(copy);
}

/// The shortest text that reads back as the value, without an exponent.
inline std::string number_text(double value) {
  std::array<char, 400> text{};
  char* const first = text.data();
  return {first,
          std::to_chars(first, first + text.size(), value == 0 ? 0 : value, std::chars_format::fixed).ptr};
}

/// Whether this is what some program writes for a missing value.
inline bool means_missing(std::string_view text) {
  const std::string word = folded(text);
  const auto words = {"", "?", "-", ".", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "null", "none"};
  return std::find(words.begin(), words.end(), word) != words.end();
}

inline std::string why_no_number(std::string_view text) {
  if (text.empty()) return "the value is missing";
  if (means_missing(text)) return concat("the value is missing (", shown(text), ')');
  const bool grouped = is_digit(text.back()) && text.find_first_not_of("+-0123456789.,' ") == npos &&
                       text.find_first_of(".,' ") != text.find_last_of("., '");
  double value = 0;
  const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), value);
  const bool extreme = end == text.data() + text.size() && (error != std::errc() || !is_finite(value));
  return concat(shown(text), extreme ? " is out of range" : " is not a number",
                grouped ? "; thousands separators are not read" : "");
}

/// Reads a table's numbers. All must have the same decimal mark, and since 1,234 may be a thousand and
/// more, either the separator's custom or some other number must show which mark that is.
class DecimalMark {
 public:
  /// `given` is the user's choice, or 0.
  DecimalMark(char given, char separator)
      : mark_(given), customary_(separator == ';' ? ',' : '.'), certain_(given != 0) {}

  std::optional<double> read(std::string_view text, Index line, Index column) {
    if (certain_ && mark_ == '.') return to_number(text);
    const auto at = std::find_if(text.begin(), text.end(), [](char c) { return c == '.' || c == ','; });
    if (at == text.end()) return to_number(text);
    const std::optional<double> value = to_number_any_mark(text);
    if (!value || (mark_ != 0 && *at != mark_)) return {};
    if (mark_ == 0) first_ = {text, line, column};
    mark_ = *at;
    certain_ =
        certain_ || mark_ == customary_ || !could_be_thousands({text.begin(), at}, {at + 1, text.end()});
    return value;
  }

  /// Why read() gave nothing.
  std::string why_not(std::string_view text) const {
    if (!to_number_any_mark(text)) return why_no_number(text);
    return concat(
        shown(text), " does not have the decimal mark '", mark_, "' ",
        first_.line == 0 ? "that was asked for" : concat("of ", shown(first_.text), " in line ", first_.line),
        "; thousands separators are not read");
  }

  struct Example {
    std::string_view text = {};
    Index line = 0;
    Index column = 0;
  };

  /// After the last number: the first one that may have been misread, or null.
  const Example* doubt() const { return mark_ != 0 && !certain_ ? &first_ : nullptr; }

 private:
  static bool could_be_thousands(std::string_view before, std::string_view after) {
    if (before.starts_with('-') || before.starts_with('+')) before.remove_prefix(1);
    return !before.empty() && before.size() <= 3 && before.front() != '0' && after.size() == 3 &&
           std::all_of(after.begin(), after.end(), is_digit);
  }

  char mark_;
  char customary_;
  bool certain_;
  Example first_;
};

}  // namespace lvq::io::detail
