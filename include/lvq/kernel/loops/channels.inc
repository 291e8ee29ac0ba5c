// Loops over many short rows, such as an image's pixels with their channels.

/// to = from, or to += from. Rows of `to` may overlap.
template <bool adds, class T>
LVQ_TARGET void move_rows(Cpu /*cpu*/, std::bool_constant<adds> /*how*/, ConstView<T> from, View<T> to) {
  for (Index c = 0; c < to.cols; c += lanes<T>) {
    const Index left = to.cols - c;
    for (Index i = 0; i < to.rows; ++i) {
      const Vector<T> v = load(from.row(i) + c, left);
      store(to.row(i) + c, adds ? v + load(to.row(i) + c, left) : v, left);
    }
  }
}

/// Adds each column's sum of a, or of a * b if there is a b.
template <class T>
LVQ_TARGET void sum_columns(Cpu /*cpu*/, ConstView<T> a, ConstView<T> b, T* sums) {
  constexpr Index block = 32;
  for (Index top = 0; top < a.rows; top += block) {
    for (Index c = 0; c < a.cols; c += lanes<T>) {
      const Index left = a.cols - c;
      Vector<T> sum = {};
      for (Index i = top; i < std::min(top + block, a.rows); ++i)
        sum += b.data != nullptr ? load(a.row(i) + c, left) * load(b.row(i) + c, left)
                                 : load(a.row(i) + c, left);
      store(sums + c, load(sums + c, left) + sum, left);
    }
  }
}

/// out = a * factors[0] + factors[1] + b * factors[2], with a factor per column. Without a b, there are two
/// rows of factors.
template <class T>
LVQ_TARGET void mix_columns(Cpu /*cpu*/, ConstView<T> a, ConstView<T> b, ConstView<T> factors, View<T> out) {
  for (Index i = 0; i < a.rows; ++i) {
    for (Index c = 0; c < a.cols; c += lanes<T>) {
      const Index left = a.cols - c;
      Vector<T> sum =
          load(a.row(i) + c, left) * load(factors.row(0) + c, left) + load(factors.row(1) + c, left);
      if (b.data != nullptr) sum += load(b.row(i) + c, left) * load(factors.row(2) + c, left);
      store(out.row(i) + c, sum, left);
    }
  }
}
