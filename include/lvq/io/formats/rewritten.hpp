#pragma once

// A table of another format, rewritten as CSV with the same line numbers.

#include "lvq/io/table/table.hpp"

namespace lvq::io::detail {

struct RewrittenTable {
  std::string text;
  std::string name;
  const char* unit = "line";
  List<Kind> declared = {};
  std::vector<std::string> remarks = {};

  TableText view() const { return {text, name, unit, declared}; }
};

/// A line break becomes a space, so that lines keep their numbers.
inline void append_cell(std::string& line, std::string_view text) {
  const bool quoted = std::any_of(text.begin(), text.end(),
                                  [](char c) { return c == ',' || c == '"' || c == '#' || c == '%'; });
  if (quoted) line += '"';
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') line += '"';
    if (!text.substr(i).starts_with("\r\n")) line += is_line_end(text[i]) ? ' ' : text[i];
  }
  if (quoted) line += '"';
}

}  // namespace lvq::io::detail
