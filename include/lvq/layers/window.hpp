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

  /// The patches of the images, one per row: the images themselves, or copies in `buffer`.
  template <class T>
  ConstView<T> unfold(ConstView<T> images, const ImageShape& shape, Buffer<T>& buffer) const {
    if (covers(shape)) return images;
    const Index rows = images.rows * output(shape, 1).pixels();
    const View<T> patches =
        padding > 0 ? buffer.zeros(rows, patch_size(shape)) : buffer.shape(rows, patch_size(shape));
    for_each_run(patches, shape, images, [](View<T> in_patches, ConstView<T> in_image) {
      kernel::dispatch([&](auto cpu) { move_rows(cpu, std::false_type{}, in_image, in_patches); });
    });
    return patches;
  }

  /// The transpose of unfold: adds each patch to where it came from.
  template <class T>
  void fold(std::type_identity_t<ConstView<T>> patches, const ImageShape& shape, View<T> images) const {
    for_each_run(patches, shape, images, [](ConstView<T> in_patches, View<T> in_image) {
      kernel::dispatch([&](auto cpu) { move_rows(cpu, std::true_type{}, in_patches, in_image); });
    });
  }

 private:
  /// Calls visit(in the patches, in an image) for views of the same entries: a line of pixels of each of some
  /// neighbouring patches. A patch that reaches into the padding at its left or right comes alone.
  template <class InPatch, class InImage, class Visit>
  void for_each_run(View<InPatch> patches, const ImageShape& shape, View<InImage> images,
                    const Visit& visit) const {
    const ImageShape grid = output(shape, 1);
    const Index c = shape.channels;
    for (Index line = 0; line < images.rows * grid.height; ++line) {
      const Index top = line % grid.height * stride - padding;
      for (Index x = 0, count = 1; x < grid.width; x += count) {
        const Index left = x * stride - padding, first = std::max<Index>(0, -left),
                    length = std::min(width, shape.width - left) - first;
        count = length == width ? (shape.width - width - left) / stride + 1 : 1;
        for (Index y = std::max<Index>(0, -top); y < std::min(height, shape.height - top) && length > 0;
             ++y) {
          visit(patches.middle_rows(line * grid.width + x, count)
                    .middle_cols((y * width + first) * c, length * c),
                View<InImage>(&images(line / grid.height, ((top + y) * shape.width + left + first) * c),
                              count, length * c, stride * c));
        }
      }
    }
  }
};

}  // namespace lvq::detail
