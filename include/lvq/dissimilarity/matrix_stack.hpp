#pragma once

#include <optional>

#include "lvq/dissimilarity/concept.hpp"
#include "lvq/linalg/cholesky.hpp"
#include "lvq/linalg/point_set.hpp"
#include "lvq/linalg/principal_directions.hpp"

namespace lvq::detail {

/// What the quadratic dissimilarities share: `count` matrices Q of rank x features, stacked, each kept at
/// trace(Q'Q) = 1.
template <class T>
class MatrixStack {
 public:
  /// A rank that was left open is settled once, so it survives a move from the span of wide data to the
  /// features.
  void configure(Index count, std::optional<Index> asked, Index usual, Index features,
                 double regularization) {
    const Index rank = asked.value_or(rank_ > 0 ? rank_ : usual);
    require(rank >= 1 && rank <= features, "`rank` must satisfy 1 <= rank <= features, but it is ", rank,
            " with ", features, " features");
    count_ = count;
    rank_ = rank;
    features_ = features;
    regularization_ = regularization;
  }

  template <class Options>
  void fields(const Archive& archive, Options& options) {
    archive("rank", options.rank,
            {"rank", "Rows of each matrix; by default full for few features", at_least(1)});
    archive("regularization", options.regularization,
            {"regularization", "Keeps the matrices from collapsing: a in -a ln det(QQ')", at_least(0)});
    archive("start", options.start, {"directions", "Where matrices of limited rank and tangents start"});
    archive("settled_rank", rank_);
  }

  /// At full rank the principal directions span everything, so the identity stands in for them.
  void start(const MetricStart<T>& start, Directions directions) {
    Random random = start.random;
    Matrix<T> first = Matrix<T>::Identity(rank_, features_);
    if (directions == Directions::principal && rank_ < features_) {
      const Matrix<T> samples = start.samples();
      first = principal_directions(centred_on(samples, mean_row(samples).data()), rank_, random);
    }
    values_.resize(count_ * rank_, features_);
    for (Index m = 0; m < count_; ++m) {
      if (directions == Directions::random) first = random_orthonormal<T>(rank_, features_, random);
      kernel::scale(&values_(m * rank_, 0), 1 / std::sqrt(static_cast<T>(rank_)), first.data(), first.size());
    }
  }

  Parameter<T> parameter(bool per_prototype) {
    return {.name = "matrices",
            .value = &values_,
            .rows = count_ * rank_,
            .cols = features_,
            .entry_step = 4 / std::sqrt(static_cast<double>(rank_ * features_)),
            .stiffness = static_cast<double>(rank_),
            .unit_block = rank_,
            .per_prototype = per_prototype};
  }

  /// |Q_m (x - w)|^2
  T distance(const T* x, const T* w, Index m, T* scratch) const {
    kernel::difference(scratch, T{1}, x, w, features_);
    T sum = 0;
    for (Index j = 0; j < rank_; ++j) {
      const T coordinate = kernel::dot((*this)[m].row(j), scratch, features_);
      sum += coordinate * coordinate;
    }
    return sum;
  }

  /// -a ln det(Q Q') for each matrix, with gradient -2a (Q Q')^-1 Q.
  double penalty(View<T> gradient) const {
    if (regularization_ == 0) return 0;
    List<double> terms(count_, 0.0);
    parallel_each(count_, rank_ * rank_ * features_, [&](Index m) {
      Matrix<double> q = (*this)[m].copy().template cast<double>();
      Matrix<double> gram(rank_, rank_);
      for (Index i = 0; i < rank_; ++i) {
        for (Index j = 0; j <= i; ++j) gram(i, j) = gram(j, i) = kernel::dot(&q(i, 0), &q(j, 0), features_);
        gram(i, i) += 1e-12;  // keeps a collapsed matrix finite
      }
      require<DivergenceError>(factor_cholesky(gram),
                               "training diverged: a regularised matrix is singular; lower `learning_rate`");
      for (Index j = 0; j < rank_; ++j) terms[m] -= 2 * regularization_ * std::log(gram(j, j));
      if (gradient.empty()) return;
      solve_cholesky(gram, q);
      for (Index i = 0; i < q.size(); ++i)
        gradient.row(m * rank_)[i] -= static_cast<T>(2 * regularization_ * q.data()[i]);
    });
    return std::accumulate(terms.begin(), terms.end(), 0.0);
  }

  Index rank() const { return rank_; }
  Index count() const { return count_; }
  ConstView<T> operator[](Index m) const { return ConstView<T>(values_).middle_rows(m * rank_, rank_); }
  const Matrix<T>& values() const { return values_; }
  Matrix<T>& values() { return values_; }

  void finish(ConstView<T> prototypes) {
    longest_ = longest_row(prototypes);
    size_ = longest_row(ConstView<T>(values_).reshaped(rank_ * features_));
    rounding_ = rounding_bound<T>(kernel::roundings_in_sum<T>(features_) + 4) * size_;
  }

  /// How far the computed Qx may be off: coordinate j by a sum's rounding_bound() times |q_j| |x|, so all by
  /// that with |Q|.
  T drift(T length) const { return rounding_ * length + underflow_bound<T>; }

  /// If Qx - Qw is off by e, its squared length d is off by e (e + 2 sqrt(d)), and by its own sum's rounding.
  void bound_rounding(const Block<T>& block) const {
    for (Index i = 0; i < block.samples.rows; ++i) {
      const T off = drift(std::sqrt(kernel::squared_norm(block.samples.row(i), features_)) + longest_);
      const T most = kernel::largest(block.distances.row(i), block.distances.cols) + block.slack[i];
      block.slack[i] +=
          off * (off + 2 * std::sqrt(most)) + rounding_bound<T>(rank_ + 4) * most + underflow_bound<T>;
    }
  }

  /// After products whose factors were each off by the share `error`. If every root of a distance is off by e
  /// at most, the nearest prototype's lies within 2 e of the least, and so its square within 4 e (root + e).
  void bound_rough_screen(const Block<T>& block, T error) const {
    constexpr T tiny = kernel::Words::least_length;
    for (Index i = 0; i < block.samples.rows; ++i) {
      const T length = std::sqrt(kernel::squared_norm(block.samples.row(i), features_)) + tiny;
      const T root = std::sqrt(kernel::least(block.distances.row(i), block.distances.cols));
      const T rough =
          drift(length + longest_) + error * (2 + error) * length * (size_ + tiny * static_cast<T>(rank_));
      const T off = rough + 2 * rounding_bound<T>(rank_ + 4) * (root + rough);
      block.slack[i] = 2 * off * (root + off) + underflow_bound<T>;
    }
  }

 private:
  Matrix<T> values_;
  Index count_ = 0, rank_ = 0, features_ = 0;
  double regularization_ = 0;
  T longest_ = 0, size_ = 0, rounding_ = 0;  // of the prototypes; |Q|
};

}  // namespace lvq::detail
