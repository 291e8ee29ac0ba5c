// Activations and pooling: forward and backward side by side.

/// exp(x) = 2^n exp(r) with |r| <= ln(2) / 2, and exp(r) from its Taylor series, to about an ulp.
template <class T>
LVQ_INLINE Vector<T> exponential(Vector<T> x) {
  constexpr bool single = sizeof(T) == 4;
  constexpr int mantissa = single ? 23 : 52, bias = single ? 127 : 1023, degree = single ? 6 : 12;
  constexpr T limit = single ? 80 : 700;
  x = smaller(splat(limit), larger(splat(-limit), x));
  // Adding 1.5 * 2^mantissa rounds to an integer, which then sits in the low bits.
  const Vector<T> shift = splat(static_cast<T>(single ? 0x1.8p23 : 0x1.8p52));
  const auto bits = reinterpret_cast<Integers<T>>(x * static_cast<T>(1.4426950408889634) + shift);
  const Integers<T> whole = bits - reinterpret_cast<Integers<T>>(shift);
  const Vector<T> r = x - __builtin_convertvector(whole, Vector<T>) * static_cast<T>(0.6931471805599453);
  double factorial = 1;
  LVQ_UNROLL for (int k = 2; k <= degree; ++k) factorial *= k;
  Vector<T> series = splat(static_cast<T>(1 / factorial));
  LVQ_UNROLL for (int k = degree; k > 0; --k) {
    factorial /= k;
    series = series * r + static_cast<T>(1 / factorial);
  }
  return series * reinterpret_cast<Vector<T>>((whole + bias) << mantissa);
}

template <class T>
LVQ_INLINE Vector<T> sigmoid(Vector<T> x) {
  return T{1} / (T{1} + exponential<T>(-x));
}

template <class T>
LVQ_INLINE Vector<T> hyperbolic_tangent(Vector<T> x) {
  return T{2} / (T{1} + exponential<T>(T{-2} * x)) - T{1};
}

/// ln(1 + exp(slope x)) / slope in place. With t = exp(-|slope x|) <= 1, ln(1 + t) is 2 atanh(t / (2 + t)).
LVQ_TARGET inline void softplus(Cpu /*cpu*/, double slope, double* values, double* derivatives, Index n) {
  const Doubles zero = {}, one = splat(1.0);
  for (Index i = 0; i < n; i += lanes<double>) {
    const Doubles x = load(values + i, n - i), tail = exponential<double>(-magnitude<double>(slope * x));
    const Doubles s = tail / (2.0 + tail);
    Doubles series = {};
    LVQ_UNROLL for (int k = 31; k > 0; k -= 2) series = series * (s * s) + 1.0 / k;
    store(values + i, larger(zero, x) + s * series * (2 / slope), n - i);
    store(derivatives + i, (x > zero ? one : tail) / (one + tail), n - i);
  }
}

template <class T>
struct Activated {
  Vector<T> value, slope;
};

template <class T>
LVQ_INLINE Activated<T> activated(Activation kind, Vector<T> x) {
  const Vector<T> zero = {}, one = splat(T{1});
  if (kind == Activation::none) return {x, one};
  const Vector<T> gate = kind == Activation::swish ? sigmoid<T>(x) : (x > zero ? one : zero), y = x * gate;
  return {y, gate + y * (one - gate)};
}

/// Swish or ReLU in place. If `slope` is given, it receives the derivative.
template <class T>
LVQ_TARGET void activate(Cpu /*cpu*/, bool swish, T* values, T* slope, Index n) {
  for (Index i = 0; i < n; i += lanes<T>) {
    const Activated<T> y =
        activated<T>(swish ? Activation::swish : Activation::relu, load(values + i, n - i));
    store(values + i, y.value, n - i);
    if (slope != nullptr) store(slope + i, y.slope, n - i);
  }
}

template <class T>
LVQ_TARGET void multiply_entries(Cpu /*cpu*/, T* out, const T* a, const T* b, Index n) {
  for (Index i = 0; i < n; i += lanes<T>) store(out + i, load(a + i, n - i) * load(b + i, n - i), n - i);
}

/// The maximum over the rows at `offsets` from `in`, and in `which` the number of the first row that has it.
template <class T>
LVQ_TARGET void pool(Cpu /*cpu*/, T* out, T* which, const T* in, const List<Index>& offsets, Index n) {
  for (Index i = 0; i < n; i += lanes<T>) {
    Vector<T> best = load(in + offsets[0] + i, n - i), place = {};
    for (Index k = 1; k < offsets.size(); ++k) {
      const Vector<T> v = load(in + offsets[k] + i, n - i);
      place = v > best ? splat(static_cast<T>(k)) : place;
      best = larger(best, v);
    }
    store(out + i, best, n - i);
    store(which + i, place, n - i);
  }
}

template <class T>
LVQ_TARGET void unpool(Cpu /*cpu*/, const T* out, const T* which, T* in, const List<Index>& offsets,
                       Index n) {
  for (Index i = 0; i < n; i += lanes<T>) {
    const Vector<T> gradient = load(out + i, n - i), place = load(which + i, n - i);
    for (Index k = 0; k < offsets.size(); ++k) {
      T* const target = in + offsets[k] + i;
      store(target, load(target, n - i) + (place == splat(static_cast<T>(k)) ? gradient : Vector<T>{}),
            n - i);
    }
  }
}
