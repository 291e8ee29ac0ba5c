#pragma once

#include "support/data.hpp"

namespace test {

struct Motifs {
  static constexpr Index width = 12;

  lvq::Sequences<float> x;
  std::vector<int> y;
  lvq::List<Index> places;
};

/// Noise with a motif at a random place: a wave for label 0, a zigzag for 1 and a hump for 2. The lengths
/// exceed `steps` by less than `spread`.
inline Motifs motifs(Index count, Index steps, int classes = 2, std::uint64_t seed = 1, Index spread = 1) {
  lvq::Random random(seed);
  Motifs data;
  for (Index i = 0; i < count; ++i) {
    lvq::Matrix<float> series = 0.2F * random.normal<float>(steps + random.below(spread), 1);
    const int label = static_cast<int>(i % classes);
    const Index place = random.below(series.rows() - Motifs::width);
    for (Index t = 0; t < Motifs::width; ++t) {
      const float phase = 3.1416F * (static_cast<float>(t) + 0.5F) / Motifs::width;
      series(place + t) += 2 * std::sin((label == 0 ? 2.0F : (label == 1 ? 6.0F : 1.0F)) * phase);
    }
    data.x.push_back(series);
    data.y.push_back(label);
    data.places.push_back(place);
  }
  return data;
}

}  // namespace test
