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

/// The height of a tile whose steps go in pairs, which takes more registers.
constexpr int pair_rows(int vectors) { return vectors == 4 ? 5 : (vectors == 3 ? 6 : 10); }

/// Folds in step k of the sum, whose row of the panel is at `right`.
template <Fold fold, int height, int vectors, class T>
LVQ_INLINE void fold_step(Vector<T> (&sums)[height][vectors], const T* const (&left)[height], Index k,
                          const T* right) {
  Vector<T> b[vectors];
  LVQ_UNROLL for (int j = 0; j < vectors; ++j) b[j] = load(right + j * lanes<T>);
  LVQ_UNROLL for (int i = 0; i < height; ++i) {
    const Vector<T> entry = broadcast<fold>(left[i] + k);
    LVQ_UNROLL for (int j = 0; j < vectors; ++j) sums[i][j] = fold_in<fold, T>(sums[i][j], entry, b[j]);
  }
}

template <Fold fold, class T>
LVQ_INLINE Vector<T> plus(Vector<T> a, Vector<T> b) {
  if constexpr (fold == Fold::sum_of_words) return add_words(a, b);
  return a + b;
}

/// Steps k and l in one multiplication, as (a_k + b_l) (a_l + b_k).
template <Fold fold, int height, int vectors, class T>
LVQ_INLINE void fold_pair(Vector<T> (&sums)[height][vectors], const T* const (&left)[height], Index k,
                          Index l, const T* right_k, const T* right_l) {
  Vector<T> b_k[vectors], b_l[vectors];
  LVQ_UNROLL for (int j = 0; j < vectors; ++j) {
    b_k[j] = load(right_k + j * lanes<T>);
    b_l[j] = load(right_l + j * lanes<T>);
  }
  LVQ_UNROLL for (int i = 0; i < height; ++i) {
    const Vector<T> a_k = broadcast<fold>(left[i] + k), a_l = broadcast<fold>(left[i] + l);
    LVQ_UNROLL for (int j = 0; j < vectors; ++j) sums[i][j] =
        fold_in<fold, T>(sums[i][j], plus<fold, T>(a_k, b_l[j]), plus<fold, T>(a_l, b_k[j]));
  }
}

/// -(a + b); integers may wrap around, as the sums that they start do.
template <Fold fold, class T>
LVQ_INLINE Vector<T> less_both(Vector<T> a, Vector<T> b) {
  using Bits = Like<std::uint32_t, T>;
  if constexpr (fold != Fold::sum_of_words) return -a - b;
  return reinterpret_cast<Vector<T>>(-reinterpret_cast<Bits>(a) - reinterpret_cast<Bits>(b));
}

/// Spare rows repeat the last, and are stored over it once all have read their start.
template <Fold fold, bool paired, int vectors, class T>
LVQ_TARGET void tiles(const PanelProduct<T>& product) {
  // Copies, which no store can touch.
  const Operand<T> a = product.a;
  const ConstView<T> panel = product.panel, start = product.start;
  const View<T> c = product.c;
  constexpr int height = paired ? pair_rows(vectors) : Cpu::tile_rows(vectors);
  const Index last_lanes = c.cols - (vectors - 1) * lanes<T>, pairs = paired ? product.pairs.count : 0;
  const auto count = [&](int j) { return j + 1 < vectors ? lanes<T> : last_lanes; };
  for (Index top = 0; top < c.rows; top += height) {
    const auto row = [&](int i) { return top + i < c.rows ? top + i : c.rows - 1; };
    const T* left[height];
    Vector<T> sums[height][vectors];
    LVQ_UNROLL for (int i = 0; i < height; ++i) {
      left[i] = a.data + row(i) * a.row_step;
      LVQ_UNROLL for (int j = 0; j < vectors; ++j) {
        sums[i][j] = Vector<T>{};
        if constexpr (paired) {
          sums[i][j] = less_both<fold, T>(broadcast<fold>(product.pairs.surplus.rows + row(i)),
                                          load(product.pairs.surplus.columns + j * lanes<T>, count(j)));
        }
      }
    }
    const T* right = panel.data;
    const Index across = pairs * a.col_step, down = pairs * panel.stride;
    if constexpr (paired) {
      for (Index k = 0; k != across; k += a.col_step, right += panel.stride) {
        fold_pair<fold>(sums, left, k, k + across, right, right + down);
        fold_step<fold>(sums, left, k + 2 * across, right + 2 * down);
      }
      right += 2 * down;
    }
    for (Index k = 3 * across, end = a.cols * a.col_step; k != end; k += a.col_step, right += panel.stride)
      fold_step<fold>(sums, left, k, right);
    if constexpr (fold == Fold::sum_of_words) {
      LVQ_UNROLL for (int j = 0; j < vectors; ++j) {
        const Vector<T> steps = load(product.steps.columns + j * lanes<T>, count(j));
        LVQ_UNROLL for (int i = 0; i < height; ++i) {
          sums[i][j] = __builtin_convertvector(reinterpret_cast<Integers<T>>(sums[i][j]), Vector<T>) *
                       product.steps.rows[row(i)] * steps;
        }
      }
    }
    if (start.data != nullptr) {
      LVQ_UNROLL for (int i = 0; i < height; ++i) {
        LVQ_UNROLL for (int j = 0; j < vectors; ++j) {
          const Vector<T> before = load(start.row(row(i)) + j * lanes<T>, count(j));
          sums[i][j] = fold == Fold::largest_gap ? larger(sums[i][j], before) : sums[i][j] + before;
        }
      }
    }
    LVQ_UNROLL for (int i = 0; i < height; ++i) {
      LVQ_UNROLL for (int j = 0; j < vectors; ++j) store(c.row(row(i)) + j * lanes<T>, sums[i][j], count(j));
    }
  }
}

/// For each row of a, the sum of a_k a_l over its pairs.
template <class T>
LVQ_TARGET void pair_surplus(Cpu /*cpu*/, ConstView<T> a, Index pairs, T* out) {
  for (Index i = 0; i < a.rows; ++i) out[i] = sum_over<false>(a.row(i), a.row(i) + pairs, pairs);
}

template <Fold fold, bool paired, int vectors = Cpu::tile_vectors, class T>
void multiply_panel(Cpu cpu, Folding<fold, paired> how, const PanelProduct<T>& product) {
  if constexpr (vectors > 1) {
    if (product.c.cols <= (vectors - 1) * lanes<T>)
      return multiply_panel<fold, paired, vectors - 1>(cpu, how, product);
  }
  if constexpr ((fold != Fold::sum_of_words || Cpu::words) && (!paired || Cpu::pairs))
    tiles<fold, paired, vectors>(product);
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
