// What turns one sample's row of a product into distances, and the loops of their gradients.

/// products(i, k) holds x_i.w_k - |w_k|^2 / 2 and becomes |x_i - w_k|^2, clamped at zero. Writes each
/// |x_i|^2.
template <class T>
LVQ_TARGET void complete_squares(Cpu /*cpu*/, ConstView<T> samples, View<T> products, T* squares) {
  for (Index i = 0; i < samples.rows; ++i)
    squares[i] = sum_over<false>(samples.row(i), samples.row(i), samples.cols);
  const Index whole = products.cols / lanes<T> * lanes<T>;
  for (Index i = 0; i < samples.rows; ++i) {
    T* const row = products.row(i);
    const T square = squares[i];
    for (Index k = 0; k < whole; k += lanes<T>)
      store(row + k, larger(Vector<T>{}, square - T{2} * load(row + k)));
    // A partial store would hold up the next row's load.
    for (Index k = whole; k < products.cols; ++k) row[k] = std::max(square - T{2} * row[k], T{0});
  }
}

/// out = factors * (distances - slack) + offsets
template <class T>
LVQ_TARGET void least_costs(Cpu /*cpu*/, T* out, const T* distances, T slack, const T* factors,
                            const T* offsets, Index n) {
  for (Index i = 0; i < n; i += lanes<T>)
    store(out + i, load(factors + i, n - i) * (load(distances + i, n - i) - slack) + load(offsets + i, n - i),
          n - i);
}

/// out[k] = |projections[owner[k]] - offsets[k]|^2, where each projection has offsets.cols entries.
template <class T>
LVQ_TARGET void projected_distances(Cpu /*cpu*/, T* out, const T* projections, const Index* owner,
                                    ConstView<T> offsets) {
  for (Index k = 0; k < offsets.rows; ++k) {
    out[k] = sum_over<true>(projections + owner[k] * offsets.cols, offsets.row(k), offsets.cols);
  }
}

/// Takes from out[k] what a set-prototype spans: |theta|^2, less the square of theta's excess over the
/// bounds, if there are any. Returns the most that it took.
template <class T>
LVQ_TARGET T subtract_spans(Cpu /*cpu*/, T* out, ConstView<T> theta, const T* bounds) {
  T most = 0;
  for (Index k = 0, n = theta.cols; k < theta.rows; ++k) {
    Vector<T> inside = {};
    for (Index i = 0; i < n; i += lanes<T>) {
      const Vector<T> t = load(theta.row(k) + i, n - i);
      inside += t * t;
      if (bounds == nullptr) continue;
      const Vector<T> excess = larger(Vector<T>{}, magnitude<T>(t) - load(bounds + k * n + i, n - i));
      inside -= excess * excess;
    }
    const T spanned = sum_of_lanes<T>(inside);
    out[k] = std::max(out[k] - spanned, T{0});
    most = std::max(most, spanned);
  }
  return most;
}

/// For the `strip` vectors from entry i on, of which the last has `left` entries or more.
template <bool weighted, int strip, class T, class Pairs>
LVQ_INLINE void pull_strip(const Pulls<T> p, const Pairs& pairs, Index i, Index left) {
  const auto get = [&](const T* row, int j) LVQ_TARGET { return load(row + i + j * lanes<T>, left); };
  const auto add = [&](T* row, int j, Vector<T> v)
                       LVQ_TARGET { store(row + i + j * lanes<T>, get(row, j) + v, left); };
  Vector<T> w[strip], factors[strip], sums[strip] = {}, squares[strip] = {};
  LVQ_UNROLL for (int j = 0; j < strip; ++j) {
    w[j] = get(p.point, j);
    factors[j] = weighted ? T{2} * get(p.relevances, j) : splat(T{2});
  }
  for (const auto& pair : pairs) {
    Vector<T> pulls[strip];
    LVQ_UNROLL for (int j = 0; j < strip; ++j) {
      const Vector<T> u = get(p.samples.row(pair.sample), j) - w[j];
      sums[j] += pulls[j] = pair.weight * u;
      if constexpr (weighted) {  // its rows may be far too long for the cache
        squares[j] += pulls[j] * u;
        __builtin_prefetch(p.samples.row(pair.sample) + i + (j + 2 * strip) * lanes<T>);
      }
    }
    if (p.by_samples.data == nullptr) continue;
    LVQ_UNROLL for (int j = 0; j < strip; ++j) add(p.by_samples.row(pair.sample), j, factors[j] * pulls[j]);
  }
  LVQ_UNROLL for (int j = 0; j < strip; ++j) {
    if (p.by_point != nullptr) add(p.by_point, j, -factors[j] * sums[j]);
    if (weighted && p.by_relevances != nullptr) add(p.by_relevances, j, squares[j]);
  }
}

/// For the entries from `begin` up to `end`. The sums over the pairs stay in registers.
template <bool weighted, class T, class Pairs>
LVQ_TARGET void add_pulls(Cpu /*cpu*/, std::bool_constant<weighted> /*has_relevances*/, const Pulls<T>& p,
                          const Pairs& pairs, Index begin, Index end) {
  constexpr int strip = 4;
  for (; begin + strip * lanes<T> <= end; begin += strip * lanes<T>)
    pull_strip<weighted, strip>(p, pairs, begin, lanes<T>);
  for (; begin < end; begin += lanes<T>) pull_strip<weighted, 1>(p, pairs, begin, end - begin);
}

template <class T>
LVQ_TARGET T largest_gap(Cpu /*cpu*/, const T* a, const T* b, Index n) {
  Vector<T> high = {};
  for (Index i = 0; i < n; i += lanes<T>)
    high = larger(high, magnitude<T>(load(a + i, n - i) - load(b + i, n - i)));
  return -least_of_lanes<T>(-high);
}

/// Returns the sum of exp((|a_j - b_j| - largest) / softness), and writes its terms with the sign of a_j -
/// b_j.
template <class T>
LVQ_TARGET T soft_gaps(Cpu /*cpu*/, T* terms, const T* a, const T* b, T largest, T softness, Index n) {
  Vector<T> sum = {};
  for (Index i = 0; i < n; i += lanes<T>) {
    const Vector<T> gap = load(a + i, n - i) - load(b + i, n - i);
    const Vector<T> term = exponential<T>((magnitude<T>(gap) - largest) * (1 / softness));
    store(terms + i, gap < 0 ? -term : term, n - i);
    sum += n - i < lanes<T> ? magnitude<T>(load(terms + i, n - i)) : term;
  }
  return sum_of_lanes<T>(sum);
}

/// e = -lambda * direction, shortened where x + e would leave [low, high].
/// Returns b.e, and b.direction over the entries that were not shortened.
template <class T>
LVQ_TARGET std::pair<T, T> clipped_step(Cpu /*cpu*/, T* e, T lambda, const T* direction, const T* b,
                                        const T* x, const T* low, const T* high, Index n) {
  const Vector<T> zero = {};
  Vector<T> gain = {}, slope = {};
  for (Index i = 0; i < n; i += lanes<T>) {
    const Index left = n - i;
    const Vector<T> at = load(x + i, left), along = load(direction + i, left), wanted = -lambda * along;
    const Vector<T> step = larger(smaller(load(low + i, left) - at, zero),
                                  smaller(wanted, larger(load(high + i, left) - at, zero)));
    store(e + i, step, left);
    gain += load(b + i, left) * step;
    slope += load(b + i, left) * (step == wanted ? along : zero);
  }
  return {sum_of_lanes<T>(gain), sum_of_lanes<T>(slope)};
}
