#pragma once

#include "lvq/analysis/metrics.hpp"
#include "lvq/dissimilarity/tangent.hpp"
#include "lvq/models/classifier.hpp"

namespace lvq {

struct SubspaceOptions {
  Index most = 32;  ///< tangents to try, or as many as the features allow
  Index prototypes_per_class = 1;
  double tolerance = 0.005;  ///< accuracy that a smaller dimension may give up
  std::uint64_t seed = 0;
};

struct SubspaceEstimate {
  Index tangents = 0;            ///< the fewest within the tolerance of the best
  std::vector<double> accuracy;  ///< for 0, 1, ... tangents
};

/// How many tangents GTLVQ needs, from the accuracy of its untrained start on a held-out quarter of at most
/// 12,000 samples.
template <class T>
SubspaceEstimate estimate_subspace_dimension(const Matrix<T>& x, const std::vector<int>& y,
                                             const SubspaceOptions& options = {}) {
  detail::require_labelled(Samples<T>(x), std::ssize(y));
  require(options.most >= 0 && options.tolerance >= 0, "the estimate needs most >= 0 and tolerance >= 0");
  const Subset<T> some(x, y, Random(options.seed).sample(detail::indices(x.rows()), 12'000));
  const Split split = stratified_split(some.y, 0.25, options.seed, group_rows(some.x()));
  const Subset<T> training(some.x(), some.y, split.training), held_out(some.x(), some.y, split.held_out);
  SubspaceEstimate estimate;
  for (Index tangents = 0; tangents <= std::min(options.most, x.cols() - 1); ++tangents) {
    Classifier<Tangent<T>> model(
        {.prototypes_per_class = options.prototypes_per_class, .dissimilarity = {.tangents = tangents}});
    model.fit(training.x(), training.y, {.epochs = 0, .seed = options.seed});
    estimate.accuracy.push_back(accuracy(model.predict(held_out.x()), held_out.y));
  }
  const double best = *std::max_element(estimate.accuracy.begin(), estimate.accuracy.end());
  while (estimate.accuracy.data()[estimate.tangents] < best - options.tolerance) ++estimate.tangents;
  return estimate;
}

}  // namespace lvq
