#pragma once

// What .npy and IDX files share: a shape, a type and the values.

#include <bit>
#include <cstdint>

#include "lvq/io/number.hpp"
#include "lvq/io/read_file.hpp"
#include "lvq/io/rounding.hpp"
#include "lvq/kernel/dispatch.hpp"

namespace lvq::io {

/// An array of one or more dimensions, with the values as stored.
template <class T>
struct Array {
  List<Index> shape;
  /// shape[0] rows, in C order.
  Matrix<T> values;
  /// Whether the file holds uint8.
  bool bytes = false;
};

namespace detail {

/// An array inside a file's bytes.
struct StoredArray {
  std::string_view name;
  std::string_view data = {};
  List<Index> shape = {};
  /// NumPy's letter: b, i, u or f for numbers, S or U for text.
  char kind = 'u';
  Index item_size = 1;
  bool big_endian = false;
  bool fortran_order = false;

  Index rows() const { return shape[0]; }
  Index cols() const { return std::ssize(data) / item_size / rows(); }
  bool bytes() const { return kind == 'u' && item_size == 1; }
  bool native() const { return item_size == 1 || big_endian == (std::endian::native == std::endian::big); }
  bool is_text() const { return kind == 'S' || kind == 'U'; }

  std::string shape_text() const {
    std::string text;
    for (const Index side : shape) text += concat(text.empty() ? "" : " x ", side);
    return text;
  }

  /// Throws unless the data are exactly what the header promises. The product cannot overflow.
  void require_complete() const {
    require<FileError>(!shape.empty() && shape.size() <= 32, name,
                       ": the array must have 1 to 32 dimensions, but has ", shape.size());
    require<FileError>(*std::min_element(shape.begin(), shape.end()) > 0, name, ": the array of shape ",
                       shape_text(), " is empty");
    Index size = item_size;
    for (const Index side : shape) {
      require<FileError>(side <= std::ssize(data) / size, name, " is cut short: its header promises ",
                         shape_text(), " values, but only ", data.size(), " bytes follow");
      size *= side;
    }
    require<FileError>(size == std::ssize(data), name, ": ", std::ssize(data) - size, " bytes follow the ",
                       shape_text(), " values that its header promises");
  }

  /// Where the entry (i, j) of the array, flattened to rows in C order, is stored; `width` is cols().
  Index position(Index i, Index j, Index width) const {
    if (!fortran_order) return i * width + j;
    Index reversed = 0;
    for (Index axis = shape.size() - 1; axis > 0; --axis) {
      reversed = reversed * shape[axis] + j % shape[axis];
      j /= shape[axis];
    }
    return reversed * rows() + i;
  }

  std::uint64_t unsigned_at(Index offset, Index size) const {
    const char* const first = data.data() + offset;
    std::uint64_t bits = 0;
    for (Index k = 0; k < size; ++k)
      bits = bits << 8U | static_cast<unsigned char>(first[big_endian ? k : size - 1 - k]);
    return bits;
  }

  double number(Index position) const {
    const std::uint64_t bits = unsigned_at(position * item_size, item_size);
    if (kind == 'i') {
      const Index unused = 64 - 8 * item_size;
      return static_cast<double>(static_cast<std::int64_t>(bits << unused) >> unused);
    }
    if (kind != 'f') return static_cast<double>(bits);
    if (item_size == 8) return std::bit_cast<double>(bits);
    if (item_size == 4) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    const auto exponent = static_cast<int>(bits >> 10U & 31U);
    const auto fraction = static_cast<double>(bits & 1023U);
    const double size = exponent == 0   ? std::ldexp(fraction, -24)
                        : exponent < 31 ? std::ldexp(fraction + 1024, exponent - 25)
                                        : std::bit_cast<double>(0x7FF0000000000000U | (bits & 1023U) << 42U);
    return (bits & 0x8000U) != 0 ? -size : size;
  }

  /// Array positions count from 0, as they do in NumPy.
  std::string place(Index i, Index j) const {
    return concat(name, ", row ", i, ", column ", j, " (counted from 0)");
  }

  /// The values, over the divisor if they are bytes. `rounding` is null, or has an entry per column.
  template <class T>
  Matrix<T> values(Rounding* rounding = nullptr, T divisor = 1) const {
    require<DataError>(!is_text(), name, " holds text, not numbers");
    Matrix<T> matrix(rows(), cols());
    platform::prefer_large_pages(matrix.data(), static_cast<std::size_t>(matrix.size()) * sizeof(T));
    if (!fortran_order &&
        (bytes() || (kind == 'f' && native() && item_size == sizeof(T)))) {  // nothing rounds
      parallel_for(matrix.size(), 1 << 19, [&](Index begin, Index end) {
        const auto* const from = reinterpret_cast<const unsigned char*>(data.data()) + begin * item_size;
        if (!bytes())
          std::memcpy(matrix.data() + begin, from, static_cast<std::size_t>(end - begin) * sizeof(T));
        if (bytes())
          kernel::dispatch([&](auto cpu) { widen(cpu, matrix.data() + begin, from, divisor, end - begin); });
      });
      return matrix;
    }
    const auto convert = [&](const auto& value_at) {
      for (Index i = 0; i < matrix.rows(); ++i) {
        for (Index j = 0; j < matrix.cols(); ++j) {
          const double value = value_at(position(i, j, matrix.cols()));
          if (!fits<T>(value) && is_finite(value)) fail<DataError>(place(i, j), ": ", why_too_large(value));
          matrix(i, j) = rounding != nullptr ? rounding[j].round<T>(value) : static_cast<T>(value);
        }
      }
    };
    const auto convert_native = [&](auto scalar) {
      convert([&](Index at) {
        std::memcpy(&scalar, data.data() + at * item_size, sizeof(scalar));
        return scalar;
      });
    };
    if (kind == 'f' && native() && item_size >= 4) {
      item_size == 4 ? convert_native(float{}) : convert_native(double{});
    } else {
      convert([&](Index at) { return number(at); });
    }
    if (bytes()) matrix /= divisor;
    return matrix;
  }

  template <class T>
  Array<T> load() const {
    static_assert(std::is_floating_point_v<T>, "arrays are read as float or double");
    return {shape, values<T>(), bytes()};
  }
};

}  // namespace detail
}  // namespace lvq::io
