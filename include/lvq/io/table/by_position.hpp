#pragma once

// Matches a table to a model where either has no column names.

#include "lvq/io/table/label_guess.hpp"

namespace lvq::io::detail {

/// The features, in the file's order. Columns beyond the
/// model's number must explain themselves, as identifiers, as its classes or by being empty.
inline List<Index> match_by_position(const Table& table, Columns& columns, const Schema& schema,
                                     bool labels_elsewhere) {
  const Index expected = schema.features != 0 ? schema.features : std::ssize(schema.feature_names);
  List<Index> features = columns.with(Role::open, Role::feature);
  const auto set_aside = [&](bool always, FunctionRef<bool(Index)> test) {
    for (Index k = features.size() - 1; k >= 0 && (always || features.size() > expected); --k) {
      Column& column = columns[features[k]];
      if (column.role != Role::open || !test(features[k])) continue;
      column.role = column.blank ? Role::ignored : Role::aside;
      features[k] = features.back();
      features.pop_back();
    }
    std::sort(features.begin(), features.end());
  };
  set_aside(table.header.present(), [&](Index j) {
    return table.header.present() &&
           (columns[j].blank || is_row_index(table, j) || ColumnName(table.header[j]).is_only_id());
  });
  set_aside(false, [&](Index j) { return columns[j].identifier || columns[j].kind == Kind::date; });
  if (columns.label < 0 && !labels_elsewhere && features.size() > expected) {
    columns.label = find_label_by_content(table, columns.with(Role::open), schema, expected > 0);
    std::erase(features, columns.label);
  }
  set_aside(false, [&](Index j) { return columns[j].blank; });
  const bool all_numbers = std::all_of(schema.levels.begin(), schema.levels.end(),
                                       [](const auto& names) { return names.empty(); });
  set_aside(false, [&](Index j) {
    const Profile& cells = columns[j].profile;
    return columns[j].kind == Kind::free_text ||
           (all_numbers && expected > 0 && cells.numbers == 0 && cells.mostly_distinct(1));
  });
  require<DataError>(!features.empty(), table.header.place(), ": no column is left for the features");
  require<DataError>(
      expected == 0 || features.size() == expected, table.header.place(), ": the model has ", expected,
      " features, but the table has ", features.size(), ", and they cannot be matched by name",
      features.size() > expected
          ? "; it is not clear which is no feature, so give its number as `label_column` or `ignore`"
          : "");
  return features;
}

}  // namespace lvq::io::detail
