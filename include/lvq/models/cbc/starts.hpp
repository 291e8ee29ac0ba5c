#pragma once

#include "lvq/models/cbc/options.hpp"
#include "lvq/models/cbc/reasoning.hpp"
#include "lvq/training/starts.hpp"

namespace lvq::detail {

/// The patch of that shape whose corner is at (top, left).
template <class T>
void crop(const T* image, const ImageShape& shape, Index top, Index left, const ImageShape& patch, T* out) {
  const Index c = shape.channels;
  for (Index y = 0; y < patch.height; ++y) {
    std::copy_n(image + ((top + y) * shape.width + left) * c, patch.width * c, out + y * patch.width * c);
  }
}

/// Scaled components, a row per version. Each process has `each` of them.
template <class T>
Matrix<T> start_components(CbcStart start, const CbcShapes& shapes, Index each, Index classes,
                           const TrainingSet<T>& data, Random random) {
  const Index rows = shapes.components * shapes.versions;
  if (start == CbcStart::noise) {
    const bool centred =
        data.input().scaling() == Scaling::common || data.input().scaling() == Scaling::per_column;
    return random.uniform<T>(rows, shapes.component.size(), centred ? -0.5 : 0.45, centred ? 0.5 : 0.55);
  }
  List<List<Index>> rows_of_class(classes);
  for (Index row = 0; row < rows; ++row) rows_of_class[row / shapes.versions % each % classes].push_back(row);
  Matrix<T> components(rows, shapes.component.size());
  const Starter<T> starter(data, classes, random);
  parallel_for(std::min(classes, each), 1, [&](Index c, Index /*end*/) {
    const Matrix<T> images = starter.of_class(c, rows_of_class[c].size(),
                                              start == CbcStart::kmeans ? Start::kmeans : Start::samples);
    for (Index i = 0; i < images.rows(); ++i) {
      crop(&images(i, 0), shapes.image, (shapes.image.height - shapes.component.height) / 2,
           (shapes.image.width - shapes.component.width) / 2, shapes.component,
           &components(rows_of_class[c][i], 0));
    }
  });
  return components;
}

/// Sets a and b. A class without a component of its own reasons at random.
template <class T>
void start_reasoning(CbcStart start, const CbcShapes& shapes, Index each, Index classes,
                     Reasoning<T>& reasoning, Random random) {
  reasoning.start();
  reasoning.a = random.uniform<T>(reasoning.rows(), reasoning.width(), 0, 1);
  reasoning.b = random.uniform<T>(reasoning.rows(), reasoning.width(), 0, 1);
  if (start == CbcStart::noise) return;
  // Where a class has a component for each of its reasonings, they share them out. The others' small weights
  // then have to be smaller, since there are more of them.
  const bool apart = shapes.reasonings > 1 && each >= classes * shapes.reasonings;
  const T faint = apart ? 1 / static_cast<T>(shapes.reasonings) : 1;
  for (Index row = 0; row < std::min(classes, each) * shapes.reasonings; ++row) {
    for (Index col = 0; col < reasoning.width(); ++col) {
      const Index k = col % shapes.components % each;
      const bool own = k % classes == row / shapes.reasonings &&
                       (!apart || k / classes % shapes.reasonings == row % shapes.reasonings);
      T& a = reasoning.a(row, col);
      // Unequal, so rows can part.
      const T doubt = start == CbcStart::samples ? a / 4 : static_cast<T>(0.04 + 0.02 * a);
      a = own ? 1 - doubt : faint * doubt;
      reasoning.b(row, col) = start == CbcStart::samples ? a : faint * static_cast<T>(0.02);
    }
  }
}

}  // namespace lvq::detail
