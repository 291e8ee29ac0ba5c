#pragma once

#include <new>

#include "lvq/io/formats/array_dataset.hpp"
#include "lvq/io/formats/csv.hpp"
#include "lvq/io/formats/fasta.hpp"
#include "lvq/io/formats/ts.hpp"
#include "lvq/io/read_options.hpp"

namespace lvq::io {
namespace detail {

enum class Format { table, array, ts, fasta };

inline Format format_of(const std::filesystem::path& path, std::string_view bytes) {
  if (is_npy(bytes) || is_idx(bytes)) return Format::array;
  require<DataError>(!bytes.starts_with("PK\x03\x04") && !bytes.starts_with("\xD0\xCF\x11\xE0"),
                     path.string(),
                     " is a workbook or zip archive; save the sheet as CSV, or the array as .npy");
  std::string extension = folded(path.extension().string());
  if (extension == ".gz") extension = folded(path.stem().extension().string());
  if (extension == ".npy" || extension == ".idx") return Format::array;
  if (extension == ".ts") return Format::ts;
  const auto fasta = {".fasta", ".fa", ".fas", ".fna", ".ffn"};
  return std::find(fasta.begin(), fasta.end(), extension) != fasta.end() ? Format::fasta : Format::table;
}

inline void require_applicable(const ReadOptions& options, Format format, const std::string& name) {
  if (format == Format::table) return;
  const auto refuse = [&](bool given, const char* option) {
    require<DataError>(!given, name, " is not a table, so the option '", option, "' does not apply");
  };
  refuse(!options.label_column.empty(), "label column");
  refuse(!options.ignore.empty(), "ignore");
  refuse(options.header.has_value(), "header");
  refuse(options.decimal != 0, "decimal");
  refuse(options.separator != 0, "separator");
  require<DataError>(format == Format::array || options.labels.empty(), name,
                     " holds its own labels, so the option 'labels' does not apply");
}

template <class T>
Dataset<T> read_any(const std::filesystem::path& path, const ReadOptions& options, const Schema* schema) try {
  const std::string name = path.string();
  const std::string bytes = read_file(path, options.max_bytes);
  const Format format = format_of(path, bytes);
  require_applicable(options, format, name);
  if (format == Format::ts) return parse_ts<T>(bytes, name, schema);
  if (format == Format::fasta) return parse_fasta<T>(bytes, name, schema);
  Dataset<T> data = format == Format::table ? parse_table<T>(bytes, name, options, schema)
                                            : array_samples<T>(bytes, name, schema);
  if (!options.labels.empty()) {
    array_labels(read_file(options.labels, options.max_bytes), options.labels.string(), data.x.rows(), schema,
                 data.y, data.class_names);
  }
  require<DataError>(schema != nullptr || !data.y.empty(), name,
                     " holds no labels; give their file with the option 'labels'");
  return data;
} catch (const std::bad_alloc&) {
  fail<DataError>("there is not enough memory to read ", path.string());
}

}  // namespace detail

/// Labelled samples for training, from a table, IDX, .npy, .ts or FASTA file, gzipped or not.
template <class T>
Dataset<T> read_dataset(const std::filesystem::path& path, const ReadOptions& options = {}) {
  return detail::read_any<T>(path, options, nullptr);
}

/// Samples for a trained model: columns are matched by name, and labels are optional. class_names starts
/// with the schema's, and continues with any that the model never saw.
template <class T>
Dataset<T> read_dataset(const std::filesystem::path& path, const Schema& schema,
                        const ReadOptions& options = {}) {
  return detail::read_any<T>(path, options, &schema);
}

}  // namespace lvq::io
