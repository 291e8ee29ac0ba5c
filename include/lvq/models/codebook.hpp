#pragma once

#include "lvq/core/buffer.hpp"
#include "lvq/training/starts.hpp"

namespace lvq {

/// Labelled prototypes under a dissimilarity, in the space where they are compared. It takes the fast path
/// and falls back on the plain formula wherever rounding could matter.
template <Dissimilarity D>
class Codebook {
  using T = typename D::Scalar;

 public:
  explicit Codebook(const typename D::Options& options) : metric(options) {}

  void configure(Layout layout, Index classes) {
    starts_ = class_starts(layout.classes);
    bool ordered = starts_.size() == classes + 1;
    for (Index c = 0; ordered && c < classes; ++c) ordered = layout.classes[starts_[c]] == c;
    require(ordered, "every class needs a prototype, and prototypes must be ordered by class");
    layout_ = std::move(layout);
    metric.configure(layout_);
  }

  /// Saves or loads the dissimilarity's options, and keeps the model's copy of them in step.
  void fields(const Archive& archive, typename D::Options& options) {
    metric.fields(archive.within("options.dissimilarity"));
    if constexpr (requires { metric.options(); }) options = metric.options();
  }

  /// Restores the metric's constraints, unless its parameters, those from `first` on, are all frozen.
  void project(const Parameters<T>& parameters, Index first) {
    if (std::any_of(parameters.begin() + first, parameters.end(), [](const auto& p) { return !p.frozen(); }))
      metric.project();
  }

  const List<Index>& classes() const { return layout_.classes; }
  Index size() const { return layout_.prototypes(); }
  Index features() const { return layout_.features; }
  std::pair<Index, Index> range(Index c) const { return {starts_[c], starts_[c + 1]}; }

  /// Entries of working memory that a block of this many samples needs.
  Index room(Index samples) const { return samples * (metric.code_size() + size() + 1) + features(); }

  Block<T> block(ConstView<T> samples, T* memory) const {
    const View<T> codes(memory, samples.rows, metric.code_size()),
        distances(codes.row(samples.rows), samples.rows, size());
    T* const slack = distances.row(samples.rows);
    std::fill_n(slack, samples.rows, T{0});
    return {samples, points, codes, distances, slack};
  }

  Block<T> block(ConstView<T> samples, detail::Buffer<T>& buffer) const {
    return block(samples, buffer.shape(1, room(samples.rows)).data);
  }

  /// Fills the block's distances, each to about three digits or better.
  void measure(const Block<T>& block) const {
    metric.encode(block.samples, block.codes);
    metric.distances(block);
    for (Index i = 0; i < block.samples.rows; ++i) {
      if (block.slack[i] > 0) recompute(block, i, 256 * block.slack[i]);
    }
  }

  /// The nearest prototype of each sample, as the plain formula finds it.
  void nearest(const Block<T>& block, Index* winners) const {
    if (!metric.rank(block)) {
      metric.encode(block.samples, block.codes);
      metric.distances(block);
    }
    for (Index i = 0; i < block.samples.rows; ++i) winners[i] = settle(block, i);
  }

  /// The distances, times a factor. Their order agrees with nearest().
  void distances(const Block<T>& block, T factor, View<T> out) const {
    measure(block);
    for (Index i = 0; i < out.rows; ++i) {
      settle(block, i);
      kernel::scale(out.row(i), factor, block.distances.row(i), size());
    }
  }

  /// Likewise the least distance within each class.
  void costs(const Block<T>& block, T factor, View<T> out) const {
    measure(block);
    for (Index i = 0; i < out.rows; ++i) {
      settle(block, i);
      const T* const row = block.distances.row(i);
      for (Index c = 0; c < out.cols; ++c)
        out(i, c) = factor * kernel::least(row + starts_[c], starts_[c + 1] - starts_[c]);
    }
  }

  /// The winner of sample i. Close calls are recomputed, so the block's row then agrees with it.
  Index settle(const Block<T>& block, Index i) const {
    T* const row = block.distances.row(i);
    const T limit = kernel::least(row, size()) + 2 * block.slack[i];
    const Index first = kernel::first_at_most(row, size() - 1, limit), rest = size() - first - 1;
    if (kernel::first_at_most(row + first + 1, rest, limit) == rest) return first;
    return recompute(block, i, limit);
  }

  Index nearest_of_class(const T* distances, Index c) const {
    return starts_[c] + kernel::argmin(distances + starts_[c], starts_[c + 1] - starts_[c]);
  }

  Index nearest_of_others(const T* distances, Index c) const {
    const auto [first, end] = range(c);
    if (end == size()) return kernel::argmin(distances, first);
    const Index after = end + kernel::argmin(distances + end, size() - end);
    if (first == 0) return after;
    const Index before = kernel::argmin(distances, first);
    return distances[before] <= distances[after] ? before : after;
  }

  D metric;
  Matrix<T> points;

 private:
  /// Replaces the entries up to the limit by the plain formula's, and returns the least one's position.
  Index recompute(const Block<T>& block, Index i, T limit) const {
    T* const row = block.distances.row(i);
    T* const scratch = block.slack + block.samples.rows;
    Index best = -1;
    kernel::for_each_at_most(row, size(), limit, [&](Index k) {
      row[k] = metric.distance(block.samples.row(i), &points(k, 0), k, scratch);
      if (best < 0 || row[k] < row[best]) best = k;
    });
    return best;
  }

  Layout layout_;
  List<Index> starts_;
};

}  // namespace lvq
