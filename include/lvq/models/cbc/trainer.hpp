#pragma once

#include "lvq/models/cbc/worst_case.hpp"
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
  /// Gives a sample's loss from its possibilities, and writes the gradient by them.
  using Loss = FunctionRef<LossSums(Index right, double weight, const T* possibilities, T* slopes)>;

  /// How many images go through the pipeline at once: few large ones, so that their layers stay in the cache,
  /// unless there are so many components that reading those costs more.
  static Index group_size(const Pipeline& pipeline) {
    const CbcShapes& shapes = pipeline.shapes;
    const Index patches = shapes.detections().pixels();
    if (pipeline.features.size() > (1 << 20)) return std::clamp<Index>(576 / patches, 1, 96);
    const bool layers = !pipeline.extractor.empty();
    const Index size =
        layers ? std::max(8 * shapes.image.pixels(), shapes.image.size()) : shapes.image.size();
    return std::clamp<Index>((layers ? 8 * 8192 : 48'000) / std::max(size, patches * shapes.components / 8),
                             1, layers ? 8 : 48);
  }

  /// How many images the layers and the detection start from.
  static Index start_size(const Pipeline& pipeline) {
    return (pipeline.extractor.empty() ? 4 : 8) * group_size(pipeline);
  }

  /// Extracts the components' features, and prepares the pipeline with them.
  CbcStep(Pipeline& pipeline, const Matrix<T>& components) : pipeline_(pipeline), components_(components) {
    pipeline.features.resize(components.rows(), pipeline.shapes.feature_size());
    const Index parts = pipeline.extractor.empty() && components.size() < 65536 ? 1 : 16;
    tapes_.resize(std::min(parts, ceil_div(components.rows(), 3)));
    parallel_for(tapes_.size(), 1, [&](Index part, Index /*end*/) {
      const auto [first, count] = component_part(part);
      pipeline.extractor
          .forward(ConstView<T>(components).middle_rows(first, count), pipeline.shapes.component,
                   tapes_[part], LayerMode::differentiate)
          .copy_to(View<T>(pipeline.features).middle_rows(first, count));
    });
    pipeline.prepare();
  }

  /// With a `radius`, in scaled units, the loss is that of the worst case within it.
  LossSums accumulate(const Batch<T>& batch, Loss loss, GradientViews<T> gradients, bool gradient_stop,
                      double radius) {
    radius_ = radius;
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
  LossSums through_samples(Batch<T> batch, Loss loss, GradientViews<T> targets, bool extractor_learns) const {
    // Each shard has a copy of the gradients. With only one, the products inside run in parallel instead.
    Index entries = 1;
    for (const auto& entry : targets.entries()) entries += entry.gradient.rows * entry.gradient.cols;
    const Index least = batch.training ? pipeline_.extractor.least_images() : 1,
                groups = std::max<Index>(
                    1, std::min(ceil_div(batch.size(), group_size(pipeline_)), batch.size() / least)),
                classes = pipeline_.reasoning.rows() / pipeline_.shapes.reasonings;
    // A group's statistics must stand for all samples, but a batch that holds them all may be sorted by
    // class.
    List<Index> mixed;
    if (least > 1) {
      mixed.assign(batch.rows.begin(), batch.rows.end());
      batch.random.fork(-1).shuffle(mixed);
      batch.rows = mixed;
    }
    const Index shards =
        std::clamp<Index>((1 << 23) / entries, 1, std::min(groups, std::max<Index>(16, groups / 4)));
    const LayerMode mode = batch.training
                               ? LayerMode::train
                               : (targets.wanted() ? LayerMode::differentiate : LayerMode::predict);
    List<LossSums> sums(shards);
    const auto work = [&](Index shard, GradientViews<T> own) {
      typename Pipeline::Tape tape;
      Buffer<T> images, possibilities, slopes;
      std::optional<WorstCase<D, Extractor>> worst;
      if (radius_ > 0) worst.emplace(pipeline_);
      for (Index g = groups * shard / shards; g < groups * (shard + 1) / shards; ++g) {
        const Index first = batch.size() * g / groups, count = batch.size() * (g + 1) / groups - first;
        batch.gather(first, images.shape(count, pipeline_.shapes.image.size()));
        pipeline_.forward(images.view(), tape, mode, possibilities.shape(count, classes),
                          batch.random.fork(-2 - batch.row(first)));
        const auto class_of = [&](Index i) { return batch.class_of(first + i); };
        const auto add_loss = [&](Index i, const T* p, T* by_p) {
          sums[shard] += loss(class_of(i), batch.weight(first + i), p, by_p);
        };
        if (worst) {
          worst->train(tape, radius_, class_of, add_loss, own);
          continue;
        }
        slopes.shape(count, classes);
        for (Index i = 0; i < count; ++i) add_loss(i, possibilities.view().row(i), slopes.view().row(i));
        const bool felt = kernel::largest(slopes.data(), count * classes) > 0 || least > 1;
        if (targets.wanted() && felt) pipeline_.backward(slopes.view(), tape, own, extractor_learns, false);
      }
    };
    run_shards<T>(shards, targets, work);
    LossSums total;
    for (const LossSums& part : sums) total += part;
    return total;
  }

  void through_components(View<T> gradient, GradientViews<T> layers) {
    run_shards<T>(tapes_.size(), layers, [&](Index part, GradientViews<T> own) {
      const auto [first, count] = component_part(part);
      const View<T> slopes = pipeline_.extractor.backward(
          tapes_[part], feature_slopes_.view().middle_rows(first, count), own, !gradient.empty());
      if (!gradient.empty())
        kernel::add_scaled(gradient.row(first), T{1}, slopes.data, count * gradient.cols);
    });
  }

  /// Its first row and its count.
  std::pair<Index, Index> component_part(Index part) const {
    const Index first = components_.rows() * part / tapes_.size();
    return {first, components_.rows() * (part + 1) / tapes_.size() - first};
  }

  Pipeline& pipeline_;
  const Matrix<T>& components_;
  List<typename Extractor::Tape> tapes_;  // of the components, a few to each
  Buffer<T> feature_slopes_;
  double radius_ = 0;
};

}  // namespace lvq::detail
