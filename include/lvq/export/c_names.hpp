#pragma once

// A user's text in C, where it must stay text.

#include <array>
#include <set>

#include "lvq/core/error.hpp"

namespace lvq::detail::c_export {

inline bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
inline bool is_letter_or_digit(char c) { return is_letter(c) || (c >= '0' && c <= '9'); }

inline void check_prefix(std::string_view prefix) {
  bool valid = !prefix.empty() && is_letter(prefix[0]);
  for (const char c : prefix) valid = valid && (is_letter_or_digit(c) || c == '_');
  require(valid, "the prefix must be a letter followed by letters, digits and underscores");
}

/// Anything but plain ASCII becomes an octal escape, so no text can end the literal or a comment around it,
/// or form a trigraph.
inline std::string string_literal(std::string_view text) {
  require(text.size() <= 4095, "C99 limits a name to 4,095 bytes, but one has ", text.size());
  std::string literal = "\"";
  for (const char c : text) {
    const unsigned byte = static_cast<unsigned char>(c);
    const bool plain =
        byte >= ' ' && byte < 0x7F && std::string_view("\"\\?*").find(c) == std::string_view::npos;
    literal += plain ? std::string(1, c) : concat('\\', byte >> 6U, byte >> 3U & 7U, byte & 7U);
  }
  return literal + '"';
}

/// Turns texts into distinct ends of identifiers: their letters and digits, a word for a sign, an underscore
/// for whatever else lies between, and a number where that is not enough.
class Identifiers {
 public:
  std::string operator()(std::string_view text) {
    std::string stem;
    for (const char c : text) {
      const std::size_t sign = std::string_view("<>=+").find(c);
      if (!is_letter_or_digit(c) && !stem.empty() && stem.back() != '_') stem += '_';
      if (is_letter_or_digit(c)) stem += c;
      if (sign < 4) stem += std::array{"lt_", "gt_", "eq_", "plus_"}[sign];
      if (c == '-' && stem.empty()) stem = "minus_";
    }
    stem = stem.substr(0, 60);
    if (stem.ends_with('_')) stem.pop_back();
    if (stem.empty()) stem = "unnamed";
    std::string name = stem;
    while (!taken_.insert(name).second) name = concat(stem, '_', ++repeats_);
    return name;
  }

 private:
  std::set<std::string> taken_;
  int repeats_ = 1;
};

}  // namespace lvq::detail::c_export
