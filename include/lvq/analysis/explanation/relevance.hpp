#pragma once

// The learned metric of GRLVQ, GMLVQ and local GMLVQ as a matrix of features x features, which takes that
// much memory. It shows the metric, and not what decides: for a ranking, see column_relevances(). These throw
// OptionError for a model that learns no such matrix.

#include "lvq/analysis/cross_validation.hpp"
#include "lvq/analysis/explanation/cell_text.hpp"
#include "lvq/analysis/geometry.hpp"
#include "lvq/linalg/principal_directions.hpp"
#include "lvq/linalg/row_span.hpp"
#include "lvq/linalg/symmetric_eigen.hpp"

namespace lvq {

/// A relevance matrix L, with d = u'Lu for a difference u of scaled features, so that units do not rank them.
struct Relevance {
  std::vector<std::string> features;  ///< their names, or their numbers from 1
  Matrix<double> matrix;  ///< scaled to trace 1; empty beyond 4,096 features, as are GRLVQ's `eigen` pairs
  std::vector<double> diagonal;
  /// As many pairs as the rank allows. No value is negative, and a vector beyond the true rank may be zero.
  EigenPairs eigen;
  double trace = 1;  ///< before that scaling
};

namespace detail {

inline constexpr Index widest_matrix = 4096;

/// Orthonormal rows that span the directions in which the centred, scaled samples do not vary.
template <class T>
Matrix<double> null_space(const Model<T>& model, const Samples<T>& x) {
  const Index n = model.input().features();
  // Differences from one sample span what differences from the mean do.
  const Matrix<double> origin = features_of(model, x[0]);
  Matrix<double> scatter = Matrix<double>::Zero(n, n);
  for (Index first = 0; first < x.size(); first += 512) {
    const Matrix<double> u =
        centred_on(features_of(model, x.slice(first, std::min<Index>(512, x.size() - first))), origin.data());
    kernel::multiply_add<double>(kernel::transposed(u), u, scatter);
  }
  const EigenPairs eigen = symmetric_eigen(scatter);
  // What the rounding of the samples and of the decomposition alone would leave.
  const double offset = model.input().center().cwiseQuotient(model.input().scale()).cwiseAbs().maxCoeff();
  const double noise =
      std::pow(std::numeric_limits<T>::epsilon() * (4 + offset), 2) * static_cast<double>(x.size()) +
      1e-14 * eigen.values(0);
  return eigen.vectors.bottomRows((eigen.values.array() <= noise).count());
}

/// Each Q with L = Q'Q.
inline List<Matrix<double>> relevance_factors(const MetricShape& metric) {
  require(metric.has_map(), "only GRLVQ, GMLVQ and local GMLVQ learn relevances");
  if (metric.matrices.empty()) return {Matrix<double>(metric.relevances.cwiseSqrt().asDiagonal())};
  List<Matrix<double>> factors = metric.matrices;
  for (Matrix<double>& q : factors) {
    if (metric.relevances.size() > 0) q *= metric.relevances.cwiseSqrt().asDiagonal();
  }
  return factors;
}

inline Relevance relevance_of(const Matrix<double>& q, std::vector<std::string> names) {
  Relevance r = {std::move(names), {}, {}, {}, std::max(q.squaredNorm(), 1e-300)};
  if (q.cols() <= widest_matrix || q.rows() >= q.cols())
    r.matrix = kernel::product<double>(kernel::transposed(q), q) / r.trace;
  const RowVector<double> squares = q.colwise().squaredNorm() / r.trace;
  r.diagonal = {squares.begin(), squares.end()};
  if (q.rows() < q.cols()) {  // through the small Gram matrix
    r.eigen = symmetric_eigen(kernel::product<double>(q, kernel::transposed(q)));
    r.eigen.values /= r.trace;
    r.eigen.vectors = kernel::product<double>(r.eigen.vectors, q);
  } else {
    r.eigen = symmetric_eigen(r.matrix);
  }
  r.eigen.values = r.eigen.values.cwiseMax(0.0);
  for (auto vector : r.eigen.vectors.rowwise()) {
    vector.normalize();
    if (vector.maxCoeff() < -vector.minCoeff()) vector *= -1;
  }
  return r;
}

/// A GRLVQ that is too wide for a matrix.
inline bool is_wide_diagonal(const MetricShape& shape) {
  return shape.matrices.empty() && shape.relevances.size() > widest_matrix;
}

inline Relevance diagonal_relevance(const RowVector<double>& weights, std::vector<std::string> names) {
  const double trace = std::max(weights.sum(), 1e-300);
  const RowVector<double> shares = weights / trace;
  return {std::move(names), {}, {shares.begin(), shares.end()}, {}, trace};
}

}  // namespace detail

/// The relevances as they were trained: one entry for GRLVQ and GMLVQ, and for local GMLVQ one for each
/// prototype or class. Directions in which the data never vary hold arbitrary values; prefer relevances().
template <class T>
List<Relevance> raw_relevances(const Model<T>& model) {
  const detail::Geometry geometry = detail::geometry_of(model, "relevances");
  if (detail::is_wide_diagonal(geometry.shape()))
    return {detail::diagonal_relevance(geometry.shape().relevances, detail::names_of_features(model))};
  List<Relevance> all;
  for (const Matrix<double>& q : detail::relevance_factors(geometry.shape())) {
    all.push_back(detail::relevance_of(q, detail::names_of_features(model)));
  }
  return all;
}

/// The same, corrected for the null space of the training samples x: Q becomes QP, where P projects onto
/// their span. A constant column then has no relevance, and duplicated columns share theirs evenly.
template <class T>
List<Relevance> relevances(const Model<T>& model, const std::type_identity_t<Samples<T>>& x) {
  const detail::Geometry geometry = detail::geometry_of(model, "relevances");
  require(x.size() >= 2, "the null-space correction needs at least 2 samples");
  // Few rows have a span that is smaller than their null space.
  const bool few = x.size() < model.input().features(), diagonal = detail::is_wide_diagonal(geometry.shape());
  Matrix<double> basis = few || diagonal ? detail::features_of(model, x) : detail::null_space(model, x);
  if (few || diagonal) basis = centred_on(basis, basis.data());
  if (diagonal) {
    const RowVector<double> varies = (basis.colwise().squaredNorm().array() > 0).template cast<double>();
    return {detail::diagonal_relevance(geometry.shape().relevances.cwiseProduct(varies),
                                       detail::names_of_features(model))};
  }
  if (few) basis = detail::RowSpan(std::move(basis)).basis();
  List<Matrix<double>> factors = detail::relevance_factors(geometry.shape());
  List<Relevance> all(factors.size());
  detail::parallel_for(factors.size(), 1, [&](Index m, Index /*end*/) {
    Matrix<double>& q = factors[m];
    const Matrix<double> along =
        kernel::product<double>(kernel::product<double>(q, kernel::transposed(basis)), basis);
    q = few ? along : Matrix<double>(q - along);
    all[m] = detail::relevance_of(q, detail::names_of_features(model));
  });
  return all;
}

/// The discriminative projection: coordinates along the leading eigenvectors, each times the root of its
/// value. At full rank, the default, squared Euclidean distances there are the model's: for all points with
/// raw_relevances(), and among the training samples with relevances().
template <class T>
Matrix<double> transform(const Model<T>& model, const Relevance& relevance,
                         const std::type_identity_t<Samples<T>>& x, std::optional<Index> dimensions = {}) {
  const Index rank = relevance.eigen.values.size(), count = dimensions.value_or(rank);
  require(count >= 1 && count <= rank, "dimensions must satisfy 1 <= dimensions <= ", rank, ", but is ",
          count);
  require(std::ssize(relevance.diagonal) == model.input().features(),
          "the relevances belong to another model");
  const RowVector<double> lengths =
      (relevance.eigen.values.head(count) * relevance.trace).cwiseSqrt() * model.input().unit();
  const Matrix<double> map = lengths.asDiagonal() * relevance.eigen.vectors.topRows(count);
  return kernel::product<double>(detail::features_of(model, x), kernel::transposed(map));
}

/// With the first raw relevance matrix, the only one of GRLVQ and GMLVQ.
template <class T>
Matrix<double> transform(const Model<T>& model, const std::type_identity_t<Samples<T>>& x,
                         std::optional<Index> dimensions = {}) {
  const List<Relevance> all = raw_relevances(model);
  require(all.size() == 1, "a local model has several projections: pass one of its relevances");
  return transform(model, all[0], x, dimensions);
}

/// Each feature's corrected relevance, averaged over a local model's matrices.
inline std::vector<double> mean_diagonal(const List<Relevance>& all) {
  std::vector<double> mean(all[0].diagonal.size(), 0.0);
  for (const Relevance& r : all)
    kernel::add_scaled(mean.data(), 1 / static_cast<double>(all.size()), r.diagonal.data(), std::ssize(mean));
  return mean;
}

/// How each feature's relevance varies over the folds of a cross-validation.
template <class T>
List<Spread> relevance_spread(const Model<T>& model, const std::type_identity_t<Samples<T>>& x,
                              const std::vector<int>& y, const FoldOptions& folds = {},
                              const FitOptions& options = {}) {
  List<std::vector<double>> values(x.cols());
  cross_validate(model, x, y, folds, options, [&](const Model<T>& fitted, const Samples<T>& training) {
    const List<double> diagonal = mean_diagonal(relevances(fitted, training));
    for (std::vector<double>& column : values) column.push_back(0);
    for (Index f = 0; f < diagonal.size(); ++f) values[fitted.input().column_of(f)].back() += diagonal[f];
  });
  List<Spread> spreads;
  for (const std::vector<double>& feature : values) spreads.push_back(detail::spread_of(feature));
  return spreads;
}

}  // namespace lvq
