#pragma once

// Opens a saved model of any of the catalog's kinds, without knowing its type. Link lvq::io.

#include "lvq/catalog/catalog.hpp"
#include "lvq/io/model_file.hpp"

namespace lvq::io {

/// A model of the other scalar is converted, and `converted` then says so. Throws FileError as load_model()
/// does, and for a model in double whose data lie so far from 0 that float would blur them.
template <class T = float>
std::unique_ptr<Model<T>> open_model(const std::filesystem::path& path, bool* converted = nullptr) {
  std::unique_ptr<Model<T>> model;
  detail::with_record(path, [&]<class Stored>(const Record<Stored>& stored) {
    if (converted != nullptr) *converted = !std::is_same_v<Stored, T>;
    if constexpr (std::is_same_v<Stored, T>) {
      model = model_from(stored);
    } else {
      Record<T> record = {stored.fields, {}};
      for (const auto& [name, tensor] : stored.tensors) record.tensors[name] = tensor.template cast<T>();
      model = model_from(record);
      require(sizeof(T) == 8 ||
                  (model->input().center().array().abs() <= 1000 * model->input().scale().array()).all(),
              "it is in double, and its data need more digits than float has; open it in double");
    }
  });
  return model;
}

}  // namespace lvq::io
