#pragma once

#include "lvq/core/buffer.hpp"
#include "lvq/core/parallel.hpp"
#include "lvq/kernel/rows.hpp"

namespace lvq::kernel {

template <class T>
Operand<std::remove_const_t<T>> transposed(View<T> view) {
  return Operand<std::remove_const_t<T>>(view).transposed();
}

template <class T>
Operand<T> transposed(const Matrix<T>& matrix) {
  return Operand<T>(matrix).transposed();
}

/// As the start of a product: the same row under every row of the result, such as a bias.
template <class T>
ConstView<T> repeated(const T* row) {
  return {row, 1, 0, 0};
}

/// Products sum this many terms at a time, and then add those sums.
inline constexpr Index slice_depth = 1024;

/// The most roundings that a term passes in a product of that depth, or in dot() or squared_distance(), which
/// keep 64 bytes of sums or more.
template <class T>
constexpr Index roundings_in_sum(Index depth) {
  return std::min(depth, slice_depth + 16 + depth * Index{sizeof(T)} / 64);
}

/// The right factor of a product, laid out for the kernel once and used for any number of left factors.
/// Its columns are cut into panels as wide as a tile, each contiguous:
///
///     panel 0: [row 0: 64 columns][row 1] ... [row k - 1]   panel 1: ...   last panel: zero-padded
template <class T>
class Packed {
 public:
  /// Gives some columns of a factor, perhaps in the memory that it is lent.
  using Columns = FunctionRef<Operand<T>(Index left, Index width, detail::Buffer<T>& memory)>;

  void pack(const Operand<T>& b) { lay_out(b, 0); }
  void pack(Index depth, Index cols, Columns columns) { lay_out(depth, cols, 0, columns); }

  /// As pack(), but reads full panels where they are, which is faster for a few rows. `b` must stay alive.
  void borrow(const Operand<T>& b) { lay_out(b, b.col_step == 1 ? b.cols : 0); }

  /// c = start + a * this. `start` may be empty, c itself, or repeated(row). Each entry is summed in the
  /// order of k, a slice at a time, so it does not depend on the other rows or on the threads.
  template <Fold fold = Fold::sum_of_products, bool paired = false>
  void multiply(const Operand<T>& a, View<T> c, ConstView<T> start = {}, const Edges& steps = {},
                const Pairing& pairs = {}) const {
    for (Index i = 0; depth_ == 0 && i < c.rows; ++i) {  // an empty sum, whose factors may have no memory
      for (Index j = 0; j < c.cols; ++j) c(i, j) = start.data != nullptr ? start(i, j) : 0;
    }
    for (Index k = 0; k < depth_; k += slice_depth, start = c) {
      const Index depth = std::min(slice_depth, depth_ - k);
      for_each_part(c.rows, depth, paired ? 30 : 24, [&](Index top, Index height, Index p) {
        const Index left = p * width_;
        const PanelProduct<T> part = {
            a.block(top, k, height, depth),
            panel(p).middle_rows(k, depth),
            {start.data != nullptr ? &start(top, left) : nullptr, 0, 0, start.stride},
            {&c(top, left), height, std::min(width_, cols_ - left), c.stride},
            steps.from(top, left),
            {pairs.count, pairs.surplus.from(top, left)}};
        dispatch([&](auto cpu) { multiply_panel(cpu, Folding<fold, paired>{}, part); }, set_);
      });
    }
  }

 private:
  /// Calls run(top, height, panel) for parts that cover a result of that many rows. `task_rows` is a multiple
  /// of every tile's height.
  void for_each_part(Index rows, Index depth, Index task_rows,
                     FunctionRef<void(Index, Index, Index)> run) const {
    constexpr Index band_tasks = 8;  // their rows of a stay in the second-level cache, beside a panel's slice
    const Index tallest = band_tasks * task_rows;
    const auto by_rows = [&](Index top, Index end) {
      for (Index p = 0; p < panels_; ++p) run(top, end - top, p);
    };
    if (rows * depth * cols_ < (1 << 19) || ThreadLimit::current() == 1) {
      for (Index top = 0; top < rows; top += tallest) by_rows(top, std::min(top + tallest, rows));
      return;
    }
    // Under a small factor, threads share out the rows of c, as they do in whatever comes next.
    if (rows > 384 && depth * cols_ <= (1 << 17)) return detail::parallel_for(rows, task_rows, by_rows);
    const Index blocks = detail::ceil_div(rows, task_rows);
    detail::parallel_each(panels_ * blocks, depth * width_, [&](Index task) {
      const Index band = task / (panels_ * band_tasks), top = band * tallest;
      const Index own = task - band * panels_ * band_tasks,
                  tall = detail::ceil_div(std::min(tallest, rows - top), task_rows),
                  first = top + own % tall * task_rows;
      run(first, std::min(task_rows, rows - first), own / tall);
    });
  }

  void lay_out(const Operand<T>& b, Index readable_cols) {
    source_ = b;
    lay_out(b.rows, b.cols, readable_cols, [&](Index left, Index width, detail::Buffer<T>& /*memory*/) {
      return b.block(0, left, b.rows, width);
    });
  }

  void lay_out(Index depth, Index cols, Index readable_cols, Columns columns) {
    set_ = instruction_set();
    dispatch(
        [&](auto cpu) {
          lanes_ = cpu.bytes / Index{sizeof(T)};
          width_ = cpu.tile_vectors * lanes_;
        },
        set_);
    depth_ = depth;
    cols_ = cols;
    panels_ = detail::ceil_div(cols_, width_);
    borrowed_ =
        readable_cols % lanes_ == 0 ? detail::ceil_div(readable_cols, width_) : readable_cols / width_;
    const View<T> storage = storage_.shape(panels_ - borrowed_, depth_ * width_);
    if (storage.rows == 0) return;
    detail::parallel_each(storage.rows, storage.cols, [&](Index i) {
      const Index p = borrowed_ + i, left = p * width_;
      detail::Buffer<T> memory;
      const Operand<T> part = columns(left, std::min(width_, cols_ - left), memory);
      dispatch([&](auto cpu) { pack_panel(cpu, part, View<T>(storage.row(i), depth_, padded_width(p))); },
               set_);
    });
  }

  Index padded_width(Index p) const { return std::min(width_, (cols_ - p * width_ + lanes_ - 1) & -lanes_); }

  ConstView<T> panel(Index p) const {
    if (p < borrowed_) return {source_.data + p * width_, depth_, width_, source_.row_step};
    return {storage_.view().row(p - borrowed_), depth_, padded_width(p)};
  }

  detail::Buffer<T> storage_;
  Operand<T> source_;
  InstructionSet set_ = InstructionSet::portable;
  Index depth_ = 0, cols_ = 0, lanes_ = 1, width_ = 1, panels_ = 0, borrowed_ = 0;
};

/// Whether a product with so few rows or columns, and so deep, is faster as dot products than from panels.
inline bool narrow(Index side, Index depth) { return side <= 12 && depth >= 256; }

/// c = start + a * b, for a right factor that is used once.
template <class T>
void multiply(const std::type_identity_t<Operand<T>>& a, const std::type_identity_t<Operand<T>>& b, View<T> c,
              std::type_identity_t<ConstView<T>> start = {}) {
  if (narrow(std::min(c.rows, c.cols), a.cols) && a.col_step == 1 && b.row_step == 1) {
    const ConstView<T> left(a.data, a.rows, a.cols, a.row_step), right(b.data, b.cols, b.rows, b.col_step);
    for (Index k = 0; k < a.cols; k += 2 * slice_depth, start = c) {  // a vector has at least two sums
      const Index depth = std::min(2 * slice_depth, a.cols - k);
      dispatch([&](auto cpu) {
        multiply_rows(cpu, left.middle_cols(k, depth), right.middle_cols(k, depth), start, c);
      });
    }
    return;
  }
  Packed<T> packed;
  if (a.rows <= 48) {
    packed.borrow(b);
  } else {
    packed.pack(b);
  }
  packed.multiply(a, c, start);
}

/// c = a * b for a few rows of a, and a large b whose rows the threads share out, as they do when they train
/// it.
template <class T>
void multiply_by_slices(ConstView<T> a, ConstView<T> b, View<T> c) {
  constexpr Index slice = 96;
  if (a.rows > 24 || b.rows < 4 * slice) return multiply(a, b, c);
  detail::Buffer<T> parts(detail::ceil_div(b.rows, slice) * c.rows, c.cols);
  detail::parallel_for(b.rows, slice, [&](Index begin, Index end) {
    multiply(a.middle_cols(begin, end - begin), b.middle_rows(begin, end - begin),
             parts.view().middle_rows(begin / slice * c.rows, c.rows));
  });
  parts.view().middle_rows(0, c.rows).copy_to(c);
  for (Index i = c.rows; i < parts.view().rows; ++i)
    add_scaled(c.row(i % c.rows), T{1}, parts.view().row(i), c.cols);
}

/// c += a * b
template <class T>
void multiply_add(const std::type_identity_t<Operand<T>>& a, const std::type_identity_t<Operand<T>>& b,
                  View<T> c) {
  multiply(a, b, c, c);
}

template <class T>
Matrix<T> product(const Operand<T>& a, const Operand<T>& b) {
  Matrix<T> c(a.rows, b.cols);
  multiply(a, b, View<T>(c));
  return c;
}

}  // namespace lvq::kernel
