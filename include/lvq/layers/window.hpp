#pragma once

#include "lvq/core/buffer.hpp"
#include "lvq/core/image_shape.hpp"
#include "lvq/kernel/rows.hpp"

namespace lvq::detail {

/// A rectangle that slides over an image: for convolutions, pooling, patch components and spatial reasoning.
struct Window {
  Index height = 1;
  Index width = 1;
  Index stride = 1;
  Index padding = 0;  ///< zeros around the image

  bool fits(const ImageShape& image) const {
    return height <= image.height + 2 * padding && width <= image.width + 2 * padding;
  }
  /// It has one position, whose patch is the image itself.
  bool covers(const ImageShape& image) const {
    return padding == 0 && height == image.height && width == image.width;
  }

  /// For a layer: throws if it does not fit.
  ImageShape checked_output(const ImageShape& image, Index channels) const {
    require(fits(image), "of ", height, "x", width, " leaves no pixels of its input of ", image);
    return output(image, channels);
  }

  ImageShape output(const ImageShape& image, Index channels) const {
    return {(image.height + 2 * padding - height) / stride + 1,
            (image.width + 2 * padding - width) / stride + 1, channels};
  }
  Index patch_size(const ImageShape& image) const { return height * width * image.channels; }

  /// Calls visit(patch, offset in the patch, image, offset in the image, length) for each contiguous run that
  /// a patch shares with one of `images` images. Patches are counted through all images.
  template <class Visit>
  void for_each_run(const ImageShape& shape, Index images, const Visit& visit) const {
    const ImageShape grid = output(shape, 1);
    const Index c = shape.channels;
    Index patch = 0;
    for (Index image = 0; image < images; ++image) {
      for (Index top = -padding; top < grid.height * stride - padding; top += stride) {
        const Index first_y = std::max<Index>(0, -top), end_y = std::min(height, shape.height - top);
        for (Index left = -padding; left < grid.width * stride - padding; left += stride, ++patch) {
          const Index first_x = std::max<Index>(0, -left),
                      length = (std::min(width, shape.width - left) - first_x) * c;
          for (Index y = first_y; y < end_y && length > 0; ++y) {
            visit(patch, (y * width + first_x) * c, image, ((top + y) * shape.width + left + first_x) * c,
                  length);
          }
        }
      }
    }
  }

  /// The patches of the images, one per row: the images themselves, or copies in `buffer`.
  template <class T>
  ConstView<T> unfold(ConstView<T> images, const ImageShape& shape, Buffer<T>& buffer) const {
    if (covers(shape)) return images;
    const Index rows = images.rows * output(shape, 1).pixels();
    const View<T> patches =
        padding > 0 ? buffer.zeros(rows, patch_size(shape)) : buffer.shape(rows, patch_size(shape));
    kernel::dispatch([&](auto cpu) {
      for_each_run(shape, images.rows, [&](Index patch, Index at, Index image, Index from, Index length) {
        copy(cpu, patches.row(patch) + at, images.row(image) + from, length);
      });
    });
    return patches;
  }

  /// The transpose of unfold: adds each patch to where it came from.
  template <class T>
  void fold(std::type_identity_t<ConstView<T>> patches, const ImageShape& shape, View<T> images) const {
    kernel::dispatch([&](auto cpu) {
      for_each_run(shape, images.rows, [&](Index patch, Index at, Index image, Index to, Index length) {
        add_scaled(cpu, images.row(image) + to, T{1}, patches.row(patch) + at, length);
      });
    });
  }
};

}  // namespace lvq::detail
