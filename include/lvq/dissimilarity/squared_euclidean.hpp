#pragma once

// d = |x - w|^2: the dissimilarity of GLVQ, Sato and Yamada 1995.

#include "lvq/dissimilarity/concept.hpp"
#include "lvq/linalg/bounded_search.hpp"

namespace lvq {

template <class T>
class SquaredEuclidean : public DissimilarityBase<SquaredEuclidean<T>, T> {
 public:
  struct Options {};

  static constexpr std::string_view name = "squared-euclidean";
  static constexpr bool quadratic_form = true;
  static constexpr bool smooth = true;
  static constexpr bool rotates = true;
  static constexpr bool bounds_rounding = true;

  explicit SquaredEuclidean(Options /*options*/ = {}) {}

  void prepare(ConstView<T> prototypes) { points_.assign(prototypes); }
  void finish(ConstView<T> prototypes) {
    points_.finish(prototypes);
    search_.assign(prototypes);
  }

  T distance(const T* x, const T* w, Index /*k*/, T* /*scratch*/) const {
    return kernel::squared_distance(x, w, this->features());
  }
  void distances(const Block<T>& block) const {
    points_.distances(block.samples, block.prototypes, block.distances, block.slack);
  }
  bool screen(const Block<T>& block) const {
    if (search_.distances(block.samples, block.prototypes, block.distances, block.slack)) return true;
    if (points_.can_be_rough())
      points_.distances(block.samples, block.prototypes, block.distances, block.slack, true);
    return points_.can_be_rough();
  }

  static void add_gradients(const Backward<T>& backward) {
    backward.for_each_part(
        backward.runs(), backward.samples.cols, true, [&](PairSpan<T> run, Index first, Index count) {
          const kernel::Pulls<T> pulls = detail::pulls_of(backward, run[0].prototype);
          kernel::dispatch(
              [&](auto cpu) { add_pulls(cpu, std::false_type{}, pulls, run, first, first + count); });
        });
  }

  MetricShape shape() const { return {}; }

 private:
  detail::PointSet<T> points_;
  detail::BoundedSearch<T> search_;
};

}  // namespace lvq
