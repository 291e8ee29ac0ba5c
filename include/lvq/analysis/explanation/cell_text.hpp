#pragma once

// Cells and features in the user's words.

#include "lvq/models/model.hpp"

namespace lvq::detail {

inline constexpr std::string_view gap_text = "missing";

/// The fewest digits that read back as the same value.
template <class T>
std::string exact_text(T value) {
  char text[64];
  const bool plain = value == 0 || (std::abs(value) >= 1e-4 && std::abs(value) < 1e15);
  const std::chars_format format = plain ? std::chars_format::fixed : std::chars_format::scientific;
  return {text, std::to_chars(text, text + sizeof(text), value == 0 ? T{0} : value, format).ptr};
}

inline std::string level_text(const std::string& level) {
  return level.empty() ? std::string(gap_text) : level;
}

/// A cell of column j of those samples.
template <class T>
std::string cell_text(const Samples<T>& x, Index j, T cell) {
  if (is_finite(cell)) return exact_text(cell);
  return level_text(level_of(cell) < 0 ? "" : x.facts()->levels.data()[j].data()[level_of(cell)]);
}

/// The level, or the gap, that a feature which is no number marks.
template <class T>
std::string marked_level(const InputMap<T>& input, Index feature) {
  const ColumnCode& code = input.code(input.column_of(feature));
  return level_text(
      code.is_category() ? code.levels.data()[feature - code.first + (code.levels.size() == 2 ? 1 : 0)] : "");
}

/// A column's name, with the level or the gap that the feature stands for.
template <class T>
std::vector<std::string> names_of_features(const Model<T>& model) {
  const List<std::string> columns = model.feature_names();
  std::vector<std::string> names;
  for (Index f = 0; f < model.input().features(); ++f) {
    const std::string& column = columns[model.input().column_of(f)];
    names.push_back(model.input().is_number(f) ? column : column + " = " + marked_level(model.input(), f));
  }
  return names;
}

}  // namespace lvq::detail
