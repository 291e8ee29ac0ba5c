#pragma once

#include "lvq/layers/max_pool.hpp"
#include "lvq/models/cbc/detection.hpp"
#include "lvq/models/cbc/reasoning.hpp"

namespace lvq {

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
    detail::Buffer<T> patch_copies, products, patch_sizes, detections, pooled, which, window_copies, reasoned;
    detail::Buffer<T> window_pulls, pooled_pulls, detection_pulls, product_pulls, patch_pulls, feature_pulls;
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
    detail::parallel_each(features.rows(), features.cols(), [&](Index k) {
      sizes_[k] = detection.size(kernel::squared_norm(&features(k, 0), features.cols()));
    });
  }

  /// Leaves each image's detection map, with a channel per component, in tape.detections.
  void detect(ConstView<T> images, Tape& tape, bool remember) const {
    const ConstView<T> extracted = extractor.forward(images, shapes.image, tape.extractor, remember);
    tape.patches = shapes.detector.unfold(extracted, shapes.features, tape.patch_copies);
    const View<T> products = tape.products.shape(tape.patches.rows, features.rows());
    packed_.multiply(tape.patches, products);
    T* const patch_sizes = tape.patch_sizes.shape(1, products.rows).data;
    const View<T> detections =
        tape.detections.shape(images.rows, shapes.detections().size()).reshaped(shapes.components);
    detail::parallel_each(products.rows, 8 * products.cols, [&](Index i) {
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
      detect(images.middle_rows(i, 1), tape, false);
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
  void forward(ConstView<T> images, Tape& tape, bool remember, View<T> possibilities) const {
    detect(images, tape, remember);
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

  /// `pulls` is the gradient by the possibilities. Returns that by the images, if it is wanted.
  View<T> backward(ConstView<T> pulls, Tape& tape, GradientViews<T> targets, bool extractor_learns,
                   bool images_wanted) const {
    const View<T> detection_pulls = through_reasoning(pulls, tape, targets);
    const bool patches_wanted = extractor_learns || images_wanted;
    const ConstView<T> products = tape.products.view();
    const View<T> product_pulls = tape.product_pulls.zeros(products.rows, products.cols);
    const View<T> patch_pulls =
        patches_wanted ? tape.patch_pulls.shape(products.rows, features.cols()) : View<T>();
    List<T> square_pulls(features.rows(), T{0});
    for (Index i = 0; i < products.rows; ++i) {
      const T patch_size = tape.patch_sizes.view()(0, i);
      T square_pull = 0;
      for (Index k = 0; k < shapes.components; ++k) {
        const T pull = detection_pulls(i, k);
        if (pull == 0) continue;
        const Index v = best_version(products.row(i), patch_size, k).second;
        const DetectionSlopes<T> slopes = detection.slopes(products(i, v), patch_size, sizes_[v]);
        product_pulls(i, v) = pull * slopes.product;
        square_pull += pull * slopes.patch_square;
        square_pulls[v] += pull * slopes.component_square;
        if (!targets[detection_parameter].empty())
          *targets[detection_parameter].data += pull * slopes.parameter;
      }
      if (patches_wanted)
        kernel::scale(patch_pulls.row(i), 2 * square_pull, tape.patches.row(i), features.cols());
    }
    if (const View<T> gradient = targets[component_features]; !gradient.empty()) {
      kernel::multiply_add(kernel::transposed(product_pulls), tape.patches, gradient);
      detail::parallel_each(gradient.rows, gradient.cols, [&](Index v) {
        kernel::add_scaled(gradient.row(v), 2 * square_pulls[v], &features(v, 0), gradient.cols);
      });
    }
    if (!patches_wanted) return {};
    kernel::multiply_add(product_pulls, features, patch_pulls);
    const View<T> feature_pulls = tape.feature_pulls.zeros(pulls.rows, shapes.features.size());
    shapes.detector.fold(patch_pulls, shapes.features, feature_pulls);
    return extractor.backward(tape.extractor, feature_pulls, targets.from(extractor_parameters),
                              images_wanted);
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
  View<T> through_reasoning(ConstView<T> pulls, Tape& tape, GradientViews<T> targets) const {
    const Index width = reasoning.width();
    const View<T> window_pulls = tape.window_pulls.zeros(tape.windows.rows, width);
    for (Index i = 0; i < pulls.rows; ++i) {
      for (Index c = 0; c < pulls.cols; ++c) {
        if (pulls(i, c) == 0) continue;
        const auto [place, row] = best_reasoning(tape, i, c);
        kernel::add_scaled(window_pulls.row(place), pulls(i, c), reasoning.slope(row), width);
        if (targets[reasoning_weights].empty()) continue;
        kernel::add_scaled(targets[reasoning_weights].row(row), pulls(i, c), tape.windows.row(place), width);
        targets[reasoning_bias](0, row) += pulls(i, c);
      }
    }
    const View<T> pooled_pulls = tape.pooled_pulls.zeros(pulls.rows, shapes.pooled().size());
    shapes.window.fold(window_pulls, shapes.pooled(), pooled_pulls);
    const View<T> detection_pulls = tape.detection_pulls.zeros(pulls.rows, shapes.detections().size());
    max_pool_backward(shapes.pool, shapes.detections(), pooled_pulls, tape.which.view(), detection_pulls);
    return detection_pulls.reshaped(shapes.components);
  }

  kernel::Packed<T> packed_;
  List<T> sizes_;
};

}  // namespace lvq
