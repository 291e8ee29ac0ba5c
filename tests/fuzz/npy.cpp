// libFuzzer target: any input gives a result or an lvq::Error.

#include "lvq/io/array_dataset.hpp"

#include <cstdint>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  try {
    const auto array = lvq::io::reading::stored_npy(bytes, "input");
    lvq::io::Dataset<float> set;
    if (!array.is_text()) set = lvq::io::reading::array_samples<float>(bytes, "input", nullptr);
    lvq::io::reading::array_labels(bytes, "input", array.rows(), nullptr, set.y, set.class_names);
  } catch (const lvq::Error&) {
    return 0;
  }
  return 0;
}
