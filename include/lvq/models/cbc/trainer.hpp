#pragma once

#include "lvq/models/cbc/pipeline.hpp"
#include "lvq/training/sharded_gradients.hpp"
#include "lvq/training/training_set.hpp"

namespace lvq::detail {

/// One batch's way through a CbcPipeline: the components through the extractor, and then the samples in
/// parallel shards, a few images at a time.
template <Detection D, class Extractor>
class CbcStep {
  using T = typename D::Scalar;
  using Pipeline = CbcPipeline<D, Extractor>;

 public:
  /// Gives sample i's loss from its possibilities, and writes the gradient by them.
  using Loss = FunctionRef<LossSums(Index i, const T* possibilities, T* slopes)>;

  /// How many images go through the pipeline at once: few large ones, so that their layers stay in the cache,
  /// unless there are so many components that reading those costs more.
  static Index group_size(const Pipeline& pipeline) {
    const CbcShapes& shapes = pipeline.shapes;
    const Index patches = shapes.detections().pixels();
    if (pipeline.features.size() > (1 << 20)) return std::clamp<Index>(576 / patches, 1, 96);
    return std::clamp<Index>((pipeline.extractor.empty() ? 48'000 : 3'200) /
                                 std::max(shapes.image.size(), patches * shapes.components / 8),
                             1, 48);
  }

  /// Extracts the components' features, and prepares the pipeline with them.
  CbcStep(Pipeline& pipeline, const Matrix<T>& components) : pipeline_(pipeline), components_(components) {
    pipeline.features.resize(components.rows(), pipeline.shapes.feature_size());
    for_each_component_group([&](Index first, Index count, typename Extractor::Tape& tape) {
      pipeline.extractor
          .forward(ConstView<T>(components).middle_rows(first, count), pipeline.shapes.component, tape,
                   LayerMode::differentiate)
          .copy_to(View<T>(pipeline.features).middle_rows(first, count));
    });
    pipeline.prepare();
  }

  LossSums accumulate(const Batch<T>& batch, Loss loss, GradientViews<T> gradients, bool gradient_stop) {
    if (!gradients.wanted()) return through_samples(batch, loss, {}, false);
    const Reasoning<T>& reasoning = pipeline_.reasoning;
    const View<T> component_gradient = gradients.of(components_);
    const GradientList<T> layers = gradients.with_role(Role::encoder);
    const bool features_learn = !component_gradient.empty() || (!layers.empty() && !gradient_stop);
    const bool reasoning_learns = !gradients.of(reasoning.a).empty();
    Buffer<T> weight_slopes, bias_slopes;
    GradientList<T> targets(Index{Pipeline::extractor_parameters});
    if (features_learn) {
      targets[Pipeline::component_features].gradient =
          pipeline_.extractor.empty()
              ? component_gradient
              : feature_slopes_.zeros(pipeline_.features.rows(), pipeline_.features.cols());
    }
    if (reasoning_learns) {
      targets[Pipeline::reasoning_weights].gradient =
          weight_slopes.zeros(reasoning.rows(), reasoning.width());
      targets[Pipeline::reasoning_bias].gradient = bias_slopes.zeros(1, reasoning.rows());
    }
    Parameters<T> own;
    pipeline_.detection.add_parameters(own);
    if (!own.empty()) targets[Pipeline::detection_parameter].gradient = gradients.of(*own[0].value);
    targets.insert(targets.end(), layers.begin(), layers.end());

    const LossSums sums = through_samples(batch, loss, targets, !layers.empty());
    if (reasoning_learns) reasoning.backward(weight_slopes.view(), bias_slopes.data(), gradients);
    if (features_learn && !pipeline_.extractor.empty())
      through_components(component_gradient, gradient_stop ? GradientViews<T>() : GradientViews<T>(layers));
    return sums;
  }

 private:
  LossSums through_samples(const Batch<T>& batch, Loss loss, GradientViews<T> targets,
                           bool extractor_learns) const {
    // Each shard has a copy of the gradients. With only one, the products inside run in parallel instead.
    Index entries = 1;
    for (const auto& entry : targets.entries()) entries += entry.gradient.rows * entry.gradient.cols;
    const Index group =
                    std::max(group_size(pipeline_), batch.training ? pipeline_.extractor.least_images() : 1),
                groups = ceil_div(batch.size(), group),
                classes = pipeline_.reasoning.rows() / pipeline_.shapes.reasonings;
    const Index shards = std::clamp<Index>((1 << 23) / entries, 1, std::min<Index>(groups, 16));
    const LayerMode mode = batch.training
                               ? LayerMode::train
                               : (targets.wanted() ? LayerMode::differentiate : LayerMode::predict);
    List<LossSums> sums(shards);
    const auto work = [&](Index shard, GradientViews<T> own) {
      typename Pipeline::Tape tape;
      Buffer<T> images, possibilities, slopes;
      for (Index g = groups * shard / shards; g < groups * (shard + 1) / shards; ++g) {
        const Index first = g * group, count = std::min(group, batch.size() - first);
        batch.gather(first, images.shape(count, pipeline_.shapes.image.size()));
        pipeline_.forward(images.view(), tape, mode, possibilities.shape(count, classes),
                          batch.random.fork(-2 - batch.row(first)));
        slopes.shape(count, classes);
        for (Index i = 0; i < count; ++i)
          sums[shard] += loss(first + i, possibilities.view().row(i), slopes.view().row(i));
        const bool felt =
            kernel::largest(slopes.data(), count * classes) > 0 || pipeline_.extractor.least_images() > 1;
        if (targets.wanted() && felt) pipeline_.backward(slopes.view(), tape, own, extractor_learns, false);
      }
    };
    run_shards<T>(shards, targets, work);
    LossSums total;
    for (const LossSums& part : sums) total += part;
    return total;
  }

  void through_components(View<T> gradient, GradientViews<T> layers) {
    const ThreadLimit groups_share_the_extractor(layers.wanted() ? 1 : 0);
    for_each_component_group([&](Index first, Index count, typename Extractor::Tape& tape) {
      const View<T> slopes = pipeline_.extractor.backward(
          tape, feature_slopes_.view().middle_rows(first, count), layers, !gradient.empty());
      if (!gradient.empty())
        kernel::add_scaled(gradient.row(first), T{1}, slopes.data, count * gradient.cols);
    });
  }

  void for_each_component_group(FunctionRef<void(Index, Index, typename Extractor::Tape&)> visit) {
    const Index grain =
        ceil_div(components_.rows(), pipeline_.extractor.empty() && components_.size() < 65536 ? 1 : 16);
    parallel_for(components_.rows(), grain,
                 [&](Index begin, Index end) { visit(begin, end - begin, tapes_[begin / grain]); });
  }

  Pipeline& pipeline_;
  const Matrix<T>& components_;
  typename Extractor::Tape tapes_[16];
  Buffer<T> feature_slopes_;
};

}  // namespace lvq::detail
