#pragma once

// The LVQ loss of a batch: distances, a margin for each sample, its squashing, and back to the winners.

#include "lvq/margin/concept.hpp"
#include "lvq/models/codebook.hpp"
#include "lvq/squashing/concept.hpp"
#include "lvq/training/training_set.hpp"

namespace lvq::detail {

template <class T>
struct Round {
  const Codebook<T>& codebook;
  const Batch<T>& batch;
  Units units;
  Backward<T> targets;  ///< the batch's samples as the codebook sees them, and the gradients that are wanted
  std::span<const T> margin_parameters = {};
  View<T> margin_gradient = {};
};

template <class T>
class Competition {
 public:
  using Squash = FunctionRef<Squashed(double)>;

  template <Margin M>
  static LossSums run(const Round<T>& round, Squash squashing, const M& margin) {
    Competition self(round, squashing);
    with_policy(margin, [&]<class Chosen>(const Chosen& chosen) {
      self.squashes_ = !requires { Chosen::is_loss; };
      if constexpr (SparseMargin<Chosen>) self.judge_sparse(chosen);
      if constexpr (DenseMargin<Chosen>) self.judge_dense(chosen);
      if constexpr (ProbingMargin<Chosen>) self.probe(chosen);
    });
    return self.finish();
  }

 private:
  Competition(const Round<T>& round, Squash squashing)
      : round_(round),
        codebook_(round.codebook),
        targets_(round.targets),
        squashing_(squashing),
        block_(codebook_.block(targets_.samples, memory_)),
        sums_(1, round.batch.size()) {
    codebook_.measure(block_);
    targets_.codes = block_.codes;
    targets_.measured = true;
    targets_.prototypes = codebook_.points;
  }

  Contest<T> contest(Index i) {
    const T* const row = block_.distances.row(i);
    const Index c = round_.batch.class_of(i);
    const Contest<T> result = {row,
                               codebook_.size(),
                               codebook_.nearest_of_class(row, c),
                               codebook_.nearest_of_others(row, c),
                               round_.units,
                               codebook_.classes().data(),
                               round_.margin_parameters};
    sums_.data()[i].right = result.won() ? 1 : 0;
    return result;
  }

  /// Notes the sample's loss, and returns its derivative by the margin's value.
  double squash(Index i, double value, double scale) {
    const Squashed loss = squashes_ ? squashing_(value) : Squashed{value, 1};
    sums_.data()[i].loss = round_.batch.weight(i) * scale * loss.value;
    return round_.batch.weight(i) * scale * loss.derivative;
  }

  template <class M>
  void judge_sparse(const M& margin) {
    const View<Pair<T>> pairs = pairs_.shape(round_.batch.size(), MarginValue::most_terms);
    parallel_each(pairs.rows, codebook_.size() + 256, [&](Index i) {
      const MarginValue found = margin(contest(i));
      const double slope = squash(i, found.value, found.loss_scale);
      Pair<T>* pair = pairs.row(i);
      for (const MarginValue::Term& term : found.terms)
        *pair++ = {i, term.prototype, static_cast<T>(slope * term.derivative)};
    });
  }

  /// Slopes that a sum in T would not feel beside the sample's steepest are dropped.
  template <class M>
  void judge_dense(const M& margin) {
    const Index count = codebook_.size(), n = round_.batch.size();
    Buffer<double> buffer;
    const View<double> slopes = buffer.zeros(n, count + std::ssize(round_.margin_parameters));
    const View<Pair<T>> pairs = pairs_.shape(n, count);
    parallel_each(n, 4 * count + 256, [&](Index i) {
      const double value =
          margin(contest(i), std::span(slopes.row(i), static_cast<std::size_t>(slopes.cols)));
      kernel::scale(slopes.row(i), squash(i, value, 1), slopes.row(i), slopes.cols);
      const double floor = 1000 * std::numeric_limits<T>::epsilon() * kernel::largest(slopes.row(i), count);
      for (Index k = 0; k < count; ++k)
        pairs(i, k) = {i, k, std::abs(slopes(i, k)) < floor ? 0 : static_cast<T>(slopes(i, k))};
    });
    for (Index i = 0; i < n && !round_.margin_gradient.empty(); ++i) {
      for (Index j = count; j < slopes.cols; ++j)
        round_.margin_gradient.data[j - count] += static_cast<T>(slopes(i, j));
    }
  }

  /// Replaces each sample x by the three points x, x + e and x - e, at which the margin's gradient is taken.
  template <class M>
  void probe(const M& margin) {
    const Index n = codebook_.features(), samples = round_.batch.size();
    const auto space = margin.space(round_.batch.data.input());
    const View<T> points = points_.shape(3 * samples, n);
    const View<Pair<T>> pairs = pairs_.shape(points.rows, 2);
    parallel_each(samples, 8 * n, [&](Index i) {
      const T* const x = targets_.samples.row(i);
      T* const step = points.row(3 * i + 1);
      std::fill_n(step, n, T{0});
      const Contest<T> rivals = contest(i);
      const auto found = margin(*codebook_.metric, targets_.prototypes, x, rivals,
                                codebook_.range(round_.batch.class_of(i)), space, step);
      const double slope =
          found.factor * squash(i, found.value, 1 / (rivals.units.length * std::sqrt(rivals.units.features)));
      std::copy_n(x, n, points.row(3 * i));
      kernel::difference(points.row(3 * i + 2), T{1}, x, step, n);
      kernel::add_scaled(step, T{1}, x, n);
      Index at = 3 * i;
      for (const double share : found.settled ? std::array{0.0, 1.0, 0.0} : std::array{1.0, 0.5, -0.5}) {
        pairs(at, 0) = {at, found.rival, static_cast<T>(share * slope)};
        pairs(at, 1) = {at, rivals.right, static_cast<T>(-share * slope)};
        ++at;
      }
    });
    const View<T> codes = memory_.shape(points.rows, codebook_.metric->code_size());
    codebook_.metric->encode(points, codes);
    targets_.samples = points;
    targets_.codes = codes;
    targets_.measured = false;
  }

  LossSums finish() {
    if (targets_.metric_gradient.wanted()) {
      Buffer<Pair<T>> sorted;
      const View<Pair<T>> pairs = pairs_.view();
      targets_.pairs = by_prototype<T>({pairs.data, static_cast<std::size_t>(pairs.rows * pairs.cols)},
                                       codebook_.size(), sorted);
      codebook_.metric->add_gradients(targets_);
    }
    LossSums total;
    for (Index i = 0; i < round_.batch.size(); ++i) total += sums_.data()[i];
    return total;
  }

  const Round<T>& round_;
  const Codebook<T>& codebook_;
  Backward<T> targets_;
  Squash squashing_;
  bool squashes_ = true;
  Buffer<T> memory_, points_;
  Block<T> block_;
  Buffer<LossSums> sums_;
  Buffer<Pair<T>> pairs_;
};

}  // namespace lvq::detail
