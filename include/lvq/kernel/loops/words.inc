// Rounding floats to 16-bit integers, two to a word.
// Of n entries, word k holds entry k and entry k + ceil(n / 2).

/// Adding 1.5 * 2^23 rounds to an integer, which then sits in the low bits.
template <class T>
LVQ_INLINE Vector<T> to_words(Vector<T> low, Vector<T> high, Vector<T> factor) {
  using Bits = Like<std::uint32_t, T>;
  const auto bits = [&](Vector<T> v) LVQ_TARGET { return reinterpret_cast<Bits>(v * factor + 0x1.8p23F); };
  return reinterpret_cast<Vector<T>>((bits(low) & 0xFFFFU) | bits(high) << 16U);
}

/// What one step of the integers is worth, for a vector of this squared length that is to have `length`
/// steps.
template <class T>
LVQ_INLINE Vector<T> word_step(Vector<T> square, T length) {
  return root(square + splat(Words::least_length * Words::least_length)) * (1 / length);
}

/// Row by row, each with its own step. A few lengths come first, so that their roots and quotients overlap.
template <class T>
LVQ_TARGET void round_rows(Cpu /*cpu*/, ConstView<T> a, T length, View<T> words, T* steps) {
  constexpr Index group = 4;
  const Index half = words.cols;
  for (Index top = 0; top < a.rows; top += group) {
    const Index count = std::min(group, a.rows - top);
    Vector<T> factors[group];
    for (Index i = 0; i < count; ++i) {
      const Vector<T> step =
          word_step<T>(splat(sum_over<false>(a.row(top + i), a.row(top + i), a.cols)), length);
      steps[top + i] = step[0];
      factors[i] = T{1} / step;
    }
    for (Index i = 0; i < count; ++i) {
      const T *const row = a.row(top + i), *const upcoming = a.row(std::min(top + i + group, a.rows - 1));
      T* const out = words.row(top + i);
      for (Index k = 0; k < half; k += lanes<T>) {
        __builtin_prefetch(upcoming + 2 * k);
        __builtin_prefetch(upcoming + 2 * k + lanes<T>);
        store(out + k,
              to_words<T>(load(row + k, half - k), load(row + half + k, a.cols - half - k), factors[i]),
              half - k);
      }
    }
  }
}

/// Column by column, a few vectors of them side by side.
template <class T>
LVQ_TARGET void round_columns(Cpu /*cpu*/, ConstView<T> a, T length, View<T> words, T* steps) {
  constexpr Index strip = 4;
  const Index half = words.rows;
  for (Index left = 0; left < a.cols; left += strip * lanes<T>) {
    Index counts[strip];
    Vector<T> factors[strip] = {};
    LVQ_UNROLL for (Index j = 0; j < strip; ++j) counts[j] = std::max<Index>(a.cols - left - j * lanes<T>, 0);
    const auto at = [&](Index k, Index j)
                        LVQ_TARGET { return load(a.row(k) + left + j * lanes<T>, counts[j]); };
    for (Index k = 0; k < a.rows; ++k) {
      LVQ_UNROLL for (Index j = 0; j < strip; ++j) factors[j] += at(k, j) * at(k, j);
    }
    LVQ_UNROLL for (Index j = 0; j < strip; ++j) {
      const Vector<T> step = word_step<T>(factors[j], length);
      store(steps + left + j * lanes<T>, step, counts[j]);
      factors[j] = T{1} / step;
    }
    for (Index k = 0; k < half; ++k) {
      LVQ_UNROLL for (Index j = 0; j < strip; ++j) {
        store(words.row(k) + left + j * lanes<T>,
              to_words<T>(at(k, j), half + k < a.rows ? at(half + k, j) : Vector<T>{}, factors[j]),
              counts[j]);
      }
    }
  }
}

template <class T, int distance = lanes<T> / 2>
LVQ_INLINE std::int32_t sum_of_integers(Vector<T> v) {
  const auto sums =
      reinterpret_cast<Integers<T>>(v) + reinterpret_cast<Integers<T>>(exchange<T, distance>(v, Lanes<T>{}));
  if constexpr (distance > 1) return sum_of_integers<T, distance / 2>(reinterpret_cast<Vector<T>>(sums));
  return sums[0];
}

/// For each row of words, the bits of the sum of a_k a_l over its pairs.
template <class T>
LVQ_TARGET void word_surplus(Cpu /*cpu*/, const Operand<T>& a, Index pairs, T* out) {
  const T* const partner = a.data + pairs * a.col_step;
  for (Index i = 0; a.col_step != 1 && i < a.rows; i += lanes<T>) {
    Vector<T> sums = {};
    for (Index k = 0, at = i; k < pairs; ++k, at += a.col_step)
      sums = add_word_products(sums, load(a.data + at, a.rows - i), load(partner + at, a.rows - i));
    store(out + i, sums, a.rows - i);
  }
  for (Index i = 0; a.col_step == 1 && i < a.rows; ++i) {
    Vector<T> sums = {};
    for (Index k = 0, at = i * a.row_step; k < pairs; k += lanes<T>)
      sums = add_word_products(sums, load(a.data + at + k, pairs - k), load(partner + at + k, pairs - k));
    const std::int32_t total = sum_of_integers<T>(sums);
    std::memcpy(out + i, &total, sizeof(total));
  }
}
