// The register-blocked product. The right factor comes as a panel: up to Cpu::tile_vectors vectors wide,
// readable to a whole number of vectors. The left factor is broadcast entry by entry, so any strides do.

template <Fold fold, class T>
LVQ_INLINE Vector<T> fold_in(Vector<T> sum, Vector<T> a, Vector<T> b) {
  if constexpr (fold == Fold::sum_of_products) return sum + a * b;
  if constexpr (fold == Fold::sum_of_words) return add_word_products(sum, a, b);
  if constexpr (fold == Fold::sum_of_gaps) return sum + magnitude<T>(a - b);
  return larger(sum, magnitude<T>(a - b));
}

/// No arithmetic may touch a word's bits.
template <Fold fold, class T>
LVQ_INLINE Vector<T> broadcast(const T* entry) {
  if constexpr (fold != Fold::sum_of_words) return splat(*entry);
  std::int32_t word = 0;
  std::memcpy(&word, entry, sizeof(word));
  return reinterpret_cast<Vector<T>>(word + Integers<T>{});
}

template <Fold fold, int vectors, class T>
LVQ_TARGET void tiles(const Operand<T>& a, ConstView<T> panel, ConstView<T> start, View<T> c,
                      const Words& words) {
  constexpr bool whole = fold == Fold::sum_of_words;
  constexpr int height = Cpu::tile_rows(vectors);
  const Index last_lanes = c.cols - (vectors - 1) * lanes<T>;
  for (Index top = 0; top < c.rows; top += height) {
    const T* left[height];
    Vector<T> sums[height][vectors];
    LVQ_UNROLL for (int i = 0; i < height; ++i) {
      const Index row = std::min(top + i, c.rows - 1);  // spare rows repeat the last and are not stored
      left[i] = a.data + row * a.row_step;
      LVQ_UNROLL for (int j = 0; j < vectors; ++j) {
        sums[i][j] = start.data == nullptr || whole
                         ? Vector<T>{}
                         : load(start.row(row) + j * lanes<T>, j + 1 < vectors ? lanes<T> : last_lanes);
      }
    }
    const T* right = panel.data;
    const Index step = a.col_step;
    for (Index k = 0, end = a.cols * step; k != end; k += step, right += panel.stride) {
      Vector<T> b[vectors];
      LVQ_UNROLL for (int j = 0; j < vectors; ++j) b[j] = load(right + j * lanes<T>);
      LVQ_UNROLL for (int i = 0; i < height; ++i) {
        const Vector<T> entry = broadcast<fold>(left[i] + k);
        LVQ_UNROLL for (int j = 0; j < vectors; ++j) sums[i][j] = fold_in<fold, T>(sums[i][j], entry, b[j]);
      }
    }
    LVQ_UNROLL for (int i = 0; i < height; ++i) {
      if (top + i >= c.rows) break;
      LVQ_UNROLL for (int j = 0; j < vectors; ++j) {
        const Index at = j * lanes<T>, count = j + 1 < vectors ? lanes<T> : last_lanes;
        Vector<T> sum = sums[i][j];
        if constexpr (whole) {
          sum = __builtin_convertvector(reinterpret_cast<Integers<T>>(sum), Vector<T>) *
                words.row_steps[top + i] * load(words.column_steps + at, count);
          if (start.data != nullptr) sum += load(start.row(top + i) + at, count);
        }
        store(c.row(top + i) + at, sum, count);
      }
    }
  }
}

/// c = start + a * panel; `start` may be null, c itself, or one row with stride 0.
template <Fold fold, int vectors = Cpu::tile_vectors, class T>
void multiply_panel(Cpu cpu, std::integral_constant<Fold, fold> how, const Operand<T>& a, ConstView<T> panel,
                    ConstView<T> start, View<T> c, const Words& words = {}) {
  if constexpr (vectors > 1) {
    if (c.cols <= (vectors - 1) * lanes<T>)
      return multiply_panel<fold, vectors - 1>(cpu, how, a, panel, start, c, words);
  }
  if constexpr (fold != Fold::sum_of_words || Cpu::words) tiles<fold, vectors>(a, panel, start, c, words);
}

template <int height, int width, class T>
LVQ_INLINE void add_row_products(Vector<T> (&sums)[height][width], const T* const (&a)[height],
                                 ConstView<T> b, Index k, Index count) {
  Vector<T> right[width];
  LVQ_UNROLL for (int j = 0; j < width; ++j) right[j] = load(b.row(j) + k, count);
  LVQ_UNROLL for (int i = 0; i < height; ++i) {
    const Vector<T> entries = load(a[i] + k, count);
    LVQ_UNROLL for (int j = 0; j < width; ++j) sums[i][j] += entries * right[j];
  }
}

/// Fills `height` rows of c from (top, left) on, `width` columns at a time and the rest with narrower tiles.
template <int height, int width, class T>
LVQ_INLINE void dot_tiles(ConstView<T> a, ConstView<T> b, ConstView<T> start, View<T> c, Index top,
                          Index left) {
  const T* rows[height];
  LVQ_UNROLL for (int i = 0; i < height; ++i) rows[i] = a.row(std::min(top + i, a.rows - 1));
  for (; left + width <= b.rows; left += width) {
    const ConstView<T> right = b.middle_rows(left, width);
    Vector<T> sums[height][width] = {};
    Index k = 0;
    for (; k + lanes<T> <= a.cols; k += lanes<T>) add_row_products(sums, rows, right, k, lanes<T>);
    if (k < a.cols) add_row_products(sums, rows, right, k, a.cols - k);
    LVQ_UNROLL for (int i = 0; i < height * width; ++i) {
      const Index row = top + i / width, col = left + i % width;
      if (row >= a.rows) break;
      c(row, col) =
          (start.data != nullptr ? start(row, col) : 0) + sum_of_lanes<T>(sums[i / width][i % width]);
    }
  }
  if constexpr (width > 1) dot_tiles<height, width / 2>(a, b, start, c, top, left);
}

/// c = start + a * b', as dot products of rows, a tile of them at a time. For a narrow result it beats the
/// panels, since it packs nothing and wastes no lanes.
template <class T>
LVQ_TARGET void multiply_rows(Cpu /*cpu*/, ConstView<T> a, ConstView<T> b, ConstView<T> start, View<T> c) {
  for (Index top = 0; top < a.rows; top += Cpu::dot_rows)
    dot_tiles<Cpu::dot_rows, Cpu::dot_cols>(a, b, start, c, top, 0);
}

/// Copies b, which has unit steps one way or the other, into a panel and pads its rows with zeros.
template <class T>
LVQ_TARGET void pack_panel(Cpu /*cpu*/, const Operand<T>& b, View<T> panel) {
  constexpr Index n = lanes<T>;
  if (b.col_step == 1) {
    for (Index k = 0; k < b.rows; ++k) {
      for (Index j = 0; j < b.cols; j += n)
        store(panel.row(k) + j, load(b.data + k * b.row_step + j, b.cols - j));
    }
    return;
  }
  for (Index j = 0; j < b.cols; j += n) {
    for (Index k = 0; k < b.rows; k += n) {
      Vector<T> square[n];
      LVQ_UNROLL for (Index i = 0; i < n; ++i) {
        square[i] = j + i < b.cols ? load(b.data + (j + i) * b.col_step + k, b.rows - k) : Vector<T>{};
      }
      LVQ_UNROLL for (Index round = 1; round < n; round *= 2) {  // log2(n) perfect shuffles transpose it
        Vector<T> next[n];
        LVQ_UNROLL for (Index i = 0; i < n / 2; ++i) {
          next[2 * i] = interleave<T, 0>(square[i], square[i + n / 2], Lanes<T>{});
          next[2 * i + 1] = interleave<T, 1>(square[i], square[i + n / 2], Lanes<T>{});
        }
        LVQ_UNROLL for (Index i = 0; i < n; ++i) square[i] = next[i];
      }
      LVQ_UNROLL for (Index i = 0; i < n; ++i) {
        if (k + i < b.rows) store(panel.row(k + i) + j, square[i]);
      }
    }
  }
}
