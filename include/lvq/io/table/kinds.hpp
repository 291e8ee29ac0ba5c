#pragma once

// What a column that holds text is: numbers, categories, dates, free text, or measurements with odd cells.
// All its rows decide, so that a cell counts the same wherever it first occurs.

#include "lvq/io/table/table.hpp"

namespace lvq::io::detail {

/// Such as 2024-03-01, 1/3/24, 01.03.2024 12:00, 1 Mar 2024 or March 1, 2024.
inline bool is_date(std::string_view text) {
  std::string shape;  // a digit for the length of each run of digits, and m for a month's name
  for (std::size_t i = 0, end = 0; i < text.size() && shape.size() < 8; i = end) {
    const auto same = is_digit(text[i]) ? is_digit : is_letter;
    for (end = i + 1; end < text.size() && same(text[i]) && same(text[end]);) ++end;
    if (is_digit(text[i])) {
      shape += end - i <= 2 ? '2' : end - i == 4 ? '4' : '?';
    } else if (is_letter(text[i])) {
      const std::string word = folded(text.substr(i, std::min<std::size_t>(end - i, 3)));
      if (is_among(word, "jan feb mar apr may jun jul aug sep oct nov dec")) {
        shape += 'm';
      } else if (!is_among(word, "mon tue wed thu fri sat sun st nd rd th")) {
        shape += '?';
      }
    } else if (text[i] != ' ' && text[i] != ',') {
      shape += text[i] == '/' || text[i] == '.' ? '-' : text[i];
    }
  }
  return is_among(shape.substr(0, 5), "4-2-2 2-2-4 2-2-2 2-m-2 2-m-4 4-m-2") ||
         is_among(shape.substr(0, 3), "2m4 m24");
}

/// If the text is one number with a bound, a currency, a unit or thousands separators: what surrounds the
/// number.
inline std::optional<std::string> unit_of(std::string_view text) {
  const std::size_t first = text.find_first_of("0123456789"), last = text.find_last_of("0123456789");
  if (first > 6 || text.size() - last > 12) return {};
  const std::string_view before = text.substr(0, first), figures = text.substr(first, last + 1 - first);
  if (figures.find_first_not_of("0123456789.,' \xC2\xA0\xE2\x80\xAF\x99") != npos) return {};
  if (std::any_of(before.begin(), before.end(), [](char c) { return is_letter(c) || c == '#' || c == '_'; }))
    return {};
  if (figures.size() > 1 && figures[0] == '0' && is_digit(figures[1])) return {};
  if (text.find('.', last) != npos && is_letter(text.back())) return {};  // a file's name
  return figures.find_first_not_of("0123456789") != npos ? "" : concat(before, text.substr(last + 1));
}

/// Counts of a column's distinct texts, gaps aside.
struct Profile {
  Index filled = 0, word_cells = 0;  ///< these two count cells
  Index numbers = 0, fractions = 0;
  Index words = 0, dates = 0, quantities = 0, with_digits = 0;
  Index typos = 0;  ///< words that occur once and are neither letters alone nor an open end, such as 5+
  double low = infinity, high = -infinity;
  bool only_none = true;  ///< Python's None is the only word
  bool truth = true;

  Profile() = default;
  Profile(const Words& column, Kind declared) {
    std::optional<std::string> usual_unit;
    for (const Word& word : column.distinct) {
      const std::string_view text = word.cell.raw;
      if (declared == Kind::category ? text.empty() : means_missing(text)) continue;
      filled += word.count;
      truth = truth && is_among(folded(text), "0 1 yes no y n true false t f");
      const bool digits = std::any_of(text.begin(), text.end(), is_digit);
      with_digits += Index{digits};
      if (const auto value = to_number_any_mark(text)) {
        ++numbers;
        fractions += Index{*value != std::floor(*value)};
        low = std::min(low, *value);
        high = std::max(high, *value);
        continue;
      }
      ++words;
      word_cells += word.count;
      only_none = only_none && text == "None";
      const bool open_end = text.ends_with('+') || text.starts_with('>') || text.starts_with('<');
      typos += Index{word.count == 1 && !open_end && (digits || !is_letter(text[0]))};
      infinite_ =
          infinite_ || (text.size() <= 9 && is_among(folded(text), "inf -inf +inf infinity -infinity"));
      if (!digits) continue;
      if (text.size() <= 40 && is_date(text)) {
        ++dates;
      } else if (const auto unit = unit_of(text)) {
        if (!usual_unit && !unit->empty()) usual_unit = unit;
        quantities +=
            Index{unit->empty() || unit == usual_unit || text.starts_with('<') || text.starts_with('>')};
      }
    }
  }

  Index distinct() const { return numbers + words; }

  /// Whether most cells differ, in a column that has at least `least`.
  bool mostly_distinct(Index least) const {
    return distinct() >= least && (distinct() == filled || (distinct() > 20 && 2 * distinct() > filled));
  }

  Kind kind(Kind declared) const {
    if (declared == Kind::category || declared == Kind::date) return declared;
    if (words == 0) return Kind::number;
    if (declared == Kind::number) return Kind::odd;
    if (10 * dates >= 9 * distinct()) return Kind::date;
    const bool few = distinct() <= 12 && filled >= 2 * distinct();
    if (numbers > 0) {
      if (few && typos == 0 && !infinite_ && (fractions == 0 || word_cells > words)) return Kind::category;
      if (only_none) return Kind::number;
      // Codes, such as ticket numbers, have many different words among their numbers.
      const Index plain = words - quantities - dates;
      if (plain <= numbers && (plain < 10 || 10 * plain < numbers || 2 * fractions > numbers))
        return Kind::odd;
    } else if (!few && 10 * quantities >= 9 * words) {
      return Kind::odd;
    }
    return mostly_distinct(5) ? Kind::free_text : Kind::category;
  }

 private:
  bool infinite_ = false;
};

}  // namespace lvq::io::detail
