#pragma once

// Names and numbers as they appear in pictures.

#include <charconv>
#include <cmath>
#include <string>
#include <string_view>

#include "lvq/core/finite.hpp"
#include "lvq/io/text.hpp"

namespace lvq::plot::detail {

using namespace lvq::detail;

/// Text for an element or attribute of SVG or HTML. What XML cannot hold becomes U+FFFD.
inline std::string escaped(std::string_view text) {
  const bool valid = io::detail::first_invalid(text) == std::string_view::npos;
  std::string out;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const unsigned byte = static_cast<unsigned char>(text[i]);
    const bool noncharacter = text.substr(i, 3) == "\xEF\xBF\xBE" || text.substr(i, 3) == "\xEF\xBF\xBF";
    if (std::string_view("&<>\"'\t\n\r").find(text[i]) != std::string_view::npos) {
      out += concat("&#", byte, ';');
    } else if (byte < ' ' || (byte > 0x7F && !valid) || noncharacter) {
      out += "\xEF\xBF\xBD";
      i += noncharacter ? 2 : 0;
    } else {
      out += text[i];
    }
  }
  return out;
}

/// A generous guess, in pixels at the pictures' one font size, since the viewer picks the font.
inline double text_width(std::string_view text) {
  double width = 0;
  for (const char c : text) {
    if (io::detail::continues_character(c)) continue;
    const bool wide =
        static_cast<unsigned char>(c) >= 0xE1 || std::string_view("mwMW@%").find(c) != std::string_view::npos;
    width += wide ? 12 : ((c >= 'A' && c <= 'Z') || static_cast<unsigned char>(c) > 0x7F ? 8.5 : 7);
  }
  return width;
}

inline double widest(const std::vector<std::string>& texts, double most) {
  double width = 0;
  for (const std::string& text : texts) width = std::max(width, text_width(text));
  return std::min(width, most);
}

/// Cuts the middle out, since names that belong together tend to differ at either end.
inline std::string shortened(const std::string& text, double room) {
  if (text_width(text) <= room) return text;
  const auto whole = [&](std::size_t at) {
    while (at < text.size() && io::detail::continues_character(text[at])) ++at;
    return at;
  };
  for (std::size_t keep = std::min<std::size_t>(text.size() / 2, 400);; --keep) {
    std::string cut = text.substr(0, whole(keep)) + "\xE2\x80\xA6" + text.substr(whole(text.size() - keep));
    if (keep == 0 || text_width(cut) <= room) return cut;
  }
}

inline std::string number(double value, int digits = 3,
                          std::chars_format format = std::chars_format::general) {
  char text[400];
  return {text, std::to_chars(text, text + sizeof(text), value == 0 ? 0.0 : value, format, digits).ptr};
}

inline std::string fixed(double value, int decimals) {
  return number(value, decimals, std::chars_format::fixed);
}

inline std::string percent(double fraction) { return fixed(100 * fraction, 1) + " %"; }

}  // namespace lvq::plot::detail
