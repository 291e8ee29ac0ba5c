#pragma once

#include <cmath>

#include "lvq/core/dataset.hpp"

namespace lvq {

/// The samples' labels as people have them: any vector, span or Eigen vector of whole numbers or of texts.
/// Texts are numbered in sorted order, and a model keeps them as its class_names().
/// Throws DataError for a number that is no int.
struct Labels {
  Labels() = default;
  Labels(std::vector<int> numbers, std::vector<std::string> texts = {})
      : values(std::move(numbers)), names(std::move(texts)) {
    for (const int value : values) {
      require<DataError>(names.empty() || (value >= 0 && value < std::ssize(names)), "the label ", value,
                         " is no position among the ", names.size(), " class names");
    }
  }
  Labels(std::initializer_list<int> numbers) : values(numbers) {}
  Labels(std::initializer_list<const char*> texts) : Labels(std::vector<const char*>(texts)) {}

  template <std::input_iterator Iterator>
  Labels(Iterator first, Iterator last) : Labels(std::vector(first, last)) {}

  template <class Range, class Item = std::decay_t<decltype(*std::declval<const Range&>().begin())>>
  requires std::is_arithmetic_v<Item> || std::is_convertible_v<Item, std::string_view> Labels(
      const Range& range) {
    if constexpr (std::is_arithmetic_v<Item>) {
      for (const Item item : range) {
        const auto value = static_cast<double>(item);
        require<DataError>(
            detail::is_finite(value) && value == std::floor(value) && value >= -0x1p31 && value < 0x1p31,
            "label ", values.size(), " is ", value, ", which is not a whole number that fits an int");
        values.push_back(static_cast<int>(item));
      }
    } else {
      values = detail::number_texts(std::vector<std::string>(range.begin(), range.end()), names);
    }
  }

  template <class T>
  explicit Labels(const Dataset<T>& data) : Labels(data.y, data.class_names) {}

  Index size() const { return values.size(); }

  List<int> values;
  std::vector<std::string> names;  ///< by value; empty if the labels came as numbers
};

}  // namespace lvq
