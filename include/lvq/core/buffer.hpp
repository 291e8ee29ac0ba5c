#pragma once

#include <cstring>
#include <utility>

#include "lvq/core/matrix.hpp"
#include "lvq/core/scratch_memory.hpp"

namespace lvq::detail {

/// Uninitialised working memory in the shape of a matrix. It is cheap enough to be a local variable of a
/// task.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  Buffer(Index rows, Index cols) { shape(rows, cols); }
  Buffer(const Buffer& other) : Buffer(other.rows_, other.cols_) {
    if (data_ != nullptr) std::memcpy(data_, other.data_, bytes(rows_ * cols_));
  }
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer other) noexcept {
    swap(other);
    return *this;
  }
  ~Buffer() {
    if (data_ != nullptr) ScratchMemory::give_back(data_, capacity_);
  }

  /// The contents survive only a call that asks for no more than before.
  View<T> shape(Index rows, Index cols) {
    if (bytes(rows * cols) > capacity_) grow(bytes(rows * cols));
    rows_ = rows;
    cols_ = cols;
    return view();
  }

  View<T> zeros(Index rows, Index cols) {
    std::fill_n(shape(rows, cols).data, rows * cols, T{0});
    return view();
  }

  T* data() { return data_; }
  const T* data() const { return data_; }
  View<T> view() { return {data_, rows_, cols_}; }
  ConstView<T> view() const { return {data_, rows_, cols_}; }

 private:
  static std::size_t bytes(Index entries) { return static_cast<std::size_t>(entries) * sizeof(T); }

  [[gnu::noinline]] void grow(std::size_t size) {
    Buffer larger;
    larger.capacity_ = ScratchMemory::block_size(size);
    larger.data_ = static_cast<T*>(ScratchMemory::take(larger.capacity_));
    swap(larger);
  }

  void swap(Buffer& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(capacity_, other.capacity_);
    std::swap(rows_, other.rows_);
    std::swap(cols_, other.cols_);
  }

  T* data_ = nullptr;
  std::size_t capacity_ = 0;
  Index rows_ = 0;
  Index cols_ = 0;
};

}  // namespace lvq::detail
