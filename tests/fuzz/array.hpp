#pragma once

#include <cstdint>

#include "lvq/io/formats/array_dataset.hpp"

/// Reads the bytes as samples and as labels. Any input must give a result or an lvq::Error.
template <class Parse>
int fuzz_array(const std::uint8_t* data, std::size_t size, const Parse& parse) try {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  const auto array = parse(bytes, "input");
  lvq::io::Dataset<float> set;
  if (!array.is_text()) set = lvq::io::detail::array_samples<float>(bytes, "input", nullptr);
  lvq::io::detail::array_labels(bytes, "input", array.rows(), nullptr, set.y, set.class_names);
  return 0;
} catch (const lvq::Error&) {
  return 0;
}
