#pragma once

#include "lvq/layers/max_pool.hpp"
#include "lvq/models/cbc/detection.hpp"
#include "lvq/models/cbc/reasoning.hpp"

namespace lvq::detail {

/// A CBC's way from a few scaled images to their class possibilities, and back:
///
///     images -> extractor -> patches -> detections (best version)
///            -> pooling -> reasoning (best place and row)
template <Detection D, class Extractor>
class CbcPipeline {
  using T = typename D::Scalar;

 public:
  /// One task's working memory.
  struct Tape {
    typename Extractor::Tape extractor;
    ConstView<T> patches, windows;
    Buffer<T> patch_copies, products, patch_sizes, detections, pooled, which, window_copies, reasoned;
    Buffer<T> window_slopes, pooled_slopes, detection_slopes, product_slopes, patch_slopes, feature_slopes;
  };

  /// The order of the gradients that backward() adds to.
  enum Target : Index {
    component_features,
    reasoning_weights,
    reasoning_bias,
    detection_parameter,
    extractor_parameters
  };

  explicit CbcPipeline(const typename D::Options& options) : detection(options) {}

  /// Call after `features` has been set.
  void prepare() {
    detection.prepare();
    reasoning.prepare();
    packed_.pack(kernel::transposed(features));
    sizes_.resize(features.rows());
    parallel_each(features.rows(), features.cols(), [&](Index k) {
      sizes_[k] = detection.size(kernel::squared_norm(&features(k, 0), features.cols()));
    });
  }

  /// Leaves each image's detection map, with a channel per component, in tape.detections.
  void detect(ConstView<T> images, Tape& tape, LayerMode mode, Random random = Random(0)) const {
    const ConstView<T> extracted = extractor.forward(images, shapes.image, tape.extractor, mode, random);
    tape.patches = shapes.detector.unfold(extracted, shapes.features, tape.patch_copies);
    const View<T> products = tape.products.shape(tape.patches.rows, features.rows());
    packed_.multiply(tape.patches, products);
    T* const patch_sizes = tape.patch_sizes.shape(1, products.rows).data;
    const View<T> detections =
        tape.detections.shape(images.rows, shapes.detections().size()).reshaped(shapes.components);
    parallel_each(products.rows, 8 * products.cols, [&](Index i) {
      patch_sizes[i] = detection.size(kernel::squared_norm(tape.patches.row(i), tape.patches.cols));
      for (Index k = 0; k < shapes.components; ++k)
        detections(i, k) = best_version(products.row(i), patch_sizes[i], k).first;
    });
  }

  /// The mean squared distance of an image's two nearest components, each from its nearest patch. Each
  /// version counts as a component.
  double usual_distance(ConstView<T> images) const {
    Tape tape;
    double sum = 0;
    const RowVector<T> squares = features.rowwise().squaredNorm();
    for (Index i = 0; i < images.rows; ++i) {
      detect(images.middle_rows(i, 1), tape, LayerMode::predict);
      List<double> least(squares.size(), infinity);
      for (Index p = 0; p < tape.patches.rows; ++p) {
        const double square = kernel::squared_norm(tape.patches.row(p), tape.patches.cols);
        for (Index v = 0; v < squares.size(); ++v)
          least[v] = std::min(least[v], square - 2 * tape.products.view()(p, v) + squares(v));
      }
      const Index second = std::min<Index>(1, least.size() - 1);
      std::nth_element(least.begin(), least.begin() + second, least.end());
      sum += (least[0] + least[second]) / 2;
    }
    return sum / static_cast<double>(images.rows);
  }

  /// Writes a row of class possibilities for each image.
  void forward(ConstView<T> images, Tape& tape, LayerMode mode, View<T> possibilities,
               Random random = Random(0)) const {
    detect(images, tape, mode, random);
    const View<T> pooled = tape.pooled.shape(images.rows, shapes.pooled().size());
    max_pool(shapes.pool, shapes.detections(), tape.detections.view(), pooled,
             tape.which.shape(pooled.rows, pooled.cols));
    tape.windows = shapes.window.unfold(ConstView<T>(pooled), shapes.pooled(), tape.window_copies);
    const View<T> reasoned = tape.reasoned.shape(tape.windows.rows, reasoning.rows());
    reasoning.forward(tape.windows, reasoned);
    for (Index i = 0; i < images.rows; ++i) {
      for (Index c = 0; c < possibilities.cols; ++c) {
        const auto [place, row] = best_reasoning(tape, i, c);
        possibilities(i, c) = std::min(std::max(reasoned(place, row), T{0}), T{1});
      }
    }
  }

  /// The window, counted through the tape's images, and the reasoning that gave image i its possibility of c.
  std::pair<Index, Index> best_reasoning(const Tape& tape, Index i, Index c) const {
    const ConstView<T> reasoned = tape.reasoned.view();
    const Index places = reasoned.rows / tape.pooled.view().rows;
    std::pair<Index, Index> best = {i * places, c * shapes.reasonings};
    for (Index place = i * places; place < (i + 1) * places; ++place) {
      for (Index row = c * shapes.reasonings; row < (c + 1) * shapes.reasonings; ++row) {
        if (reasoned(place, row) > reasoned(best.first, best.second)) best = {place, row};
      }
    }
    return best;
  }

  /// `by_possibility` is the gradient by the possibilities. Returns that by the images, if it is wanted.
  View<T> backward(ConstView<T> by_possibility, Tape& tape, GradientViews<T> targets, bool extractor_learns,
                   bool images_wanted) const {
    const View<T> detection_slopes = through_reasoning(by_possibility, tape, targets);
    const bool patches_wanted = extractor_learns || images_wanted;
    const ConstView<T> products = tape.products.view();
    const View<T> product_slopes = tape.product_slopes.zeros(products.rows, products.cols);
    const View<T> patch_slopes =
        patches_wanted ? tape.patch_slopes.shape(products.rows, features.cols()) : View<T>();
    List<T> square_slopes(features.rows(), T{0});
    for (Index i = 0; i < products.rows; ++i) {
      const T patch_size = tape.patch_sizes.view()(0, i);
      T square_slope = 0;
      for (Index k = 0; k < shapes.components; ++k) {
        const T outer = detection_slopes(i, k);
        if (outer == 0) continue;
        const Index v = best_version(products.row(i), patch_size, k).second;
        const DetectionSlopes<T> slopes = detection.slopes(products(i, v), patch_size, sizes_[v]);
        product_slopes(i, v) = outer * slopes.product;
        square_slope += outer * slopes.patch_square;
        square_slopes[v] += outer * slopes.component_square;
        if (!targets[detection_parameter].empty())
          *targets[detection_parameter].data += outer * slopes.parameter;
      }
      if (patches_wanted)
        kernel::scale(patch_slopes.row(i), 2 * square_slope, tape.patches.row(i), features.cols());
    }
    to_components(product_slopes, square_slopes, tape, targets);
    if (!patches_wanted) return {};
    kernel::multiply_add(product_slopes, features, patch_slopes);
    const View<T> feature_slopes = tape.feature_slopes.zeros(by_possibility.rows, shapes.features.size());
    shapes.detector.fold(patch_slopes, shapes.features, feature_slopes);
    return extractor.backward(tape.extractor, feature_slopes, targets, images_wanted);
  }

  /// From the gradients by x.k and by |k|^2 to that by the components' features.
  void to_components(ConstView<T> by_product, const List<T>& by_square, const Tape& tape,
                     GradientViews<T> targets) const {
    const View<T> gradient = targets[component_features];
    if (gradient.empty()) return;
    kernel::multiply_add(kernel::transposed(by_product), tape.patches, gradient);
    parallel_each(gradient.rows, gradient.cols, [&](Index v) {
      kernel::add_scaled(gradient.row(v), 2 * by_square[v], &features(v, 0), gradient.cols);
    });
  }

  CbcShapes shapes;
  Extractor extractor;
  D detection;
  Reasoning<T> reasoning;
  Matrix<T> features;  ///< of the components: row component * versions + version

 private:
  /// The detection of component k, and the row of the version that gave it.
  std::pair<T, Index> best_version(const T* products, T patch_size, Index k) const {
    std::pair<T, Index> best = {0, 0};
    for (Index v = k * shapes.versions; v < (k + 1) * shapes.versions; ++v) {
      const T d = detection.detect(products[v], patch_size, sizes_[v]);
      if (v == k * shapes.versions || d > best.first) best = {d, v};
    }
    return best;
  }

  /// The gradient by the detections, a row per patch.
  View<T> through_reasoning(ConstView<T> by_possibility, Tape& tape, GradientViews<T> targets) const {
    const Index width = reasoning.width();
    const View<T> window_slopes = tape.window_slopes.zeros(tape.windows.rows, width);
    for (Index i = 0; i < by_possibility.rows; ++i) {
      for (Index c = 0; c < by_possibility.cols; ++c) {
        if (by_possibility(i, c) == 0) continue;
        const auto [place, row] = best_reasoning(tape, i, c);
        kernel::add_scaled(window_slopes.row(place), by_possibility(i, c), reasoning.slope(row), width);
        if (targets[reasoning_weights].empty()) continue;
        kernel::add_scaled(targets[reasoning_weights].row(row), by_possibility(i, c), tape.windows.row(place),
                           width);
        targets[reasoning_bias](0, row) += by_possibility(i, c);
      }
    }
    const View<T> pooled_slopes = tape.pooled_slopes.zeros(by_possibility.rows, shapes.pooled().size());
    shapes.window.fold(window_slopes, shapes.pooled(), pooled_slopes);
    const View<T> detection_slopes =
        tape.detection_slopes.zeros(by_possibility.rows, shapes.detections().size());
    max_pool_backward(shapes.pool, shapes.detections(), pooled_slopes, tape.which.view(), detection_slopes);
    return detection_slopes.reshaped(shapes.components);
  }

  kernel::Packed<T> packed_;
  List<T> sizes_;
};

}  // namespace lvq::detail
