// Recurrent cells: forward and backward side by side.

/// In float, a minimax quotient x P(x^2) / Q(x^2) that is off by less than 4e-7, at two thirds of the cost
/// of an exponential. It gives `size` tanh(rate x).
template <class T>
LVQ_INLINE Vector<T> scaled_tanh(Vector<T> x, double size, double rate) {
  if constexpr (sizeof(T) == 8) {
    return size * hyperbolic_tangent<T>(rate * x);
  } else {
    constexpr double p[] = {9.999998541e-1, 1.292565541e-1, 2.951016092e-3, 1.142834842e-5};
    constexpr double q[] = {1, 4.625887093e-1, 2.381552160e-2, 2.386681313e-4, 2.459188314e-7};
    const double r2 = rate * rate, powers[] = {1, r2, r2 * r2, r2 * r2 * r2, r2 * r2 * r2 * r2};
    x = smaller(splat(static_cast<T>(8 / rate)), larger(splat(static_cast<T>(-8 / rate)), x));
    const Vector<T> square = x * x;
    Vector<T> above = splat(static_cast<T>(size * rate * p[3] * powers[3])),
              below = splat(static_cast<T>(q[4] * powers[4]));
    LVQ_UNROLL for (int k = 3; k >= 0; --k) {
      if (k < 3) above = above * square + static_cast<T>(size * rate * p[k] * powers[k]);
      below = below * square + static_cast<T>(q[k] * powers[k]);
    }
    return x * above / below;
  }
}

template <class T>
LVQ_INLINE Vector<T> cell_tanh(Vector<T> x) {
  return scaled_tanh<T>(x, 1, 1);
}

template <class T>
LVQ_INLINE Vector<T> cell_sigmoid(Vector<T> x) {
  return scaled_tanh<T>(x, 0.5, 0.5) + T{0.5};
}

template <class T>
LVQ_INLINE Vector<T> state_before(const CellStep<T>& s, Index row, Index unit) {
  return row < s.before.rows ? load(s.before.row(row) + unit, s.state.cols - unit) : Vector<T>{};
}

/// A batch's gates do not stay in the cache until the way back, so each step asks for those of the next.
template <class T>
LVQ_INLINE void fetch_upcoming(const CellStep<T>& s, Index row, Index unit) {
  LVQ_UNROLL for (int gate = 0; gate < 4; ++gate)
      __builtin_prefetch(s.upcoming + row * s.gates.stride + 4 * unit + gate * lanes<T>, 0, 2);
}

// LSTM, gates [i f g o]:  c = f c' + i g,  h = o tanh(c).

template <class T>
LVQ_TARGET void lstm_forward(Cpu /*cpu*/, CellStep<T> s) {
  const Index n = s.state.cols;
  for (Index row = 0; row < s.gates.rows; ++row) {
    for (Index u = 0; u < n; u += lanes<T>) {
      const Index left = n - u;
      T* const z = s.gates.row(row) + u;
      const Vector<T> i = cell_sigmoid<T>(load(z, left)), f = cell_sigmoid<T>(load(z + n, left));
      const Vector<T> g = cell_tanh<T>(load(z + 2 * n, left)), o = cell_sigmoid<T>(load(z + 3 * n, left));
      store(z, i, left);
      store(z + n, f, left);
      store(z + 2 * n, g, left);
      store(z + 3 * n, o, left);
      store(s.state.row(row) + u, f * state_before(s, row, u) + i * g, left);
    }
  }
  for (Index row = 0; row < s.gates.rows; ++row) {  // loops of their own, so that the long chains overlap
    for (Index u = 0; u < n; u += lanes<T>) {
      const Vector<T> o = load(s.gates.row(row) + 3 * n + u, n - u);
      store(s.output.row(row) + u, o * cell_tanh<T>(load(s.state.row(row) + u, n - u)), n - u);
    }
  }
}

template <class T>
LVQ_TARGET void lstm_backward(Cpu /*cpu*/, CellStep<T> s) {
  for (Index row = 0, n = s.state.cols; row < s.gates.rows; ++row) {
    for (Index u = 0; u < n; u += lanes<T>) {
      const Index left = n - u;
      fetch_upcoming(s, row, u);
      T* const z = s.gates.row(row) + u;
      const Vector<T> i = load(z, left), f = load(z + n, left), g = load(z + 2 * n, left),
                      o = load(z + 3 * n, left);
      const Vector<T> squashed = cell_tanh<T>(load(s.state.row(row) + u, left));
      const Vector<T> dh = load(s.output.row(row) + u, left);
      const Vector<T> dc = load(s.carry.row(row) + u, left) + dh * o * (T{1} - squashed * squashed);
      store(z, dc * g * i * (T{1} - i), left);
      store(z + n, dc * state_before(s, row, u) * f * (T{1} - f), left);
      store(z + 2 * n, dc * i * (T{1} - g * g), left);
      store(z + 3 * n, dh * squashed * o * (T{1} - o), left);
      store(s.carry.row(row) + u, dc * f, left);
    }
  }
}

// GRU, gates [n_x r z n_h]:  n = tanh(n_x + r n_h),  h = (1 - z) n + z h'.

template <class T>
LVQ_TARGET void gru_forward(Cpu /*cpu*/, CellStep<T> s) {
  for (Index row = 0, n = s.state.cols; row < s.gates.rows; ++row) {
    for (Index u = 0; u < n; u += lanes<T>) {
      const Index left = n - u;
      T* const gate = s.gates.row(row) + u;
      const Vector<T> r = cell_sigmoid<T>(load(gate + n, left)),
                      z = cell_sigmoid<T>(load(gate + 2 * n, left));
      const Vector<T> fresh = cell_tanh<T>(load(gate, left) + r * load(gate + 3 * n, left));
      const Vector<T> h = fresh + z * (state_before(s, row, u) - fresh);
      store(gate, fresh, left);
      store(gate + n, r, left);
      store(gate + 2 * n, z, left);
      store(s.state.row(row) + u, h, left);
      store(s.output.row(row) + u, h, left);
    }
  }
}

template <class T>
LVQ_TARGET void gru_backward(Cpu /*cpu*/, CellStep<T> s) {
  for (Index row = 0, n = s.state.cols; row < s.gates.rows; ++row) {
    for (Index u = 0; u < n; u += lanes<T>) {
      const Index left = n - u;
      fetch_upcoming(s, row, u);
      T* const gate = s.gates.row(row) + u;
      const Vector<T> fresh = load(gate, left), r = load(gate + n, left), z = load(gate + 2 * n, left);
      const Vector<T> dh = load(s.output.row(row) + u, left), dn = dh * (T{1} - z) * (T{1} - fresh * fresh);
      store(gate, dn, left);
      store(gate + n, dn * load(gate + 3 * n, left) * r * (T{1} - r), left);
      store(gate + 2 * n, dh * (state_before(s, row, u) - fresh) * z * (T{1} - z), left);
      store(gate + 3 * n, dn * r, left);
      store(s.output.row(row) + u, dh * z, left);
    }
  }
}

/// Raises `peaks` to the entries of y that exceed them, and there sets `steps` to this step.
template <class T>
LVQ_TARGET void note_peaks(Cpu /*cpu*/, ConstView<T> y, T step, View<T> peaks, View<T> steps) {
  for (Index row = 0; row < y.rows; ++row) {
    for (Index j = 0; j < y.cols; j += lanes<T>) {
      const Index left = y.cols - j;
      const Vector<T> value = load(y.row(row) + j, left), peak = load(peaks.row(row) + j, left);
      store(steps.row(row) + j, value > peak ? splat(step) : load(steps.row(row) + j, left), left);
      store(peaks.row(row) + j, larger(peak, value), left);
    }
  }
}
