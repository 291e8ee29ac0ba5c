#pragma once

#include <string>
#include <string_view>

#include "lvq/io/number.hpp"

namespace lvq::io {

/// The text as one field of CSV output. What a spreadsheet would run as a formula gets an apostrophe in
/// front, which makes it text; numbers such as -1 and a lone sign stay as they are.
inline std::string csv_field(std::string_view text) {
  const bool formula = text.size() > 1 && text.find_first_of("=+-@\t\r") == 0 && !detail::to_number(text);
  std::string field = formula ? "'" : "";
  if (text.find_first_of(",;\t\"\r\n") == detail::npos && !text.empty() && detail::trim(text) == text) {
    return field.append(text);
  }
  for (const char c : text) field.append(c == '"' ? 2 : 1, c);
  return detail::concat('"', field, '"');
}

}  // namespace lvq::io
