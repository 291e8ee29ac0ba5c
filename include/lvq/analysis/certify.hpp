#pragma once

#include "lvq/analysis/certificates/hypothesis_margin.hpp"
#include "lvq/analysis/certificates/pairwise.hpp"

namespace lvq {

/// For each sample, a radius within which the model provably keeps its label. It is never too large: it is
/// computed in double, and leaves room for the rounding of the model's own prediction.
/// Minkowski norms and orthotopes get the hypothesis margin; the other vector models the pairwise radius.
template <class T>
Certificates certify(const Model<T>& model, const std::type_identity_t<Samples<T>>& x,
                     const std::vector<int>& y, const CertifyOptions& options = {}) {
  const Geometry geometry = geometry_of(model, "certificate");
  require_labelled(x, y);
  require(options.iterations >= 1 && options.enough.value_or(0) >= 0,
          "certify needs iterations >= 1 and enough >= 0");
  const List<Index> winners = dynamic_cast<const PrototypeModel<T>&>(model).winners(x);
  require_inside(x, options.box);
  // The samples that are right, with the same winners together, as they share pairs.
  List<Index> rows = detail::indices(x.size());
  std::erase_if(rows, [&](Index i) { return geometry.labels[geometry.classes[winners[i]]] != y.data()[i]; });
  std::sort(rows.begin(), rows.end(),
            [&](Index a, Index b) { return std::pair(winners[a], a) < std::pair(winners[b], b); });

  const MetricShape& metric = geometry.metric;
  const bool pairwise =
      metric.kind != MetricShape::Kind::minkowski && metric.kind != MetricShape::Kind::orthotope;
  // |e / scale|_p <= n^max(0, 1/p - 1/q) |e|_q / min(scale)
  const double exponent = std::max(0.0, 1 / metric.p - (options.norm == Norm::euclidean ? 0.5 : 0));
  const double conversion = geometry.scale.minCoeff() / std::pow(static_cast<double>(x.cols()), exponent);
  const RoundingRoom room(geometry);
  List<double> radius(x.size(), 0.0);
  List<char> exact(x.size(), 1);
  Matrix<double> witnesses = Matrix<double>::Zero(options.witnesses ? x.size() : 0, x.cols());
  detail::parallel_for(rows.size(), 144, [&](Index begin, Index end) {
    const Matrix<double> z = scaled_rows(geometry, x, {rows.begin() + begin, rows.begin() + end}),
                         lengths = plain_lengths(geometry, z);
    PairwiseCertifier certifier(geometry, room, options);
    for (Index i = 0; i < z.rows(); ++i) {
      const Index row = rows[begin + i], c = geometry.classes[winners[row]];
      const PairwiseCertifier::Result result =
          pairwise
              ? certifier(z.row(i), &lengths(i, 0), c)
              : PairwiseCertifier::Result{
                    conversion * detail::scaled_margin(geometry, room, &lengths(i, 0), c, z.row(i).norm())};
      radius[row] = std::max(result.radius, 0.0);
      exact[row] = result.exact ? 1 : 0;
      if (options.witnesses && result.exact) witnesses.row(row) = result.witness;
    }
  });
  const char* const method = options.box ? "pairwise in a box" : "pairwise";
  return {std::move(radius),
          {exact.begin(), exact.end()},
          std::move(witnesses),
          static_cast<double>(rows.size()) / static_cast<double>(x.size()),
          pairwise ? method : "hypothesis margin"};
}

}  // namespace lvq
