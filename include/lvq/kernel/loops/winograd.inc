// Winograd's F(4 x 4, 3 x 3) (Lavin and Gray 2016). From 6 x 6 pixels d and a 3 x 3 filter g, the 4 x 4
// outputs are
//
//     A' [(G g G') * (B' d B)] A     with * entry by entry: 36 products in place of 144.
//
// The points are 0, +-a, +-b and infinity with a = 1 / b = sqrt(1 / 2), which round better than the usual 1
// and 2. A lane is a channel, and channels come in whole vectors. A square is anything whose [y * side + x]
// points to a pixel's channels.

/// The three maps along one axis, and their transposes for the gradients. An overload is chosen by its tag.
template <class T>
struct WinogradAxis {
  using V = Vector<T>;
  static constexpr T a = static_cast<T>(0.70710678118654752), b = 2 * a, half = 0.5, both = 2.5;
  static constexpr T at_a = T{-2} / 3, at_b = T{1} / 6;  // 1 / the product of the gaps to the other points

  LVQ_INLINE static void map(winograd::Filter /*G*/, const V (&g)[3], V (&u)[6]) {
    const V even_a = at_a * (g[0] + half * g[2]), even_b = at_b * (g[0] + T{2} * g[2]);
    u[0] = g[0];
    u[1] = even_a + at_a * a * g[1];
    u[2] = even_a - at_a * a * g[1];
    u[3] = even_b + at_b * b * g[1];
    u[4] = even_b - at_b * b * g[1];
    u[5] = g[2];
  }

  LVQ_INLINE static void map(winograd::FilterGradient /*G'*/, const V (&u)[6], V (&g)[3]) {
    const V sum_a = at_a * (u[1] + u[2]), sum_b = at_b * (u[3] + u[4]);
    g[0] = u[0] + sum_a + sum_b;
    g[1] = at_a * a * (u[1] - u[2]) + at_b * b * (u[3] - u[4]);
    g[2] = u[5] + half * sum_a + T{2} * sum_b;
  }

  LVQ_INLINE static void map(winograd::Input /*B'*/, const V (&d)[6], V (&v)[6]) {
    const V even_a = d[4] - T{2} * d[2], odd_a = d[3] - T{2} * d[1];
    const V even_b = d[4] - half * d[2], odd_b = d[3] - half * d[1];
    v[0] = d[0] + d[4] - both * d[2];
    v[1] = even_a + a * odd_a;
    v[2] = even_a - a * odd_a;
    v[3] = even_b + b * odd_b;
    v[4] = even_b - b * odd_b;
    v[5] = d[1] + d[5] - both * d[3];
  }

  LVQ_INLINE static void map(winograd::InputGradient /*B*/, const V (&v)[6], V (&d)[6]) {
    const V sum_a = v[1] + v[2], gap_a = v[1] - v[2], sum_b = v[3] + v[4], gap_b = v[3] - v[4];
    d[0] = v[0];
    d[1] = v[5] - b * gap_a - a * gap_b;
    d[2] = -both * v[0] - T{2} * sum_a - half * sum_b;
    d[3] = a * gap_a + b * gap_b - both * v[5];
    d[4] = v[0] + sum_a + sum_b;
    d[5] = v[5];
  }

  LVQ_INLINE static void map(winograd::Output /*A'*/, const V (&m)[6], V (&y)[4]) {
    const V sum_a = m[1] + m[2], gap_a = m[1] - m[2], sum_b = m[3] + m[4], gap_b = m[3] - m[4];
    y[0] = m[0] + sum_a + sum_b;
    y[1] = a * gap_a + b * gap_b;
    y[2] = half * sum_a + T{2} * sum_b;
    y[3] = m[5] + half * a * gap_a + 2 * b * gap_b;
  }

  LVQ_INLINE static void map(winograd::OutputGradient /*A*/, const V (&y)[4], V (&m)[6]) {
    const V even_a = y[0] + half * y[2], odd_a = y[1] + half * y[3];
    const V even_b = y[0] + T{2} * y[2], odd_b = y[1] + T{2} * y[3];
    m[0] = y[0];
    m[1] = even_a + a * odd_a;
    m[2] = even_a - a * odd_a;
    m[3] = even_b + b * odd_b;
    m[4] = even_b - b * odd_b;
    m[5] = y[3];
  }
};

/// Maps a square along both axes, for the vector of channels from c on.
template <class T, class Map, class From, class To>
LVQ_INLINE void map_square(Map map, const From& from, Index from_c, const To& to, Index to_c) {
  Vector<T> across[Map::to][Map::from];
  LVQ_UNROLL for (int y = 0; y < Map::from; ++y) {
    Vector<T> in[Map::from], out[Map::to];
    LVQ_UNROLL for (int x = 0; x < Map::from; ++x) in[x] = load<T>(from[y * Map::from + x] + from_c);
    WinogradAxis<T>::map(map, in, out);
    LVQ_UNROLL for (int x = 0; x < Map::to; ++x) across[x][y] = out[x];
  }
  LVQ_UNROLL for (int x = 0; x < Map::to; ++x) {
    Vector<T> out[Map::to];
    WinogradAxis<T>::map(map, across[x], out);
    LVQ_UNROLL for (int y = 0; y < Map::to; ++y) {
      T* const target = to[y * Map::to + x] + to_c;
      store(target, Map::adds ? load(target) + out[y] : out[y]);
    }
  }
}

template <class Map, class From, class To>
LVQ_TARGET void map_tile(Cpu /*cpu*/, Map map, const From& from, const To& to, Index channels) {
  using T = std::remove_reference_t<decltype(*to[0])>;
  for (Index c = 0; c < channels; c += lanes<T>) map_square<T>(map, from, c, to, c);
}

/// From a tile's sums to its outputs, with the bias, the activation and the pooling.
template <class T>
LVQ_TARGET void finish_tile(Cpu /*cpu*/, winograd::Spaced<T> sums, const T* bias, const Finish finish,
                            const winograd::Outputs<T>& out, Index filters) {
  constexpr Index n = lanes<T>;
  alignas(64) T square[16 * n];
  for (Index c = 0; c < filters; c += n) {
    map_square<T>(winograd::Output{}, sums, c, winograd::Spaced<T>{square, n}, 0);
    const Vector<T> offset = load(bias + c);
    for (Index i = 0; i < out.count; ++i) {
      const T* const corner = square + out.corner[i] * n;
      const Index at = out.offset[i] + c;
      Vector<T> high = load(corner), low = high, high_place = {}, low_place = {};
      if (finish.pools) {
        LVQ_UNROLL for (int k = 1; k < 4; ++k) {
          const Vector<T> v = load(corner + (k / 2 * 4 + k % 2) * n), place = splat(static_cast<T>(k));
          high_place = v > high ? place : high_place;
          low_place = v < low ? place : low_place;
          high = larger(high, v);
          low = smaller(low, v);
        }
      }
      Activated<T> best = activated<T>(finish.activation, high + offset);
      if (finish.pools && finish.activation == Activation::swish) {  // it falls and then rises: an end wins
        const Activated<T> other = activated<T>(Activation::swish, low + offset);
        const auto wins = other.value > best.value;
        best = {wins ? other.value : best.value, wins ? other.slope : best.slope};
        high_place = wins ? low_place : high_place;
      }
      store(out.values + at, best.value);
      if (out.slopes != nullptr) store(out.slopes + at, best.slope);
      if (out.places != nullptr) store(out.places + at, high_place);
    }
  }
}

/// The way back: from the gradient in out.values to that of the sums. Adds to the bias's.
template <class T>
LVQ_TARGET void unfinish_tile(Cpu /*cpu*/, winograd::Spaced<T> sums, T* bias, const winograd::Outputs<T>& out,
                              Index filters) {
  constexpr Index n = lanes<T>;
  alignas(64) T square[16 * n];
  LVQ_UNROLL for (Index i = 0; i < 16; ++i) store(square + i * n, Vector<T>{});
  for (Index c = 0; c < filters; c += n) {
    Vector<T> total = {};
    for (Index i = 0; i < out.count; ++i) {
      T* const corner = square + out.corner[i] * n;
      const Index at = out.offset[i] + c;
      const Vector<T> gradient = load(out.values + at) * load(out.slopes + at);
      total += gradient;
      if (out.places == nullptr) {
        store(corner, gradient);
        continue;
      }
      const Vector<T> place = load(out.places + at);
      LVQ_UNROLL for (int k = 0; k < 4; ++k) {
        store(corner + (k / 2 * 4 + k % 2) * n, place == splat(static_cast<T>(k)) ? gradient : Vector<T>{});
      }
    }
    store(bias + c, load(bias + c) + total);
    map_square<T>(winograd::OutputGradient{}, winograd::Spaced<T>{square, n}, 0, sums, c);
  }
}
