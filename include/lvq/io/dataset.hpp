#pragma once

// read_dataset turns a file or a folder into a Dataset: tables (CSV and its kin, ARFF, .xlsx), arrays (.npy,
// IDX), sequences (.ts, FASTA) and images (PNG, JPEG, PPM), packed or not. "-" is standard input. What it
// decided or left out is in Dataset::remarks. It throws FileError if a file is unreadable, damaged or too
// large, DataError if the content is unusable or ambiguous, and OptionError if an option does not fit the
// file. Link lvq::io.

#include <concepts>
#include <new>

#include "lvq/io/formats/arff.hpp"
#include "lvq/io/formats/csv.hpp"
#include "lvq/io/formats/detect.hpp"
#include "lvq/io/formats/fasta.hpp"
#include "lvq/io/formats/image_set.hpp"
#include "lvq/io/formats/label_file.hpp"
#include "lvq/io/formats/ts.hpp"
#include "lvq/io/formats/xlsx.hpp"

namespace lvq::io {
namespace detail {

inline void require_applicable(const ReadOptions& options, Format format, const std::string& name) {
  using enum Format;
  const auto check = [&](bool given, const char* option, std::initializer_list<Format> formats) {
    static constexpr const char* kinds[] = {"a table as text", "an ARFF file", "a workbook", "an array",
                                            "a .ts file",      "a FASTA file", "an image",   "a folder"};
    require(!given || std::find(formats.begin(), formats.end(), format) != formats.end(), name, " is ",
            kinds[static_cast<int>(format)], ", so `", option, "` does not apply");
  };
  check(!options.labels.empty(), "labels", {table, arff, workbook, array, fasta});
  check(!options.label_column.empty(), "label_column", {table, arff, workbook});
  check(!options.ignore.empty(), "ignore", {table, arff, workbook});
  check(!options.keep.empty(), "keep", {table, arff, workbook});
  check(!options.categorical.empty(), "categorical", {table, arff, workbook});
  check(!options.group.empty(), "group", {table, arff, workbook});
  check(options.header.has_value(), "header", {table, workbook});
  check(options.decimal != 0, "decimal", {table});
  check(options.separator != 0, "separator", {table});
  check(!options.sheet.empty(), "sheet", {workbook});
  check(!options.size.empty(), "size", {table, arff, workbook, image, folder});
}

template <class T>
Dataset<T> read_table_or_images(const TableText& text, const fs::path& path, const ReadOptions& options,
                                const Schema* schema) {
  Table table(text, options, schema);
  const ImageList images(table, path, options, schema);
  if (images.column < 0) return read_table<T>(table, options, schema);
  const Schema labels_only =
      schema == nullptr ? Schema()
                        : Schema{{}, schema->class_names, schema->label_column, 0, schema->read_labels};
  Dataset<T> data =
      TableReader<T>(table, options, schema == nullptr ? nullptr : &labels_only, images.column).read();
  data.x = {};
  load_images(data, images.base, text.name, options, schema);
  return data;
}

template <class T>
Dataset<T> read_single_image(const Content& file, const ReadOptions& options, const Schema* schema) {
  require<DataError>(schema != nullptr, file.name,
                     " is one image; to train, name a folder with a subfolder per class");
  Dataset<T> data;
  data.class_names = schema->class_names;
  data.identifiers.push_back({"file", {file.name}});
  decode_images(
      data, 1, [&](Index, std::string& name) { return name = file.name, std::string(file.bytes()); },
      file.name, options, schema);
  return data;
}

template <class T>
Dataset<T> read_samples(const fs::path& path, ReadOptions options, const Schema* schema) {
  if (std::error_code absent; path != "-" && fs::is_directory(path, absent)) {
    require_applicable(options, Format::folder, input_name(path));
    return read_image_folder<T>(path, options, schema);
  }
  if (auto mapped = options.compact ? mapped_samples<T>(path, schema) : std::nullopt) {
    require_applicable(options, Format::array, input_name(path));
    return std::move(*mapped);
  }
  Content file(path, size_limit(options));
  const Format format = format_of(file);
  require_applicable(options, format, file.name);
  if (format == Format::array) return array_samples<T>(file.data, file.name, schema, options.compact);
  if (format == Format::ts) return parse_ts<T>(file.bytes(), file.name, schema);
  if (format == Format::fasta) return read_fasta<T>(file.bytes(), file.name, schema, options.labels.empty());
  if (format == Format::image) return read_single_image<T>(file, options, schema);
  if (format == Format::table)
    return read_table_or_images<T>({file.bytes(), file.name}, path, options, schema);

  const RewrittenTable table = format == Format::arff
                                   ? arff_table(file.bytes(), file.name, size_limit(options))
                                   : xlsx_table(file.bytes(), file.name, options);
  options.separator = ',';
  Dataset<T> data = read_table_or_images<T>(table.view(), path, options, schema);
  data.remarks.insert(data.remarks.begin(), table.remarks.begin(), table.remarks.end());
  return data;
}

template <class T>
Dataset<T> read_any(const fs::path& path, const ReadOptions& options, const Schema* schema) try {
  check_options(options);
  require(path != "-" || options.labels != "-",
          "standard input cannot give both the samples and the `labels`");
  Dataset<T> data = read_samples<T>(path, options, schema);
  if (!options.labels.empty()) {
    const Content labels(options.labels, size_limit(options));
    add_labels(data, std::max({data.x.rows(), data.sequences.size(), data.stored.rows}), labels.bytes(),
               labels.name, schema);
  }
  require<DataError>(schema != nullptr || !data.y.empty(), input_name(path),
                     " holds no labels; give their file as `labels`");
  return data;
} catch (const std::bad_alloc&) {
  fail<FileError>("there is not enough memory to read ", input_name(path));
}

}  // namespace detail

/// Labelled samples for training. Rows without a label are left out, and identifiers are no features.
template <class T>
Dataset<T> read_dataset(const std::filesystem::path& path, const ReadOptions& options = {}) {
  return detail::read_any<T>(path, options, nullptr);
}

/// Samples for a trained model: columns are matched by name and keep their kinds, and labels are optional.
/// class_names and each column's levels start with the schema's, and continue with any that the model never
/// saw.
/// The schema's type is deduced so that `{.label_column = "y"}` always means options.
template <class T, std::derived_from<Schema> ModelSchema>
Dataset<T> read_dataset(const std::filesystem::path& path, const ModelSchema& schema,
                        const ReadOptions& options = {}) {
  return detail::read_any<T>(path, options, &schema);
}

}  // namespace lvq::io
