#pragma once

#include <optional>

#include "lvq/dissimilarity/concept.hpp"
#include "lvq/linalg/cholesky.hpp"
#include "lvq/linalg/principal_directions.hpp"

namespace lvq {

/// The largest Euclidean length among the rows.
template <class T>
T longest_row(ConstView<T> rows) {
  T square = 0;
  for (Index i = 0; i < rows.rows; ++i)
    square = std::max(square, kernel::squared_norm(rows.row(i), rows.cols));
  return std::sqrt(square);
}

/// What the quadratic dissimilarities share: `count` matrices Q of rank x features, stacked, each kept at
/// trace(Q'Q) = 1.
template <class T>
class MatrixStack {
 public:
  void configure(Index count, Index rank, Index features, double regularization) {
    require(rank >= 1 && rank <= features, "rank must satisfy 1 <= rank <= features, but it is ", rank,
            " with ", features, " features");
    require(regularization >= 0 && detail::is_finite(regularization), "regularization must be >= 0, but is ",
            regularization);
    count_ = count;
    rank_ = rank;
    features_ = features;
    regularization_ = regularization;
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
    detail::parallel_each(count_, rank_ * rank_ * features_, [&](Index m) {
      Matrix<double> q = (*this)[m].copy().template cast<double>();
      Matrix<double> gram(rank_, rank_);
      for (Index i = 0; i < rank_; ++i) {
        for (Index j = 0; j <= i; ++j) gram(i, j) = gram(j, i) = kernel::dot(&q(i, 0), &q(j, 0), features_);
        gram(i, i) += 1e-12;  // keeps a collapsed matrix finite
      }
      require(factor_cholesky(gram),
              "training diverged: a regularised matrix is singular; lower the learning rate");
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

  MetricShape shape(const List<Index>& owner) const {
    return {
        .kind = MetricShape::Kind::quadratic, .matrices = unstack(values_, count_, rank_), .owner = owner};
  }

 private:
  Matrix<T> values_;
  Index count_ = 0, rank_ = 0, features_ = 0;
  double regularization_ = 0;
};

}  // namespace lvq
