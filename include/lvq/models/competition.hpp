#pragma once

#include "lvq/margin/concept.hpp"
#include "lvq/models/codebook.hpp"
#include "lvq/squashing/concept.hpp"

namespace lvq {

/// The LVQ loss of a batch: distances, a margin for each sample, its squashing, and back to the winners.
/// It holds the buffers that steps reuse.
template <Dissimilarity D>
class Competition {
  using T = typename D::Scalar;

 public:
  /// `targets` names the batch's samples, as the codebook sees them, and the gradients that are wanted.
  template <Squashing S, Margin M>
  Tally operator()(const Codebook<D>& codebook, const S& squashing, const M& margin, const Units& units,
                   const Scaler<T>& scaler, const Batch<T>& batch, Backward<T> targets) {
    const Block<T> block = codebook.block(targets.samples, memory_);
    codebook.measure(block);
    targets.codes = block.codes;
    targets.measured = true;
    targets.prototypes = codebook.points;
    tallies_.resize(batch.size());
    pairs_.clear();
    const auto contest = [&](Index i) {
      const T* const row = block.distances.row(i);
      const Index c = batch.class_of(i);
      const Contest<T> result = {row, codebook.size(), codebook.nearest_of_class(row, c),
                                 codebook.nearest_of_others(row, c), units};
      tallies_[i].right = result.won() ? 1 : 0;
      return result;
    };
    // The sample's loss, and its derivative by the margin's value.
    const auto squash = [&](Index i, double value, double scale) {
      const Squashed loss = squashing(value);
      tallies_[i].loss = batch.weight(i) * scale * loss.value;
      return batch.weight(i) * scale * loss.derivative;
    };

    detail::with_policy(margin, [&]<class Chosen>(const Chosen& chosen) {
      if constexpr (!ProbingMargin<Chosen>) {
        judge(chosen, batch.size(), codebook.size(), contest, squash);
      } else if constexpr (D::quadratic_form) {
        probe(chosen, codebook, scaler, batch, contest, squash, targets);
      }
    });
    if (targets.metric_gradient.wanted()) {
      targets.pairs = sorter_(pairs_, codebook.size());
      codebook.metric.add_gradients(targets);
    }
    Tally total;
    for (const Tally& tally : tallies_) total += tally;
    return total;
  }

 private:
  using Contests = FunctionRef<Contest<T>(Index)>;
  using Squash = FunctionRef<double(Index, double, double)>;

  template <class M>
  void judge(const M& margin, Index samples, Index prototypes, Contests contest, Squash squash) {
    pairs_.resize(samples * Verdict::most_terms);
    detail::parallel_each(samples, prototypes + 256, [&](Index i) {
      const Verdict verdict = margin(contest(i));
      const double slope = squash(i, verdict.value, verdict.loss_scale);
      Index at = i * Verdict::most_terms;
      for (const Verdict::Term& term : verdict.terms)
        pairs_[at++] = {i, term.prototype, static_cast<T>(slope * term.derivative)};
    });
  }

  /// Replaces each sample x by the three points x, x + e and x - e, at which the margin's gradient is taken.
  template <class M>
  void probe(const M& margin, const Codebook<D>& codebook, const Scaler<T>& scaler, const Batch<T>& batch,
             Contests contest, Squash squash, Backward<T>& targets) {
    const Index n = codebook.features();
    typename M::template Space<T> space;
    space.weights = (scaler.scale() / static_cast<T>(scaler.unit())).array().square();
    space.inverse_weights = space.weights.cwiseInverse();
    if (margin.box) {
      space.low = scaler.scaled(margin.box->low);
      space.high = scaler.scaled(margin.box->high);
    }
    const View<T> points = points_.shape(3 * batch.size(), n);
    pairs_.resize(6 * batch.size());
    detail::parallel_each(batch.size(), 8 * n, [&](Index i) {
      const T* const x = targets.samples.row(i);
      T* const step = points.row(3 * i + 1);
      std::fill_n(step, n, T{0});
      const Contest<T> rivals = contest(i);
      const auto found = margin(codebook.metric, targets.prototypes, x, rivals,
                                codebook.range(batch.class_of(i)), space, step);
      const double slope =
          found.factor * squash(i, found.value, 1 / (rivals.units.length * std::sqrt(rivals.units.features)));
      std::copy_n(x, n, points.row(3 * i));
      kernel::difference(points.row(3 * i + 2), T{1}, x, step, n);
      kernel::add_scaled(step, T{1}, x, n);
      Index at = 3 * i;
      for (const double share : {1.0, 0.5, -0.5}) {
        pairs_[2 * at] = {at, found.rival, static_cast<T>(share * slope)};
        pairs_[2 * at + 1] = {at, rivals.right, static_cast<T>(-share * slope)};
        ++at;
      }
    });
    const View<T> codes = memory_.shape(points.rows, codebook.metric.code_size());
    codebook.metric.encode(points, codes);
    targets.samples = points;
    targets.codes = codes;
    targets.measured = false;
  }

  detail::Buffer<T> memory_;
  detail::Buffer<T> points_;
  List<Tally> tallies_;
  List<Pair<T>> pairs_;
  PairSorter<T> sorter_;
};

}  // namespace lvq
