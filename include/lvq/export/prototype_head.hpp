#pragma once

// The search for the nearest prototype in an exported header.

#include "lvq/core/classes.hpp"
#include "lvq/export/distance.hpp"
#include "lvq/export/head.hpp"
#include "lvq/export/linear_scores.hpp"
#include "lvq/export/rule.hpp"
#include "lvq/models/geometry.hpp"

namespace lvq::detail::c_export {

/// The factors that a shape's relevances put on the features; none without those.
inline List<double> gains_of(const MetricShape& shape) {
  List<double> gains(shape.relevances.size());
  for (Index f = 0; f < gains.size(); ++f) gains[f] = std::sqrt(shape.relevances(f));
  return gains;
}

class PrototypeHead final : public Head {
 public:
  /// `placed` holds the geometry's prototypes, times gains_of() its shape.
  PrototypeHead(const Geometry& geometry, const Placed& placed, const Arithmetic& arithmetic, bool adapts)
      : distance_(geometry.shape(), geometry.metric->degree, placed, arithmetic, adapts),
        rule_(geometry.rule, distance_.unit(), arithmetic),
        first_(class_starts(geometry.classes)) {
    if (geometry.rule.plain() && !adapts && LinearScores::pays(geometry.shape(), prototypes(), arithmetic))
      folded_.emplace(geometry.shape().matrices[0], placed, arithmetic);
  }

  void distances(const double* features, double* out) const override {
    Buffer<double> all(1, prototypes());
    distance_.measure(features, all.data());
    for (Index c = 0; c < classes(); ++c)
      out[c] = kernel::least(all.data() + first_.whole(c), first_.whole(c + 1) - first_.whole(c));
  }

  Index decide(const double* features) const override {
    if (folded_) {
      const auto winner = static_cast<double>(folded_->winner(features));
      return std::upper_bound(first_.values.begin(), first_.values.end(), winner) - first_.values.begin() - 1;
    }
    Buffer<double> least(1, classes());
    distances(features, least.data());
    return rule_.winner(least.data(), classes());
  }

  void write(CText& out) const override {
    distance_.write_work(out);
    out.code("\n/* Each class's first prototype. */\n");
    out.table("first", "int", first_);
    if (folded_) return folded_->write(out);
    write_search(out);
    out.code(R"(
static inline int @_decide(@_work *work, int *prototype) {
  @_enter(work);
  return @_search(work, prototype);
}
)");
  }

  /// The folded form knows no distance, so the further call brings the metric along.
  void write_rest(CText& out) const override {
    if (folded_) write_search(out);
    out.code(folded_ ? "#define @_ready(work) @_enter(work)\n" : "#define @_ready(work) (void)(work)\n");
  }

  double unit() const override { return distance_.unit(); }
  Index prototypes() const override { return distance_.size(); }
  Index working_values() const override { return distance_.working_values(); }
  bool needs_math() const override { return projection().angular() || distance_.needs_math(); }
  const Projection& projection() const { return distance_.projection(); }

 private:
  Index classes() const { return first_.size() - 1; }

  void write_search(CText& out) const {
    distance_.write(out);
    out.code(R"(
/* The distance to class c if that is below the limit, and then its prototype; or else the limit. */
static inline @_cost @_nearest(@_work *work, int c, @_cost limit, int *prototype) {
  const int end = @_first(c + 1);
  int k = @_first(c);
  do {
    const @_cost d = @_distance(work, k, limit);
    if (d < limit) {
      limit = d;
      *prototype = k;
    }
  } while (++k < end);
  return limit;
}
)");
    rule_.write(out);
  }

  Distance distance_;
  Rule rule_;
  Table first_;

  std::optional<LinearScores> folded_;
};

}  // namespace lvq::detail::c_export
