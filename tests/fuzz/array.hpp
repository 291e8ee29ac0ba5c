#pragma once

#include <cstdint>

#include "lvq/io/formats/label_file.hpp"

/// Reads the bytes as samples and as labels. Any input must give a result or an lvq::Error.
template <class Parse>
int fuzz_array(const std::uint8_t* data, std::size_t size, const Parse& parse) try {
  namespace detail = lvq::io::detail;
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  const auto array = parse(bytes, "input");
  lvq::io::Dataset<float> set;
  if (!array.is_text())
    set = detail::array_samples<float>(std::string(bytes), "input", nullptr, size % 2 == 0);
  detail::add_labels(set, array.rows(), bytes, "input", nullptr);
  return 0;
} catch (const lvq::Error&) {
  return 0;
}
