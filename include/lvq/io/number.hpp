#pragma once

// Numbers and gaps as files spell them, whatever the locale.

#include <fast_float/fast_float.h>

#include <array>
#include <charconv>
#include <optional>

#include "lvq/core/finite.hpp"
#include "lvq/io/text.hpp"

namespace lvq::io::detail {

/// Reads the number at `first` and returns its end, or `first`. The value may be NaN or infinite.
[[gnu::flatten, gnu::noinline]] inline const char* scan_number(const char* first, const char* last, char mark,
                                                               double& value) {
  const fast_float::parse_options format{fast_float::chars_format::general, mark};
  return fast_float::from_chars_advanced(first, last, value, format).ptr;
}

/// The whole text as a finite number.
[[gnu::noinline]] inline std::optional<double> to_number(std::string_view text, char mark = '.') {
  const bool minus = text.starts_with("\xE2\x88\x92");  // the typographic one
  const std::size_t sign = minus ? 3 : text.starts_with('+') ? 1 : 0;
  text.remove_prefix(sign);
  if (text.empty() || (sign > 0 && text.front() == '-')) return {};
  double value = 0;
  const char* const last = text.data() + text.size();
  if (scan_number(text.data(), last, mark, value) != last || !is_finite(value)) return {};
  return minus ? -value : value;
}

/// As to_number, with a decimal point or comma.
inline std::optional<double> to_number_any_mark(std::string_view text) {
  if (text.find(',') == npos) return to_number(text);
  return text.ends_with(',') ? std::nullopt : to_number(text, ',');
}

inline bool is_number(std::string_view text) { return to_number_any_mark(text).has_value(); }

/// The whole text as a whole number from 0, or -1.
inline Index to_count(std::string_view text) {
  Index value = -1;
  const char* const end = text.data() + text.size();
  return std::from_chars(text.data(), end, value).ptr == end ? std::max<Index>(value, -1) : -1;
}

/// The shortest text that reads back as the value, without an exponent.
inline std::string number_text(double value) {
  std::array<char, 400> text{};
  char* const first = text.data();
  return {first,
          std::to_chars(first, first + text.size(), value == 0 ? 0 : value, std::chars_format::fixed).ptr};
}

/// Whether this is what some program or person writes for a missing value. `none` is not, and `Na` is sodium.
inline bool means_missing(std::string_view text) {
  if (text.empty() || text == "NA" || text == "na" || text == "NaN" || text == "NaT") return true;
  if (text.size() > 7 || is_digit(text.back())) return false;
  return is_among(folded(text),
                  "? - -- . \xE2\x80\x93 \xE2\x80\x94 n/a n.a. #n/a <na> nan -nan null #null! \\n missing");
}

inline std::string why_no_number(std::string_view text) {
  if (text.empty()) return "the value is missing";
  const bool grouped =
      is_digit(text.back()) && text.find_first_not_of("+-0123456789.,' \xC2\xA0\xE2\x80\xAF\x99") == npos &&
      (text.find_first_of(".,") != text.find_last_of(".,") || text.find_first_of("' \xC2\xE2") != npos);
  double value = 0;
  const char* const last = text.data() + text.size();
  const bool extreme = scan_number(text.data(), last, '.', value) == last;
  return concat(shown(text), extreme ? " is out of range" : " is not a number",
                grouped ? " (thousands separators are not read)" : "");
}

}  // namespace lvq::io::detail
