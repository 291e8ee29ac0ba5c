#pragma once

// Hashes of samples, by value: the same for any scalar or storage, and for any order of the levels.

#include "lvq/core/random.hpp"
#include "lvq/input/rows.hpp"

namespace lvq::detail {

inline std::uint64_t mixed(std::uint64_t a, std::uint64_t b) { return Random(Random(a).bits() ^ b).bits(); }

/// One for each sample. As it reads every cell, it also throws for the first that require_usable() refuses.
template <class T>
List<std::uint64_t> row_hashes(const Samples<T>& x, bool gaps) {
  List<std::uint64_t> hashes(x.size());
  parallel_for(x.size(), grain_for(x.size() > 0 ? x.length(0) * x.cols() : 1), [&](Index begin, Index end) {
    Buffer<T> scratch(1, x.cols());
    Buffer<float> copy;
    for (Index i = begin; i < end; ++i) {
      const ConstView<T> sample = row_of(x, i, scratch.data());
      const Index n = sample.rows * sample.cols;
      const auto hash = [&](const float* cells) {
        return kernel::dispatch([&](auto cpu) {
          const auto found = hash_row(cpu, cells, n);
          return std::pair(found.value, found.finite);
        });
      };
      if constexpr (sizeof(T) == 4) {
        const auto [value, finite] = hash(sample.data);
        hashes[i] = mixed(value, static_cast<std::uint64_t>(n));
        if (finite) continue;
      }
      float* const cells = copy.shape(1, n).data;
      auto texts = static_cast<std::uint64_t>(n);
      for (Index j = 0; j < n; ++j) {
        const T cell = sample.data[j];
        cells[j] = is_finite(cell) ? static_cast<float>(std::clamp<T>(cell, -3e38F, 3e38F)) : 0;
        if (is_finite(cell) && cell != cells[j])  // the digits that a float lacks
          texts = mixed(texts + static_cast<std::uint64_t>(j), std::bit_cast<std::uint64_t>(double{cell}));
        if (is_finite(cell)) continue;
        require_usable(x, i, j, cell, gaps);
        auto text = static_cast<std::uint64_t>(j);
        if (const Index position = level_of(cell); position >= 0) {
          for (const char c : x.facts()->levels.data()[j].data()[position])
            text = text * 0x100000001B3U + static_cast<unsigned char>(c);
        }
        texts = mixed(texts, text);
      }
      hashes[i] = mixed(hash(cells).first, texts);
    }
  });
  return hashes;
}

/// The rows of a set in any order.
inline std::uint64_t sum_of(const List<std::uint64_t>& hashes) {
  return std::accumulate(hashes.begin(), hashes.end(), std::uint64_t{0});
}

/// What a model keeps of such a sum: 40 bits of its mix, from which no row's hash can be had, even by
/// comparing two models.
inline double digest_of(std::uint64_t sum) { return static_cast<double>(mixed(sum, 1) >> 24U); }

}  // namespace lvq::detail
