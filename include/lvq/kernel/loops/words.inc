// Rounding floats to 16-bit integers, two to a word. Of n entries, word k holds entry k and entry k + ceil(n
// / 2).

/// Adding 1.5 * 2^23 rounds to an integer, which then sits in the low bits.
template <class T>
LVQ_INLINE Vector<T> to_words(Vector<T> low, Vector<T> high, Vector<T> factor) {
  using Bits = Like<std::uint32_t, T>;
  const auto bits = [&](Vector<T> v) LVQ_TARGET { return reinterpret_cast<Bits>(v * factor + 0x1.8p23F); };
  return reinterpret_cast<Vector<T>>((bits(low) & 0xFFFFU) | bits(high) << 16U);
}

/// What one step of the integers is worth, for a vector of this squared length.
template <class T>
LVQ_INLINE Vector<T> word_step(Vector<T> square) {
  return root(square + splat(Words::least_length * Words::least_length)) * (1 / Words::length);
}

/// Row by row, each with its own step.
template <class T>
LVQ_TARGET void round_rows(Cpu /*cpu*/, ConstView<T> a, View<T> words, T* steps) {
  for (Index i = 0, half = words.cols; i < a.rows; ++i) {
    const T* const row = a.row(i);
    const Vector<T> step = word_step<T>(splat(sum_over<false>(row, row, a.cols))), factor = T{1} / step;
    steps[i] = step[0];
    for (Index k = 0; k < half; k += lanes<T>) {
      store(words.row(i) + k,
            to_words<T>(load(row + k, half - k), load(row + half + k, a.cols - half - k), factor), half - k);
    }
  }
}

/// Column by column.
template <class T>
LVQ_TARGET void round_columns(Cpu /*cpu*/, ConstView<T> a, View<T> words, T* steps) {
  for (Index j = 0, half = words.rows; j < a.cols; j += lanes<T>) {
    const auto at = [&](Index k)
                        LVQ_TARGET { return k < a.rows ? load(a.row(k) + j, a.cols - j) : Vector<T>{}; };
    Vector<T> low = {}, high = {};
    for (Index k = 0; k < half; ++k) {
      low += at(k) * at(k);
      high += at(half + k) * at(half + k);
    }
    const Vector<T> step = word_step<T>(low + high), factor = T{1} / step;
    store(steps + j, step, a.cols - j);
    for (Index k = 0; k < half; ++k)
      store(words.row(k) + j, to_words<T>(at(k), at(half + k), factor), a.cols - j);
  }
}
