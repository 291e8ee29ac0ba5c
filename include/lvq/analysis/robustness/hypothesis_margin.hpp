#pragma once

// The hypothesis margin (Crammer et al. 2002): half the gap between the nearest wrong and the nearest right
// prototype, on unsquared distances. By the triangle inequality it is a certificate in the model's own norm.

#include "lvq/analysis/robustness/freedom.hpp"

namespace lvq {

struct HypothesisMargins {
  /// Less the allowance for rounding; negative for an error. No change shorter than a positive margin alters
  /// the prediction.
  std::vector<double> margins;
  /// In which such a change is measured: "euclidean", "maximum" or "minkowski-P" in the user's units, each
  /// prefixed "scaled-" if the columns were scaled one by one; or "learned", the root of the model's
  /// distance.
  std::string norm;

  /// The margin error: the fraction of the samples whose margin does not exceed the threshold.
  double error(double threshold) const { return 1 - detail::fraction_above(margins, threshold); }
};

namespace detail {

/// In scaled units, before the rounding of the features; -infinity for a class that the model lacks.
inline double scaled_margin(const Geometry& geometry, const double* lengths, Index c,
                            const RowVector<double>& z) {
  if (c < 0) return -infinity;
  const PlainMetric& metric = *geometry.metric;
  Index right = -1;
  for (Index k = 0; k < metric.size(); ++k) {
    if (geometry.classes[k] == c && (right < 0 || lengths[k] < lengths[right])) right = k;
  }
  double margin = infinity;
  for (Index k = 0; k < metric.size(); ++k) {
    if (geometry.classes[k] != c) margin = std::min(margin, pair_margin(geometry, right, k, lengths));
  }
  const double reach = metric.shape.p > 2 ? std::sqrt(static_cast<double>(metric.features())) : 1;
  return margin - length_allowance(
                      metric, std::sqrt(kernel::squared_norm(z.data(), z.size())) + reach * std::abs(margin));
}

}  // namespace detail

/// Whether all prototypes measure in the same norm, as they do in every vector model but local GMLVQ and the
/// angle's.
template <class T>
bool has_one_norm(const Model<T>& model) {
  const std::optional<detail::Geometry> geometry = model.geometry();
  return geometry && geometry->shape().has_one_map() && !geometry->shape().angular;
}

/// Throws OptionError unless the model has_one_norm().
template <class T>
HypothesisMargins hypothesis_margins(const Model<T>& model, const std::type_identity_t<Samples<T>>& x,
                                     const Labels& y) {
  const detail::Geometry geometry = detail::geometry_of(model, "certificate");
  const MetricShape& shape = geometry.shape();
  require(has_one_norm(model),
          "local matrices and angles share no norm, so there is no hypothesis margin: use certify()");
  detail::require_labelled(x, y.size());
  const List<int> labels = model.own_labels(y);
  const double blur = detail::rounding_bound<T>(3);  // see Freedom
  const List<double> origin(model.input().features(), 0.0);
  List<double> margins(x.size());
  detail::parallel_for(x.size(), 96, [&](Index begin, Index end) {
    const Matrix<double> z = detail::features_of(model, x.slice(begin, end - begin)),
                         lengths = detail::plain_lengths(*geometry.metric, z);
    for (Index i = 0; i < z.rows(); ++i) {
      const double margin = detail::scaled_margin(
          geometry, &lengths(i, 0), detail::find_class(model.labels(), labels[begin + i]), z.row(i));
      const double size =
          shape.has_map()
              ? geometry.metric->stretch * detail::minkowski_length(&z(i, 0), origin.data(), z.cols(), 2)
              : detail::minkowski_length(&z(i, 0), origin.data(), z.cols(), shape.p);
      margins[begin + i] = model.input().unit() * (margin - 2 * blur * size) / (1 + 2 * blur);
    }
  });
  const std::string name =
      shape.p == 2 ? "euclidean"
                   : (detail::is_finite(shape.p) ? detail::concat("minkowski-", shape.p) : "maximum");
  return {std::move(margins),
          shape.has_map() ? "learned" : (model.input().has_common_unit() ? name : "scaled-" + name)};
}

}  // namespace lvq
