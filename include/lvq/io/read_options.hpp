#pragma once

// What a caller tells the readers: ReadOptions settle what a file leaves open, and a Schema says what a
// trained model expects.

#include <optional>
#include <string>
#include <vector>

#include "lvq/core/archive.hpp"
#include "lvq/core/dataset.hpp"
#include "lvq/io/file.hpp"

namespace lvq::io {

/// Columns and sheets are given by name, in any letter case, or by number, counted from 1.
/// An option that does not apply to the file is an OptionError.
struct ReadOptions {
  std::filesystem::path labels = {};
  std::string label_column = {};
  std::vector<std::string> ignore = {};
  std::optional<bool> header = {};
  char decimal = 0;
  char separator = 0;  ///< a space stands for any run of spaces and tabs
  std::size_t max_bytes = max_file_bytes;
  std::vector<std::string> keep = {};
  std::vector<std::string> categorical = {};
  std::vector<std::string> group = {};
  std::string sheet = {};
  std::vector<Index> size = {};
  /// Leaves 8-bit images, and .npy files that can be mapped, in Dataset::stored instead of Dataset::x.
  bool compact = false;

  void fields(const Archive& archive) {
    std::string labels_text = detail::utf8_of(labels);
    archive("labels", labels_text, {"labels", "A .npy, IDX or text file with one label per sample"});
    if (labels_text != detail::utf8_of(labels)) labels = detail::path_of(labels_text);
    archive("label_column", label_column,
            {"label-column",
             "The labels' column; by default the one called label, class or target, else a guess"});
    archive("ignore", ignore, {"ignore", "Columns to leave out"});
    archive("keep", keep,
            {"keep", "Columns that are features although they look like identifiers or give groups"});
    archive("categorical", categorical, {"categorical", "Columns whose numbers are codes of categories"});
    archive("group", group, {"group", "Columns whose equal cells mark rows that no split may separate"});
    archive("sheet", sheet, {"sheet", "The workbook's sheet; by default the first visible one with a table"});
    archive("header", header, {"header", "Whether a table has a header; by default the file must show it"});
    character(archive, "decimal", decimal, "The decimal mark, . or ,; by default the file must show it");
    character(archive, "separator", separator,
              "The character between cells, or tab or space; by default detected");
    std::uint64_t limit = max_bytes;
    archive("max_bytes", limit,
            {"max-bytes", "The limit on a file's size, packed and unpacked", at_least(1)});
    max_bytes = limit;
    archive("size", size,
            {"size", "Scales image files: a side, or a height and a width, and perhaps 1 or 3 channels",
             at_least(1).at_most(16384)});
    require(decimal == 0 || decimal == '.' || decimal == ',', "`decimal` must be '.' or ','");
    require(separator != '"' && separator != '\n' && separator != '\r',
            "`separator` cannot be a quote or a line end");
    require(size.size() < 3 || (size.size() == 3 && (size[2] == 1 || size[2] == 3)),
            "`size` must be a side, or a height and a width, and perhaps 1 or 3 channels");
  }

 private:
  static void character(const Archive& archive, std::string_view name, char& value, std::string_view help) {
    std::optional<std::string> text;
    if (value != 0) text = value == '\t' ? "tab" : value == ' ' ? "space" : std::string(1, value);
    archive(name, text, {name, help});
    if (text == "tab" || text == "\\t") text = std::string(1, '\t');
    if (text == "space") text = std::string(1, ' ');
    require(!text || text->size() == 1, '`', name, "` must be one character",
            name == "separator" ? ", tab or space" : "");
    value = text ? text->front() : '\0';
  }
};

/// What a trained model expects of a file.
struct Schema {
  std::vector<std::string> feature_names = {};
  std::vector<std::string> class_names = {};
  std::string label_column = {};
  /// Columns of a table or array, or channels of sequences; 0 accepts any number.
  Index features = 0;
  /// If false, the file's labels are skipped and every row is kept.
  bool read_labels = true;
  /// For each feature its levels in training, none for numbers. If it is empty, the file shows the kinds.
  std::vector<std::vector<std::string>> levels = {};
  /// The size and channels to which image files are brought.
  ImageShape image = {};
  /// The columns that grouped the training rows. They group labelled rows too, where the file has them.
  std::string grouped_by = {};
};

using lvq::Dataset;

namespace detail {

/// Throws OptionError for a value outside its limits.
inline void check_options(ReadOptions options) { options.fields(Archive::checking()); }

inline SizeLimit size_limit(const ReadOptions& options) { return {options.max_bytes, "; raise `max_bytes`"}; }

inline void require_width(const Schema* schema, Index found, const char* unit, std::string_view name) {
  if (schema == nullptr || schema->features == 0) return;
  require<DataError>(found == schema->features, name, " has ", found, ' ', unit, ", but the model has ",
                     schema->features);
}

}  // namespace detail
}  // namespace lvq::io
