// libFuzzer target.

#include "array.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  return fuzz_array(data, size, lvq::io::detail::stored_npy);
}
