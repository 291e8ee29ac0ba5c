#pragma once

#include "lvq/analysis/robustness/certify.hpp"
#include "lvq/analysis/robustness/hypothesis_margin.hpp"
#include "lvq/analysis/robustness/pairwise.hpp"

namespace lvq {
namespace detail {

/// The size of change that cannot move the features by `length` in the norm p. Hoelder: |shrink e|_p <=
/// |shrink|_r |e|_q with 1/r = 1/p - 1/q, or the largest entry if that is not positive.
inline double change_within(double length, const Freedom& freedom, double p, Norm norm) {
  length -= freedom.jitter * (p < 2 ? std::sqrt(static_cast<double>(freedom.z.size())) : 1);
  const double exponent = 1 / p - (norm == Norm::euclidean ? 0.5 : 0);
  const RowVector<double> origin = 0 * freedom.shrink;
  return length / minkowski_length(freedom.shrink.data(), origin.data(), origin.size(),
                                   exponent > 0 ? 1 / exponent : infinity);
}

/// The hypothesis margin as a radius, in the Freedom's unit.
inline double radius_from_margin(const Geometry& geometry, const Freedom& freedom, const double* lengths,
                                 Index c, Norm norm) {
  const PlainMetric& metric = *geometry.metric;
  double margin = scaled_margin(geometry, lengths, c, freedom.z);
  const double p = metric.shape.has_map() ? 2 : metric.shape.p,
               stretch = metric.shape.has_map() ? metric.stretch : 1;
  if (metric.shape.angular) {
    // A change of v by a share s of its length turns it by at most asin(s), which exceeds the chord. The
    // rounding of the directions is that of v and of the prototypes, over their lengths.
    Buffer<double> scratch(1, metric.scratch_size());
    double shortest = infinity, off = 0;
    for (Index k = 0; k < metric.size(); ++k) {
      const auto length = [&](const double* z) {
        return std::sqrt(kernel::squared_norm(
            metric.map<RowProducts>({z, 1, metric.features()}, k, scratch.data(), false).data,
            metric.width()));
      };
      if (k == 0 || !metric.shape.has_one_map()) shortest = std::min(shortest, length(freedom.z.data()));
      off =
          std::max(off, 2 * length_allowance(metric, 0) / std::max(length(&metric.prototypes(k, 0)), 1e-300));
    }
    off += 40 * length_allowance(metric, 2 * freedom.z.norm()) / std::max(shortest, 1e-300);
    margin = shortest < 1e-13 ? 0 : shortest * std::min(0.9, std::sin(std::clamp(margin - off, 0.0, 1.5)));
  }
  return change_within(margin / stretch, freedom, p, norm);
}

}  // namespace detail

template <class T>
Certificates certify(const Model<T>& model, const std::type_identity_t<Samples<T>>& x, const Labels& y,
                     const CertifyOptions& options) {
  require(model.fitted(), "the model is not fitted: call fit first");
  require(
      has_certificate(model), "this model of kind ", model.kind(),
      " has no certificate; vector models have one, and so does CBC with whole components and no extractor");
  const std::optional<detail::Geometry> geometry = model.geometry();
  detail::require_labelled(x, y.size());
  require(options.norm != Norm::count, "certificates need the Euclidean or the maximum norm");
  CertifyOptions(options).fields(Archive::checking());
  const List<Index> winners = geometry ? List<Index>(dynamic_cast<const PrototypeModel<T>&>(model).winners(x))
                                       : detail::classes_of(model.labels(), model.predict(x), "sample");
  const auto class_of = [&](Index row) { return geometry ? geometry->classes[winners[row]] : winners[row]; };
  detail::require_inside(x, options.box);
  // The samples that are right, with the same winners together, as they share pairs.
  const List<int> labels = model.own_labels(y);
  List<Index> rows = detail::indices(x.size());
  std::erase_if(rows, [&](Index i) { return model.labels()[class_of(i)] != labels[i]; });
  detail::sort_by(rows, [&](Index a, Index b) { return winners[a] < winners[b]; });

  const InputMap<T>& input = model.input();
  const bool pairwise = geometry && detail::PairwiseCertifier::suits(*geometry->metric);
  List<double> radius(x.size(), 0.0);
  List<char> exact(x.size(), 1);
  Matrix<double> witnesses = Matrix<double>::Zero(options.witnesses ? x.size() : 0, x.cols());
  const Samples<T> right = x.select(rows);
  detail::parallel_for(rows.size(), 144, [&](Index begin, Index end) {
    const Matrix<double> z = detail::features_of(model, right.slice(begin, end - begin)),
                         lengths = geometry ? detail::plain_lengths(*geometry->metric, z) : Matrix<double>();
    std::optional<detail::PairwiseCertifier> certifier;
    if (pairwise) certifier.emplace(*geometry, options);
    const auto safe_radius = model.safe_radius();
    for (Index i = 0; i < z.rows(); ++i) {
      const Index row = rows[begin + i], c = class_of(row);
      const detail::Freedom freedom = detail::freedom_of(input, x, row, &z(i, 0), options.norm, options.box);
      detail::PairwiseCertifier::Result result = {infinity};
      if (pairwise) {
        result = (*certifier)(freedom, &lengths(i, 0), c);
      } else if (freedom.movable() > 0) {
        result.radius = geometry
                            ? detail::radius_from_margin(*geometry, freedom, &lengths(i, 0), c, options.norm)
                            : detail::change_within(safe_radius(&z(i, 0), c), freedom, 2, options.norm);
      }
      radius[row] = freedom.to_user(result.radius);
      exact[row] = result.exact ? 1 : 0;
      for (Index f = 0; options.witnesses && result.exact && f < z.cols(); ++f) {
        if (freedom.shrink(f) > 0) witnesses(row, input.column_of(f)) = result.witness(f) * freedom.unit;
      }
    }
  });
  bool holds_fixed = !input.plain();
  detail::Buffer<T> scratch(1, x.cols());
  for (Index i = 0; i < x.size() && !holds_fixed; ++i)
    holds_fixed =
        !detail::is_finite(kernel::squared_norm(detail::row_of(x, i, scratch.data()).data, x.cols()));
  const char* method = geometry ? "hypothesis margin" : "worst detections";
  if (pairwise) method = options.box ? "pairwise in a box" : "pairwise";
  return {std::move(radius),
          {exact.begin(), exact.end()},
          std::move(witnesses),
          static_cast<double>(rows.size()) / static_cast<double>(x.size()),
          method,
          holds_fixed};
}

}  // namespace lvq
