// Activations, pooling and recurrent cells: forward and backward side by side.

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

/// Swish or ReLU in place. If `slope` is given, it receives the derivative.
template <class T>
LVQ_TARGET void activate(Cpu /*cpu*/, bool swish, T* values, T* slope, Index n) {
  const Vector<T> zero = {}, one = splat(T{1});
  for (Index i = 0; i < n; i += lanes<T>) {
    const Vector<T> x = load(values + i, n - i), gate = swish ? sigmoid<T>(x) : (x > zero ? one : zero),
                    y = x * gate;
    store(values + i, y, n - i);
    if (slope != nullptr) store(slope + i, gate + y * (one - gate), n - i);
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

// LSTM, gates [i f g o]:  c = f c' + i g,  h = o tanh(c).

template <class T>
LVQ_TARGET void lstm_forward(Cpu /*cpu*/, CellStep<T> s) {
  const Index n = s.units;
  for (Index u = 0; u < n; u += lanes<T>) {
    const Index left = n - u;
    T* const z = s.gates + u;
    const Vector<T> i = sigmoid<T>(load(z, left)), f = sigmoid<T>(load(z + n, left));
    const Vector<T> g = hyperbolic_tangent<T>(load(z + 2 * n, left)), o = sigmoid<T>(load(z + 3 * n, left));
    store(z, i, left);
    store(z + n, f, left);
    store(z + 2 * n, g, left);
    store(z + 3 * n, o, left);
    store(s.state + u, f * load(s.before + u, left) + i * g, left);
  }
  for (Index u = 0; u < n; u += lanes<T>) {  // a loop of its own, so that the long dependency chains overlap
    store(s.output + u, load(s.gates + 3 * n + u, n - u) * hyperbolic_tangent<T>(load(s.state + u, n - u)),
          n - u);
  }
}

template <class T>
LVQ_TARGET void lstm_backward(Cpu /*cpu*/, CellStep<T> s) {
  for (Index u = 0, n = s.units; u < n; u += lanes<T>) {
    const Index left = n - u;
    T* const z = s.gates + u;
    const Vector<T> i = load(z, left), f = load(z + n, left), g = load(z + 2 * n, left),
                    o = load(z + 3 * n, left);
    const Vector<T> squashed = hyperbolic_tangent<T>(load(s.state + u, left)), dh = load(s.output + u, left);
    const Vector<T> dc = load(s.carry + u, left) + dh * o * (T{1} - squashed * squashed);
    store(z, dc * g * i * (T{1} - i), left);
    store(z + n, dc * load(s.before + u, left) * f * (T{1} - f), left);
    store(z + 2 * n, dc * i * (T{1} - g * g), left);
    store(z + 3 * n, dh * squashed * o * (T{1} - o), left);
    store(s.carry + u, dc * f, left);
    store(s.output + u, Vector<T>{}, left);
  }
}

// GRU, gates [n_x r z n_h]:  n = tanh(n_x + r n_h),  h = (1 - z) n + z h'.

template <class T>
LVQ_TARGET void gru_forward(Cpu /*cpu*/, CellStep<T> s) {
  for (Index u = 0, n = s.units; u < n; u += lanes<T>) {
    const Index left = n - u;
    T* const gate = s.gates + u;
    const Vector<T> r = sigmoid<T>(load(gate + n, left)), z = sigmoid<T>(load(gate + 2 * n, left));
    const Vector<T> fresh = hyperbolic_tangent<T>(load(gate, left) + r * load(gate + 3 * n, left));
    const Vector<T> h = fresh + z * (load(s.before + u, left) - fresh);
    store(gate, fresh, left);
    store(gate + n, r, left);
    store(gate + 2 * n, z, left);
    store(s.state + u, h, left);
    store(s.output + u, h, left);
  }
}

template <class T>
LVQ_TARGET void gru_backward(Cpu /*cpu*/, CellStep<T> s) {
  for (Index u = 0, n = s.units; u < n; u += lanes<T>) {
    const Index left = n - u;
    T* const gate = s.gates + u;
    const Vector<T> fresh = load(gate, left), r = load(gate + n, left), z = load(gate + 2 * n, left);
    const Vector<T> dh = load(s.output + u, left), dn = dh * (T{1} - z) * (T{1} - fresh * fresh);
    store(gate, dn, left);
    store(gate + n, dn * load(gate + 3 * n, left) * r * (T{1} - r), left);
    store(gate + 2 * n, dh * (load(s.before + u, left) - fresh) * z * (T{1} - z), left);
    store(gate + 3 * n, dn * r, left);
    store(s.output + u, dh * z, left);
  }
}
