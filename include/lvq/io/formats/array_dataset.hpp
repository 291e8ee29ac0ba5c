#pragma once

// The samples of a .npy or IDX file. The first dimension counts them; three or four dimensions are images.

#include "lvq/core/parallel.hpp"
#include "lvq/io/formats/idx.hpp"
#include "lvq/io/formats/npy.hpp"
#include "lvq/io/table/labels.hpp"

namespace lvq::io::detail {

inline StoredArray stored_array(std::string_view bytes, std::string_view name) {
  require<FileError>(is_npy(bytes) || is_idx(bytes), name, " is neither a .npy nor an IDX file");
  return is_npy(bytes) ? stored_npy(bytes, name) : stored_idx(bytes, name);
}

struct ImageLayout {
  ImageShape shape;
  /// Whether the file holds each channel as a plane, as PyTorch does, and there are several.
  bool planes = false;

  /// Channels come last, unless the model's shape says otherwise, or the last side is too long for colours
  /// while the first is not, or only the last two sides are equal.
  ImageLayout(const StoredArray& array, const Schema* schema) {
    const List<Index>& sides = array.shape;
    require<DataError>(sides.size() <= 4, array.name, ": samples need 1 to 4 dimensions, but the shape is ",
                       array.shape_text());
    if (sides.size() < 3) return;
    shape = {sides[1], sides[2], sides.size() == 4 ? sides[3] : 1};
    if (sides.size() == 3 || (schema != nullptr && schema->image == shape)) return;
    const ImageShape turned = {sides[2], sides[3], sides[1]};
    const bool first =
        sides[3] > 4 && ((sides[1] <= 4 && sides[2] > 4) || (sides[2] == sides[3] && sides[1] != sides[2]));
    if (!first && (schema == nullptr || schema->image != turned)) return;
    shape = turned;
    planes = shape.channels > 1;
  }

  /// Brings each row's channels last, in place.
  template <class Value>
  void interleave(View<Value> rows) const {
    parallel_for(rows.rows, grain_for(rows.cols), [&](Index begin, Index end) {
      List<Value> copy(rows.cols);
      for (Index i = begin; i < end; ++i) {
        std::copy_n(rows.row(i), rows.cols, copy.data());
        for (Index c = 0; c < shape.channels; ++c) {
          for (Index p = 0; p < shape.pixels(); ++p)
            rows(i, p * shape.channels + c) = copy[c * shape.pixels() + p];
        }
      }
    });
  }
};

/// An array with what is known of it, before its values are touched.
class ArraySamples {
 public:
  ArraySamples(std::string_view bytes, std::string_view name, const Schema* schema)
      : array_(stored_array(bytes, name)),
        layout_(array_, schema),
        schema_(schema),
        divisor_(array_.bytes() && (!layout_.shape.empty() || is_idx(bytes)) ? 255 : 1) {
    require_width(schema, array_.cols(), "features", name);
  }

  bool has_pixels() const { return divisor_ > 1; }

  /// Whether the rows can be used where they are.
  bool usable_in_place() const {
    return (array_.bytes() || array_.kind == 'f') && array_.native() && !array_.fortran_order &&
           !layout_.planes &&
           reinterpret_cast<std::uintptr_t>(array_.data.data()) %
                   static_cast<std::size_t>(array_.item_size) ==
               0;
  }

  /// `owner` keeps the bytes alive. Nothing is read, so nothing is checked.
  template <class T>
  Dataset<T> in_place(std::shared_ptr<const void> owner) const {
    const Index size = array_.item_size;
    const Storage type = size == 1   ? Storage::uint8
                         : size == 2 ? Storage::float16
                         : size == 4 ? Storage::float32
                                     : Storage::float64;
    Dataset<T> data = facts<T>();
    data.stored = {array_.data.data(), array_.rows(), array_.cols(), type, divisor_, std::move(owner)};
    return data;
  }

  /// For 8-bit pixels in another order.
  template <class T>
  Dataset<T> copied_pixels() const {
    const auto pixels = std::make_shared<List<unsigned char>>(std::ssize(array_.data));
    const View<unsigned char> rows(pixels->data(), array_.rows(), array_.cols());
    parallel_each(rows.rows, rows.cols, [&](Index i) {
      for (Index j = 0; j < rows.cols; ++j)
        rows(i, j) = static_cast<unsigned char>(array_.data.data()[array_.position(i, j, rows.cols)]);
    });
    if (layout_.planes) layout_.interleave(rows);
    Dataset<T> data = facts<T>();
    data.stored = {rows.data, rows.rows, rows.cols, Storage::uint8, divisor_, pixels};
    return data;
  }

  template <class T>
  Dataset<T> converted() const {
    Dataset<T> data = facts<T>();
    const Index cols = array_.cols();
    List<Rounding> rounding(schema_ == nullptr && array_.item_size >= 4 ? cols : 0);
    data.x = array_.values<T>(rounding.empty() ? nullptr : rounding.data(), static_cast<T>(divisor_));
    const Index bad = array_.kind == 'f' ? first_non_finite(data.x.data(), data.x.size()) : data.x.size();
    if (bad < data.x.size())
      fail<DataError>(array_.place(bad / cols, bad % cols), " is ", data.x.data()[bad],
                      ": NaN and infinity are not allowed");
    for (Index j = 0; j < rounding.size(); ++j) {
      if (rounding[j].harmful())
        fail<DataError>(array_.name, ", column ", j, " (counted from 0): ", rounding[j].why());
    }
    if (layout_.planes) layout_.interleave(View<T>(data.x));
    return data;
  }

 private:
  template <class T>
  Dataset<T> facts() const {
    Dataset<T> data;
    data.image = layout_.shape;
    if (schema_ != nullptr) data.class_names = schema_->class_names;
    if (layout_.planes)
      data.remarks.push_back(concat("The shape ", array_.shape_text(), " is read with its channels first."));
    return data;
  }

  StoredArray array_;
  ImageLayout layout_;
  const Schema* schema_;
  double divisor_;
};

/// With `compact`, 8-bit images stay 8-bit.
template <class T>
Dataset<T> array_samples(const SharedBytes& bytes, std::string_view name, const Schema* schema,
                         bool compact) {
  const ArraySamples samples(bytes.view, name, schema);
  if (!compact || !samples.has_pixels()) return samples.converted<T>();
  return samples.usable_in_place() ? samples.in_place<T>(bytes.owner) : samples.copied_pixels<T>();
}

/// A plain .npy file of any size whose rows can stay in the file; nothing for any other.
template <class T>
std::optional<Dataset<T>> mapped_samples(const fs::path& path, const Schema* schema) {
  std::error_code no_size;
  const std::uintmax_t size = fs::file_size(path, no_size);
  if (no_size || path == "-" || size == 0 || !fs::is_regular_file(path, no_size)) return {};
  const std::shared_ptr<const void> mapping = platform::map(open_input(path).get(), size);
  const std::string_view bytes(static_cast<const char*>(mapping.get()), mapping ? size : 0);
  if (!is_npy(bytes)) return {};
  const std::string name = input_name(path);
  const ArraySamples samples(bytes, name, schema);
  if (!samples.usable_in_place()) return {};
  return samples.in_place<T>(mapping);
}

}  // namespace lvq::io::detail
