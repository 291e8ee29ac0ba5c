#pragma once

// Samples that stay in the type in which they were stored, and become the model's scalar a row at a time.

#include <cstdint>
#include <memory>

#include "lvq/core/list.hpp"

namespace lvq {

enum class Storage { uint8, float16, float32, float64 };

/// Rows in C order and in the processor's byte order, aligned for their type.
struct StoredRows {
  const void* data = nullptr;
  Index rows = 0;
  Index cols = 0;
  Storage type = Storage::uint8;
  double divisor = 1;                      ///< 255 for 8-bit pixels, which then lie in [0, 1]
  std::shared_ptr<const void> owner = {};  ///< keeps the memory or the mapped file alive, if that is needed
};

}  // namespace lvq
