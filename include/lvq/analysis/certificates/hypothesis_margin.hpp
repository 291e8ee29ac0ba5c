#pragma once

#include "lvq/analysis/certificates/rounding.hpp"
#include "lvq/analysis/statistics.hpp"

namespace lvq {

struct HypothesisMargins {
  /// Half the gap between the nearest wrong and the nearest right prototype, on unsquared distances and less
  /// the room for rounding; negative for an error. No change shorter than a positive margin alters the
  /// prediction.
  std::vector<double> margins;
  /// In which such a change is measured: "euclidean", "maximum" or "minkowski-P" in the user's units, each
  /// prefixed "scaled-" if the columns were scaled one by one; or "learned", the root of the model's
  /// distance.
  std::string norm;

  /// The margin error: the fraction of the samples whose margin does not exceed the threshold.
  double error(double threshold) const { return 1 - fraction_above(margins, threshold); }
};

namespace detail {

inline std::string own_norm(const Geometry& geometry) {
  const MetricShape& metric = geometry.metric;
  if (metric.kind == MetricShape::Kind::diagonal || metric.kind == MetricShape::Kind::quadratic)
    return "learned";
  const std::string name =
      metric.p == 2 ? "euclidean" : (is_finite(metric.p) ? concat("minkowski-", metric.p) : "maximum");
  return geometry.common_scale ? name : "scaled-" + name;
}

/// The margin in scaled units; -infinity for a class that the model lacks.
inline double scaled_margin(const Geometry& geometry, const RoundingRoom& room, const double* lengths,
                            Index c, double sample_length) {
  double right = infinity, wrong = infinity;
  for (Index k = 0; k < geometry.classes.size(); ++k) {
    double& least = geometry.classes[k] == c ? right : wrong;
    least = std::min(least, lengths[k]);
  }
  const double margin = (wrong - right) / 2;
  const double reach = geometry.metric.p > 2 ? std::sqrt(static_cast<double>(geometry.features())) : 1;
  return c < 0 ? -infinity : margin - room(sample_length + reach * std::abs(margin));
}

}  // namespace detail

/// Whether all prototypes measure in the same norm, as they do in every vector model but local GMLVQ.
inline bool has_one_norm(const Geometry& geometry) {
  return geometry.metric.kind != MetricShape::Kind::quadratic || geometry.metric.matrices.size() == 1;
}

template <class T>
HypothesisMargins hypothesis_margins(const Model<T>& model, const std::type_identity_t<Samples<T>>& x,
                                     const std::vector<int>& y) {
  const Geometry geometry = geometry_of(model, "certificate");
  require(has_one_norm(geometry),
          "local matrices share no norm, so there is no hypothesis margin: use certify()");
  require_labelled(x, y);
  const RoundingRoom room(geometry);
  const List<Index> rows = detail::indices(x.size());
  List<double> margins(x.size());
  detail::parallel_for(x.size(), 96, [&](Index begin, Index end) {
    const Matrix<double> z = scaled_rows(geometry, x, {rows.begin() + begin, rows.begin() + end}),
                         lengths = plain_lengths(geometry, z);
    for (Index i = 0; i < z.rows(); ++i) {
      const Index c = find_class(geometry.labels, y.data()[begin + i]);
      margins[begin + i] =
          model.scaler().unit() * detail::scaled_margin(geometry, room, &lengths(i, 0), c, z.row(i).norm());
    }
  });
  return {std::move(margins), detail::own_norm(geometry)};
}

}  // namespace lvq
