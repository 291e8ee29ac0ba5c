#pragma once

#include <span>

#include "lvq/core/buffer.hpp"
#include "lvq/core/parallel.hpp"
#include "lvq/core/parameter.hpp"

namespace lvq {

/// A term weight * d(sample, prototype) of the loss.
template <class T>
struct Pair {
  Index sample = 0;
  Index prototype = 0;
  T weight = 0;
};

template <class T>
using PairSpan = std::span<const Pair<T>>;

namespace detail {

/// Orders pairs by prototype, keeping their order otherwise, and drops those without weight.
template <class T>
PairSpan<T> by_prototype(PairSpan<T> pairs, Index prototypes, Buffer<Pair<T>>& buffer) {
  Buffer<Index> counts;
  Index* const starts = counts.zeros(1, prototypes + 1).data;
  for (const Pair<T>& pair : pairs) {
    if (pair.weight != 0) ++starts[pair.prototype + 1];
  }
  std::partial_sum(starts, starts + prototypes + 1, starts);
  const View<Pair<T>> sorted = buffer.shape(1, starts[prototypes]);
  for (const Pair<T>& pair : pairs) {
    if (pair.weight != 0) sorted.data[starts[pair.prototype]++] = pair;
  }
  return {sorted.data, static_cast<std::size_t>(sorted.cols)};
}

}  // namespace detail

/// What a dissimilarity needs to add the gradient of a sum of pairs. An empty target is not wanted.
template <class T>
struct Backward {
  ConstView<T> samples = {};
  ConstView<T> codes = {};  ///< what encode() made of the samples
  bool measured = false;    ///< distances() has seen the codes too, so they hold what that left in them
  ConstView<T> prototypes = {};
  PairSpan<T> pairs = {};  ///< ordered by prototype
  View<T> prototype_gradient = {};
  View<T> sample_gradient = {};
  GradientViews<T> metric_gradient = {};  ///< in the order of the dissimilarity's parameters

  /// The same for some of the features.
  Backward within(Index first, Index count) const {
    Backward part = *this;
    part.samples = samples.middle_cols(first, count);
    part.prototypes = prototypes.middle_cols(first, count);
    if (!prototype_gradient.empty()) part.prototype_gradient = prototype_gradient.middle_cols(first, count);
    if (!sample_gradient.empty()) part.sample_gradient = sample_gradient.middle_cols(first, count);
    return part;
  }

  /// The runs of pairs whose prototypes have the same key(prototype).
  List<PairSpan<T>> runs(FunctionRef<Index(Index)> key) const {
    List<PairSpan<T>> found;
    found.reserve(std::min(pairs.size(), static_cast<std::size_t>(prototypes.rows)));
    for (std::size_t first = 0, end = 0; first < pairs.size(); first = end) {
      const Index own = key(pairs[first].prototype);
      while (end < pairs.size() &&
             (pairs[end].prototype == pairs[first].prototype || key(pairs[end].prototype) == own))
        ++end;
      found.push_back(pairs.subspan(first, end - first));
    }
    return found;
  }
  List<PairSpan<T>> runs() const {
    return runs([](Index k) { return k; });
  }

  /// Calls visit(run, first, count) for each run and some of the features, in parallel unless the samples'
  /// gradients, which the runs share, are wanted. The features are divided only if they `may_split`, which
  /// must not change any result: a product of one row and one column would be summed in another order. A pair
  /// touches about `entries` numbers.
  void for_each_part(const List<PairSpan<T>>& all, Index entries, bool may_split,
                     FunctionRef<void(PairSpan<T>, Index, Index)> visit) const {
    if (all.empty()) return;
    const ThreadLimit limit(sample_gradient.empty() ? 0 : 1);
    const Index n = samples.cols,
                wanted =
                    may_split && n > 64 ? detail::ceil_div(4 * (ThreadLimit::current() - 1), all.size()) : 1;
    const Index width = 64 * detail::ceil_div(n, 64 * std::max<Index>(wanted, 1)),
                parts = detail::ceil_div(n, width);
    detail::parallel_each(all.size() * parts, entries * std::ssize(pairs) / (all.size() * parts),
                          [&](Index task) {
                            const Index first = task % parts * width;
                            visit(all[task / parts], first, std::min(width, n - first));
                          });
  }

  /// Likewise, with all of the features.
  void for_each_prototype(Index entries, FunctionRef<void(Index, PairSpan<T>)> visit) const {
    for_each_part(runs(), entries, false,
                  [&](PairSpan<T> run, Index /*first*/, Index /*count*/) { visit(run[0].prototype, run); });
  }
};

}  // namespace lvq
