#pragma once

#include <cmath>

#include "lvq/dissimilarity/concept.hpp"
#include "lvq/linalg/point_set.hpp"

namespace lvq {
namespace detail {

/// Spares p = 1 the cost of std::pow.
inline double power(double base, double exponent) {
  if (exponent == 0) return 1;
  return exponent == 1 ? base : std::pow(base, exponent);
}

}  // namespace detail

/// |a - b|_p over n entries.
template <class T>
T minkowski_length(const T* a, const T* b, Index n, double p) {
  const T largest = kernel::dispatch([&](auto cpu) { return largest_gap(cpu, a, b, n); });
  if (!detail::is_finite(p) || largest == 0) return largest;
  double sum = 0;  // relative to the largest gap, so that a large p does not overflow
  for (Index j = 0; j < n; ++j) sum += detail::power(std::abs(a[j] - b[j]) / largest, p);
  return largest * static_cast<T>(detail::power(sum, 1 / p));
}

/// d = (sum_j |x_j - w_j|^p)^(1/p), not squared. With p = infinity, the maximum norm.
template <class T>
class Minkowski : public DissimilarityBase<Minkowski<T>, T> {
  using Base = DissimilarityBase<Minkowski<T>, T>;

 public:
  struct Options {
    double p = 1;  ///< 1 and infinity are vectorised
  };

  static constexpr std::string_view name = "minkowski";
  static constexpr int degree = 1;

  explicit Minkowski(Options options = {}) : p_(options.p) {}

  void configure(const Layout& layout) {
    require(p_ >= 1, "a Minkowski norm needs p >= 1, but p is ", p_);
    Base::configure(layout);
  }

  void fields(const Archive& archive) {
    std::optional<double> p = maximum() ? std::nullopt : std::optional(p_);
    archive("p", p);
    p_ = p.value_or(infinity);
  }

  void prepare(ConstView<T> prototypes) { packed_.pack(kernel::transposed(prototypes)); }

  T distance(const T* x, const T* w, Index /*k*/, T* /*scratch*/) const {
    return minkowski_length(x, w, this->features(), p_);
  }

  void distances(const Block<T>& block) const {
    if (maximum())
      return packed_.template multiply<kernel::Fold::largest_gap>(block.samples, block.distances);
    if (p_ != 1) return Base::distances(block);
    packed_.template multiply<kernel::Fold::sum_of_gaps>(block.samples, block.distances);
    for (Index i = 0; i < block.samples.rows; ++i) {
      block.slack[i] =
          rounding_of_sum<T>(this->features()) * kernel::least(block.distances.row(i), block.distances.cols);
    }
  }

  /// dd/dx_j = sign(u_j) (|u_j| / d)^(p - 1); in the maximum norm, the largest gaps share it evenly.
  void add_gradients(const Backward<T>& backward) const {
    const Index n = this->features();
    backward.for_each_prototype(8 * n, [&](Index k, PairSpan<T> pairs) {
      thread_local List<T> slope;
      slope.resize(n);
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
  MetricShape shape() const { return {.kind = MetricShape::Kind::minkowski, .p = p_}; }

 private:
  bool maximum() const { return !detail::is_finite(p_); }

  double p_;
  kernel::Packed<T> packed_;
};

}  // namespace lvq
