// 16-byte vectors: SSE2 on x86-64, NEON on Arm, and whatever the compiler makes of them elsewhere.

struct Cpu {
  static constexpr int bytes = 16;
  static constexpr bool words = false;  // 16-bit products would be no faster
  static constexpr bool pairs = false;  // products in pairs would be no faster
  static constexpr int tile_vectors = 3;
  static constexpr int tile_rows(int /*vectors*/) { return 4; }
  static constexpr int dot_rows = 3, dot_cols = 3;  // a tile of dot products
};

using Floats = float __attribute__((vector_size(16)));
using Doubles = double __attribute__((vector_size(16)));

template <class T>
LVQ_INLINE auto load_first(const T* from, Index count) {
  std::conditional_t<sizeof(T) == 4, Floats, Doubles> v = {};
  for (Index i = 0; i < count; ++i) v[i] = from[i];
  return v;
}

template <class T, class V>
LVQ_INLINE void store_first(T* to, V v, Index count) {
  for (Index i = 0; i < count; ++i) to[i] = v[i];
}

template <class V>
V add_word_products(V sum, V a, V b);
template <class V>
V add_words(V a, V b);

#if defined(__x86_64__)
LVQ_INLINE Floats root(Floats v) { return _mm_sqrt_ps(v); }
LVQ_INLINE Doubles root(Doubles v) { return _mm_sqrt_pd(v); }
#else
template <class V>
LVQ_INLINE V root(V v) {
  for (unsigned i = 0; i < sizeof(v) / sizeof(v[0]); ++i) v[i] = std::sqrt(v[i]);
  return v;
}
#endif

template <class V>
LVQ_INLINE V larger(V a, V b) {
  return a > b ? a : b;
}
template <class V>
LVQ_INLINE V smaller(V a, V b) {
  return a < b ? a : b;
}
