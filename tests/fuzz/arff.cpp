// libFuzzer target: any input gives a result or an lvq::Error.

#include "lvq/io/formats/arff.hpp"

#include "lvq/io/formats/csv.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  namespace detail = lvq::io::detail;
  const lvq::io::ReadOptions options{.separator = ','};
  const auto text = detail::arff_table({reinterpret_cast<const char*>(data), size}, "input", {1 << 20});
  detail::Table table(text.view(), options, nullptr);
  detail::read_table<float>(table, options, nullptr);
  return 0;
} catch (const lvq::Error&) {
  return 0;
}
