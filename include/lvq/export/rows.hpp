#pragma once

// Matrices in an exported header, and the product of one of their rows with a vector of values.
//
// In integers, a row is stored times the power of two that fills its weights' range, and a shift of its own
// takes that off the product again.

#include "lvq/export/c_text.hpp"
#include "lvq/kernel/rows.hpp"

namespace lvq::detail::c_export {

/// Turns Q into an R with |R x| = |Q x| whose row i starts at column i, by Givens's rotations. That saves up
/// to half of the entries.
inline Matrix<double> triangular_form(Matrix<double> q) {
  const Index height = std::min(q.rows(), q.cols());
  for (Index j = 0; j < height; ++j) {
    for (Index i = j + 1; i < q.rows(); ++i) {
      const double length = std::hypot(q(j, j), q(i, j));
      if (length == 0) continue;
      const double cosine = q(j, j) / length, sine = q(i, j) / length;
      double *const upper = &q(j, 0), *const lower = &q(i, 0);
      for (Index k = j; k < q.cols(); ++k)
        lower[k] = cosine * lower[k] - sine * std::exchange(upper[k], cosine * upper[k] + sine * lower[k]);
    }
  }
  return ConstView<double>(q).middle_rows(0, height).copy();
}

class Rows {
 public:
  Rows() = default;
  /// The matrices have one shape. Rows are counted through all of them.
  Rows(const List<Matrix<double>>& matrices, const Arithmetic& arithmetic, bool triangular = false)
      : arithmetic_(arithmetic),
        height_(matrices[0].rows()),
        width_(matrices[0].cols()),
        triangular_(triangular) {
    List<double> weights;
    for (const Matrix<double>& matrix : matrices) {
      for (Index i = 0; i < height_; ++i) {
        const double largest = largest_size(&matrix(i, first(i)), width_ - first(i));
        exponents_.push_back(arithmetic.integer() ? exponent_within(largest, arithmetic.most_weight(), 30)
                                                  : 0);
        starts_.push_back(weights.size());
        const double factor = power_of_two(exponents_.back());
        for (Index j = first(i); j < width_; ++j) weights.push_back(matrix(i, j) * factor);
      }
    }
    weights_ = {std::move(weights), arithmetic};
  }

  static Index entries(Index height, Index width, bool triangular) {
    return height * width - (triangular ? height * (height - 1) / 2 : 0);
  }

  bool empty() const { return starts_.empty(); }
  Index size() const { return starts_.size(); }
  Index height() const { return height_; }
  Index exponent(Index row) const { return exponents_[row]; }
  /// As it is stored; not for triangular matrices.
  double weight(Index row, Index column) const { return weights_[starts_[row] + column]; }

  /// The product with the row as it was rounded, in the units of the given matrix.
  double exact(Index row, const double* v) const {
    return kernel::dot(stored(row), v + first(row), width_ - first(row)) * power_of_two(-exponents_[row]);
  }
  /// Its greatest size, for values within these bounds.
  double reach(Index row, const List<double>& bounds) const {
    double sum = 0;
    for (Index j = first(row); j < width_; ++j) sum += std::abs(stored(row)[j - first(row)]) * bounds[j];
    return sum * power_of_two(-exponents_[row]);
  }

  /// Integers: plans the sums for values within the bounds, and returns the least shift that a row may have.
  Index plan_sums(const List<double>& bounds) {
    double most = 0;
    for (Index row = 0; row < size(); ++row)
      most = std::max(most, reach(row, bounds) * power_of_two(exponents_[row]));
    blocked_ = most >= 0x1p31 - 1;
    block_shift_ = blocked_ ? shift_within(most + static_cast<double>(width_), 0x1p30) : 0;
    return block_shift_ + 1;
  }
  /// Then a product is the sum with the stored weights, over 2^shift, rounded.
  void set_shifts(List<Index> shifts) {
    for (Index& shift : shifts) shift = std::min<Index>(shift - block_shift_, 32);
    shifts_ = shifts;
  }
  /// Both of these, for products of at most `limit` in one unit. Returns that unit, a power of two.
  double plan_products(const List<double>& bounds, double limit, Index least_exponent = -64) {
    if (!arithmetic_.integer()) return 1;
    Index common =
        std::max(least_exponent, plan_sums(bounds) - *std::min_element(exponents_.begin(), exponents_.end()));
    for (Index row = 0; row < size(); ++row)
      common = std::max(common, -exponent_within(reach(row, bounds), limit - slack(), 64));
    List<Index> shifts = exponents_;
    for (Index& shift : shifts) shift += common;
    set_shifts(shifts);
    return power_of_two(common);
  }
  /// How far rounding can take a product beyond its reach(): each block's sum is rounded down.
  double slack() const { return 1 + (blocked_ ? static_cast<double>(ceil_div(width_, block)) / 2 : 0); }

  /// What the header's function gives.
  double product(Index row, const double* v) const {
    const double* const w = stored(row);
    const Index n = width_ - first(row);
    v += first(row);
    double sum = 0;
    if (!arithmetic_.integer()) {
      for (Index j = 0; j < n; ++j) sum = arithmetic_.rounded(sum + arithmetic_.rounded(w[j] * v[j]));
      return sum;
    }
    const double factor = power_of_two(-block_shift_);
    for (Index j = 0, step = blocked_ ? block : n; j < n; j += step)
      sum += std::floor(kernel::dot(w + j, v + j, std::min(step, n - j)) * factor);
    return shifted(shifted(sum, shifts_.whole(row) - 1) + 1, 1);
  }

  /// Defines PREFIX_name(v, matrix, row) and the array PREFIX_name_weights.
  CText::Array write(CText& out, const std::string& name) const {
    CText::Array array = out.array(name + "_weights", weights_);
    if (arithmetic_.integer()) out.table(name + "_shift", "int", shifts_);
    out.code(R"(
static inline @_sum @_$name(const @_value *v, int matrix, int row) {
?!triangular   const $type *w = @_$weights + (matrix * $height + row) * $width;
?triangular   const $type *w = @_$weights + matrix * $entries + ((unsigned)row * (unsigned)(2 * $width + 1 - row) >> 1);
  const @_value *const end = v + $width;
  @_sum sum = 0;
?triangular   v += row; /* the entries before the diagonal are 0, and are not stored */
?!blocked   do sum += (@_sum)$read(w++) * *v++;
?!blocked   while (v != end);
?blocked   do {
?blocked     const @_value *const stop = end - v > $block ? v + $block : end;
?blocked     @_sum block = 0;
?blocked     do block += (@_sum)$read(w++) * *v++;
?blocked     while (v != stop);
?blocked     sum += block >> $block_shift;
?blocked   } while (v != end);
?int   return ((sum >> (@_$shift(matrix * $height + row) - 1)) + 1) >> 1;
?!int   return sum;
}

)",
             {{"name", name},
              {"weights", name + "_weights"},
              {"shift", name + "_shift"},
              {"type", array.type},
              {"read", array.read},
              {"height", height_},
              {"width", width_},
              {"triangular", triangular_},
              {"entries", entries(height_, width_, triangular_)},
              {"blocked", blocked_},
              {"block", block},
              {"block_shift", block_shift_}});
    return array;
  }

 private:
  static constexpr Index block = 16;

  Index first(Index row) const { return triangular_ ? row % height_ : 0; }
  const double* stored(Index row) const { return &weights_.values[starts_[row]]; }

  Arithmetic arithmetic_;
  Index height_ = 0, width_ = 0, block_shift_ = 0;
  bool triangular_ = false, blocked_ = false;
  List<Index> starts_, exponents_;
  Table weights_, shifts_;
};

}  // namespace lvq::detail::c_export
