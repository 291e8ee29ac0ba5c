#pragma once

// The plane in which a vector model or a CBC separates the classes.
//
// Between two prototypes the decision is about a linear function of the features: the gradient of the lead,
// taken halfway between them. Each sample has that of its two nearest classes. The plane is the one that
// reproduces these functions best on the samples, so it holds all of them for three classes under one metric.
// If one direction holds them all, the second is the one in which the samples vary most beside it.

#include "lvq/analysis/explanation/feature_space.hpp"
#include "lvq/linalg/principal_directions.hpp"

namespace lvq {

struct DecisionPlane {
  Matrix<double> samples,
      prototypes;  ///< two coordinates each, of variance 1 among the samples; for a CBC, its components
  /// Two rows with an entry per feature; a coordinate is the product with the features, less its mean.
  Matrix<double> directions;
  /// Of the decision functions' variance, the share that each direction carries.
  std::array<double, 2> shares = {};
};

/// Its time and memory grow with the samples times the features, so a thousand or so are a good number.
/// Throws OptionError for RecLVQ, and DataError without samples.
template <class T>
DecisionPlane decision_plane(const Model<T>& model, const std::type_identity_t<Samples<T>>& x);

namespace detail {

/// The plane for some linear functions, one per row of `functions`, and for points and prototypes in their
/// space.
inline DecisionPlane plane_of(Matrix<double> points, const Matrix<double>& prototypes,
                              Matrix<double> functions) {
  const Index n = points.rows(), features = points.cols();
  const RowVector<double> mean = mean_row(points);
  points = centred_on(std::move(points), mean.data());
  const auto values_of = [&](ConstView<double> rows) {
    return kernel::product<double>(rows, kernel::transposed(points));
  };
  const auto standardise = [&](double* function, double* values) {
    const double deviation = std::sqrt(kernel::squared_norm(values, n) / static_cast<double>(n));
    kernel::scale(function, deviation > 1e-100 ? 1 / deviation : 0, function, features);
    kernel::scale(values, deviation > 1e-100 ? 1 / deviation : 0, values, n);
  };
  Matrix<double> values = values_of(functions);  // a row per function
  for (Index k = 0; k < functions.rows(); ++k) standardise(&functions(k, 0), &values(k, 0));
  const double total = std::max(kernel::squared_norm(values.data(), values.size()), 1e-100);
  DecisionPlane plane = {{}, {}, Matrix<double>::Zero(2, features)};
  Matrix<double> coordinates = Matrix<double>::Zero(2, n);
  Random random(0);
  const Matrix<double> by_sample = values.transpose();
  const Matrix<double> mixes = principal_directions(by_sample, std::min<Index>(2, functions.rows()), random);
  for (Index axis = 0; axis < 2; ++axis) {
    const View<double> direction = View<double>(plane.directions).middle_rows(axis, 1);
    const auto take = [&](const Matrix<double>& found) {
      std::copy_n(found.data(), features, direction.data);
      values_of(direction).row(0).swap(coordinates.row(axis));
      const double before = kernel::squared_norm(&coordinates(axis, 0), n);
      const double along =
          axis == 0 ? 0 : kernel::dot(&coordinates(0, 0), &coordinates(1, 0), n) / static_cast<double>(n);
      kernel::add_scaled(direction.data, -along, plane.directions.data(), features);
      kernel::add_scaled(&coordinates(axis, 0), -along, coordinates.data(), n);
      const double after = kernel::squared_norm(&coordinates(axis, 0), n);
      if (after < 1e-12 * before) {
        direction.fill(0);
        coordinates.row(axis).setZero();
      }
      return after;
    };
    const double carried =
        axis < mixes.rows()
            ? take(kernel::product<double>(ConstView<double>(mixes).middle_rows(axis, 1), functions))
            : 0;
    plane.shares.data()[axis] = carried > 1e-4 * total ? carried / total : 0;
    if (plane.shares.data()[axis] == 0) {
      Matrix<double> rest = points;
      const Matrix<double> along =
          kernel::product<double>(ConstView<double>(coordinates).middle_rows(0, 1), points);
      for (Index i = 0; i < n && axis == 1; ++i)
        kernel::add_scaled(&rest(i, 0), -coordinates(0, i) / static_cast<double>(n), along.data(), features);
      take(principal_directions(rest, 1, random));
    }
    standardise(direction.data, &coordinates(axis, 0));
    const auto [least, most] = std::minmax_element(direction.data, direction.data + features);
    if (*most >= -*least) continue;
    kernel::scale(direction.data, -1.0, direction.data, features);
    kernel::scale(&coordinates(axis, 0), -1.0, &coordinates(axis, 0), n);
  }
  plane.samples = coordinates.transpose();
  plane.prototypes =
      kernel::product<double>(centred_on(prototypes, mean.data()), kernel::transposed(plane.directions));
  return plane;
}

/// The decision functions of up to 256 of the rows.
template <class T>
Matrix<double> decision_functions(const FeatureSpace<T>& space, const Matrix<T>& z) {
  const List<Contest> pairs = space.contests(select_rows(z, spread_rows(z.rows(), 256)));
  List<double> leads;
  return space.slopes(space.midpoints(pairs), pairs, leads).template cast<double>();
}

}  // namespace detail

template <class T>
DecisionPlane decision_plane(const Model<T>& model, const std::type_identity_t<Samples<T>>& x) {
  const detail::FeatureSpace<T> space(model, "decision plane");
  require<DataError>(x.size() > 0, "there are no samples");
  const Matrix<T> z = space.features(x);
  const Matrix<double> prototypes = space.landmarks.template cast<double>();
  return detail::plane_of(z.template cast<double>(), prototypes, detail::decision_functions(space, z));
}

#ifdef LVQ_COMPILED
extern template DecisionPlane decision_plane(const Model<float>&, const Samples<float>&);
#endif

}  // namespace lvq
