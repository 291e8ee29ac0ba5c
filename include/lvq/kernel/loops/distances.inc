// What turns one sample's row of a product into distances, and the loops of their gradients.

/// products[k] holds x.w_k - |w_k|^2 / 2 and becomes |x - w_k|^2, clamped at zero.
template <class T>
LVQ_TARGET void complete_squares(Cpu /*cpu*/, T* products, T sample_square, Index n) {
  for (Index i = 0; i < n; i += lanes<T>) {
    store(products + i, larger(Vector<T>{}, sample_square - T{2} * load(products + i, n - i)), n - i);
  }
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
/// bounds, if there are any.
template <class T>
LVQ_TARGET void subtract_spans(Cpu /*cpu*/, T* out, ConstView<T> theta, const T* bounds) {
  for (Index k = 0, n = theta.cols; k < theta.rows; ++k) {
    Vector<T> inside = {};
    for (Index i = 0; i < n; i += lanes<T>) {
      const Vector<T> t = load(theta.row(k) + i, n - i);
      inside += t * t;
      if (bounds == nullptr) continue;
      const Vector<T> excess = larger(Vector<T>{}, magnitude<T>(t) - load(bounds + k * n + i, n - i));
      inside -= excess * excess;
    }
    out[k] = std::max(out[k] - sum_of_lanes<T>(inside), T{0});
  }
}

/// out += 2 sum of weight * (w - sample) over the pairs, summed in registers.
template <class T, class Pairs>
LVQ_TARGET void add_attractions(Cpu /*cpu*/, T* out, const T* w, ConstView<T> samples, const Pairs& pairs) {
  constexpr Index strip = 7;
  const Index n = samples.cols;
  Index i = 0;
  for (; i + strip * lanes<T> <= n; i += strip * lanes<T>) {
    Vector<T> at[strip], sums[strip] = {};
    LVQ_UNROLL for (Index j = 0; j < strip; ++j) at[j] = load(w + i + j * lanes<T>);
    for (const auto& pair : pairs) {
      const T* const x = samples.row(pair.sample) + i;
      LVQ_UNROLL for (Index j = 0; j < strip; ++j) sums[j] += pair.weight * (at[j] - load(x + j * lanes<T>));
    }
    LVQ_UNROLL for (Index j = 0; j < strip; ++j)
        store(out + i + j * lanes<T>, load(out + i + j * lanes<T>) + T{2} * sums[j]);
  }
  for (; i < n; i += lanes<T>) {
    Vector<T> sum = {};
    for (const auto& pair : pairs)
      sum += pair.weight * (load(w + i, n - i) - load(samples.row(pair.sample) + i, n - i));
    store(out + i, load(out + i, n - i) + T{2} * sum, n - i);
  }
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
