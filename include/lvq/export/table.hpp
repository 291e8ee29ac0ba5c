#pragma once

// The constants of an exported header.

#include "lvq/export/arithmetic.hpp"

namespace lvq::detail::c_export {

/// An array in flash, of the narrowest type that holds it. The code reads entry i as PREFIX_name(i), so a
/// table whose entries are all equal takes no flash.
struct Table {
  struct Type {
    const char* name;
    Index bytes;
    double low = 0, high = 0;
  };

  List<double> values;
  bool real = false;

  Table() = default;
  /// Of whole numbers.
  Table(List<double> wholes) : values(std::move(wholes)) {}
  Table(const List<Index>& wholes) : values(std::vector<double>(wholes.begin(), wholes.end())) {}
  /// Of the arithmetic's own numbers.
  Table(List<double> numbers, const Arithmetic& arithmetic)
      : values(std::move(numbers)), real(!arithmetic.integer()) {
    for (double& value : values) value = arithmetic.rounded(value);
  }

  Index size() const { return values.size(); }
  double operator[](Index i) const { return values[i]; }
  Index whole(Index i) const { return static_cast<Index>(values[i]); }
  bool constant() const {
    return std::adjacent_find(values.begin(), values.end(), std::not_equal_to()) == values.end();
  }

  Type type(const Arithmetic& arithmetic) const {
    if (real) return {"@_real", arithmetic.doubles ? 8 : 4};
    const auto [low, high] = std::minmax_element(values.begin(), values.end());
    for (const Type& type :
         {Type{"uint8_t", 1, 0, 255}, Type{"int8_t", 1, -128, 127}, Type{"uint16_t", 2, 0, 65535},
          Type{"int16_t", 2, -32768, 32767}, Type{"uint32_t", 4, 0, 0x1p32 - 1},
          Type{"int32_t", 4, -0x1p31 + 1, 0x1p31 - 1}}) {
      if (*low >= type.low && *high <= type.high) return type;
    }
    fail("the model's numbers span too wide a range for integers; use `precision` float");
  }
};

inline List<double> entries_of(const Matrix<double>& matrix) {
  return std::vector<double>(matrix.data(), matrix.data() + matrix.size());
}

}  // namespace lvq::detail::c_export
