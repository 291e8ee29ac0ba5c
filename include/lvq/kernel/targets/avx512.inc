// AVX-512: 32 registers, of which a 6 x 4 or 8 x 3 tile of sums takes 24.

struct Cpu {
  static constexpr int bytes = 64;
  static constexpr bool words = true;
  static constexpr bool pairs = true;
  static constexpr int tile_vectors = 4;
  static constexpr int tile_rows(int vectors) { return vectors == 4 ? 6 : 8; }
  static constexpr int dot_rows = 4, dot_cols = 4;  // a tile of dot products
};

using Floats = float __attribute__((vector_size(64)));
using Doubles = double __attribute__((vector_size(64)));

LVQ_INLINE __mmask16 first_floats(Index count) { return static_cast<__mmask16>((1U << count) - 1); }
LVQ_INLINE __mmask8 first_doubles(Index count) { return static_cast<__mmask8>((1U << count) - 1); }
LVQ_INLINE Floats load_first(const float* from, Index count) {
  return _mm512_maskz_loadu_ps(first_floats(count), from);
}
LVQ_INLINE Doubles load_first(const double* from, Index count) {
  return _mm512_maskz_loadu_pd(first_doubles(count), from);
}
LVQ_INLINE void store_first(float* to, Floats v, Index count) {
  _mm512_mask_storeu_ps(to, first_floats(count), v);
}
LVQ_INLINE void store_first(double* to, Doubles v, Index count) {
  _mm512_mask_storeu_pd(to, first_doubles(count), v);
}

// With full masks, since g++ 12 takes the plain forms for reads of uninitialised memory.
LVQ_INLINE Floats root(Floats v) { return _mm512_maskz_sqrt_ps(0xFFFF, v); }
LVQ_INLINE Doubles root(Doubles v) { return _mm512_maskz_sqrt_pd(0xFF, v); }
LVQ_INLINE Floats larger(Floats a, Floats b) { return _mm512_maskz_max_ps(0xFFFF, a, b); }
LVQ_INLINE Doubles larger(Doubles a, Doubles b) { return _mm512_maskz_max_pd(0xFF, a, b); }
LVQ_INLINE Floats smaller(Floats a, Floats b) { return _mm512_maskz_min_ps(0xFFFF, a, b); }
LVQ_INLINE Doubles smaller(Doubles a, Doubles b) { return _mm512_maskz_min_pd(0xFF, a, b); }

/// Each lane of `sum`, an integer, gains the products of both 16-bit halves. The intrinsic would need a
/// further target, for VNNI.
LVQ_INLINE Floats add_word_products(Floats sum, Floats a, Floats b) {
  asm("vpdpwssd %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
  return sum;
}

/// Adds the 16-bit halves of each lane, likewise without a target for that.
LVQ_INLINE Floats add_words(Floats a, Floats b) {
  Floats sum;
  asm("vpaddw %2, %1, %0" : "=v"(sum) : "v"(a), "v"(b));
  return sum;
}
