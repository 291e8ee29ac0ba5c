// Element-wise loops and reductions over rows of n entries.

/// The sum of a * b, or of (a - b)^2.
template <bool gaps, class T>
LVQ_INLINE T sum_over(const T* a, const T* b, Index n) {
  Vector<T> sums[4] = {};
  Index i = 0;
  for (; i + 4 * lanes<T> <= n; i += 4 * lanes<T>) {
    LVQ_UNROLL for (int j = 0; j < 4; ++j) {
      const Vector<T> u = load(a + i + j * lanes<T>), v = load(b + i + j * lanes<T>);
      sums[j] += (gaps ? u - v : u) * (gaps ? u - v : v);
    }
  }
  for (; i < n; i += lanes<T>) {
    const Vector<T> u = load(a + i, n - i), v = load(b + i, n - i);
    sums[0] += (gaps ? u - v : u) * (gaps ? u - v : v);
  }
  return sum_of_lanes<T>((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

template <class T>
LVQ_TARGET T dot(Cpu /*cpu*/, const T* a, const T* b, Index n) {
  return sum_over<false>(a, b, n);
}

template <class T>
LVQ_TARGET T squared_distance(Cpu /*cpu*/, const T* a, const T* b, Index n) {
  return sum_over<true>(a, b, n);
}

template <class T>
LVQ_TARGET void copy_rows(Cpu /*cpu*/, ConstView<T> from, View<T> to) {
  for (Index row = 0, n = from.cols; row < from.rows; ++row) {
    for (Index i = 0; i < n; i += lanes<T>) store(to.row(row) + i, load(from.row(row) + i, n - i), n - i);
  }
}

template <class T>
LVQ_TARGET void clear_rows(Cpu /*cpu*/, View<T> rows) {
  for (Index row = 0, n = rows.cols; row < rows.rows; ++row) {
    for (Index i = 0; i < n; i += lanes<T>) store(rows.row(row) + i, Vector<T>{}, n - i);
  }
}

template <class T>
LVQ_TARGET void add_scaled(Cpu /*cpu*/, T* out, T factor, const T* a, Index n) {
  for (Index i = 0; i < n; i += lanes<T>)
    store(out + i, load(out + i, n - i) + factor * load(a + i, n - i), n - i);
}

template <class T>
LVQ_TARGET void add_difference(Cpu /*cpu*/, T* out, T factor, const T* a, const T* b, Index n) {
  for (Index i = 0; i < n; i += lanes<T>) {
    store(out + i, load(out + i, n - i) + factor * (load(a + i, n - i) - load(b + i, n - i)), n - i);
  }
}

template <class T>
LVQ_TARGET void difference(Cpu /*cpu*/, T* out, T factor, const T* a, const T* b, Index n) {
  for (Index i = 0; i < n; i += lanes<T>)
    store(out + i, factor * (load(a + i, n - i) - load(b + i, n - i)), n - i);
}

template <class T>
LVQ_TARGET void scale(Cpu /*cpu*/, T* out, T factor, const T* a, Index n) {
  for (Index i = 0; i < n; i += lanes<T>) store(out + i, factor * load(a + i, n - i), n - i);
}

/// Scales the rows into those of `out`, and returns the sum of the squares before clipping. It meanwhile
/// fetches an `upcoming` row, whose entries have 2^width bytes.
template <class T>
LVQ_TARGET T scale_rows(Cpu /*cpu*/, const T* const* rows, const ColumnScales<T>& scales, const View<T>& out,
                        const void* upcoming, int width) {
  const T *const center = scales.center, *const factor = scales.factor, *const low = scales.low,
                 *const high = scales.high;
  Vector<T> squares = {};
  for (Index row = 0, n = out.cols; row < out.rows; ++row) {
    const T* const x = rows[row];
    T* const to = out.row(row);
    for (Index i = 0; i < n; i += lanes<T>) {
      // Into the second level, which can await far more lines at once.
      __builtin_prefetch(static_cast<const char*>(upcoming) + (i << width), 0, 2);
      const Vector<T> z = (load(x + i, n - i) - load(center + i, n - i)) * load(factor + i, n - i);
      store(to + i, low == nullptr ? z : smaller(larger(z, load(low + i, n - i)), load(high + i, n - i)),
            n - i);
      squares += z * z;
    }
  }
  return sum_of_lanes<T>(squares);
}

template <class T>
LVQ_TARGET void clip(Cpu /*cpu*/, T* x, const T* low, const T* high, Index n) {
  for (Index i = 0; i < n; i += lanes<T>)
    store(x + i, smaller(larger(load(x + i, n - i), load(low + i, n - i)), load(high + i, n - i)), n - i);
}

/// Clears `out` where x has reached an end.
template <class T>
LVQ_TARGET void clear_clipped(Cpu /*cpu*/, T* out, const T* x, const T* low, const T* high, Index n) {
  for (Index i = 0; i < n; i += lanes<T>) {
    const Vector<T> at = load(x + i, n - i),
                    above = at > load(low + i, n - i) ? load(out + i, n - i) : Vector<T>{};
    store(out + i, at < load(high + i, n - i) ? above : Vector<T>{}, n - i);
  }
}

/// Of at least a vector's entries.
template <class T>
LVQ_TARGET T least(Cpu /*cpu*/, const T* a, Index n) {
  Vector<T> low = load(a + n - lanes<T>);
  for (Index i = 0; i + lanes<T> < n; i += lanes<T>) low = smaller(low, load(a + i));
  return least_of_lanes<T>(low);
}

template <class T>
LVQ_TARGET T largest(Cpu /*cpu*/, const T* a, Index n) {
  Vector<T> high = {};
  for (Index i = 0; i < n; i += lanes<T>) high = larger(high, magnitude<T>(load(a + i, n - i)));
  return -least_of_lanes<T>(-high);
}

template <class T>
LVQ_TARGET Index first_at_most(Cpu /*cpu*/, const T* a, Index n, T limit) {
  constexpr Index stretch = 2 * lanes<T>;
  Index i = 0;
  while (i + stretch <= n && least_of_lanes<T>(smaller(load(a + i), load(a + i + lanes<T>))) > limit)
    i += stretch;
  while (i < n && a[i] > limit) ++i;
  return i;
}

template <class T>
LVQ_TARGET void adam(Cpu /*cpu*/, AdamStep<T> step, T* value, const T* gradient, T* mean, T* variance,
                     Index n) {
  for (Index i = 0; i < n; i += lanes<T>) {
    const Index left = n - i;
    const Vector<T> g = load(gradient + i, left);
    const Vector<T> m = step.beta1 * load(mean + i, left) + (1 - step.beta1) * g;
    const Vector<T> v = step.beta2 * load(variance + i, left) + (1 - step.beta2) * g * g;
    store(mean + i, m, left);
    store(variance + i, v, left);
    store(value + i, load(value + i, left) - step.rate * m / (root(v) + step.epsilon), left);
  }
}

/// Totals and squares are those of (x - lowest) / (highest - lowest), which neither cancel nor overflow.
template <class T>
LVQ_TARGET void column_statistics(Cpu /*cpu*/, View<T> stats, const T* const* rows, Index count) {
  const Vector<T> zero = {}, one = splat(T{1});
  const Index n = stats.cols;
  for (Index r = 0; r < count; ++r) {  // row by row, as memory is fastest that way
    const T *row = rows[r], *upcoming = rows[std::min(r + 2, count - 1)];
    const T *lows = r == 0 ? row : stats.row(lowest), *highs = r == 0 ? row : stats.row(highest);
    for (Index i = 0; i < n; i += lanes<T>) {
      __builtin_prefetch(upcoming + i, 0, 2);
      const Vector<T> v = load(row + i, n - i);
      store(stats.row(lowest) + i, smaller(load(lows + i, n - i), v), n - i);
      store(stats.row(highest) + i, larger(load(highs + i, n - i), v), n - i);
    }
  }
  for (Index i = 0; i < n; i += lanes<T>) {
    const Index left = n - i;
    const Vector<T> low = load(stats.row(lowest) + i, left), high = load(stats.row(highest) + i, left);
    const Vector<T> factor = high > low ? one / (high - low) : zero;
    Vector<T> found[statistics] = {zero, zero, low, high, zero, zero};
    for (Index r = 0; r < count; ++r) {
      const Vector<T> v = load(rows[r] + i, left), z = (v - low) * factor;
      found[total] += z;
      found[squares] += z * z;
      found[times_lowest] += v == low ? one : zero;
      found[times_highest] += v == high ? one : zero;
    }
    LVQ_UNROLL for (Index s = 0; s < statistics; ++s) store(stats.row(s) + i, found[s], left);
  }
}

/// Sorts each column by Batcher's merge exchange, whose comparisons do not depend on the values. The columns
/// fill whole vectors, and hold no NaN.
template <class T>
LVQ_TARGET void sort_columns(Cpu /*cpu*/, View<T> a) {
  const auto top = static_cast<Index>(std::bit_ceil(static_cast<std::size_t>(a.rows)) / 2);
  for (Index p = top; p > 0; p /= 2) {
    for (Index q = top, gap = p, side = 0; gap > 0; gap = q - p, q /= 2, side = p) {
      for (Index i = side; i + gap < a.rows; i += ((i + 1) & p) == side ? 1 : p + 1) {
        for (Index j = 0; j < a.cols; j += lanes<T>) {
          const Vector<T> u = load(a.row(i) + j), v = load(a.row(i + gap) + j);
          store(a.row(i) + j, smaller(u, v));
          store(a.row(i + gap) + j, larger(u, v));
        }
      }
    }
  }
}
