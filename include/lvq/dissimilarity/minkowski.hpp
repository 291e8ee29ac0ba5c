#pragma once

// d = (sum_j |x_j - w_j|^p)^(1/p), not squared. With p = infinity it is the maximum norm, in which the
// hypothesis margin is a certificate.

#include <cmath>

#include "lvq/dissimilarity/concept.hpp"
#include "lvq/linalg/minkowski_length.hpp"
#include "lvq/linalg/point_set.hpp"

namespace lvq {

template <class T>
class Minkowski : public DissimilarityBase<Minkowski<T>, T> {
  using Base = DissimilarityBase<Minkowski<T>, T>;

 public:
  struct Options {
    double p = 1;  ///< 1 and infinity are vectorised
  };

  static constexpr std::string_view name = "minkowski";
  static constexpr int degree = 1;
  static constexpr bool bounds_rounding = true;

  explicit Minkowski(Options options = {}) : p_(options.p) {}

  void fields(const Archive& archive) {
    std::optional<double> p = archive.saves() && maximum() ? std::nullopt : std::optional(p_);
    archive("p", p,
            {"minkowski", "Compares in this p-norm; inf is the maximum norm", at_least(1).or_infinity()});
    p_ = p.value_or(infinity);
  }

  void prepare(ConstView<T> prototypes) { packed_.pack(kernel::transposed(prototypes)); }

  T distance(const T* x, const T* w, Index /*k*/, T* /*scratch*/) const {
    return detail::minkowski_length(x, w, this->features(), p_);
  }

  void distances(const Block<T>& block) const {
    if (maximum())
      return packed_.template multiply<kernel::Fold::largest_gap>(block.samples, block.distances);
    if (p_ != 1) return Base::distances(block);
    packed_.template multiply<kernel::Fold::sum_of_gaps>(block.samples, block.distances);
  }

  /// Nothing cancels: a gap is rounded once, and a sum of n positive terms n times more.
  void bound_rounding(const Block<T>& block) const {
    const T rounding = detail::rounding_bound<T>(maximum() ? 4 : this->features() + 8);
    for (Index i = 0; i < block.samples.rows; ++i)
      block.slack[i] = rounding * kernel::largest(block.distances.row(i), block.distances.cols) +
                       detail::underflow_bound<T>;
  }

  /// dd/dx_j = sign(u_j) (|u_j| / d)^(p - 1); in the maximum norm, the largest gaps share it evenly.
  void add_gradients(const Backward<T>& backward) const {
    const Index n = this->features();
    backward.for_each_prototype(8 * n, [&](Index k, PairSpan<T> pairs) {
      List<T> slope(n);
      for (const Pair<T>& pair : pairs) {
        const T *x = backward.samples.row(pair.sample), *w = backward.prototypes.row(k);
        const T d = distance(x, w, k, nullptr);
        if (d == 0) continue;
        T shares = maximum() ? 0 : 1;
        for (Index j = 0; j < n; ++j) {
          const T u = x[j] - w[j];
          if (maximum()) {
            slope[j] = std::abs(u) < d ? 0 : std::copysign(T{1}, u);
            shares += std::abs(slope[j]);
          } else {
            slope[j] = u == 0 ? 0 : std::copysign(static_cast<T>(detail::power(std::abs(u) / d, p_ - 1)), u);
          }
        }
        add_pull(backward, pair, pair.weight / shares, slope.data());
      }
    });
  }

  Options options() const { return {p_}; }
  MetricShape shape() const { return {.p = p_}; }

 private:
  bool maximum() const { return !detail::is_finite(p_); }

  double p_;
  kernel::Packed<T> packed_;
};

}  // namespace lvq
