#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "lvq/core/function_ref.hpp"
#include "lvq/core/list.hpp"
#include "lvq/core/machine.hpp"
#include "lvq/core/scratch_memory.hpp"

#if !defined(_WIN32)
#include <pthread.h>
#endif

namespace lvq::detail {

/// Yields until `done()` or for 200 microseconds, about the longest serial stretch of a training step.
inline bool spin_until(FunctionRef<bool()> done) {
  if (done()) return true;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(200);
  while (!done()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::yield();
  }
  return true;
}

/// The process's helper threads. They start when work first asks for them, and nobody waits for one that has
/// not taken up the work, so a thread that cannot start costs only speed. A forked child gets a new pool.
class ThreadPool {
 public:
  struct Work {
    virtual ~Work() = default;
    /// Helpers are numbered from 1. It must not throw.
    virtual void join(Index helper) = 0;
  };

  /// Never destroyed: its threads outlive main().
  static ThreadPool& instance() {
    ThreadPool* pool = current().load(std::memory_order_acquire);
    return pool != nullptr ? *pool : create();
  }

  int cores() const { return cores_.load(std::memory_order_relaxed); }
  void assume_cores(int count) { cores_ = count > 0 ? count : usable_cores(); }

  /// Asks for up to that many helpers. With the loops inside it, the work can use `in_all`.
  void offer(const std::shared_ptr<Work>& work, Index helpers, Index in_all) {
    std::unique_lock lock(mutex_);
    offers_.push_back({work, helpers});
    open_ = std::ssize(offers_);
    const Index missing = helpers - spinning_;
    for (; started_ < in_all && !exhausted_; ++started_) start(started_ + 1);
    lock.unlock();
    for (Index i = 0; i < missing; ++i) wake_.notify_one();
  }

  /// The work needs no more helpers.
  void withdraw(const Work* work) {
    if (open_ == 0) return;
    const std::lock_guard lock(mutex_);
    std::erase_if(offers_, [work](const Offer& offer) { return offer.work.get() == work; });
    open_ = std::ssize(offers_);
  }

 private:
  struct Offer {
    std::shared_ptr<Work> work;
    Index places;
  };

  static std::atomic<ThreadPool*>& current() {
    static std::atomic<ThreadPool*> pool = nullptr;
    return pool;
  }

  [[gnu::cold]] static ThreadPool& create() {
#if !defined(_WIN32)
    [[maybe_unused]] static const int once = pthread_atfork(nullptr, nullptr, [] { current() = nullptr; });
#endif
    auto fresh = std::make_unique<ThreadPool>();
    ThreadPool* other = nullptr;
    return current().compare_exchange_strong(other, fresh.get()) ? *fresh.release() : *other;
  }

  [[gnu::cold]] void start(Index number) {
    try {
      std::thread([this, number] { serve(number); }).detach();
    } catch (const std::system_error&) {
      exhausted_ = true;
    }
  }

  [[noreturn]] void serve(Index number) {
    for (;;) {
      ++spinning_;  // waking a sleeping thread costs more than a small loop
      const bool found = spin_until([&] { return open_ > 0; });
      std::unique_lock lock(mutex_);
      --spinning_;
      const auto offered = [&] { return !offers_.empty(); };
      if (!found && !wake_.wait_for(lock, std::chrono::seconds(1), offered)) {
        ScratchMemory::trim();
        wake_.wait(lock, offered);
      }
      if (offers_.empty()) continue;
      const std::shared_ptr<Work> work = offers_.front().work;
      if (--offers_.front().places == 0) offers_.erase(offers_.begin());
      open_ = std::ssize(offers_);
      lock.unlock();
      work->join(number);
    }
  }

  std::atomic<int> cores_ = usable_cores();
  std::mutex mutex_;
  std::condition_variable wake_;
  std::vector<Offer> offers_;
  std::atomic<Index> open_ = 0;  // the number of offers, readable without the lock
  std::atomic<Index> spinning_ = 0;
  Index started_ = 0;
  bool exhausted_ = false;
};

}  // namespace lvq::detail
