#pragma once

// NumPy's .npy files. A damaged one throws FileError, and a value that the scalar cannot hold DataError.

#include "lvq/io/formats/array.hpp"
#include "lvq/io/packed.hpp"

namespace lvq::io {
namespace detail {

inline bool is_npy(std::string_view bytes) { return bytes.starts_with("\x93NUMPY"); }

/// The header is a Python dictionary: {'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), }
class NpyHeader {
 public:
  NpyHeader(std::string_view text, std::string_view name) : text_(text), name_(name) {}

  void read_type(StoredArray& array) const {
    std::string_view rest = after("descr");
    require<FileError>(!rest.starts_with('['), name_,
                       " holds a structured array; save a plain array of numbers");
    check(rest.starts_with('\'') || rest.starts_with('"'), "descr");
    rest.remove_prefix(1);
    const std::string_view type = take_until(rest, "'\"");
    const Index size = type.size() > 2 ? to_count(type.substr(2)) : 0;
    const char kind = size > 0 ? type[1] : '?';
    const bool word = size == 2 || size == 4 || size == 8;
    const bool known = (kind == 'b' && size == 1) || ((kind == 'i' || kind == 'u') && (size == 1 || word)) ||
                       (kind == 'f' && word) || ((kind == 'S' || kind == 'U') && size < (1 << 20));
    if (!known || type.find_first_of("<>|=") != 0) {
      fail<FileError>(name_, ": the dtype ", shown(type),
                      " is not supported; save booleans, integers or floats of up to 64 bits");
    }
    array.kind = kind;
    array.item_size = kind == 'U' ? 4 * size : size;
    array.big_endian = type[0] == '>' || (type[0] != '<' && std::endian::native == std::endian::big);
  }

  bool fortran_order() const {
    const std::string_view value = after("fortran_order");
    check(value.starts_with("True") || value.starts_with("False"), "fortran_order");
    return value.starts_with("True");
  }

  List<Index> shape() const {
    std::string_view sides = after("shape");
    check(sides.starts_with('(') && sides.find(')') != npos, "shape");
    sides = sides.substr(1, sides.find(')') - 1);
    List<Index> shape;
    while (!trim(sides).empty()) {
      std::string_view side = trim(take_until(sides, ","));
      if (side.ends_with('L')) side.remove_suffix(1);  // Python 2
      shape.push_back(to_count(side));
      check(shape.back() >= 0 && shape.size() <= 64, "shape");
    }
    return shape;
  }

 private:
  void check(bool condition, const char* key) const {
    require<FileError>(condition, name_, ": the .npy header has no valid '", key, "'");
  }

  std::string_view after(const char* key) const {
    const std::size_t at = std::min(text_.find(concat('\'', key, '\'')), text_.find(concat('"', key, '"')));
    const std::size_t colon = text_.find(':', at);
    check(colon != npos, key);
    return trim(text_.substr(colon + 1));
  }

  std::string_view text_;
  std::string_view name_;
};

inline StoredArray stored_npy(std::string_view bytes, std::string_view name) {
  require<FileError>(is_npy(bytes), name, " is not a .npy file");
  require<FileError>(bytes.size() >= 12, name, " is cut short in its header");
  const int version = static_cast<unsigned char>(bytes[6]);
  require<FileError>(version >= 1 && version <= 3, name, ": version ", version,
                     " of the .npy format is not supported");
  StoredArray array{.name = name, .data = bytes};
  const std::size_t start = version == 1 ? 10 : 12;
  const std::size_t length = array.unsigned_at(8, version == 1 ? 2 : 4);
  require<FileError>(length <= bytes.size() - start, name, " is cut short in its header");
  const NpyHeader header(bytes.substr(start, length), name);
  header.read_type(array);
  array.fortran_order = header.fortran_order();
  array.shape = header.shape();
  array.data.remove_prefix(start + length);
  array.require_complete();
  return array;
}

}  // namespace detail

/// A .npy file in memory; `name` is for messages.
template <class T>
Array<T> parse_npy(std::string_view bytes, std::string_view name) {
  return detail::stored_npy(bytes, name).load<T>();
}

/// A file from numpy.save, packed or not.
template <class T>
Array<T> read_npy(const std::filesystem::path& path) {
  const detail::Content file(path, {max_file_bytes});
  return parse_npy<T>(file.bytes(), file.name);
}

}  // namespace lvq::io
