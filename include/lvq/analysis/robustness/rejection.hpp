#pragma once

#include "lvq/analysis/metrics.hpp"
#include "lvq/analysis/robustness/certify.hpp"
#include "lvq/models/cbc/component_model.hpp"

namespace lvq {

/// How sure a prediction is; higher is surer.
enum class Confidence {
  relative_margin,  ///< (d2 - d1) / (d2 + d1) of the two best classes, in [0, 1]
  radius,           ///< the certified Euclidean radius of the predicted label
  possibility,      ///< CBC: that of the predicted class
  gap,              ///< CBC: that less the runner-up's
};

template <class T>
std::vector<double> confidence(const Model<T>& model, const std::type_identity_t<Samples<T>>& x,
                               Confidence kind) {
  if (kind == Confidence::radius) return certify(model, x, model.predict(x)).radius;
  const auto* const cbc = dynamic_cast<const ComponentModel<T>*>(&model);
  if (kind != Confidence::relative_margin && cbc == nullptr)
    detail::fail("only a CBC has possibilities and gaps");
  if (kind == Confidence::gap) {
    const std::vector<T> gaps = cbc->gaps(x);
    return {gaps.begin(), gaps.end()};
  }
  List<double> values(x.size());
  if (kind == Confidence::possibility) {
    model.visit_distances(x, [&](Index i, const T* distances, Index c) { values[i] = 1 - distances[c]; });
  } else {
    detail::visit_scores(model, x, false,
                         [&](Index i, const double* scores, Index c) { values[i] = scores[c]; });
  }
  return values;
}

/// A prediction is rejected if its confidence is below the threshold.
struct RejectionTest {
  Confidence confidence = Confidence::relative_margin;
  double threshold = 0;
};

enum class RejectIf { any_fails, all_fail };

template <class T>
std::vector<bool> rejected(const Model<T>& model, const std::type_identity_t<Samples<T>>& x,
                           const std::vector<RejectionTest>& tests, RejectIf rule = RejectIf::any_fails) {
  require(!tests.empty(), "rejection needs a test");
  std::vector<bool> flags(static_cast<std::size_t>(x.size()), rule == RejectIf::all_fail);
  for (const RejectionTest& test : tests) {
    const bool radius = test.confidence == Confidence::radius;
    require(test.threshold >= 0 && (radius || test.threshold <= 1), "the rejection threshold must be ",
            radius ? "at least 0" : "between 0 and 1", ", but is ", test.threshold);
    const std::vector<double> values = confidence(model, x, test.confidence);
    for (std::size_t i = 0; i < flags.size(); ++i) {
      const bool fails = values[i] < test.threshold;
      flags[i] = rule == RejectIf::all_fail ? flags[i] && fails : flags[i] || fails;
    }
  }
  return flags;
}

/// The highest threshold that rejects at most that fraction of these confidences, from held-out data.
inline double rejection_threshold(std::vector<double> confidences, double rate) {
  require(!confidences.empty(), "there are no samples");
  require(rate >= 0 && rate < 1, "a rejection rate must satisfy 0 <= rate < 1, but is ", rate);
  const auto place = confidences.begin() + static_cast<Index>(rate * static_cast<double>(confidences.size()));
  std::nth_element(confidences.begin(), place, confidences.end());
  return *place;
}

/// The accuracy on the accepted samples over the fraction rejected, for every threshold, from none on.
inline Curve accuracy_rejection_curve(const List<double>& confidences, const List<int>& predicted,
                                      const List<int>& truth) {
  require(confidences.size() == truth.size() && predicted.size() == truth.size(),
          "confidences, predictions and labels differ in number");
  const List<Index> order = detail::by_falling(confidences);
  Curve curve;
  double right = 0;
  for (Index i = 0; i < order.size(); ++i) {
    right += predicted[order[i]] == truth[order[i]] ? 1 : 0;
    if (i + 1 < order.size() && confidences[order[i + 1]] == confidences[order[i]]) continue;
    curve.x.push_back(1 - static_cast<double>(i + 1) / static_cast<double>(order.size()));
    curve.y.push_back(right / static_cast<double>(i + 1));
  }
  std::reverse(curve.x.begin(), curve.x.end());
  std::reverse(curve.y.begin(), curve.y.end());
  return curve;
}

}  // namespace lvq
