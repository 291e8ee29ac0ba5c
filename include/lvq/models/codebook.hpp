#pragma once

#include "lvq/core/classes.hpp"
#include "lvq/dissimilarity/metric.hpp"
#include "lvq/models/geometry.hpp"

namespace lvq::detail {

/// Rests a shortcut for some blocks after it has failed to pay. No result depends on it, so threads may race.
class Pause {
 public:
  Pause() = default;
  Pause(const Pause& /*other*/) noexcept {}
  Pause& operator=(const Pause& /*other*/) noexcept { return *this; }
  ~Pause() = default;

  void begin() { left_.store(32, std::memory_order_relaxed); }
  bool is_over() {
    return left_.load(std::memory_order_relaxed) <= 0 || left_.fetch_sub(1, std::memory_order_relaxed) <= 0;
  }

 private:
  std::atomic<int> left_ = 0;
};

/// Labelled prototypes under a dissimilarity, in the space where they are compared. It takes the fast path,
/// which bounds its own rounding, and settles the calls that are closer than that by the plain formula, in
/// double.
template <class T>
class Codebook {
 public:
  void configure(Cloned<Metric<T>> fresh, Layout layout, Index classes) {
    starts_ = class_starts(layout.classes);
    bool ordered = starts_.size() == classes + 1;
    for (Index c = 0; ordered && c < classes; ++c) ordered = layout.classes[starts_[c]] == c;
    require(ordered, "every class needs a prototype, and prototypes must be ordered by class");
    layout_ = std::move(layout);
    metric = std::move(fresh);
    metric->configure(layout_);
    code_size_ = metric->code_size();
  }

  void prepare() { metric->prepare(points); }

  void finish(const Decision::Rule& rule) {
    rule_ = rule;
    metric->finish(points);
    std::optional<MetricShape> shape = metric->shape();
    const MetricTraits traits = metric->traits();
    plain_ = shape ? std::make_shared<const PlainMetric>(std::move(*shape), traits.degree,
                                                         std::move(unstack(points, 1)[0]))
                   : nullptr;
    bounds_itself_ = traits.bounds_rounding || !plain_;
    weights_.resize(2, plain_ && !rule.plain() && size() >= kernel::shortest_row ? size() : 0);
    for (Index k = 0; k < weights_.cols(); ++k) {
      weights_(0, k) = static_cast<T>(rule.factor(classes()[k]));
      weights_(1, k) = static_cast<T>(std::min(rule.offset(classes()[k]), 1e30));
    }
  }

  /// Restores the metric's constraints, unless its parameters are all frozen.
  void project(const Parameters<T>& parameters) {
    const auto moves = [](const Parameter<T>& p) { return p.role == Role::metric && !p.frozen(); };
    if (std::any_of(parameters.begin(), parameters.end(), moves)) metric->project();
  }

  const List<Index>& classes() const { return layout_.classes; }
  Index size() const { return layout_.prototypes(); }
  Index features() const { return layout_.features; }
  std::pair<Index, Index> range(Index c) const { return {starts_[c], starts_[c + 1]}; }
  std::optional<Geometry> geometry() const {
    return plain_ ? std::optional(Geometry{plain_, classes(), rule_}) : std::nullopt;
  }

  /// Entries of working memory that a block of this many samples needs.
  Index scratch_size(Index samples) const {
    return samples * (code_size_ + size() + 1) + std::max(features(), size());
  }

  Block<T> block(ConstView<T> samples, T* memory) const {
    const View<T> codes(memory, samples.rows, code_size_),
        distances(codes.row(samples.rows), samples.rows, size());
    T* const slack = distances.row(samples.rows);
    std::fill_n(slack, samples.rows, T{0});
    return {samples, points, codes, distances, slack};
  }

  Block<T> block(ConstView<T> samples, Buffer<T>& buffer) const {
    return block(samples, buffer.shape(1, scratch_size(samples.rows)).data);
  }

  /// Fills the block's distances. Those that cancellation has left with few digits are taken again one by
  /// one.
  void measure(const Block<T>& block) const {
    metric->encode(block.samples, block.codes);
    metric->distances(block);
    const T trusted =
        std::max<T>(8, 8192 / static_cast<T>(features() + 16));  // a long sum is far inside its bound
    for (Index i = 0; i < block.samples.rows; ++i) {
      T* const row = block.distances.row(i);
      if (block.slack[i] > 0)
        kernel::for_each_at_most(row, size(), trusted * block.slack[i],
                                 [&](Index k) { row[k] = own_distance(block, i, k); });
    }
  }

  /// The prototype that decides each sample; with `any_of_its_class`, another of the same class will do.
  void decide(const Block<T>& block, Index* winners, bool any_of_its_class = false) const {
    const bool screened = rule_.plain() && bounds_itself_ && pause_.is_over() && metric->screen(block);
    if (!screened) {
      metric->encode(block.samples, block.codes);
      metric->distances(block);
      bound_rounding(block);
    }
    Index retaken = 0;
    for (Index i = 0; i < block.samples.rows; ++i) winners[i] = settle(block, i, any_of_its_class, retaken);
    // A lone distance in double costs as much as a screen saves on about eight.
    if (screened && block.samples.rows >= 30 && 8 * retaken > block.samples.rows * size()) pause_.begin();
  }

  /// Both of these.
  void measure_and_decide(const Block<T>& block, Index* winners) const {
    measure(block);
    bound_rounding(block);
    for (Index i = 0, retaken = 0; i < block.samples.rows; ++i) winners[i] = settle(block, i, false, retaken);
  }

  /// The least of a sample's distances within each class.
  void class_distances(const T* distances, T* out) const {
    for (Index c = 0; c + 1 < starts_.size(); ++c) out[c] = least_of_class(distances, c);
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

  /// Both of those.
  std::pair<Index, Index> rivals(const T* distances, Index c) const {
    if (size() >= kernel::shortest_row)
      return {nearest_of_class(distances, c), nearest_of_others(distances, c)};
    // Classes come in random order, so nothing may branch on c.
    const auto [first, end] = range(c);
    Index nearest[2] = {first == 0 ? end : 0, first};
    for (Index k = 0; k < size(); ++k) {
      Index& best = nearest[classes()[k] == c ? 1 : 0];
      best += (k - best) * Index{distances[k] < distances[best]};
    }
    return {nearest[1], nearest[0]};
  }

  Cloned<Metric<T>> metric;
  Matrix<T> points;

 private:
  T own_distance(const Block<T>& block, Index i, Index k) const {
    return metric->distance(block.samples.row(i), &points(k, 0), k, block.slack + block.samples.rows);
  }

  T least_of_class(const T* distances, Index c) const {
    const Index count = starts_[c + 1] - starts_[c];
    return count == 1 ? distances[starts_[c]] : kernel::least(distances + starts_[c], count);
  }

  /// A policy without a bound of its own is taken to compute its shape's formula in T. If an unsquared
  /// distance of at most s is off by r s, its power is off by ((1 + r)^degree - 1) s^degree. For an angle
  /// nothing is trusted.
  void bound_rounding(const Block<T>& block) const {
    metric->bound_rounding(block);
    if (bounds_itself_) return;
    const double relative =
        plain_->shape.angular
            ? 1e6
            : plain_->power(1 + plain_->template relative_rounding<T>() + 2 * plain_->defect) - 1;
    for (Index i = 0; i < block.samples.rows; ++i) {
      const double length = std::sqrt(kernel::squared_norm(block.samples.row(i), features()));
      const double reach = plain_->shape.angular ? 1 : plain_->stretch * (length + plain_->longest);
      block.slack[i] += static_cast<T>(std::min(relative * plain_->power(reach), 1e30));
    }
  }

  Index settle(const Block<T>& block, Index i, bool any_of_its_class, Index& retaken) const {
    const T* const row = block.distances.row(i);
    const T slack = block.slack[i];
    if (rule_.plain()) {
      const T least = kernel::least(row, size()),
              limit = least + 2 * slack + std::abs(least) * std::numeric_limits<T>::epsilon();
      const Index first = kernel::first_at_most(row, size() - 1, limit);
      const Index next = any_of_its_class ? starts_[classes()[first] + 1] : first + 1;
      if (kernel::first_at_most(row + next, size() - next, limit) == size() - next) return first;
      kernel::for_each_at_most(row, size(), limit, [&](Index /*k*/) { ++retaken; });
      return closest_of(block, i, [&](Index k) { return !(row[k] > limit); });
    }
    if (const Index clear = clear_winner(block, i); clear >= 0) return clear;
    // The least cost at its highest, and the next at its lowest.
    double ceiling = infinity, second = infinity;
    Index best = 0;
    for (Index c = 0; c + 1 < starts_.size(); ++c) {
      const double highest = rule_.cost(c, double{least_of_class(row, c)} + slack);
      if (highest < ceiling) best = c;
      ceiling = std::min(ceiling, highest);
    }
    ceiling *= 1 + 1e-14;
    const auto may_win = [&](Index k) {
      return !(rule_.cost(classes()[k], double{row[k]} - slack) > ceiling);
    };
    for (Index c = 0; c + 1 < starts_.size(); ++c)
      if (c != best) second = std::min(second, rule_.cost(c, double{least_of_class(row, c)} - slack));
    const auto [first, end] = range(best);
    const Index only = end - first == 1 ? 0
                                        : kernel::only_one_at_most(row + first, end - first,
                                                                   least_of_class(row, best) + 3 * slack);
    return second > ceiling && only >= 0 ? first + only : closest_of(block, i, may_win);
  }

  /// Among many weighted prototypes, the one whose cost at its highest is below all others' at their lowest,
  /// or -1. The 16 epsilons cover the roundings of those costs in T.
  Index clear_winner(const Block<T>& block, Index i) const {
    if (weights_.size() == 0) return -1;
    constexpr T widen = 1 + 16 * std::numeric_limits<T>::epsilon();
    T* const costs = block.slack + block.samples.rows;
    kernel::dispatch([&](auto cpu) {
      least_costs(cpu, costs, block.distances.row(i), widen * block.slack[i], &weights_(0, 0),
                  &weights_(1, 0), size());
    });
    const Index best = kernel::argmin(costs, size());
    const double highest = rule_.cost(classes()[best], double{block.distances(i, best)} + block.slack[i]);
    return highest < 1e29 ? kernel::only_one_at_most(costs, size(), widen * static_cast<T>(highest)) : -1;
  }

  /// Takes the candidates' distances again by the plain formula, and leaves those in the block.
  [[gnu::noinline]] Index closest_of(const Block<T>& block, Index i,
                                     FunctionRef<bool(Index)> candidate) const {
    Index best = 0;
    double least = infinity;
    const auto offer = [&](Index k, double distance) {
      block.distances(i, k) = static_cast<T>(distance);
      if (!(rule_.cost(classes()[k], distance) < least)) return;
      least = rule_.cost(classes()[k], distance);
      best = k;
    };
    for (Index k = 0; !plain_ && k < size(); ++k) {
      if (candidate(k)) offer(k, own_distance(block, i, k));
    }
    if (!plain_) return best;
    constexpr Index small = 2048;
    double stack[small];
    const Index needed = features() + plain_->scratch_size();
    Buffer<double> heap(needed > small ? 1 : 0, needed);
    double* const z = needed > small ? heap.data() : stack;
    std::copy_n(block.samples.row(i), features(), z);
    plain_->lengths<RowProducts>(
        {z, 1, features()}, candidate, z + features(),
        [&](Index /*row*/, Index k, double length) { offer(k, plain_->power(length)); });
    return best;
  }

  Layout layout_;
  List<Index> starts_;
  Index code_size_ = 0;
  Decision::Rule rule_;
  Matrix<T> weights_;  // the rule's factor and offset for each of many prototypes
  std::shared_ptr<const PlainMetric> plain_;
  bool bounds_itself_ = true;
  mutable Pause pause_;  // of the screen
};

}  // namespace lvq::detail
