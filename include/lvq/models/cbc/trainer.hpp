#pragma once

#include "lvq/models/cbc/pipeline.hpp"
#include "lvq/training/data.hpp"
#include "lvq/training/sharded_gradients.hpp"

namespace lvq {

/// Where each group of a CBC's parameters starts in their list; the components come first.
struct CbcParameterPlaces {
  Index reasoning = 1, detection = 0, extractor = 0, end = 0;
};

/// Takes a batch through a CbcPipeline in parallel shards, a few images at a time, and the components
/// through the extractor. It holds the buffers that steps reuse.
template <Detection D, class Extractor>
class CbcTrainer {
  using T = typename D::Scalar;
  using Pipeline = CbcPipeline<D, Extractor>;

 public:
  /// Gives sample i's tally from its possibilities, and writes the gradient by them.
  using Loss = FunctionRef<Tally(Index i, const T* possibilities, T* pulls)>;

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

  /// Sets pipeline.features.
  void extract_components(Pipeline& pipeline, const Matrix<T>& components) {
    pipeline.features.resize(components.rows(), pipeline.shapes.feature_size());
    for_each_group_of(components.rows(), [&](Index first, Index count, typename Extractor::Tape& tape) {
      pipeline.extractor
          .forward(ConstView<T>(components).middle_rows(first, count), pipeline.shapes.component, tape, true)
          .copy_to(View<T>(pipeline.features).middle_rows(first, count));
    });
  }

  Tally accumulate(const Pipeline& pipeline, const Scaler<T>& scaler, const Batch<T>& batch, Loss loss,
                   GradientViews<T> gradients, const CbcParameterPlaces& places, bool gradient_stop) {
    const bool extractor_learns = places.end > places.extractor && !gradients[places.extractor].empty();
    const bool features_learn = !gradients[0].empty() || (extractor_learns && !gradient_stop);
    const bool reasoning_learns = !gradients[places.reasoning].empty();
    const Reasoning<T>& reasoning = pipeline.reasoning;
    List<View<T>> targets(Index{Pipeline::extractor_parameters});
    if (features_learn) {
      targets[Pipeline::component_features] =
          pipeline.extractor.empty()
              ? gradients[0]
              : feature_pulls_.zeros(pipeline.features.rows(), pipeline.features.cols());
    }
    if (reasoning_learns) {
      targets[Pipeline::reasoning_weights] = weight_pulls_.zeros(reasoning.rows(), reasoning.width());
      targets[Pipeline::reasoning_bias] = bias_pulls_.zeros(1, reasoning.rows());
    }
    if (places.extractor > places.detection)
      targets[Pipeline::detection_parameter] = gradients[places.detection];
    for (Index i = places.extractor; i < places.end; ++i) targets.push_back(gradients[i]);

    const Tally tally =
        through_samples(pipeline, scaler, batch, loss, targets, gradients.wanted(), extractor_learns);
    if (reasoning_learns)
      reasoning.backward(weight_pulls_.view(), bias_pulls_.view().data, gradients.from(places.reasoning));
    if (features_learn && !pipeline.extractor.empty()) {
      through_components(pipeline, gradients[0],
                         gradient_stop ? GradientViews<T>() : gradients.from(places.extractor));
    }
    return tally;
  }

 private:
  Tally through_samples(const Pipeline& pipeline, const Scaler<T>& scaler, const Batch<T>& batch, Loss loss,
                        const List<View<T>>& targets, bool backward, bool extractor_learns) {
    // Each shard has a copy of the gradients. With only one, the products inside run in parallel instead.
    Index entries = 1;
    for (const View<T>& target : targets) entries += target.rows * target.cols;
    const Index group = group_size(pipeline), groups = detail::ceil_div(batch.size(), group),
                classes = pipeline.reasoning.rows() / pipeline.shapes.reasonings;
    const Index shards = std::clamp<Index>((1 << 23) / entries, 1, std::min<Index>(groups, 16));
    List<Tally> tallies(shards);
    shards_.run(shards, targets, [&](Index shard, GradientViews<T> own) {
      thread_local typename Pipeline::Tape tape;
      thread_local detail::Buffer<T> image_buffer;
      for (Index g = groups * shard / shards; g < groups * (shard + 1) / shards; ++g) {
        const Index first = g * group;
        const View<T> images =
            image_buffer.shape(std::min(group, batch.size() - first), pipeline.shapes.image.size());
        batch.gather(scaler, first, images);
        Matrix<T> possibilities(images.rows, classes), pulls(images.rows, classes);
        pipeline.forward(images, tape, backward, possibilities);
        for (Index i = 0; i < images.rows; ++i)
          tallies[shard] += loss(first + i, &possibilities(i, 0), &pulls(i, 0));
        if (backward && (pulls.array() != 0).any())
          pipeline.backward(pulls, tape, own, extractor_learns, false);
      }
    });
    Tally total;
    for (const Tally& tally : tallies) total += tally;
    return total;
  }

  void through_components(const Pipeline& pipeline, View<T> gradient, GradientViews<T> extractor_gradients) {
    const ThreadLimit groups_share_the_extractor(extractor_gradients.wanted() ? 1 : 0);
    for_each_group_of(
        pipeline.features.rows(), [&](Index first, Index count, typename Extractor::Tape& tape) {
          const View<T> pulls = pipeline.extractor.backward(
              tape, feature_pulls_.view().middle_rows(first, count), extractor_gradients, !gradient.empty());
          if (!gradient.empty())
            kernel::add_scaled(gradient.row(first), T{1}, pulls.data, count * gradient.cols);
        });
  }

  void for_each_group_of(Index components, FunctionRef<void(Index, Index, typename Extractor::Tape&)> visit) {
    const Index grain = detail::ceil_div(components, 16);
    component_tapes_.resize(16);
    detail::parallel_for(components, grain, [&](Index begin, Index end) {
      visit(begin, end - begin, component_tapes_[begin / grain]);
    });
  }

  List<typename Extractor::Tape> component_tapes_;
  detail::Buffer<T> feature_pulls_, weight_pulls_, bias_pulls_;
  ShardedGradients<T> shards_;
};

}  // namespace lvq
