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
  for (const Pair<T>& pair : pairs) starts[pair.prototype + 1] += pair.weight != 0 ? 1 : 0;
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

  /// Calls visit(key, pairs) for each run of pairs whose prototypes have the same key(prototype). Runs go in
  /// parallel unless the samples' gradients, which they share, are wanted. A pair touches about `entries`
  /// numbers.
  void for_each_group(FunctionRef<Index(Index)> key, Index entries,
                      FunctionRef<void(Index, PairSpan<T>)> visit) const {
    if (pairs.empty()) return;
    List<std::size_t> starts = {0};
    for (std::size_t i = 1; i < pairs.size(); ++i) {
      if (key(pairs[i].prototype) != key(pairs[i - 1].prototype)) starts.push_back(i);
    }
    const Index groups = starts.size();
    starts.push_back(pairs.size());
    const ThreadLimit limit(sample_gradient.empty() ? 0 : 1);
    detail::parallel_each(groups, entries * std::ssize(pairs) / groups, [&](Index g) {
      visit(key(pairs[starts[g]].prototype), pairs.subspan(starts[g], starts[g + 1] - starts[g]));
    });
  }

  void for_each_prototype(Index entries, FunctionRef<void(Index, PairSpan<T>)> visit) const {
    for_each_group([](Index k) { return k; }, entries, visit);
  }
};

}  // namespace lvq
