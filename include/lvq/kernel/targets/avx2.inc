// AVX2 with FMA: 16 registers, of which a 6 x 2 tile of sums takes 12.

struct Cpu {
  static constexpr int bytes = 32;
  static constexpr bool words = true;
  static constexpr bool pairs = false;  // products in pairs would be no faster
  static constexpr int tile_vectors = 2;
  static constexpr int tile_rows(int vectors) { return vectors == 1 ? 8 : 6; }
  static constexpr int dot_rows = 4, dot_cols = 3;  // a tile of dot products
};

using Floats = float __attribute__((vector_size(32)));
using Doubles = double __attribute__((vector_size(32)));

LVQ_INLINE __m256i first_words(Index count) {
  return _mm256_cmpgt_epi32(_mm256_set1_epi32(static_cast<int>(count)),
                            _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}
LVQ_INLINE Floats load_first(const float* from, Index count) {
  return _mm256_maskload_ps(from, first_words(count));
}
LVQ_INLINE Doubles load_first(const double* from, Index count) {
  return _mm256_maskload_pd(from, first_words(2 * count));
}
LVQ_INLINE void store_first(float* to, Floats v, Index count) {
  _mm256_maskstore_ps(to, first_words(count), v);
}
LVQ_INLINE void store_first(double* to, Doubles v, Index count) {
  _mm256_maskstore_pd(to, first_words(2 * count), v);
}

LVQ_INLINE Floats root(Floats v) { return _mm256_sqrt_ps(v); }
LVQ_INLINE Doubles root(Doubles v) { return _mm256_sqrt_pd(v); }
LVQ_INLINE Floats larger(Floats a, Floats b) { return _mm256_max_ps(a, b); }
LVQ_INLINE Doubles larger(Doubles a, Doubles b) { return _mm256_max_pd(a, b); }
LVQ_INLINE Floats smaller(Floats a, Floats b) { return _mm256_min_ps(a, b); }
LVQ_INLINE Doubles smaller(Doubles a, Doubles b) { return _mm256_min_pd(a, b); }

/// Each lane of `sum`, an integer, gains the products of both 16-bit halves.
LVQ_INLINE Floats add_word_products(Floats sum, Floats a, Floats b) {
  const __m256i products = _mm256_madd_epi16(_mm256_castps_si256(a), _mm256_castps_si256(b));
  return _mm256_castsi256_ps(_mm256_add_epi32(_mm256_castps_si256(sum), products));
}

template <class V>
V add_words(V a, V b);
