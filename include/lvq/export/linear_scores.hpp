#pragma once

// The folded form of one matrix with equal class weights. |Q x|^2 is the same for all prototypes, so the
// nearest one has the least |Q w|^2 - 2 (Q'Q w) . x: one dot product each, and no matrix.

#include "lvq/export/projection.hpp"

namespace lvq::detail::c_export {

class LinearScores {
 public:
  /// At 8 bits it must be the smaller form too, with a row's bias and shift.
  static bool pays(const MetricShape& shape, Index prototypes, const Arithmetic& arithmetic) {
    if (shape.matrices.size() != 1 || shape.angular || shape.has_sets() || shape.p != 2) return false;
    const Index features = shape.matrices[0].cols(), rank = std::min(shape.matrices[0].rows(), features);
    return prototypes * (features + (arithmetic.precision == Precision::int8 ? 4 : 0)) <=
           Rows::entries(rank, features, true) + prototypes * rank;
  }

  LinearScores(const Matrix<double>& q, const Placed& placed, const Arithmetic& arithmetic)
      : arithmetic_(arithmetic.of_table(placed.points.size())) {
    const Index count = placed.points.rows(), n = q.cols();
    Matrix<double> slopes = Matrix<double>::Zero(count, n);
    List<double> own(count, 0.0), mean(n, 0.0);  // each prototype's score at itself, and the mean slope
    for (Index k = 0; k < count; ++k) {
      for (Index i = 0; i < q.rows(); ++i) {
        const double y = kernel::dot(&q(i, 0), &placed.points(k, 0), n);
        own[k] -= y * y;
        kernel::add_scaled(&slopes(k, 0), 2 * y, &q(i, 0), n);
      }
      kernel::add_scaled(mean.data(), 1 / static_cast<double>(count), &slopes(k, 0), n);
    }
    // What all scores share decides nothing, and would take up the weights' bits.
    for (Index k = 0; k < count; ++k) {
      kernel::add_scaled(&slopes(k, 0), -1.0, mean.data(), n);
      own[k] += kernel::dot(mean.data(), &placed.points(k, 0), n);
    }
    const double scale =
        arithmetic.integer() ? 0.999 * arithmetic_.most_weight() / std::max(largest_size(slopes), 1e-300) : 1;
    kernel::scale(slopes.data(), scale, slopes.data(), slopes.size());
    rows_ = {{slopes}, arithmetic_};
    // Two biases differ by two slopes' products with a point between the prototypes, so a score fits.
    const double step = rows_.plan_products(placed.bounds, 0x1p28);
    for (Index k = 0; k < count; ++k) own[k] = (own[k] * scale + rows_.exact(k, &placed.points(k, 0))) / step;
    for (Index k = count - 1; k >= 0; --k) own[k] -= own[0];
    biases_ = {std::move(own), arithmetic};
  }

  /// The first prototype with the least score.
  Index winner(const double* z) const {
    List<double> scores(rows_.size());
    for (Index k = 0; k < scores.size(); ++k)
      scores[k] = arithmetic_.rounded(biases_[k] - rows_.product(k, z));
    return std::min_element(scores.begin(), scores.end()) - scores.begin();
  }

  /// Defines PREFIX_decide, which needs PREFIX_first(c).
  void write(CText& out) const {
    out.code("\n/* The metric and the prototypes, folded into a score for each that is linear in z. */\n");
    out.table("bias", "@_sum", biases_);
    rows_.write(out, "slope");
    out.code(R"(static inline int @_decide(@_work *work, int *prototype) {
  @_sum best = 0;
  int k, c = 0;
  for (k = 0; k < @_PROTOTYPES; ++k) {
    const @_sum score = @_bias(k) - @_slope(work->z, 0, k);
    if (k == 0 || score < best) {
      best = score;
      *prototype = k;
    }
  }
  while (*prototype >= @_first(c + 1)) ++c;
  return c;
}
)");
  }

 private:
  Arithmetic arithmetic_;
  Rows rows_;
  Table biases_;
};

}  // namespace lvq::detail::c_export
