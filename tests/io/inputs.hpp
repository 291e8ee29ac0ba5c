#pragma once

// Makes the inputs of the readers' tests, and writes their results as text.

#include "lvq/io/dataset.hpp"
#include "support/files.hpp"

namespace test {

inline std::string gzip(std::string text) {
  z_stream stream{};
  deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY);
  std::string packed(text.size() + 100, '\0');
  stream.next_in = reinterpret_cast<Bytef*>(text.data());
  stream.avail_in = static_cast<uInt>(text.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

inline std::string npy(const std::string& type, const std::string& shape, const std::string& data,
                       bool fortran = false) {
  std::string header = lvq::detail::concat(
      "{'descr': '", type, "', 'fortran_order': ", fortran ? "True" : "False", ", 'shape': (", shape, "), }");
  header.resize(117, ' ');
  return std::string("\x93NUMPY\1\0\x76\0", 10) + header + '\n' + data;
}

/// Such as "1 red a|_ blue b|", with _ for a gap.
template <class T>
std::string rows_of(const lvq::Dataset<T>& data) {
  std::string text;
  for (lvq::Index i = 0; i < std::max(data.x.rows(), data.sequences.size()); ++i) {
    const lvq::Matrix<T> sample =
        data.x.size() > 0 ? lvq::Matrix<T>(data.x.row(i)) : lvq::Matrix<T>(data.sequences[i]);
    for (lvq::Index j = 0; j < sample.size(); ++j) {
      const T cell = sample.data()[j];
      const lvq::Index level = lvq::level_of(cell);
      text += level >= 0                  ? data.levels.data()[j].data()[level]
              : lvq::detail::is_nan(cell) ? "_"
                                          : lvq::detail::concat(cell);
      text += ' ';
    }
    if (!data.y.empty())
      text += data.class_names.at(static_cast<std::size_t>(data.y.at(static_cast<std::size_t>(i))));
    text += '|';
  }
  return text;
}

/// The rows of a table, or the error's message.
template <class T = float>
std::string read(const std::string& text, const lvq::io::ReadOptions& options = {},
                 const lvq::io::Schema* schema = nullptr) try {
  return rows_of(lvq::io::parse_table<T>(text, "t.csv", options, schema));
} catch (const lvq::Error& error) {
  return error.what();
}

/// A header, and then `row(i)` for each i.
template <class Row>
std::string table_of(std::string text, int rows, const Row& row) {
  for (int i = 0; i < rows; ++i) (text += text.empty() ? "" : "\n") += row(i);
  return text + '\n';
}

/// Different for each i, and never whole.
inline std::string measured(int i) { return std::to_string(i * 37 % 10007) + ".5"; }
inline std::string kind(int i) { return i % 2 == 0 ? "a" : "b"; }

inline std::string remarks_of(const lvq::Dataset<float>& data) {
  std::string text;
  for (const std::string& remark : data.remarks) text += remark + '\n';
  return text;
}

inline lvq::io::Schema schema_of(const lvq::Dataset<float>& data) {
  return {data.feature_names,
          data.class_names,
          data.label_column,
          std::max(data.x.cols(), data.sequences.channels()),
          true,
          data.levels,
          data.image};
}

}  // namespace test
