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
  template <Squashing S, Margin M>
  static LossSums run(const Round<T>& round, const S& squashing, const M& margin) {
    const auto squash = [&](double* values, double* slopes, Index n) {
      squash_all(squashing, values, slopes, n);
    };
    Competition self(round, squash);
    with_policy(margin, [&]<class Chosen>(const Chosen& chosen) {
      self.squashes_ = !requires { Chosen::is_loss; };
      if constexpr (SparseMargin<Chosen>) self.judge_sparse(chosen);
      if constexpr (DenseMargin<Chosen>) self.judge_dense(chosen);
      if constexpr (ProbingMargin<Chosen>) self.probe(chosen);
    });
    return self.finish();
  }

 private:
  using Squash = FunctionRef<void(double*, double*, Index)>;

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
    const auto [right, wrong] = codebook_.rivals(row, c);
    const Contest<T> result = {row,
                               codebook_.size(),
                               right,
                               wrong,
                               round_.units,
                               codebook_.classes().data(),
                               round_.margin_parameters};
    sums_.data()[i].right = result.won() ? 1 : 0;
    return result;
  }

  /// Turns margins into their losses, and writes the derivatives.
  void squash_many(double* values, double* slopes, Index count) const {
    squashes_ ? squashing_(values, slopes, count) : static_cast<void>(std::fill_n(slopes, count, 1.0));
  }

  /// Notes the sample's loss, and returns its derivative by the margin's value.
  double weigh(Index i, Squashed loss, double scale) {
    const double weight = round_.batch.weight(i) * scale;
    sums_.data()[i].loss = weight * loss.value;
    return weight * loss.derivative;
  }

  double squash(Index i, double value, double scale) {
    double slope = 0;
    squash_many(&value, &slope, 1);
    return weigh(i, {value, slope}, scale);
  }

  template <class M>
  void judge_sparse(const M& margin) {
    const View<Pair<T>> pairs = pairs_.shape(round_.batch.size(), MarginValue::most_terms);
    parallel_for(pairs.rows, grain_for(codebook_.size() + 96), [&](Index begin, Index end) {
      Buffer<MarginValue> margins(1, end - begin);
      Buffer<double> buffer(2, end - begin);
      MarginValue* const found = margins.data();
      double *const values = buffer.data(), *const slopes = buffer.view().row(1);
      for (Index i = 0; i < end - begin; ++i)
        values[i] = (new (found + i) MarginValue(margin(contest(begin + i))))->value;
      squash_many(values, slopes, end - begin);
      for (Index i = 0; i < end - begin; ++i) {
        const double slope = weigh(begin + i, {values[i], slopes[i]}, found[i].loss_scale);
        Pair<T>* pair = pairs.row(begin + i);
        for (const MarginValue::Term& term : found[i].terms)
          *pair++ = {begin + i, term.prototype, static_cast<T>(slope * term.derivative)};
      }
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
