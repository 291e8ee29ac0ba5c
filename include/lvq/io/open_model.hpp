#pragma once

// Opens a saved model of any of the catalog's kinds, without knowing its type. Link lvq::io.

#include "lvq/catalog/catalog.hpp"
#include "lvq/io/model_file.hpp"

namespace lvq::io {
namespace detail {

/// The model in a record of either scalar.
template <class T, class Stored>
std::unique_ptr<Model<T>> model_as(const Record<Stored>& stored) {
  if constexpr (std::is_same_v<Stored, T>) {
    return model_from(stored);
  } else {
    Record<T> record = {stored.fields, {}};
    for (const auto& [name, tensor] : stored.tensors) record.tensors[name] = tensor.template cast<T>();
    std::unique_ptr<Model<T>> model = model_from(record);
    require(sizeof(T) == 8 ||
                (model->input().center().array().abs() <= 1000 * model->input().scale().array()).all(),
            "it is in double, and its data need more digits than float has; open it in double");
    return model;
  }
}

}  // namespace detail

/// A model of the other scalar is converted, and `converted` then says so. Throws FileError as load_model()
/// does, and for a model in double whose data lie so far from 0 that float would blur them.
template <class T = float>
std::unique_ptr<Model<T>> open_model(const std::filesystem::path& path, bool* converted = nullptr) {
  std::unique_ptr<Model<T>> model;
  detail::with_record(path, [&]<class Stored>(const Record<Stored>& stored) {
    if (converted != nullptr) *converted = !std::is_same_v<Stored, T>;
    model = detail::model_as<T>(stored);
  });
  return model;
}

}  // namespace lvq::io
