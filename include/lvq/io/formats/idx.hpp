#pragma once

// IDX files, the format of MNIST. A damaged one throws FileError.

#include "lvq/io/formats/array.hpp"
#include "lvq/io/packed.hpp"

namespace lvq::io {
namespace detail {

inline bool is_idx(std::string_view bytes) {
  return bytes.size() >= 3 && bytes[0] == 0 && bytes[1] == 0 &&
         std::string_view("\x08\x09\x0B\x0C\x0D\x0E").find(bytes[2]) != npos;
}

/// Two zeros, a type code, the number of dimensions, a 32-bit size for each, the values; all big-endian.
inline StoredArray stored_idx(std::string_view bytes, std::string_view name) {
  require<FileError>(is_idx(bytes), name, " is not an IDX file");
  const Index dimensions = bytes.size() > 3 ? static_cast<unsigned char>(bytes[3]) : 0;
  require<FileError>(std::ssize(bytes) >= 4 + 4 * dimensions, name, " is cut short in its header");
  StoredArray array{.name = name, .data = bytes, .big_endian = true};
  const int type = static_cast<unsigned char>(bytes[2]);
  array.kind = type == 0x08 ? 'u' : type <= 0x0C ? 'i' : 'f';
  array.item_size = type <= 0x09 ? 1 : type == 0x0B ? 2 : type <= 0x0D ? 4 : 8;
  for (Index d = 0; d < dimensions; ++d)
    array.shape.push_back(static_cast<Index>(array.unsigned_at(4 + 4 * d, 4)));
  array.data.remove_prefix(static_cast<std::size_t>(4 + 4 * dimensions));
  array.require_complete();
  return array;
}

}  // namespace detail

/// An IDX file in memory; `name` is for messages.
template <class T>
Array<T> parse_idx(std::string_view bytes, std::string_view name) {
  return detail::stored_idx(bytes, name).load<T>();
}

/// An IDX file, packed or not.
template <class T>
Array<T> read_idx(const std::filesystem::path& path) {
  const detail::Content file(path, {max_file_bytes});
  return parse_idx<T>(file.bytes(), file.name);
}

}  // namespace lvq::io
