#pragma once

// Step 1 of a MetricShape in an exported header: the matrices, and the length 1 of an angle. Relevances are
// folded into the input map before that. The prototypes pass through the same rounded matrices here, once,
// so that a matrix's rounding acts on x - w alone.

#include "lvq/dissimilarity/shape.hpp"
#include "lvq/export/logarithms.hpp"
#include "lvq/export/rows.hpp"

namespace lvq::detail::c_export {

/// Prototypes or components among the header's features.
struct Placed {
  Matrix<double> points;
  List<double> bounds;  ///< on the size of each feature and of the points
  double unit = 1;      ///< of a step, in the metric's units
};

class Projection {
 public:
  /// With `adapts`, prototypes may move anywhere within half of the greatest difference.
  Projection(const MetricShape& shape, const Placed& placed, const Arithmetic& arithmetic, bool adapts)
      : unit(placed.unit), centers(placed.points), arithmetic_(arithmetic), angular_(shape.angular) {
    if (!shape.has_sets() && (angular_ || !shape.matrices.empty())) most_difference = 32766;
    if (!shape.matrices.empty()) project(shape, placed, most_difference / (adapts ? 2 : 1));
    if (arithmetic.integer() && !maps() && !shape.has_sets() && !adapts &&
        Arithmetic::is_tiny(centers.size()))
      magnify();
    if (angular_) unit = 1 / unit_length();
    for (Index k = 0; angular_ && k < centers.rows(); ++k) {
      const double length = std::sqrt(kernel::squared_norm(&centers(k, 0), width()));
      kernel::scale(&centers(k, 0), length > 1e-15 ? unit_length() / length : 0, &centers(k, 0), width());
    }
    if (arithmetic.of_table(centers.size()).precision == Precision::int8 && maps() && !several() &&
        !(angular_ && adapts))
      centre_on_the_prototypes();
  }

  Index width() const { return centers.cols(); }
  bool several() const { return owners_.size() > 0; }
  Index owner(Index k) const { return several() ? owners_.whole(k) : 0; }
  /// Whether y differs from z.
  bool maps() const { return !rows_.empty() || angular_; }
  bool angular() const { return angular_; }
  /// What was taken off entry i of y and of the centers.
  double origin(Index i) const { return origin_.size() > 0 ? origin_[i] : 0; }

  /// What PREFIX_map writes. False if an angle's vector has no length.
  bool map(const double* z, Index matrix, double* y) const {
    for (Index i = 0; i < width(); ++i)
      y[i] = rows_.empty() ? z[i] * magnification : rows_.product(matrix * width() + i, z);
    const bool has_length = !angular_ || normalise(y);
    for (Index i = 0; i < origin_.size(); ++i) y[i] -= origin_[i];
    return has_length;
  }

  /// Defines PREFIX_project(z, matrix, row) and PREFIX_owner(k), and with `whole` PREFIX_map(z, matrix, y).
  void write(CText& out, bool whole) const {
    if (!rows_.empty()) rows_.write(out, "project");
    if (several()) out.table("owner", "int", owners_);
    if (origin_.size() > 0) out.table("origin", "@_sum", origin_);
    if (angular_ && arithmetic_.integer()) write_logarithms(out);
    if (angular_)
      out.code(arithmetic_.integer() ? integer_length_code : float_length_code, {{"shift", length_shift()}});
    if (!whole) return;
    out.code(R"(
/* Gives 0 if y has no direction. */
static inline int @_map(const @_value *z, int matrix, @_value *y) {
  int i, has_length = 1;
?angular   @_sum v[@_WIDTH];
?!matrices   (void)matrix;
?angular?matrices   for (i = 0; i < @_WIDTH; ++i) v[i] = @_project(z, matrix, i);
?angular?!matrices   for (i = 0; i < @_WIDTH; ++i) v[i] = z[i];
?angular   has_length = @_normalise(v, y);
?!angular   for (i = 0; i < @_WIDTH; ++i) y[i] = (@_value)@_project(z, matrix, i);
?origin   for (i = 0; i < @_WIDTH; ++i) y[i] = (@_value)(y[i] - @_origin(i));
  return has_length;
}
)",
             {{"matrices", !rows_.empty()}, {"origin", origin_.size()}, {"angular", angular_}});
  }

  double unit;                              ///< of a step of y, in the metric's units
  Matrix<double> centers;                   ///< the prototypes as y, before rounding
  double magnification = 1;                 ///< of z, where nothing maps() it
  double most_difference = 2 * most_value;  ///< between an entry of y and a prototype's

 private:
  Index length_shift() const { return most_difference > 2 * most_value ? 15 : 16; }
  /// Of an angle's vectors: 1 % below half of the greatest difference.
  double unit_length() const {
    return arithmetic_.integer() ? power_of_two(29 - length_shift()) * std::exp2(-1.0 / 64) : 1;
  }

  /// `room` is for the sizes of an entry of y and of a prototype's together.
  void project(const MetricShape& shape, const Placed& placed, double room) {
    const bool triangular = shape.p == 2 && !shape.has_sets();
    if (!shape.has_one_map()) owners_ = shape.owner;
    List<Matrix<double>> matrices = shape.matrices;
    double reach = 1e-300, widest = 0;  // of y and of the prototypes
    for (Matrix<double>& q : matrices) {
      if (triangular) q = triangular_form(std::move(q));
      for (Index i = 0; i < q.rows(); ++i) {
        double sum = 0;
        for (Index j = 0; j < q.cols(); ++j) sum += std::abs(q(i, j)) * placed.bounds[j];
        reach = std::max(reach, sum);
      }
    }
    for (Index k = 0; k < placed.points.rows(); ++k) {
      const Matrix<double>& q = matrices[owner(k)];
      for (Index i = 0; i < q.rows(); ++i)
        widest = std::max(widest, std::abs(kernel::dot(&q(i, 0), &placed.points(k, 0), q.cols())));
    }
    if (angular_) room = 0x1p20;  // its products stay in 32 bits until they have length 1
    const double scale = arithmetic_.integer() ? 0.97 * room / (reach + widest) : 1;
    for (Matrix<double>& q : matrices) kernel::scale(q.data(), scale, q.data(), q.size());
    const Index entries = matrices.size() * Rows::entries(matrices[0].rows(), matrices[0].cols(), triangular);
    rows_ = {matrices, arithmetic_.of_table(entries), triangular};
    centers.resize(placed.points.rows(), rows_.height());
    for (Index k = 0; k < centers.rows(); ++k) {
      for (Index i = 0; i < width(); ++i)
        centers(k, i) = rows_.exact(owner(k) * width() + i, &placed.points(k, 0));
    }
    // The step is 1, unless the rounded rows have outgrown the room. At 8 bits a prototype's entry is rounded
    // by up to 130, and none is larger than y can be.
    const double step =
        rows_.plan_products(placed.bounds, std::max(room - largest_size(centers), room / 2) - 130, 0);
    unit *= step / scale;
    kernel::scale(centers.data(), 1 / step, centers.data(), centers.size());
  }

  /// With few entries, rounding one of them can turn a whole boundary. So these get finer steps than z.
  void magnify() {
    most_difference = 32766;
    magnification = std::floor(most_difference / (most_value + largest_size(centers)));
    unit /= magnification;
    kernel::scale(centers.data(), magnification, centers.data(), centers.size());
  }

  /// A byte holds more of a prototype that is near 0. The median keeps a stray one from moving all others
  /// away.
  void centre_on_the_prototypes() {
    for (Index i = 0; i < width(); ++i) {
      List<double> entries(centers.rows());
      for (Index k = 0; k < centers.rows(); ++k) entries[k] = centers(k, i);
      const auto median = entries.begin() + entries.size() / 2;
      std::nth_element(entries.begin(), median, entries.end());
      origin_.values.push_back(std::round(*median));
      for (Index k = 0; k < centers.rows(); ++k) centers(k, i) -= origin_[i];
    }
  }

  bool normalise(double* y) const {
    if (!arithmetic_.integer()) {
      double square = 0;
      for (Index i = 0; i < width(); ++i)
        square = arithmetic_.rounded(square + arithmetic_.rounded(y[i] * y[i]));
      const double factor =
          square > 1e-30 ? arithmetic_.rounded(1 / arithmetic_.rounded(std::sqrt(square))) : 0;
      for (Index i = 0; i < width(); ++i) y[i] = arithmetic_.rounded(y[i] * factor);
      return factor > 0;
    }
    std::uint64_t square = 0;
    Index shift = length_shift();
    for (Index i = 0; i < width(); ++i) square += static_cast<std::uint64_t>(y[i] * y[i]);
    for (; square >> 32U != 0; square >>= 2U) ++shift;
    const double factor = fixed_decay(shifted(fixed_log2(static_cast<double>(square)), 1) + log_unit / 64);
    for (Index i = 0; i < width(); ++i) y[i] = shifted(shifted(y[i] * factor, shift) + 1, 1);
    return square > 0;
  }

  static constexpr std::string_view float_length_code = R"(
/* y is v at length 1. Gives 0 if v has none. */
static inline int @_normalise(const @_sum *v, @_value *y) {
  @_sum square = 0, factor;
  int i;
  for (i = 0; i < @_WIDTH; ++i) square += v[i] * v[i];
  factor = square > (@_sum)1e-30 ? 1 / sqrt$f(square) : 0;
  for (i = 0; i < @_WIDTH; ++i) y[i] = v[i] * factor;
  return factor > 0;
}
)";

  static constexpr std::string_view integer_length_code = R"(
/* y is v at the length 2 ^ (29 - $shift - 1/64). Gives 0 if v has none. */
static inline int @_normalise(const @_sum *v, @_value *y) {
  uint64_t square = 0;
  uint32_t factor;
  int i, shift = $shift;
  for (i = 0; i < @_WIDTH; ++i) square += (uint64_t)((int64_t)v[i] * v[i]);
  for (; square >> 32; square >>= 2) ++shift;
  factor = @_decay((@_log2((uint32_t)square) >> 1) + 0x40000);
  for (i = 0; i < @_WIDTH; ++i) y[i] = (@_value)((((int64_t)v[i] * factor >> shift) + 1) >> 1);
  return square > 0;
}
)";

  Arithmetic arithmetic_;
  bool angular_;
  Rows rows_;
  Table owners_, origin_;
};

}  // namespace lvq::detail::c_export
