#pragma once

// Tells identifiers from features: by a word of the name, as a running number, or as text that differs in
// nearly every row. A model that learns from one scores well on its own file and on no other.

#include "lvq/io/table/columns.hpp"

namespace lvq::io::detail {

/// A running number rises by one, and may also count the lines in between, whose rows were left out.
inline bool follows(double before, double value, Index lines) {
  return value >= before + 1 && value <= before + static_cast<double>(lines);
}

inline bool counts_up(const Table& table, Index column) {
  std::optional<double> before;
  for (Index i = 0; i < table.rows(); ++i) {
    const std::optional<double> value = to_number(table.cell(i, column).raw);
    if (!value || *value != std::floor(*value)) return false;
    if (before && !follows(*before, *value, table.line(i) - table.line(i - 1))) return false;
    before = value;
  }
  return true;
}

/// Whether the first rows leave it possible that the column is a running number, in order or, in front,
/// shuffled.
inline bool may_be_running(const Table& table, Index column) {
  List<double> values;
  bool ordered = true;
  Index line = 0;
  for (const Row& row : table.first_rows()) {
    const std::optional<double> value = to_number(row[column]);
    if (!value || *value != std::floor(*value)) return false;
    ordered = ordered && (values.empty() || follows(values.back(), *value, row.line - line));
    if (!ordered && (column > 0 || *value > static_cast<double>(table.places()))) return false;
    values.push_back(*value);
    line = row.line;
  }
  std::sort(values.begin(), values.end());
  return std::adjacent_find(values.begin(), values.end()) == values.end();
}

/// Whether the name may mean an identifier or a date.
inline bool has_identifier_name(const Table& table, Index column) {
  const ColumnName name(table.header[column]);
  return name.is_row_index() || name.is_identifier() || name.may_name_individuals() || name.may_name_rows() ||
         name.is_date();
}

/// pandas and R write the index first, without a name.
inline bool is_row_index(const Table& table, Index column) {
  return column < table.header.first_named() || ColumnName(table.header[column]).is_row_index();
}

/// Listing a million different notes only to learn that they differ is slow. So a long column whose evenly
/// spaced sample is such text is only counted, and the sample stands for the rest.
inline Profile profile_of(Table& table, Index j) {
  constexpr Index sampled = 2000;
  const Index rows = table.rows();
  if (rows >= 10 * sampled) {
    const Words sample = collect_words(sampled, [&](Index i) { return table.cell(i * rows / sampled, j); });
    Profile profile(sample, table.declared(j));
    if (profile.numbers + profile.dates + profile.quantities == 0 && 10 * profile.words > 9 * sampled) {
      std::tie(profile.filled, profile.words) = count_words(rows, table.cells(j), table.text_end());
      return profile;
    }
  }
  return {table.words(j), table.declared(j)};
}

/// Fills in what the cells say of a column that was read as text. A feature may differ in a few rows by
/// chance, so it takes several to show an identifier; a column that the model does not need takes none.
inline void examine(Table& table, Index j, Column& column) {
  const ColumnName name(table.header[j]);
  const bool spare = column.role == Role::spare;
  const Index rows = table.rows();
  column.running = !name.is_measurement() && rows >= (spare ? 2 : 8) && counts_up(table, j) &&
                   (spare || rows >= 20 || to_number(table.cell(0, j).raw) <= 1.0);
  column.identifier = column.running;
  if (column.running && column.role != Role::feature) return;

  const Profile& cells = column.profile = profile_of(table, j);
  column.kind = cells.kind(table.declared(j));
  if (column.kind == Kind::number && name.is_date() && cells.numbers > 0 && cells.low >= 10000)
    column.kind = Kind::date;  // 20240301, or days or seconds since some year
  const bool whole = cells.fractions == 0 || column.kind != Kind::number;
  const bool shuffled = j == 0 && !name.is_measurement() && rows >= 20 && cells.numbers == rows &&
                        cells.fractions == 0 && cells.low <= 1 &&
                        cells.high - cells.low + 1 == static_cast<double>(rows);
  const bool individuals =
      cells.distinct() > 12 || (cells.distinct() > 2 && cells.with_digits == cells.distinct());
  column.identifier =
      column.running || shuffled || is_row_index(table, j) || name.is_only_id() ||
      (whole && name.is_identifier() && (spare || rows < 5 || !cells.truth)) ||
      (whole && name.may_name_individuals() && (spare || individuals || cells.mostly_distinct(3))) ||
      (whole && name.may_name_rows() && (cells.mostly_distinct(spare ? 1 : 5) || cells.words > 12));
  if (spare && column.kind == Kind::category && cells.mostly_distinct(1)) column.kind = Kind::free_text;
}

inline bool is_no_feature(const Column& column) {
  return column.identifier || column.kind == Kind::date || column.kind == Kind::free_text;
}

}  // namespace lvq::io::detail
