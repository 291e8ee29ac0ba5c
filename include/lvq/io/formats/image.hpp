#pragma once

// Decodes one image: PNG and JPEG through stb, and binary PPM and PGM here, since stb neither notices that
// one is cut short nor heeds its maximum. A damaged or enormous image throws FileError.

#include <zlib.h>

#include <cstdlib>

#include "lvq/core/image_shape.hpp"
#include "lvq/io/number.hpp"

#ifndef STBI_INCLUDE_STB_IMAGE_H  // a program that has included it brings its own implementation
#define STB_IMAGE_STATIC
#define STB_IMAGE_IMPLEMENTATION
#define STBI_ONLY_PNG
#define STBI_ONLY_JPEG
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#define STBI_MALLOC std::malloc
#define STBI_FREE std::free
// Only a PNG whose data swell beyond its stated size grows a buffer so far.
#define STBI_REALLOC(block, size) ((size) > (1 << 28) ? nullptr : std::realloc(block, size))
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-function"
#include <stb_image.h>
#pragma GCC diagnostic pop
#undef STB_IMAGE_STATIC
#undef STB_IMAGE_IMPLEMENTATION
#undef STBI_ONLY_PNG
#undef STBI_ONLY_JPEG
#undef STBI_NO_STDIO
#undef STBI_NO_LINEAR
#undef STBI_MALLOC
#undef STBI_FREE
#undef STBI_REALLOC
#endif

namespace lvq::io::detail {

inline constexpr Index max_pixels = Index{1} << 26U;

inline bool is_png(std::string_view bytes) { return bytes.starts_with("\x89PNG\r\n\x1A\n"); }
inline bool is_jpeg(std::string_view bytes) { return bytes.starts_with("\xFF\xD8\xFF"); }

/// 8-bit values in ImageShape's order.
struct Pixels {
  ImageShape shape;
  List<unsigned char> values;
};

/// It reads the header at once, and the pixels on request.
class ImageFile {
 public:
  ImageFile(std::string_view bytes, std::string_view name) : bytes_(bytes), name_(name) {
    if (bytes.starts_with("P5") || bytes.starts_with("P6")) {
      read_pnm_header();
    } else {
      require<FileError>(is_png(bytes) || is_jpeg(bytes), name,
                         " is no PNG, JPEG, or binary PPM or PGM image");
      require<FileError>(bytes.size() < 1U << 28U, name, " is an image of over 256 MB");
      int width = 0, height = 0, channels = 0;
      if (stbi_info_from_memory(data(), size(), &width, &height, &channels) == 0)
        refuse("its header is unreadable, or states an enormous size");
      stored_ = {height, width, channels};
    }
    require<FileError>(stored_.valid() && stored_.pixels() <= max_pixels, name, " has ", stored_.height,
                       " x ", stored_.width, " pixels; an image may have from 1 to ", max_pixels);
  }

  /// Grey or RGB.
  ImageShape shape() const { return {stored_.height, stored_.width, stored_.channels < 3 ? 1 : 3}; }

  /// With 1 or 3 channels. What is transparent shows white.
  Pixels decode(Index channels) const {
    if (maximum_ > 0) {
      const Index unit = maximum_ > 255 ? 2 : 1;
      return converted(
          channels,
          [&](Index at) {
            const Index value = unit == 1 ? data()[at] : 256 * data()[2 * at] + data()[2 * at + 1];
            return static_cast<int>(
                maximum_ == 255 ? value : (std::min(value, maximum_) * 255 + maximum_ / 2) / maximum_);
          },
          stored_.channels);
    }
    if (is_png(bytes_)) check_png_chunks();
    // A PNG may state its transparency after its header, so ask for alpha in any case.
    const int wanted = static_cast<int>(shape().channels) + (is_png(bytes_) ? 1 : 0);
    int width = 0, height = 0, found = 0;
    const std::unique_ptr<stbi_uc, void (*)(void*)> values(
        stbi_load_from_memory(data(), size(), &width, &height, &found, wanted), stbi_image_free);
    if (!values || width != stored_.width || height != stored_.height) refuse("its pixels cannot be decoded");
    return converted(
        channels, [&](Index at) { return int{values.get()[at]}; }, wanted);
  }

 private:
  const unsigned char* data() const { return reinterpret_cast<const unsigned char*>(bytes_.data()); }
  int size() const { return static_cast<int>(bytes_.size()); }
  [[noreturn]] void refuse(const char* cause) const { fail<FileError>(name_, " is damaged: ", cause); }

  /// The magic, the width, the height and the maximum, between spaces and comments; one space; the values.
  void read_pnm_header() {
    stored_.channels = bytes_[1] == '6' ? 3 : 1;
    bytes_.remove_prefix(2);
    for (Index* const number : {&stored_.width, &stored_.height, &maximum_}) {
      std::string_view word;
      while (word.empty() && !bytes_.empty()) {
        const bool comment = bytes_.front() == '#';
        word = take_until(bytes_, comment ? "\r\n" : " \t\r\n");
        if (comment) word = {};
      }
      *number = to_count(word);
    }
    if (maximum_ < 1 || maximum_ > 65535) refuse("its header is unreadable");
    if (stored_.valid() && stored_.pixels() <= max_pixels &&
        std::ssize(bytes_) < stored_.size() * (maximum_ > 255 ? 2 : 1))
      refuse("it is cut short");
  }

  /// stb skips the checksums. A chunk is a length, a type, the data, and a CRC of the last two.
  void check_png_chunks() const {
    const auto number_at = [&](std::size_t at) {
      std::size_t value = 0;
      for (std::size_t k = 0; k < 4; ++k) value = value << 8U | data()[at + k];
      return value;
    };
    for (std::size_t at = 8, length = 0;; at += length + 12) {
      if (bytes_.size() - at < 12 || (length = number_at(at)) > bytes_.size() - at - 12)
        refuse("it is cut short");
      if (crc32(0, data() + at + 4, static_cast<uInt>(length + 4)) != number_at(at + 8 + length))
        refuse("a checksum is wrong");
      if (bytes_.substr(at + 4, 4) == "IEND") return;
    }
  }

  /// The source has `step` values per pixel, of which an even number's last is alpha. Grey is Rec. 601 luma.
  template <class ValueAt>
  Pixels converted(Index channels, const ValueAt& value_at, Index step) const {
    Pixels image = {{stored_.height, stored_.width, channels},
                    List<unsigned char>(stored_.pixels() * channels)};
    for (Index p = 0; p < stored_.pixels(); ++p) {
      const int alpha = step % 2 == 0 ? value_at(p * step + step - 1) : 255;
      int rgb[3];
      for (Index c = 0; c < 3; ++c)
        rgb[c] = (value_at(p * step + (step < 3 ? 0 : c)) * alpha + 255 * (255 - alpha) + 127) / 255;
      if (channels == 1) rgb[0] = (299 * rgb[0] + 587 * rgb[1] + 114 * rgb[2] + 500) / 1000;
      for (Index c = 0; c < channels; ++c)
        image.values[p * channels + c] = static_cast<unsigned char>(rgb[c]);
    }
    return image;
  }

  std::string_view bytes_, name_;
  ImageShape stored_;
  Index maximum_ = 0;  ///< of a PPM or PGM file
};

}  // namespace lvq::io::detail
