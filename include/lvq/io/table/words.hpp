#pragma once

// The distinct texts of a column. All that is decided about a column of text is decided on these, once each.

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

/// Texts of up to 8 bytes are equal if their hashes and sizes are.
inline std::uint64_t hash_of(std::string_view text) {
  const auto mix = [](std::uint64_t bits) { return (bits ^ bits >> 32U) * 0x9E3779B97F4A7C15U; };
  const auto load = [&](std::size_t at, auto bits) -> std::uint64_t {
    std::memcpy(&bits, text.data() + at, sizeof(bits));
    return bits;
  };
  const std::size_t size = text.size();
  std::uint64_t hash = 0;
  if (size >= 8) {
    for (std::size_t at = 0; at + 8 < size; at += 8) hash = mix(hash ^ load(at, hash));
    hash ^= load(size - 8, hash);
  } else if (size >= 4) {
    hash = load(0, std::uint32_t{}) << 32U | load(size - 4, std::uint32_t{});
  } else if (size > 0) {
    hash = load(0, std::uint8_t{}) << 16U | load(size / 2, std::uint8_t{}) << 8U |
           load(size - 1, std::uint8_t{});
  }
  return mix(mix(hash));
}

/// `cell_at(i)` gives row i's Cell, whose text must outlive the result.
template <class CellAt>
Words collect_words(Index rows, const CellAt& cell_at) {
  Words words;
  words.of_row.resize(rows);
  List<std::uint64_t> hashes;
  unsigned shift = 58;
  List<int> places(64, -1);  // open addressing, by a hash's top bits; at most a quarter full
  const auto first_place = [&](std::uint64_t hash) { return static_cast<Index>(hash >> shift); };
  const auto next_place = [&](Index place) { return (place + 1) & (places.size() - 1); };
  for (Index i = 0; i < rows; ++i) {
    const Cell cell = cell_at(i);
    const std::uint64_t hash = hash_of(cell.raw);
    Index place = first_place(hash);
    int word = places[place];
    for (; word >= 0; word = places[place = next_place(place)]) {
      if (hashes[word] != hash) continue;
      const std::string_view known = words.distinct[word].cell.raw;
      if (known.size() == cell.raw.size() && (known.size() <= 8 || known == cell.raw)) break;
    }
    if (word < 0) {
      word = places[place] = static_cast<int>(hashes.size());
      hashes.push_back(hash);
      words.distinct.push_back({cell, 0, i});
    }
    ++words.distinct[word].count;
    words.of_row[i] = word;
    if (4 * hashes.size() <= places.size()) continue;
    shift -= 2;
    places = List<int>(4 * places.size(), -1);
    for (int other = 0; other < hashes.size(); ++other) {
      for (place = first_place(hashes[other]); places[place] >= 0;) place = next_place(place);
      places[place] = other;
    }
  }
  return words;
}

inline Words collect_words(const List<std::string>& texts) {
  return collect_words(texts.size(), [&](Index i) { return Cell{texts[i]}; });
}

}  // namespace lvq::io::detail
