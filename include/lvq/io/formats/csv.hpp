#pragma once

// Tables as text, with commas, semicolons, tabs, bars or spaces between the cells; the UCR archive's series
// too.

#include "lvq/io/table/reader.hpp"

namespace lvq::io {
namespace detail {

/// The number of cells before the gaps that end the row.
template <class T>
Index length_before_padding(const T* row, Index size) {
  while (size > 0 && is_nan(row[size - 1])) --size;
  return size;
}

/// Whether a table is series of unequal lengths as the UCR archive writes them: no header, the label first,
/// and NaN after each series' end. Without the archive's name, gaps must be only there, and some must be in
/// runs.
template <class T>
bool is_padded_series(const Dataset<T>& data, std::string_view name) {
  if (!data.feature_names.empty() || data.label_column != "1") return false;
  Index longest_padding = 0;
  for (Index j = 0; j < data.x.cols(); ++j) {
    if (data.is_category(j)) return false;
  }
  for (Index i = 0; i < data.x.rows(); ++i) {
    const T* const row = data.x.row(i).data();
    const Index length = length_before_padding(row, data.x.cols());
    if (length == 0 || (!has_ucr_name(name) && first_non_finite(row, length) < length)) return false;
    longest_padding = std::max(longest_padding, data.x.cols() - length);
  }
  return longest_padding >= (has_ucr_name(name) ? 1 : 3);
}

template <class T>
void rows_to_sequences(Dataset<T>& data, std::string_view name) {
  for (Index i = 0; i < data.x.rows(); ++i) {
    const Index length = length_before_padding(data.x.row(i).data(), data.x.cols());
    require<DataError>(length > 0, name, ": series ", i + 1, " has no value");
    data.sequences.push_back(ConstView<T>(data.x.row(i).data(), length, 1));
  }
  data.x = {};
  data.levels.clear();
}

template <class T>
Dataset<T> read_table(Table& table, const ReadOptions& options, const Schema* schema) {
  const std::string_view name = table.source.name;
  require(options.size.empty(), name, " lists no image files, so `size` does not apply");
  // A model with one channel and no column names was trained on series, and takes rows of any length.
  bool series = schema != nullptr && schema->features == 1 && schema->feature_names.empty() &&
                !table.header.present() && table.columns() > 3 + std::ssize(options.ignore);
  for (Index j = 1; series && j < table.columns(); ++j)
    series = std::none_of(table.first_rows().begin(), table.first_rows().end(),
                          [j](const Row& row) { return is_word(row[j]); });
  Schema any_length;
  if (series) {
    any_length = {{},
                  schema->class_names,
                  schema->label_column.empty() ? "1" : schema->label_column,
                  0,
                  schema->read_labels};
    any_length.levels.resize(static_cast<std::size_t>(table.columns()));
  }
  Dataset<T> data = TableReader<T>(table, options, series ? &any_length : schema).read();
  if (schema == nullptr && is_padded_series(data, name)) {
    series = true;
    data.remarks.emplace_back("The rows end in gaps, so they are read as series of unequal lengths.");
  }
  if (series) rows_to_sequences(data, name);
  return data;
}

}  // namespace detail

/// A table in memory; `name` is for messages. With a schema it is read for prediction.
/// If options.labels is set, no column is taken for the labels; read_dataset adds them.
template <class T>
Dataset<T> parse_table(std::string_view text, std::string_view name, const ReadOptions& options = {},
                       const Schema* schema = nullptr) {
  detail::check_options(options);
  detail::Table table({text, name}, options, schema);
  return detail::read_table<T>(table, options, schema);
}

}  // namespace lvq::io
