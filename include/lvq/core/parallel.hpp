#pragma once

// All threads come from parallel_for. Its chunks do not depend on the number of threads and reductions are
// ordered, so the same seed gives the same bits on any number.

#include <exception>
#include <limits>

#include "lvq/core/error.hpp"
#include "lvq/core/float_mode.hpp"
#include "lvq/core/thread_pool.hpp"

namespace lvq {

/// For its lifetime, work started on this thread uses at most `threads` threads; 0 keeps the outer limit.
/// Throws OptionError for a negative number.
class ThreadLimit {
 public:
  explicit ThreadLimit(int threads) : outer_(limit()) {
    require(threads >= 0, "`threads` must be >= 0, but is ", threads);
    if (threads > 0) limit() = std::min(threads, outer_);
  }
  ~ThreadLimit() { limit() = outer_; }
  ThreadLimit(const ThreadLimit&) = delete;
  ThreadLimit& operator=(const ThreadLimit&) = delete;

  static int current() { return limit() == 1 ? 1 : std::min(limit(), cores()); }
  /// The cores that the process may use, by its affinity mask and its container's quota, or LVQ_CORES.
  static int cores() { return detail::ThreadPool::instance().cores(); }

 private:
  static int& limit() {
    thread_local int threads = std::numeric_limits<int>::max();
    return threads;
  }

  int outer_;
};

namespace detail {

/// One loop. Each thread starts on its own share of the chunks, which keeps them in its cache from loop
/// to loop, and then takes from the others'.
class Job final : public ThreadPool::Work {
 public:
  /// Loops inside a chunk may use `nested` threads.
  Job(Index chunks, Index threads, int nested, FunctionRef<void(Index)> run)
      : shares_(threads), left_(chunks), run_(run), nested_(nested) {
    for (Index t = 0; t < threads; ++t) {
      shares_[t].next = chunks * t / threads;
      shares_[t].end = chunks * (t + 1) / threads;
    }
  }

  void join(Index thread) override {
    const FloatMode mode;
    const ThreadLimit limit(nested_);
    Index finished = 0;
    for (Index t = 0; t < shares_.size(); ++t) {
      Share& share = shares_[(thread + t) % shares_.size()];
      for (Index chunk = share.next++; chunk < share.end; chunk = share.next++, ++finished) attempt(chunk);
    }
    if (finished > 0 && (left_ -= finished) == 0) left_.notify_one();
  }

  void finish() {
    if (!spin_until([&] { return left_ == 0; })) {
      for (Index left = left_; left != 0; left = left_) left_.wait(left);
    }
    if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
  }

 private:
  struct alignas(64) Share {
    std::atomic<Index> next = 0;
    Index end = 0;
  };

  // The earliest chunk's exception wins, as it would on one thread.
  void attempt(Index chunk) {
    if (chunk > failed_) return;
    try {
      run_(chunk);
    } catch (...) {
      const std::lock_guard lock(mutex_);
      if (chunk < failed_) {
        failed_ = chunk;
        error_ = std::current_exception();
      }
    }
  }

  List<Share> shares_;
  std::atomic<Index> left_;
  FunctionRef<void(Index)> run_;
  int nested_;
  std::mutex mutex_;
  std::atomic<Index> failed_ = std::numeric_limits<Index>::max();
  std::exception_ptr error_;
};

inline void run_chunks(Index chunks, Index threads, int nested, FunctionRef<void(Index)> run) {
  const auto job = std::make_shared<Job>(chunks, threads, nested, run);
  ThreadPool& pool = ThreadPool::instance();
  pool.offer(job, threads - 1, threads * nested - 1);
  job->join(0);
  pool.withdraw(job.get());
  job->finish();
}

/// Calls body(begin, end) for consecutive chunks of `grain` items. The chunks do not depend on the number
/// of threads, the caller works too, and exceptions come back to it.
inline void parallel_for(Index count, Index grain, FunctionRef<void(Index, Index)> body) {
  const FloatMode mode;
  const Index chunks = count <= grain ? Index{count > 0} : ceil_div(count, grain);
  const auto run = [&](Index chunk) { body(chunk * grain, std::min(count, (chunk + 1) * grain)); };
  if (chunks > 1 && ThreadLimit::current() > 1) {
    run_chunks(chunks, std::min<Index>(chunks, ThreadLimit::current()), 1, run);
  } else {
    for (Index chunk = 0; chunk < chunks; ++chunk) run(chunk);
  }
}

/// For a few long tasks, such as folds, that can each keep `width` threads busy or more. The threads are
/// divided among them.
inline void parallel_tasks(Index count, Index width, FunctionRef<void(Index)> task) {
  const FloatMode mode;
  const Index threads = std::min(count, ThreadLimit::current() / width);
  if (threads > 1)
    return run_chunks(count, threads, ThreadLimit::current() / static_cast<int>(threads), task);
  for (Index i = 0; i < count; ++i) task(i);
}

/// How many items make a chunk worth handing over, if each touches about `entries` numbers.
inline Index grain_for(Index entries) { return ceil_div(16384, std::max<Index>(entries, 1)); }

/// Calls body(i) for each item, in chunks sized by grain_for(entries).
template <class Body>
void parallel_each(Index count, Index entries, const Body& body) {
  parallel_for(count, grain_for(entries), [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) body(i);
  });
}

}  // namespace detail
}  // namespace lvq
