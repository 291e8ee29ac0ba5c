// libFuzzer target for PPM and PGM, the check of a PNG's chunks, and scaling; JPEG is stb's alone.

#include "lvq/io/formats/image_scaling.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  namespace detail = lvq::io::detail;
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  if (detail::is_jpeg(bytes)) return 0;
  const auto pick = static_cast<lvq::Index>(size);
  const lvq::ImageShape shape = {1 + pick % 5, 1 + pick % 7, 1 + pick % 2 * 2};
  lvq::List<unsigned char> scaled(shape.size());
  detail::scale_image(detail::ImageFile(bytes, "input").decode(shape.channels), shape, scaled.data());
  return 0;
} catch (const lvq::Error&) {
  return 0;
}
