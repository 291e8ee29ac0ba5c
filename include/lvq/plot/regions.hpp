#pragma once

// The decision of a model of two columns.

#include "lvq/plot/maps.hpp"

namespace lvq::plot {

/// For two features: what the model predicts everywhere, with set-prototypes as lines.
template <class T>
Figure decision_regions(const Subject<T>& subject) {
  using namespace detail;
  require(subject.model.features() == 2 && !subject.x.ragged() && subject.model.input().plain(),
          "decision regions need two features");
  constexpr Index side = 300;
  const auto* const vectors = dynamic_cast<const VectorModel<T>*>(&subject.model);
  const Subset<T> some = subject.some(1000);
  const Cloud samples = cloud_of(subject, in_double(some.x()), some.y);
  const Cloud prototypes =
      vectors != nullptr ? Cloud{in_double(vectors->prototypes()), vectors->prototype_classes()} : Cloud{};
  const auto range = [&](Index j) {
    return Range().include(column(samples.points, j)).include(column(prototypes.points, j)).padded();
  };
  const Range x = range(0), y = range(1);
  Matrix<T> grid(side * side, 2);
  for (Index i = 0; i < grid.rows(); ++i) {
    const Index row = i / side;
    grid(i, 0) = static_cast<T>(x.low + (x.high - x.low) * (static_cast<double>(i % side) + 0.5) / side);
    grid(i, 1) = static_cast<T>(y.high - (y.high - y.low) * (static_cast<double>(row) + 0.5) / side);
  }
  const List<int> labels = subject.model.predict(grid);
  Bitmap regions(side, side);
  for (Index i = 0; i < labels.size(); ++i) {
    const bool border =
        (i % side > 0 && labels[i] != labels[i - 1]) || (i >= side && labels[i] != labels[i - side]);
    regions.data()[i] =
        border ? grey : mix(white, category(find_class(subject.model.labels(), labels[i])), 0.16);
  }
  Svg svg(half_width);
  const List<std::string> names = subject.model.feature_names();
  const Chart chart(svg, {x, names[0]}, {y, names[1]}, half_width - 96);
  svg.image(chart.area, regions);
  samples.draw(svg, chart, false);
  const std::optional<Geometry> g = subject.model.geometry();
  const bool sets = g && g->shape().has_sets() && !g->shape().has_map();
  for (Index k = 0; sets && k < g->classes.size(); ++k) {
    const MetricShape& shape = g->shape();
    for (Index t = 0; t < shape.bases[k].rows(); ++t) {
      const RowVector<double> along = shape.bases[k].row(t).cwiseProduct(
                                  in_double(subject.model.input().scale())),
                              w = prototypes.points.row(k);
      Range reach =
          shape.bounds.size() > 0 ? Range{-shape.bounds(k, t), shape.bounds(k, t)} : Range{-1e30, 1e30};
      for (Index j = 0; j < 2; ++j) {  // cut off at the frame
        if (along(j) == 0) continue;
        const double a = ((j == 0 ? x : y).low - w(j)) / along(j),
                     b = ((j == 0 ? x : y).high - w(j)) / along(j);
        reach = {std::max(reach.low, std::min(a, b)), std::min(reach.high, std::max(a, b))};
      }
      chart.line({w(0) + reach.low * along(0), w(0) + reach.high * along(0)},
                 {w(1) + reach.low * along(1), w(1) + reach.high * along(1)},
                 {mix(category(g->classes[k]), black, 0.35), 2.5});
    }
  }
  prototypes.draw(svg, chart, true);
  class_legend(svg, subject);
  return svg.finish("Decision regions",
                    concat("The background shows the predicted class; small marks are samples",
                           vectors != nullptr ? " and outlined ones prototypes" : "",
                           sets ? ", each with the line along which it extends." : "."));
}

}  // namespace lvq::plot
