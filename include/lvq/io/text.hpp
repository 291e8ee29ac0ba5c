#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "lvq/core/error.hpp"
#include "lvq/core/list.hpp"

namespace lvq::io::detail {

using namespace lvq::detail;

inline constexpr std::size_t npos = std::string_view::npos;

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_line_end(char c) { return c == '\n' || c == '\r'; }
inline bool continues_character(char c) { return (static_cast<unsigned char>(c) & 0xC0U) == 0x80U; }

[[gnu::noinline]] inline std::string_view remove_padding(std::string_view text) {
  for (std::size_t before = npos; text.size() != before;) {
    before = text.size();
    for (const std::string_view space : {" ", "\t", "\xC2\xA0"}) {
      while (text.starts_with(space)) text.remove_prefix(space.size());
      while (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

/// Without the spaces, tabs and no-break spaces around it.
inline std::string_view trim(std::string_view text) {
  const auto plain = [](char c) { return static_cast<signed char>(c) > ' '; };
  return text.empty() || (plain(text.front()) && plain(text.back())) ? text : remove_padding(text);
}

/// Removes and returns the text before the first of the delimiters, and removes that too.
inline std::string_view take_until(std::string_view& text, std::string_view delimiters) {
  const auto end = std::find_first_of(text.begin(), text.end(), delimiters.begin(), delimiters.end());
  const std::string_view taken(text.begin(), end);
  text.remove_prefix(std::min(text.size(), taken.size() + 1));
  return taken;
}

inline void append_utf8(std::string& text, char32_t code) {
  const unsigned more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  text += static_cast<char>((more == 0 ? 0 : 0xFF80U >> more) | code >> (6 * more));
  for (unsigned i = more; i-- > 0;) text += static_cast<char>(0x80U | (code >> (6 * i) & 0x3FU));
}

/// Lower case for the Latin, Greek and Russian alphabets, whatever the locale.
inline std::string lower(std::string_view text) {
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    char32_t code = static_cast<unsigned char>(text[i]);
    if (code >= 0xC2 && code <= 0xDF && i + 1 < text.size()) {
      code = (code & 0x1FU) << 6U | (static_cast<unsigned char>(text[++i]) & 0x3FU);
    } else if (code >= 0x80) {
      result += text[i];
      continue;
    }
    const auto in = [code](char32_t first, char32_t last) { return code >= first && code <= last; };
    if (in('A', 'Z') || in(0xC0, 0xD6) || in(0xD8, 0xDE) || in(0x391, 0x3AB) || in(0x410, 0x42F)) code += 32;
    if (in(0x400, 0x40F)) code += 80;
    if (in(0x100, 0x12F) || in(0x14A, 0x177)) code |= 1U;
    if (in(0x139, 0x148) || in(0x179, 0x17E)) code += code & 1U;
    append_utf8(result, code);
  }
  return result;
}

/// The position of the first NUL or of the first sequence that is not UTF-8, or npos.
inline std::size_t first_invalid(std::string_view text) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (static_cast<signed char>(text[i]) > 0) continue;
    const auto lead = static_cast<unsigned char>(text[i]);
    const std::size_t more = lead < 0xE0 ? 1 : lead < 0xF0 ? 2 : 3;
    if (lead < 0xC2 || lead > 0xF4 || more >= text.size() - i) return i;
    char32_t code = lead & (0x3FU >> more);
    for (const char c : text.substr(i + 1, more)) {
      if (!continues_character(c)) return i;
      code = code << 6U | (static_cast<unsigned char>(c) & 0x3FU);
    }
    const char32_t least = more == 1 ? 0x80 : more == 2 ? 0x800 : 0x10000;
    if (code < least || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) return i;
    i += more;
  }
  return npos;
}

/// A file's text in a message: quoted, short, and unable to break the line or steer a terminal.
inline std::string shown(std::string_view text) {
  std::size_t size = std::min<std::size_t>(text.size(), 60);
  while (size > 0 && size < text.size() && continues_character(text[size])) --size;
  std::string start(text.substr(0, size));
  const bool valid = first_invalid(start) == npos;
  for (char& c : start) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < ' ' || byte == 0x7F || (byte > 0x7F && !valid)) c = '?';
  }
  return concat('\'', start, size < text.size() ? "...'" : "'");
}

/// Lines with any line end, trimmed and counted from 1.
struct Lines {
  std::string_view rest;
  Index number = 0;

  bool next(std::string_view& line) {
    if (rest.empty()) return false;
    line = {rest.begin(), std::find_if(rest.begin(), rest.end(), is_line_end)};
    rest.remove_prefix(line.size());
    rest.remove_prefix(rest.starts_with("\r\n") ? 2 : rest.empty() ? 0 : 1);
    line = trim(line);
    ++number;
    return true;
  }
};

/// The text after any byte-order mark. Throws unless it is UTF-8.
inline std::string_view utf8_text(std::string_view text, std::string_view name) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  const std::size_t bad = first_invalid(text);
  if (bad == npos) return text;
  Lines lines{text.substr(0, bad + 1)};
  std::string_view line;
  while (lines.next(line)) continue;
  const char* start = text.data() + bad;
  while (start != text.data() && !is_line_end(start[-1])) --start;
  const auto column = std::count_if(start, text.data() + bad, [](char c) { return !continues_character(c); });
  fail(name, ", line ", lines.number, ", character ", column + 1, ": ",
       text[bad] == '\0' ? "a NUL byte is not text" : "the text is not UTF-8",
       "; save the file as UTF-8 text");
}

}  // namespace lvq::io::detail
