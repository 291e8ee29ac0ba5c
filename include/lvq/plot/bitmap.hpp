#pragma once

#include <string>

#include "lvq/core/error.hpp"
#include "lvq/core/function_ref.hpp"
#include "lvq/core/image_shape.hpp"
#include "lvq/core/matrix.hpp"
#include "lvq/plot/color.hpp"

#ifndef INCLUDE_STB_IMAGE_WRITE_H  // a program that has included it brings its own implementation
#define STB_IMAGE_WRITE_STATIC
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb_image_write.h>
#undef STB_IMAGE_WRITE_IMPLEMENTATION
#undef STB_IMAGE_WRITE_STATIC
#endif

namespace lvq::plot::detail {

using Bitmap = Matrix<Color>;

inline Bitmap paint(const Matrix<double>& values, FunctionRef<Color(double)> color) {
  Bitmap bitmap(values.rows(), values.cols());
  std::transform(values.data(), values.data() + values.size(), bitmap.data(), color);
  return bitmap;
}

/// An image whose values run from 0 to 1: three channels as colours, and any other number as their mean.
inline Bitmap photograph(const RowVector<double>& image, const ImageShape& shape) {
  Bitmap bitmap(shape.height, shape.width);
  for (Index i = 0; i < shape.pixels(); ++i) {
    const double* const pixel = &image(i * shape.channels);
    bitmap.data()[i] = shape.channels == 3 ? mix(black, 0xFF0000, pixel[0]) | mix(black, 0x00FF00, pixel[1]) |
                                                 mix(black, 0x0000FF, pixel[2])
                                           : marked_grey(std::accumulate(pixel, pixel + shape.channels, 0.0) /
                                                         static_cast<double>(shape.channels));
  }
  return bitmap;
}

inline std::string base64(std::string_view bytes) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t i = 0; i < bytes.size(); i += 3) {
    unsigned group = 0;
    for (std::size_t j = i; j < i + 3; ++j)
      group = group << 8U | (j < bytes.size() ? static_cast<unsigned char>(bytes[j]) : 0U);
    for (unsigned j = 0; j < 4; ++j)
      text += i + j <= bytes.size() ? digits[group >> (18 - 6 * j) & 63U] : '=';
  }
  return text;
}

/// A PNG in a data URI. A large bitmap is thinned to at most 400 pixels a side.
inline std::string data_uri(const Bitmap& bitmap) {
  const Index step_y = ceil_div(bitmap.rows(), 400), step_x = ceil_div(bitmap.cols(), 400);
  std::string rgb, png;
  for (Index y = 0; y < bitmap.rows(); y += step_y) {
    for (Index x = 0; x < bitmap.cols(); x += step_x) {
      for (const unsigned shift : {16U, 8U, 0U}) rgb += static_cast<char>(bitmap(y, x) >> shift & 255U);
    }
  }
  const auto append = [](void* out, void* data, int size) {
    static_cast<std::string*>(out)->append(static_cast<const char*>(data), static_cast<std::size_t>(size));
  };
  require(!rgb.empty() && stbi_write_png_to_func(
                              append, &png, static_cast<int>(ceil_div(bitmap.cols(), step_x)),
                              static_cast<int>(ceil_div(bitmap.rows(), step_y)), 3, rgb.data(), 0) != 0,
          "a picture could not be encoded");
  return "data:image/png;base64," + base64(png);
}

}  // namespace lvq::plot::detail
