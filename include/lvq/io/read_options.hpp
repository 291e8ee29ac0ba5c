#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "lvq/core/image_shape.hpp"
#include "lvq/core/samples.hpp"
#include "lvq/io/file.hpp"

namespace lvq::io {

/// Columns are given by name, in any letter case, or by number, counted from 1.
struct ReadOptions {
  /// An IDX or .npy file with one label per sample of an array or table.
  std::filesystem::path labels = {};
  /// By default the column called label, class or target, else the last one.
  std::string label_column = {};
  std::vector<std::string> ignore = {};
  /// Whether a table has a header, its decimal mark and its separator; by default the file must show them.
  std::optional<bool> header = {};
  char decimal = 0;
  char separator = 0;
  /// The limit on each file's size, before and after decompression.
  std::size_t max_bytes = max_file_bytes;
};

/// What a trained model expects of a file.
struct Schema {
  std::vector<std::string> feature_names = {};
  std::vector<std::string> class_names = {};
  std::string label_column = {};
  /// Columns of a table or array, or channels of sequences; 0 accepts any number.
  Index features = 0;
  /// If false, the file's labels are skipped, so that gaps in them do not stop a prediction.
  bool read_labels = true;
};

using lvq::Dataset;

namespace detail {

inline void require_width(const Schema* schema, Index found, const char* unit, std::string_view name) {
  if (schema == nullptr || schema->features == 0) return;
  require<DataError>(found == schema->features, name, " has ", found, ' ', unit, ", but the model has ",
                     schema->features);
}

}  // namespace detail
}  // namespace lvq::io
