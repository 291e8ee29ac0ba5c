#pragma once

#include <bit>
#include <cstddef>
#include <new>

namespace lvq::detail {

/// Where Buffers get their memory. Each thread keeps the blocks that it has freed, so a local Buffer in a hot
/// loop costs no call to the allocator and is still in the cache. A block in use has one owner, which makes
/// every function that uses one safe to enter again.
class ScratchMemory {
 public:
  /// The size of the block that serves a request.
  static std::size_t block_size(std::size_t bytes) {
    return bytes > largest_kept ? bytes : std::bit_ceil(bytes < 64 ? 64 : bytes);
  }

  /// Starts on a cache line.
  static void* take(std::size_t size) {
    Cache& own = cache();
    if (size > largest_kept || own.free[std::countr_zero(size)] == nullptr) return ::operator new(size, line);
    Link*& first = own.free[std::countr_zero(size)];
    void* const block = first;
    first = first->next;
    own.bytes -= size;
    return block;
  }

  static void give_back(void* block, std::size_t size) {
    Cache& own = cache();
    if (size > largest_kept || own.bytes + size > most_kept || own.closed)
      return ::operator delete(block, line);
    if (own.bytes == 0) close_at_exit();
    Link*& first = own.free[std::countr_zero(size)];
    first = new (block) Link{first};
    own.bytes += size;
  }

  /// Frees what this thread keeps.
  static void trim() {
    Cache& own = cache();
    for (Link*& first : own.free) {
      while (Link* const block = first) {
        first = block->next;
        ::operator delete(block, line);
      }
    }
    own.bytes = 0;
  }

 private:
#if defined(__SANITIZE_ADDRESS__) || defined(LVQ_NO_SCRATCH_CACHE)
  static constexpr std::size_t largest_kept = 0;  // exact sizes, so that a sanitizer sees every overrun
#else
  static constexpr std::size_t largest_kept = std::size_t{1} << 26U;
#endif
  static constexpr std::size_t most_kept = std::size_t{1} << 28U;
  static constexpr std::align_val_t line{64};

  struct Link {
    Link* next;
  };

  /// Without a destructor, since a static model may free its buffers after the thread's objects are gone.
  struct Cache {
    Link* free[27];
    std::size_t bytes;
    bool closed;
  };

  static Cache& cache() {
    thread_local Cache own = {};
    return own;
  }

  static void close_at_exit() {
    thread_local struct Closer {
      ~Closer() {
        trim();
        cache().closed = true;
      }
    } const closer;
  }
};

}  // namespace lvq::detail
