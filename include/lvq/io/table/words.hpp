#pragma once

// The distinct texts of a column. All that is decided about a column of text is decided on these, once each.

#include "lvq/io/read_file.hpp"
#include "lvq/io/table/rows.hpp"

namespace lvq::io::detail {

struct Word {
  Cell cell;
  Index count = 0;
  Index first = 0;  ///< the row in which it first occurs
};

struct Words {
  List<Word> distinct;  ///< in the order of their first rows
  List<int> of_row;     ///< positions in `distinct`
};

/// A text's size and its first, second and last eight bytes, which tell texts of up to 24 bytes apart.
/// Lengths vary unpredictably, so they are taken without a branch where eight bytes can be read.
struct TextKey {
  std::uint64_t size, first = 0, second = 0, last = 0;

  /// `readable` is the end of the memory that holds the text, or null if that is unknown.
  TextKey(std::string_view text, const char* readable) : size(text.size()) {
    static constexpr std::uint64_t ones_then_zeros[2] = {~std::uint64_t{0}, 0};
    if ((readable == nullptr || readable - text.data() < 8) && size < 8) {
      std::copy_n(text.data(), size, reinterpret_cast<char*>(&first));
      second = last = first;
      return;
    }
    const std::uint64_t head = std::min<std::uint64_t>(size, 8), tail = size - head;
    const std::uint64_t mask = load(reinterpret_cast<const char*>(ones_then_zeros) + 8 - head);
    first = load(text.data()) & mask;
    second = load(text.data() + std::min<std::uint64_t>(tail, 8)) & mask;
    last = load(text.data() + tail) & mask;
  }

  /// Its top bits are the best.
  std::uint64_t hash(std::string_view text) const {
    std::uint64_t hash = mix(first + size) + std::rotl(mix(second), 21) + std::rotl(mix(last), 42);
    for (std::size_t at = 16; at + 8 < size; at += 8) hash = mix(hash ^ load(text.data() + at));
    return mix(hash);
  }

  bool matches(const TextKey& other) const {
    return size == other.size && first == other.first && second == other.second && last == other.last;
  }

 private:
  static std::uint64_t mix(std::uint64_t bits) { return (bits ^ bits >> 32U) * 0x9E3779B97F4A7C15U; }
  static std::uint64_t load(const char* at) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, at, 8);
    return bits;
  }
};

/// Open addressing by a hash's top bits. An entry is the top half of a hash, and a number plus 1.
class NumberTable {
 public:
  explicit NumberTable(Index expected) {
    const auto size = static_cast<Index>(std::bit_ceil(static_cast<std::size_t>(2 * expected + 2)));
    reserve_large(entries_, size);
    entries_.resize(size);
  }

  void prefetch(std::uint64_t hash) const { __builtin_prefetch(&entries_[first_place(hash)]); }

  /// The number that was added for this hash and that `is_it` accepts; else `fresh`, which is added.
  template <class Test>
  Index find_or_add(std::uint64_t hash, Index fresh, const Test& is_it) {
    Index place = first_place(hash);
    for (; entries_[place] != 0; place = (place + 1) & (entries_.size() - 1)) {
      const auto number = static_cast<Index>(entries_[place] & low_half) - 1;
      if ((entries_[place] ^ hash) <= low_half && is_it(number)) return number;
    }
    entries_[place] = (hash & ~low_half) | static_cast<std::uint64_t>(fresh + 1);
    if (2 * ++used_ > entries_.size()) grow();
    return fresh;
  }

 private:
  static constexpr std::uint64_t low_half = 0xFFFFFFFFU;

  Index first_place(std::uint64_t hash) const {
    return static_cast<Index>((hash >> 32U) * static_cast<std::uint64_t>(entries_.size()) >> 32U);
  }

  [[gnu::noinline]] void grow() {
    for (const std::uint64_t entry : std::exchange(entries_, List<std::uint64_t>(2 * entries_.size()))) {
      if (entry == 0) continue;
      Index place = first_place(entry);
      while (entries_[place] != 0) place = (place + 1) & (entries_.size() - 1);
      entries_[place] = entry;
    }
  }

  List<std::uint64_t> entries_;
  Index used_ = 0;
};

/// `cell_at(i)` gives row i's Cell, whose text must outlive the result. See TextKey for `readable`.
template <class CellAt>
Words collect_words(Index rows, CellAt cell_at, const char* readable = nullptr) {
  Words words;
  reserve_large(words.of_row, rows);
  words.of_row.resize(rows);
  NumberTable numbers(std::min<Index>(rows / 8, 500));
  List<TextKey> keys;
  for (Index i = 0; i < rows; ++i) {
    if (i + 32 < rows) __builtin_prefetch(cell_at(i + 32).raw.data());
    const Cell cell = cell_at(i);
    const TextKey key(cell.raw, readable);
    const Index word = numbers.find_or_add(key.hash(cell.raw), keys.size(), [&](Index known) {
      return key.matches(keys[known]) && (key.size <= 24 || cell.raw == words.distinct[known].cell.raw);
    });
    if (word == keys.size()) {
      keys.emplace_back(cell.raw, readable);
      words.distinct.push_back({cell, 0, i});
    }
    ++words.distinct[word].count;
    words.of_row[i] = static_cast<int>(word);
  }
  return words;
}

/// How many cells are no gaps, and how many of those are distinct. Where most are, it is quicker than listing
/// them.
template <class CellAt>
std::pair<Index, Index> count_words(Index rows, const CellAt& cell_at, const char* readable) {
  NumberTable first_rows(rows);
  Index filled = 0, distinct = 0;
  constexpr Index batch = 32;
  for (Index begin = 0; begin < rows; begin += batch) {
    const Index end = std::min(rows, begin + batch);
    std::uint64_t hashes[batch];
    for (Index i = begin; i < end; ++i) {
      if (i + batch < rows) __builtin_prefetch(cell_at(i + batch).raw.data());
      const std::string_view text = cell_at(i).raw;
      first_rows.prefetch(hashes[i - begin] = TextKey(text, readable).hash(text));
    }
    for (Index i = begin; i < end; ++i) {
      const std::string_view text = cell_at(i).raw;
      if (means_missing(text)) continue;
      ++filled;
      distinct += Index{first_rows.find_or_add(hashes[i - begin], i,
                                               [&](Index row) { return cell_at(row).raw == text; }) == i};
    }
  }
  return {filled, distinct};
}

inline Words collect_words(const List<std::string>& texts) {
  return collect_words(texts.size(), [&](Index i) { return Cell{texts[i]}; });
}

}  // namespace lvq::io::detail
