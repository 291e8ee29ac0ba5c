// libFuzzer target: any input gives a consistent result or an lvq::Error.

#include <cstdint>

#include "lvq/io/formats/csv.hpp"

namespace {

bool is_consistent(const lvq::Dataset<float>& data) {
  const lvq::Index rows = std::max(data.x.rows(), data.sequences.size());
  const auto fits = [rows](const auto& items) { return items.empty() || std::ssize(items) == rows; };
  bool good = rows > 0 && fits(data.y) && fits(data.groups);
  for (const int label : data.y) good = good && label >= 0 && label < std::ssize(data.class_names);
  for (const lvq::Identifier& identifier : data.identifiers) good = good && fits(identifier.cells);
  for (lvq::Index at = 0; at < data.x.size(); ++at) {
    const float cell = data.x.data()[at];
    const lvq::Index levels = std::ssize(data.levels.data()[at % data.x.cols()]);
    good = good && (lvq::detail::is_nan(cell) ? lvq::level_of(cell) < levels
                                              : levels == 0 && lvq::detail::is_finite(cell));
  }
  return good;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  // The length picks the mode, so that any table can serve as a seed.
  const lvq::io::Schema named{{"x", "y"}, {"a", "1"}, "kind", 2, size % 8 == 0, {{}, {"u", "2"}}};
  const lvq::io::Schema unnamed{{}, {"a", "1"}, "1", static_cast<lvq::Index>(size % 3)};
  lvq::io::ReadOptions options;
  if (size % 5 == 0) options.header = size % 2 == 0;
  if (size % 7 == 0) options.ignore = {"2"};
  if (size % 11 == 0) options.group = {"1"};
  if (size % 13 == 0) options.keep = {"1"};
  if (size % 17 == 0) options.categorical = {"2"};
  const lvq::io::Schema* const schema = size % 4 == 0 ? &named : size % 4 == 1 ? &unnamed : nullptr;
  if (!is_consistent(
          lvq::io::parse_table<float>({reinterpret_cast<const char*>(data), size}, "input", options, schema)))
    std::abort();
  return 0;
} catch (const lvq::Error&) {
  return 0;
}
