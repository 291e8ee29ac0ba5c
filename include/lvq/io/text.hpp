#pragma once

// UTF-8 text: checking it, comparing it, cutting it into lines, and quoting it in messages.

#include <utf8proc.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>

#include "lvq/core/error.hpp"
#include "lvq/core/list.hpp"
#include "lvq/core/parallel.hpp"

namespace lvq::io::detail {

using namespace lvq::detail;

inline constexpr std::size_t npos = std::string_view::npos;

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
inline bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
inline bool is_letter(char c) { return is_upper(c) || is_lower(c); }
inline bool is_line_end(char c) { return c == '\n' || c == '\r'; }
inline bool continues_character(char c) { return (static_cast<unsigned char>(c) & 0xC0U) == 0x80U; }

/// Whether the word is in a list that is written with spaces between its words.
inline bool is_among(std::string_view word, std::string_view list) {
  if (word.empty() || word.find(' ') != npos) return false;
  for (std::size_t at = list.find(word); at != npos; at = list.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || list[at - 1] == ' ') && (end == list.size() || list[end] == ' ')) return true;
  }
  return false;
}

[[gnu::noinline]] inline std::string_view remove_padding(std::string_view text) {
  for (std::size_t before = npos; text.size() != before;) {
    before = text.size();
    for (const std::string_view space : {" ", "\t", "\xC2\xA0", "\xE2\x80\x8B", "\xEF\xBB\xBF"}) {
      while (text.starts_with(space)) text.remove_prefix(space.size());
      while (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

/// Without the spaces, tabs, no-break spaces and zero-width spaces around it.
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

/// A number that is no character gives bytes that are no UTF-8.
inline void append_utf8(std::string& text, std::int32_t code) {
  utf8proc_uint8_t bytes[4] = {0xFF};
  text.append(bytes, bytes + std::max<utf8proc_ssize_t>(utf8proc_encode_char(code, bytes), 1));
}

/// Text that is not UTF-8 comes back as it is.
inline std::string mapped_text(std::string_view text, int options) {
  utf8proc_uint8_t* result = nullptr;
  const auto size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &result,
                   static_cast<utf8proc_option_t>(options | UTF8PROC_STABLE | UTF8PROC_COMPOSE));
  const std::unique_ptr<void, void (*)(void*)> cleanup(result, std::free);
  return size < 0 ? std::string(text) : std::string(result, result + size);
}

/// Ordering a run of combining marks takes quadratic time, so text that is too long for a name is left alone.
inline bool needs_mapping(std::string_view text) {
  return text.size() <= 1024 &&
         std::any_of(text.begin(), text.end(), [](char c) { return static_cast<signed char>(c) < 0; });
}

/// Unicode's form NFC, in which a composed and a decomposed letter are the same.
inline std::string normalised(std::string_view text) {
  return needs_mapping(text) ? mapped_text(text, 0) : std::string(text);
}

/// The same for texts that differ only in letter case, composition or the kind and number of spaces.
inline std::string folded(std::string_view text) {
  std::string key = needs_mapping(text)
                        ? mapped_text(text, UTF8PROC_CASEFOLD | UTF8PROC_COMPAT | UTF8PROC_IGNORE)
                        : std::string(text);
  for (char& c : key)
    c = is_upper(c) ? static_cast<char>(c - 'A' + 'a') : c == '\t' || is_line_end(c) ? ' ' : c;
  key.erase(std::unique(key.begin(), key.end(), [](char a, char b) { return a == ' ' && b == ' '; }),
            key.end());
  return key;
}

/// A file name's extension, in lower case and without the period; empty if there is none.
inline std::string extension_of(std::string_view name) {
  const std::size_t period = name.rfind('.');
  return period == npos ? "" : folded(name.substr(period + 1));
}

/// The position of the first NUL or of the first sequence that is not UTF-8, or npos.
inline std::size_t first_invalid(std::string_view text) {
  const auto* const bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
  for (std::size_t i = 0; i < text.size();) {
    if (std::uint64_t eight = 0; text.size() - i >= 8) {  // are all in 1..127?
      std::memcpy(&eight, bytes + i, 8);
      if (((eight | (eight - 0x0101010101010101U)) & 0x8080808080808080U) == 0) {
        i += 8;
        continue;
      }
    }
    utf8proc_int32_t code = bytes[i];
    const auto size =
        code < 0x80 ? 1 : utf8proc_iterate(bytes + i, static_cast<Index>(text.size() - i), &code);
    if (size < 0 || code == 0) return i;
    i += static_cast<std::size_t>(size);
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

/// Such as "a, b, c and 7 more".
inline std::string listed(const List<std::string>& items, Index most = 5) {
  std::string text;
  for (Index i = 0; i < std::min(items.size(), most); ++i) text += concat(i > 0 ? ", " : "", items[i]);
  return items.size() > most ? concat(text, " and ", items.size() - most, " more") : text;
}

/// Such as "1 row" or "2 rows".
inline std::string counted(Index count, std::string_view noun) {
  return concat(count, ' ', noun, count == 1 ? "" : "s");
}

/// Lines with any line end, trimmed and counted from 1.
struct Lines {
  std::string_view rest;
  Index number = 0;

  bool next(std::string_view& line) {
    if (rest.empty()) return false;
    line = {rest.begin(), std::find_if(rest.begin(), rest.end(), [](char c) { return is_line_end(c); })};
    rest.remove_prefix(line.size());
    rest.remove_prefix(rest.starts_with("\r\n") ? 2 : rest.empty() ? 0 : 1);
    line = trim(line);
    ++number;
    return true;
  }
};

/// The text after any byte-order mark. Throws DataError unless it is UTF-8.
inline std::string_view utf8_text(std::string_view text, std::string_view name) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  const auto character_at = [&](Index wanted) {
    auto at = static_cast<std::size_t>(wanted);
    for (int k = 0; k < 3 && at > 0 && at < text.size() && continues_character(text[at]); ++k) ++at;
    return at;
  };
  std::atomic<bool> valid = true;
  parallel_for(std::ssize(text), 1 << 20, [&](Index begin, Index end) {
    if (first_invalid(text.substr(character_at(begin), character_at(end) - character_at(begin))) != npos)
      valid = false;
  });
  if (valid) return text;
  const std::size_t bad = first_invalid(text);
  Lines lines{text.substr(0, bad + 1)};
  std::string_view line;
  while (lines.next(line)) continue;
  const char* start = text.data() + bad;
  while (start != text.data() && !is_line_end(start[-1])) --start;
  const auto column = std::count_if(start, text.data() + bad, [](char c) { return !continues_character(c); });
  fail<DataError>(name, ", line ", lines.number, ", character ", column + 1, ": ",
                  text[bad] == '\0' ? "a NUL byte is not text" : "the text is not UTF-8",
                  "; save the file as UTF-8 text");
}

}  // namespace lvq::io::detail
