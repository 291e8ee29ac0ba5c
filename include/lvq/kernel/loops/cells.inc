// Loops over a sample as it is stored: widening and hashing.

template <class Entry, int count>
struct VectorOf {
  typedef Entry Type __attribute__((vector_size(sizeof(Entry) * count)));  // NOLINT(modernize-use-using)
};
/// As many entries as a Vector<T> has.
template <class Entry, class T>
using Like = typename VectorOf<Entry, lanes<T>>::Type;

template <class Stored, class T>
LVQ_INLINE Vector<T> load_widened(const Stored* from, Index left) {
  using Signed = Like<std::int32_t, T>;
  Like<Stored, T> v = {};
  if (left >= lanes<T>) {
    std::memcpy(&v, from, sizeof(v));
  } else {
    for (Index i = 0; i < left; ++i) v[i] = from[i];
  }
  if constexpr (sizeof(Stored) == 1) {
    const auto pairs = __builtin_convertvector(v, Like<std::uint16_t, T>);
    return __builtin_convertvector(__builtin_convertvector(pairs, Signed), Vector<T>);
  } else if constexpr (sizeof(Stored) == 2) {
    // A float16: its fields move into a float's, and 2^112 mends the exponent's bias.
    using Words = Like<std::uint32_t, T>;
    using Singles = Like<float, T>;
    const Words bits = __builtin_convertvector(v, Words), size = bits & 0x7FFFU;
    const Singles tiny = __builtin_convertvector(reinterpret_cast<Signed>(size), Singles) * 0x1p-24F;
    const Words usual = (size << 13U) + (size >= 0x7C00U ? Words{} + (224U << 23U) : Words{} + (112U << 23U));
    const Words whole = (size < 0x400U ? reinterpret_cast<Words>(tiny) : usual) | (bits & 0x8000U) << 16U;
    return __builtin_convertvector(reinterpret_cast<Singles>(whole), Vector<T>);
  } else {
    return __builtin_convertvector(v, Vector<T>);
  }
}

template <class Stored, class T>
LVQ_TARGET void widen(Cpu /*cpu*/, T* out, const Stored* from, T divisor, Index n) {
  for (Index i = 0; i < n; i += lanes<T>) {
    const Vector<T> v = load_widened<Stored, T>(from + i, n - i);
    store(out + i, divisor == 1 ? v : v / divisor, n - i);
  }
}

LVQ_TARGET inline double dot_in_double(Cpu /*cpu*/, const float* a, const float* b, Index n) {
  Doubles even = {}, odd = {};
  for (Index i = 0; i < n; i += lanes<double>) {
    const Doubles sum =
        even + load_widened<float, double>(a + i, n - i) * load_widened<float, double>(b + i, n - i);
    even = odd;
    odd = sum;
  }
  return sum_of_lanes<double>(even + odd);
}

struct RowHash {
  std::uint64_t value;
  bool finite;
};

/// Two sums of a mix of each entry's bits and position, so it does not depend on the width of a vector.
LVQ_TARGET inline RowHash hash_row(Cpu /*cpu*/, const float* x, Index n) {
  using Words = std::uint32_t __attribute__((vector_size(Cpu::bytes)));
  Words place = {}, low = {}, high = {}, largest = {};
  for (unsigned lane = 0; lane < lanes<float>; ++lane) place[lane] = (lane + 1) * 0x9E3779B9U;
  for (Index i = 0; i < n;
       i += lanes<float>, place += static_cast<std::uint32_t>(lanes<float>) * 0x9E3779B9U) {
    const auto bits = reinterpret_cast<Words>(load(x + i, n - i));
    const Words size = bits << 1U;
    Words mixed = (bits ^ place) * 0x85EBCA6BU;
    mixed = (mixed ^ mixed >> 15U) * 0xC2B2AE35U;
    mixed = size == 0 ? Words{} : mixed ^ mixed >> 13U;  // so -0 is 0, and lanes past the end add nothing
    low += mixed;
    high += mixed * (place | 1U);
    largest = largest > size ? largest : size;
  }
  std::uint32_t first = 0, second = 0, most = 0;
  for (unsigned lane = 0; lane < lanes<float>; ++lane) {
    first += low[lane];
    second += high[lane];
    most = most > largest[lane] ? most : largest[lane];
  }
  return {std::uint64_t{second} << 32U | first, most < 0xFF000000U};
}
