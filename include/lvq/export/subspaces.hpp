#pragma once

// Steps 2 and 3 of a MetricShape in an exported header: u becomes u - B' clamp(B u).
//
// The residual is formed entry by entry. The shorter |u|^2 - |B u|^2 would leave little but the rounding of B
// for a sample near the subspace.

#include "lvq/dissimilarity/shape.hpp"
#include "lvq/export/rows.hpp"

namespace lvq::detail::c_export {

class Subspaces {
 public:
  /// `unit` is that of a step of u.
  Subspaces(const MetricShape& shape, double unit, const Arithmetic& arithmetic)
      : arithmetic_(arithmetic),
        bases_(shape.bases, arithmetic.of_table(shape.bases.size() * shape.bases[0].size())),
        width_(shape.bases[0].cols()) {
    if (arithmetic.integer()) choose_shifts();
    List<double> bounds = entries_of(shape.bounds);
    for (Index row = 0; row < bounds.size(); ++row)
      bounds[row] = std::min(bounds[row] / unit * theta_scale(row), arithmetic.integer() ? 0x1p30 : 1e30);
    bounds_ = {std::move(bounds), arithmetic};
  }

  Index tangents() const { return bases_.height(); }

  /// Replaces u by prototype k's residual. `theta` holds tangents() entries.
  void remove(Index k, double* u, double* theta) const {
    const Index first = k * tangents();
    for (Index t = 0; t < tangents(); ++t) {
      theta[t] = bases_.product(first + t, u);
      if (bounds_.size() > 0) theta[t] = std::clamp(theta[t], -bounds_[first + t], bounds_[first + t]);
    }
    const double factor = power_of_two(-shift_);
    for (Index i = 0; i < width_; ++i) {
      double sum = 0;
      if (arithmetic_.integer()) {
        for (Index t = 0; t < tangents(); ++t) sum += theta[t] * bases_.weight(first + t, i);
        u[i] = std::clamp(u[i] - std::floor(sum * factor + 0.5), -2 * most_value, 2 * most_value);
        continue;
      }
      for (Index t = 0; t < tangents(); ++t)
        sum = arithmetic_.rounded(sum + arithmetic_.rounded(theta[t] * bases_.weight(first + t, i)));
      u[i] = arithmetic_.rounded(u[i] - sum);
    }
  }

  /// Defines PREFIX_coordinates(u, k, theta) and PREFIX_residual(u, k, theta, i).
  void write(CText& out) const {
    const CText::Array array = bases_.write(out, "basis");
    if (bounds_.size() > 0) out.table("bound", "@_sum", bounds_);
    out.code(R"(
/* Where u's nearest point lies in prototype k's subspace. */
static inline void @_coordinates(const @_value *u, int k, @_sum *theta) {
  int t;
  for (t = 0; t < $tangents; ++t) {
    theta[t] = @_basis(u, k, t);
?bounds     if (theta[t] > @_bound(k * $tangents + t)) theta[t] = @_bound(k * $tangents + t);
?bounds     if (theta[t] < -@_bound(k * $tangents + t)) theta[t] = -@_bound(k * $tangents + t);
  }
}

/* Entry i of u less that point. */
static inline @_sum @_residual(const @_value *u, int k, const @_sum *theta, int i) {
  const $type *const w = @_basis_weights + k * $tangents * @_WIDTH + i;
  @_sum sum = $half;
  int t;
  for (t = 0; t < $tangents; ++t) sum += theta[t] * (@_sum)$read(w + t * @_WIDTH);
?!int   return u[i] - sum;
?int   sum = u[i] - (sum >> $shift);
?int   return sum < -16382 ? -16382 : sum > 16382 ? 16382 : sum;
}
)",
             {{"tangents", tangents()},
              {"bounds", bounds_.size()},
              {"type", array.type},
              {"read", array.read},
              {"shift", shift_},
              {"half", shift_ > 0 ? Index{1} << (shift_ - 1) : 0}});
  }

 private:
  /// A coordinate is kept times this, which also takes its row's power of two off the weights.
  double theta_scale(Index row) const { return power_of_two(shift_ - bases_.exponent(row)); }

  /// As many bits after the point as the sum over the tangents has room for.
  void choose_shifts() {
    const List<double> bounds(width_, 2 * most_value);
    const Index least = bases_.plan_sums(bounds);
    List<double> reach;
    shift_ = 16;
    for (Index row = 0; row < bases_.size(); ++row) {
      shift_ = std::min(shift_, 2 * bases_.exponent(row) - least);
      reach.push_back(bases_.reach(row, bounds));
    }
    while (shift_ >= 1 && largest_sum(reach) >= 0x1p31 - 0x1p17) --shift_;
    require(shift_ >= 1, "the subspaces are too large for 32 bits; use `precision` float");
    List<Index> shifts;
    for (Index row = 0; row < bases_.size(); ++row) shifts.push_back(2 * bases_.exponent(row) - shift_);
    bases_.set_shifts(shifts);
  }

  double largest_sum(const List<double>& reach) const {
    double largest = 0;
    for (Index first = 0; first < bases_.size(); first += tangents()) {
      List<double> sums(width_, 0.0);
      for (Index row = first; row < first + tangents(); ++row) {
        const double theta = reach[row] * theta_scale(row) + bases_.slack();
        for (Index i = 0; i < width_; ++i) sums[i] += theta * std::abs(bases_.weight(row, i));
      }
      largest = std::max(largest, largest_size(sums.data(), width_));
    }
    return largest;
  }

  Arithmetic arithmetic_;
  Rows bases_;
  Index width_, shift_ = 0;
  Table bounds_;
};

}  // namespace lvq::detail::c_export
