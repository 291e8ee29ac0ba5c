#pragma once

#include "lvq/core/parallel.hpp"
#include "lvq/core/parameter.hpp"
#include "lvq/kernel/rows.hpp"

namespace lvq {

/// Lets shards of a batch compute gradients of the same parameters in parallel. Each has its own copy, and
/// the copies are added in order, so the sum does not depend on the threads.
template <class T>
class ShardedGradients {
 public:
  /// Calls work(shard, views) for each shard, and adds the results to the `targets` that are not empty.
  void run(Index shards, const List<View<T>>& targets, FunctionRef<void(Index, GradientViews<T>)> work) {
    copies_.resize(std::max(shards, copies_.size()));
    detail::parallel_for(shards, 1, [&](Index shard, Index /*end*/) {
      Parameters<T>& copy = copies_[shard];
      copy.resize(targets.size());
      for (Index i = 0; i < targets.size(); ++i) copy[i].gradient.setZero(targets[i].rows, targets[i].cols);
      work(shard, GradientViews<T>(copy));
    });
    for (Index i = 0; i < targets.size(); ++i) {
      detail::parallel_for(targets[i].rows * targets[i].cols, 8192, [&](Index begin, Index end) {
        for (Index shard = 0; shard < shards; ++shard) {
          kernel::add_scaled(targets[i].data + begin, T{1}, copies_[shard][i].gradient.data() + begin,
                             end - begin);
        }
      });
    }
  }

 private:
  List<Parameters<T>> copies_;
};

}  // namespace lvq
