// Loops along one series: what follows a learned convolution, and the statistics of fixed filters.

template <class T>
LVQ_TARGET void series_layer_forward(Cpu /*cpu*/, SeriesLayer<T> s) {
  const Index steps = s.sums.rows, n = s.sums.cols;
  const T whole_share = 1 / static_cast<T>(s.pool);
  for (Index j = 0; j < n; j += lanes<T>) {
    const Index left = n - j;
    Vector<T> total = {}, peak = splat(std::numeric_limits<T>::lowest()), peak_step = {}, step = {};
    for (Index first = 0, window = 0; first < steps; first += s.pool, ++window) {
      const Index count = std::min(s.pool, steps - first);
      Vector<T> sum = {};
      for (Index t = first; t < first + count; ++t, step += T{1}) {
        const Vector<T> x = load(s.sums.row(t) + j, left), gate = cell_sigmoid<T>(x);
        Vector<T> y = x * gate;
        store(s.sums.row(t) + j, gate + y * (T{1} - gate), left);
        if (s.skip.data != nullptr) y += load(s.skip.row(t) + j, left);
        sum += y;
        peak_step = y > peak ? step : peak_step;
        peak = larger(peak, y);
      }
      total += sum;
      if (s.pooled.data == nullptr) continue;
      store(s.pooled.row(window) + j, sum * (count == s.pool ? whole_share : 1 / static_cast<T>(count)),
            left);
    }
    store(s.statistics + j, total / static_cast<T>(steps), left);
    store(s.statistics + n + j, peak, left);
    store(s.peak_steps + j, peak_step, left);
  }
}

/// Also adds the bias's gradient, if that is given.
template <class T>
LVQ_TARGET void series_layer_backward(Cpu /*cpu*/, SeriesLayer<T> s, T* bias_gradient) {
  const Index steps = s.sums.rows, n = s.sums.cols;
  const T whole_share = 1 / static_cast<T>(s.pool);
  for (Index j = 0; j < n; j += lanes<T>) {
    const Index left = n - j;
    const Vector<T> by_mean = load(s.statistics + j, left) / static_cast<T>(steps),
                    by_peak = load(s.statistics + n + j, left), peak_step = load(s.peak_steps + j, left);
    Vector<T> total = {}, step = {};
    for (Index first = 0, window = 0; first < steps; first += s.pool, ++window) {
      const Index count = std::min(s.pool, steps - first);
      Vector<T> shared = by_mean;
      if (s.pooled.data != nullptr)
        shared += load(s.pooled.row(window) + j, left) *
                  (count == s.pool ? whole_share : 1 / static_cast<T>(count));
      for (Index t = first; t < first + count; ++t, step += T{1}) {
        const Vector<T> dy = step == peak_step ? shared + by_peak : shared;
        const Vector<T> dx = dy * load(s.sums.row(t) + j, left);
        if (s.skip.data != nullptr) store(s.skip.row(t) + j, dy, left);
        store(s.sums.row(t) + j, dx, left);
        total += dx;
      }
    }
    if (bias_gradient != nullptr) store(bias_gradient + j, load(bias_gradient + j, left) + total, left);
  }
}

/// For each step, one over the length of the bank's window once that is centred. The floor keeps the rounding
/// noise of a flat window from passing for a shape.
template <class T>
LVQ_TARGET void inverse_window_lengths(Cpu /*cpu*/, FilterBank<T> bank, T floor, T* out) {
  for (Index t = 0; t < bank.steps; t += lanes<T>) {
    const Index left = bank.steps - t;
    const Vector<T> first = load(bank.signal + t, left);
    Vector<T> sum = {}, squares = {};
    LVQ_UNROLL for (Index k = 1; k < bank.taps; ++k) {
      const Vector<T> x = load(bank.signal + t + k * bank.dilation, left) - first;
      sum += x;
      squares += x * x;
    }
    store(out + t, T{1} / root(squares - sum * sum * (T{1} / bank.taps) + floor * floor), left);
  }
}

/// Writes the FilterBank::Measure rows.
template <class T>
LVQ_TARGET void measure_bank(Cpu /*cpu*/, FilterBank<T> bank, const T* inverse_lengths, T* out) {
  using Bank = FilterBank<T>;
  for (Index j = 0; j < Bank::filters; j += lanes<T>) {
    Vector<T> w[Bank::rows];
    LVQ_UNROLL for (Index k = 0; k < Bank::rows; ++k) w[k] = load(bank.weights + k * Bank::filters + j);
    Integers<T> first = {}, second = {}, alike = {};
    Vector<T> run = {}, longest = {}, peak = splat(std::numeric_limits<T>::lowest()), cosine = peak;
    for (Index t = 0; t < bank.steps; ++t) {
      const T* const x = bank.signal + t;
      Vector<T> y = w[0] * x[0];
      LVQ_UNROLL for (Index k = 1; k < Bank::taps; ++k) y += w[k] * x[k * bank.dilation];
      const Vector<T> c = y * inverse_lengths[t];
      first = y > w[Bank::first_level] ? first + 1 : first;
      run = y > w[Bank::first_level] ? run + T{1} : Vector<T>{};
      second = y > w[Bank::second_level] ? second + 1 : second;
      alike = c > w[Bank::cosine_level] ? alike + 1 : alike;
      longest = larger(longest, run);
      peak = larger(peak, y);
      cosine = larger(cosine, c);
    }
    const T share = 1 / static_cast<T>(bank.steps);
    store(out + Bank::above_first * Bank::filters + j, __builtin_convertvector(first, Vector<T>) * share);
    store(out + Bank::above_second * Bank::filters + j, __builtin_convertvector(second, Vector<T>) * share);
    store(out + Bank::above_cosine * Bank::filters + j, __builtin_convertvector(alike, Vector<T>) * share);
    store(out + Bank::longest_run * Bank::filters + j, longest * share);
    store(out + Bank::peak * Bank::filters + j, peak);
    store(out + Bank::least_angle * Bank::filters + j, root(magnitude<T>(T{1} - cosine) + T{0x1p-10}));
  }
}

/// x = (x - center) * factor, brought within the limit.
template <class T>
LVQ_TARGET void scale_within(Cpu /*cpu*/, T* x, const T* center, const T* factor, T limit, Index n) {
  for (Index i = 0; i < n; i += lanes<T>) {
    const Vector<T> z = (load(x + i, n - i) - load(center + i, n - i)) * load(factor + i, n - i);
    store(x + i, smaller(larger(z, splat(-limit)), splat(limit)), n - i);
  }
}
