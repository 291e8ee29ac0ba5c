// Operations on one vector register. Loads and stores take the number of entries left in the row, so a
// loop needs no separate tail; lanes past the end read as zero.

template <class T>
using Vector = std::conditional_t<sizeof(T) == 4, Floats, Doubles>;
template <class T>
using Integers = decltype(Vector<T>{} < Vector<T>{});
template <class T>
inline constexpr Index lanes = Cpu::bytes / sizeof(T);
template <class T>
using Lanes = std::make_integer_sequence<int, static_cast<int>(lanes<T>)>;

template <class T>
LVQ_INLINE Vector<T> load(const T* from, Index left = lanes<T>) {
  if (left < lanes<T>) [[unlikely]] {
    return load_first(from, left);
  }
  Vector<T> v;
  std::memcpy(&v, from, sizeof(v));
  return v;
}

template <class T>
LVQ_INLINE void store(T* to, Vector<T> v, Index left = lanes<T>) {
  if (left < lanes<T>) [[unlikely]] {
    store_first(to, v, left);
  } else {
    std::memcpy(to, &v, sizeof(v));
  }
}

template <class T>
LVQ_INLINE Vector<T> splat(T value) {
  return value - Vector<T>{};
}

template <class T>
LVQ_INLINE Vector<T> magnitude(Vector<T> v) {
  return reinterpret_cast<Vector<T>>(reinterpret_cast<Integers<T>>(v) &
                                     ~reinterpret_cast<Integers<T>>(-Vector<T>{}));
}

/// Lane i of the result is lane pick[i] of a followed by b.
template <class T, int... pick>
LVQ_INLINE Vector<T> shuffle(Vector<T> a, Vector<T> b) {
#if defined(__clang__)
  return __builtin_shufflevector(a, b, pick...);
#else
  return __builtin_shuffle(a, b, Integers<T>{pick...});
#endif
}

/// Alternates the lanes of the lower or upper halves of a and b.
template <class T, int half, int... i>
LVQ_INLINE Vector<T> interleave(Vector<T> a, Vector<T> b, std::integer_sequence<int, i...> /*lanes*/) {
  constexpr int count = sizeof...(i);
  return shuffle<T, (half * count / 2 + i / 2 + i % 2 * count)...>(a, b);
}

template <class T, int distance, int... i>
LVQ_INLINE Vector<T> exchange(Vector<T> v, std::integer_sequence<int, i...> /*lanes*/) {
  return shuffle<T, (i ^ distance)...>(v, v);
}

template <class T, int distance = lanes<T> / 2>
LVQ_INLINE T sum_of_lanes(Vector<T> v) {
  v += exchange<T, distance>(v, Lanes<T>{});
  if constexpr (distance > 1) return sum_of_lanes<T, distance / 2>(v);
  return v[0];
}

template <class T, int distance = lanes<T> / 2>
LVQ_INLINE T least_of_lanes(Vector<T> v) {
  v = smaller(v, exchange<T, distance>(v, Lanes<T>{}));
  if constexpr (distance > 1) return least_of_lanes<T, distance / 2>(v);
  return v[0];
}
