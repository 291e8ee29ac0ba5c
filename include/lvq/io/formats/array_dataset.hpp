#pragma once

#include "lvq/io/formats/idx.hpp"
#include "lvq/io/formats/npy.hpp"
#include "lvq/io/table/labels.hpp"

namespace lvq::io::detail {

inline StoredArray stored_array(std::string_view bytes, std::string_view name) {
  require<DataError>(is_npy(bytes) || is_idx(bytes), name, " is neither a .npy nor an IDX file");
  return is_npy(bytes) ? stored_npy(bytes, name) : stored_idx(bytes, name);
}

/// Images are samples x height x width, then channels if there are any.
inline ImageShape image_shape(const StoredArray& array) {
  const List<Index>& shape = array.shape;
  require<DataError>(shape.size() <= 4, array.name, ": samples need 1 to 4 dimensions, but the shape is ",
                     array.shape_text());
  if (shape.size() < 3) return {};
  if (shape.size() == 3) return {shape[1], shape[2], 1};
  if (shape[2] > 4 && shape[3] > 4) {  // the order of PyTorch
    if (shape[1] == 1) return {shape[2], shape[3], 1};
    require<DataError>(
        shape[1] != 3, array.name, ": the shape ", array.shape_text(),
        " seems to have the colour channels first; save them last, as x.transpose(0, 2, 3, 1) does");
  }
  return {shape[1], shape[2], shape[3]};
}

/// The samples of a .npy or IDX file, without labels.
template <class T>
Dataset<T> array_samples(std::string_view bytes, std::string_view name, const Schema* schema) {
  const StoredArray array = stored_array(bytes, name);
  Dataset<T> data;
  data.image = image_shape(array);
  require_width(schema, array.cols(), "features", name);
  List<Rounding> rounding(schema == nullptr && array.item_size >= 4 ? array.cols() : 0);
  data.x = array.values<T>(rounding.empty() ? nullptr : rounding.data());
  const Index bad = array.kind == 'f' ? first_non_finite(data.x.data(), data.x.size()) : data.x.size();
  if (bad < data.x.size()) {
    fail<DataError>(array.place(bad / array.cols(), bad % array.cols()), " is ", data.x.data()[bad],
                    ": NaN and infinity are not allowed");
  }
  for (Index j = 0; j < rounding.size(); ++j) {
    if (rounding[j].harmful())
      fail<DataError>(name, ", column ", j, " (counted from 0): ", rounding[j].why());
  }
  if (array.bytes() && (!data.image.empty() || is_idx(bytes))) data.x /= T{255};
  if (schema != nullptr) data.class_names = schema->class_names;
  return data;
}

/// Entry i of a list of labels; empty for NaN.
inline std::string label_text(const StoredArray& array, Index i) {
  if (!array.is_text()) {
    const double value = array.number(i);
    if (!is_finite(value)) return {};
    if (value != std::floor(value) || std::abs(value) >= 0x1p53) {
      fail<DataError>(array.place(i, 0), ": the label ", value, " is not a whole number below 2^53");
    }
    return number_text(value);
  }
  const Index unit = array.kind == 'U' ? 4 : 1;
  std::string text;
  for (Index k = 0; k < array.item_size; k += unit) {
    const std::uint64_t code = array.unsigned_at(i * array.item_size + k, unit);
    if (unit == 1 || code > 0x10FFFF) {
      text += unit == 1 ? static_cast<char>(code) : '\xFF';  // never valid
    } else {
      append_utf8(text, static_cast<std::int32_t>(code));
    }
  }
  text.erase(text.find_last_not_of('\0') + 1);
  if (first_invalid(text) != npos) fail<DataError>(array.place(i, 0), ": the label is not UTF-8 text");
  return std::string(trim(text));
}

/// The labels of `samples` samples, from a .npy or IDX file.
inline void array_labels(std::string_view bytes, std::string_view name, Index samples, const Schema* schema,
                         std::vector<int>& y, std::vector<std::string>& class_names) {
  const StoredArray array = stored_array(bytes, name);
  require<DataError>(array.cols() == 1, name, " must hold one label per sample, but its shape is ",
                     array.shape_text());
  require<DataError>(array.rows() == samples, name, " holds ", array.rows(), " labels, but there are ",
                     samples, " samples");
  Labels labels(schema, [&](Index number) { return array.place(number - 1, 0); });
  for (Index i = 0; i < samples; ++i) labels.add(label_text(array, i), i + 1);
  labels.finish(y, class_names);
}

}  // namespace lvq::io::detail
