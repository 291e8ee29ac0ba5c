#pragma once

#include "lvq/core/buffer.hpp"
#include "lvq/core/parallel.hpp"
#include "lvq/core/parameter.hpp"
#include "lvq/kernel/rows.hpp"

namespace lvq::detail {

/// Calls work(shard, gradients) for each shard of a batch, in parallel. The first adds to the targets
/// themselves and each other to a copy. The copies are then added in order, so the sum does not depend on the
/// threads.
template <class T>
void run_shards(Index shards, GradientViews<T> targets, FunctionRef<void(Index, GradientViews<T>)> work) {
  if (!targets.wanted() || shards == 1)
    return parallel_for(shards, 1, [&](Index s, Index /*end*/) { work(s, targets); });
  constexpr Index line = 64 / sizeof(T);
  List<Index> starts = {0};
  for (const auto& entry : targets.entries())
    starts.push_back(starts.back() + line * ceil_div(entry.gradient.rows * entry.gradient.cols, line));
  List<Buffer<T>> copies(shards);
  for (Index s = 1; s < shards; ++s) copies[s].shape(1, starts.back());
  parallel_for(shards, 1, [&](Index s, Index /*end*/) {
    if (s == 0) return work(0, targets);
    T* const memory = copies[s].zeros(1, starts.back()).data;
    GradientList<T> own;
    for (const auto& [value, gradient, role] : targets.entries())
      own.push_back({value, {memory + starts[own.size()], gradient.rows, gradient.cols}, role});
    work(s, own);
  });
  parallel_for(starts.back(), 8192, [&](Index begin, Index end) {
    for (Index i = 0; i + 1 < starts.size(); ++i) {
      const Index first = std::max(begin, starts[i]),
                  last = std::min(end, starts[i] + targets[i].rows * targets[i].cols);
      for (Index s = 1; s < shards && first < last; ++s)
        kernel::add_scaled(targets[i].data + first - starts[i], T{1}, copies[s].data() + first, last - first);
    }
  });
}

}  // namespace lvq::detail
