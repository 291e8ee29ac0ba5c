// libFuzzer target: any input gives a result or an lvq::Error.

#include "lvq/io/formats/ts.hpp"

#include <cstdint>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  try {
    const lvq::io::Schema schema{.class_names = {"a", "1"}};
    lvq::io::parse_ts<float>(bytes, "input", size % 2 == 0 ? &schema : nullptr);
  } catch (const lvq::Error&) {
    return 0;
  }
  return 0;
}
