// libFuzzer target: any input gives a result or an lvq::Error.

#include "lvq/io/formats/csv.hpp"

#include <cstdint>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  try {
    // The length picks the mode, so that any table can serve as a seed.
    const lvq::io::Schema named{{"x", "y"}, {"a", "1"}, "kind", 2};
    const lvq::io::Schema unnamed{{}, {"a", "1"}, "1", static_cast<lvq::Index>(size % 3)};
    lvq::io::ReadOptions options;
    if (size % 5 == 0) options.header = size % 2 == 0;
    if (size % 7 == 0) options.ignore = {"2"};
    lvq::io::parse_table<float>(bytes, "input", options,
                                size % 4 == 0   ? &named
                                : size % 4 == 1 ? &unnamed
                                                : nullptr);
  } catch (const lvq::Error&) {
    return 0;
  }
  return 0;
}
