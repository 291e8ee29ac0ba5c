#pragma once

// d = sum_j r_j (x_j - w_j)^2, with learned relevances r that are non-negative and sum to 1: the
// dissimilarity of GRLVQ, Hammer and Villmann 2002.

#include "lvq/dissimilarity/concept.hpp"
#include "lvq/linalg/point_set.hpp"

namespace lvq {

template <class T>
class Diagonal : public DissimilarityBase<Diagonal<T>, T> {
 public:
  struct Options {};

  static constexpr std::string_view name = "diagonal";
  static constexpr bool learns_scales = true;
  static constexpr bool quadratic_form = true;
  static constexpr bool settles_quickly = true;
  static constexpr bool bounds_rounding = true;

  explicit Diagonal(Options /*options*/ = {}) {}

  void start(const MetricStart<T>& /*start*/) { reset(); }

  void add_parameters(Parameters<T>& parameters) {
    const auto n = static_cast<double>(this->features());
    parameters.push_back({.name = "relevances",
                          .value = &relevances_,
                          .rows = 1,
                          .cols = this->features(),
                          .entry_step = 0.5 / n,
                          .gradient_step = 0.1 / n,
                          .stiffness = n * n / 4});
  }

  void prepare(ConstView<T> prototypes) {
    roots_ = relevances_.cwiseSqrt();
    const View<T> weighted = weighted_.shape(prototypes.rows, prototypes.cols);
    encode(prototypes, weighted);
    points_.assign(weighted);
  }

  void finish(ConstView<T> /*prototypes*/) { points_.finish(weighted_.view()); }

  /// The weighted sample, unless a block of those would not stay in the cache.
  Index code_size() const { return this->features() <= 8192 ? this->features() : 0; }
  void encode(ConstView<T> samples, View<T> codes) const {
    detail::parallel_each(samples.rows, codes.cols, [&](Index i) {
      kernel::multiply_entries(codes.row(i), samples.row(i), roots_.data(), codes.cols);
    });
  }

  T distance(const T* x, const T* w, Index /*k*/, T* scratch) const {
    const Index n = this->features();
    kernel::difference(scratch, T{1}, x, w, n);
    kernel::multiply_entries(scratch, scratch, scratch, n);
    return kernel::dot(scratch, relevances_.data(), n);
  }

  void distances(const Block<T>& block) const {
    if (code_size() > 0)
      return points_.distances(block.codes, weighted_.view(), block.distances, block.slack);
    const Index together = kernel::narrow(block.distances.cols, this->features()) ? 4 : 30;
    detail::parallel_for(block.samples.rows, together, [&](Index begin, Index end) {
      detail::Buffer<T> rows(end - begin, this->features());
      encode(block.samples.middle_rows(begin, end - begin), rows.view());
      points_.distances(rows.view(), weighted_.view(), block.distances.middle_rows(begin, end - begin),
                        block.slack + begin);
    });
  }

  void add_gradients(const Backward<T>& backward) const {
    const List<PairSpan<T>> runs = backward.runs();
    const View<T> by_relevances = backward.metric_gradient[0];
    // All prototypes add to the relevances, so threads share out the features.
    const Index grain = 64 * detail::grain_for(32 * std::ssize(backward.pairs));
    detail::parallel_for(this->features(), grain, [&](Index begin, Index end) {
      for (const PairSpan<T> run : runs) {
        kernel::Pulls<T> pulls = detail::pulls_of(backward, run[0].prototype);
        pulls.relevances = relevances_.data();
        pulls.by_relevances = by_relevances.empty() ? nullptr : by_relevances.data;
        kernel::dispatch([&](auto cpu) { add_pulls(cpu, std::true_type{}, pulls, run, begin, end); });
      }
    });
  }

  void project() {
    relevances_ = relevances_.cwiseMax(T{0});
    const T sum = relevances_.sum();
    if (sum == 0) return reset();
    relevances_ /= sum;
  }

  /// One row, for the scaled features.
  const Matrix<T>& relevances() const { return relevances_; }
  MetricShape shape() const { return {.relevances = relevances_.template cast<double>()}; }

 private:
  void reset() { relevances_.setConstant(1, this->features(), 1 / static_cast<T>(this->features())); }

  Matrix<T> relevances_;
  Matrix<T> roots_;
  detail::Buffer<T> weighted_;
  detail::PointSet<T> points_;
};

}  // namespace lvq
