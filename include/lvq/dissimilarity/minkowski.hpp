#pragma once

// d = (sum_j |x_j - w_j|^p)^(1/p), not squared. With p = infinity it is the maximum norm, in which the
// hypothesis margin is a certificate. A step then moves only one entry of a prototype, so training may take
// the soft maximum s ln sum_j exp(|x_j - w_j| / s) in its place, for each class's nearest prototype.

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
    double p = 1;                         ///< 1 and infinity are vectorised
    std::optional<double> softness = {};  ///< s, in scaled units; 0.2 suits images
  };

  static constexpr std::string_view name = "minkowski";
  static constexpr int degree = 1;
  static constexpr bool bounds_rounding = true;

  explicit Minkowski(Options options = {}) : p_(options.p), softness_(options.softness) {}

  void configure(const Layout& layout) {
    Base::configure(layout);
    require(!softness_ || maximum(), "`softness` is for the maximum norm");
    classes_ = layout.classes;
  }

  void fields(const Archive& archive) {
    std::optional<double> p = archive.saves() && maximum() ? std::nullopt : std::optional(p_);
    archive("p", p,
            {"minkowski", "Compares in this p-norm; inf is the maximum norm", at_least(1).or_infinity()});
    p_ = p.value_or(infinity);
    archive("softness", softness_,
            {"softness", "In the maximum norm, trains on a soft maximum of this width, in spreads",
             at_least(1e-4).at_most(100)});
  }

  void prepare(ConstView<T> prototypes) {
    packed_.pack(kernel::transposed(prototypes));
    soft_ = static_cast<T>(softness_.value_or(0));
  }
  void finish(ConstView<T> /*prototypes*/) { soft_ = 0; }

  T distance(const T* x, const T* w, Index /*k*/, T* /*scratch*/) const {
    return detail::minkowski_length(x, w, this->features(), p_);
  }

  void distances(const Block<T>& block) const {
    if (p_ == 1) return packed_.template multiply<kernel::Fold::sum_of_gaps>(block.samples, block.distances);
    if (!maximum()) return Base::distances(block);
    packed_.template multiply<kernel::Fold::largest_gap>(block.samples, block.distances);
    if (soft_ > 0)
      detail::parallel_each(block.samples.rows, 32 * this->features(), [&](Index i) { soften(block, i); });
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
        if (soft_ > 0)
          add_pull(backward, pair, pair.weight / soft_terms(x, w, d, slope.data()), slope.data());
        if (soft_ > 0 || d == 0) continue;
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

  Options options() const { return {p_, softness_}; }
  MetricShape shape() const { return {.p = p_}; }

 private:
  bool maximum() const { return !detail::is_finite(p_); }

  T soft_terms(const T* x, const T* w, T largest, T* terms) const {
    return kernel::dispatch(
        [&](auto cpu) { return soft_gaps(cpu, terms, x, w, largest, soft_, this->features()); });
  }

  /// A soft maximum exceeds the hard one by s ln n at most. The other prototypes get that on top, and so stay
  /// behind.
  void soften(const Block<T>& block, Index i) const {
    T* const row = block.distances.row(i);
    detail::Buffer<T> terms(1, this->features());
    const T most = soft_ * std::log(static_cast<T>(this->features() + 1));
    for (Index first = 0, end = 0; first < classes_.size(); first = end) {
      end = std::upper_bound(classes_.begin(), classes_.end(), classes_[first]) - classes_.begin();
      const Index nearest = first + kernel::argmin(row + first, end - first);
      const T hard = row[nearest];
      for (Index k = first; k < end; ++k) row[k] += most;
      row[nearest] = hard + soft_ * std::log(soft_terms(block.samples.row(i), block.prototypes.row(nearest),
                                                        hard, terms.data()));
    }
  }

  double p_;
  std::optional<double> softness_;
  T soft_ = 0;  // that, until training is over
  List<Index> classes_;
  kernel::Packed<T> packed_;
};

}  // namespace lvq
