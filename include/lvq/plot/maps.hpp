#pragma once

// Samples and prototypes in a plane.

#include "lvq/linalg/principal_directions.hpp"
#include "lvq/models/reclvq/sequence_model.hpp"
#include "lvq/plot/relevances.hpp"

namespace lvq::plot {
namespace detail {

/// Points in the plane with their series; -1 is drawn grey.
struct Cloud {
  Matrix<double> points;
  List<Index> series;

  Point at(const Chart& chart, Index i) const {
    return chart.at(points(i, 0), points.cols() > 1 ? points(i, 1) : 0);
  }

  void draw(Svg& svg, const Chart& chart, bool prominent) const {
    for (Index i = 0; i < series.size(); ++i) {
      const bool known = series[i] >= 0 && series[i] < most_classes;
      svg.marker(at(chart, i), known ? series[i] : 0, prominent, known ? std::nullopt : std::optional(grey));
    }
  }
};

/// Ranges around both clouds with the same scale on both axes, for an area of that width over height.
inline std::pair<Range, Range> equal_scales(const Cloud& a, const Cloud& b, double aspect) {
  Range ranges[2] = {{}, a.points.cols() > 1 ? Range() : Range{0, 0}};
  for (Index j = 0; j < std::min<Index>(2, a.points.cols()); ++j)
    ranges[j].include(column(a.points, j)).include(column(b.points, j));
  const Range x = ranges[0].padded(), y = ranges[1];
  const double half = std::max((x.high - x.low) / aspect, 1.08 * (y.high - y.low)) / 2,
               cx = (x.low + x.high) / 2, cy = (y.low + y.high) / 2;
  return {{cx - aspect * half, cx + aspect * half}, {cy - half, cy + half}};
}

template <class T>
Cloud cloud_of(const Subject<T>& subject, Matrix<double> points, const std::vector<int>& labels) {
  Cloud cloud = {std::move(points), {}};
  for (const int label : labels) cloud.series.push_back(find_class(subject.model.labels(), label));
  return cloud;
}

template <class T>
void class_legend(Svg& svg, const Subject<T>& subject) {
  List<LegendEntry> entries;
  for (Index c = 0; c < subject.shown_classes(); ++c) entries.push_back({subject.class_name(c), c});
  legend(svg, entries);
}

/// Both onto the two principal directions of the samples, unless they lie in a plane already.
inline void flatten(Matrix<double>& samples, Matrix<double>& prototypes) {
  if (samples.cols() <= 2) return;
  Random random(0);
  const RowVector<double> mean = mean_row(samples);
  const Matrix<double> directions = principal_directions(centred_on(samples, mean.data()), 2, random);
  for (Matrix<double>* points : {&samples, &prototypes}) {
    *points = kernel::product<double>(centred_on(*points, mean.data()), kernel::transposed(directions));
  }
}

template <class T>
Figure scatter(const Subject<T>& subject, const Cloud& samples, const Cloud& prototypes,
               const std::string& x_name, const std::string& y_name, const std::string& title,
               const std::string& caption) {
  const bool crowded = subject.shown_classes() > categories;
  Svg svg(crowded ? full_width : half_width);
  const double height = crowded ? 560 : 340;
  const auto [x, y] = equal_scales(samples, prototypes, (svg.width() - 96) / height);
  const Chart chart(svg, {x, x_name}, {y, y_name}, height);
  samples.draw(svg, chart, false);
  prototypes.draw(svg, chart, true);
  List<Point> taken;  // names go beside the prototypes where there is room
  for (Index k = 0; crowded && k < prototypes.series.size(); ++k) {
    const Point at = prototypes.at(chart, k);
    const std::string name = shortened(subject.class_name(prototypes.series[k]), 70);
    const auto near = [&](Point other) {
      return std::abs(other.x - at.x) < text_width(name) + 8 && std::abs(other.y - at.y) < 13;
    };
    if ((k > 0 && prototypes.series[k] == prototypes.series[k - 1]) ||
        std::any_of(taken.begin(), taken.end(), near))
      continue;
    svg.text({at.x, at.y - 14}, name, {.anchor = Anchor::middle, .halo = true});
    taken.push_back(at);
  }
  class_legend(svg, subject);
  return svg.finish(
      title, "Small marks are samples and outlined ones prototypes, " + caption + subject.class_limit());
}

}  // namespace detail

/// The scaled samples along their two principal directions.
template <class T>
Figure principal_projection(const Subject<T>& subject) {
  const auto& model = subject.template as<VectorModel<T>>("prototypes among the samples");
  const Subset<T> some = subject.some(1500);
  Matrix<double> samples = in_double(detail::Mapper<T>(model.input(), some.x()).all()),
                 prototypes = in_double(subject.features_of(model.prototypes()));
  detail::flatten(samples, prototypes);
  return detail::scatter(subject, detail::cloud_of(subject, samples, some.y),
                         {prototypes, model.prototype_classes()}, "principal direction 1",
                         "principal direction 2", "Projection",
                         "seen along the directions in which the samples vary most. Classes that overlap "
                         "here may differ in others.");
}

/// The discriminative projection of GRLVQ and GMLVQ.
template <class T>
Figure projection(const Subject<T>& subject, const Relevance& relevance) {
  const auto& model = subject.template as<VectorModel<T>>("relevances");
  const Subset<T> some = subject.some(1500);
  const Index count = std::min<Index>(2, relevance.eigen.values.size());
  const auto name = [&](Index j) {
    return j < count ? detail::concat("direction ", j + 1, " (", percent(relevance.eigen.values(j)),
                                      " of the metric)")
                     : "";
  };
  return detail::scatter(
      subject, detail::cloud_of(subject, transform(model, relevance, some.x(), count), some.y),
      {transform(model, relevance, subject.own_rows(model.prototypes()), count), model.prototype_classes()},
      name(0), name(1), "Projection",
      "seen along the two directions that weigh most in the learned distance.");
}

/// For local GMLVQ: a panel per matrix, with its prototype's class against the rest.
template <class T>
Figure local_projections(const Subject<T>& subject, const List<Relevance>& all) {
  const auto& model = subject.template as<VectorModel<T>>("relevances");
  const List<Index> owners = matrix_owners(model);
  const Index count = std::min(all.size(), most_classes),
              dimensions = std::min<Index>(2, all[0].eigen.values.size());
  const Matrix<T> prototypes = model.prototypes();
  const Subset<T> others = subject.some(250);
  const Panels panels = {detail::ceil_div(count, detail::ceil_div(count, 6)), 40, 40,
                         count > 3 ? 110.0 : 220.0};
  Svg svg(full_width);
  for (Index m = 0; m < count; ++m) {
    const Index c = model.prototype_classes()[owners[m]];
    const Subset<T> own = subject.some_of_class(c, 60);
    List<Index> rows = detail::indices(others.x().size());
    std::erase_if(rows, [&](Index i) { return others.y.data()[i] == model.labels()[c]; });
    const Matrix<double> origin =
        transform(model, all[m], subject.own_rows(prototypes)[owners[m]], dimensions);
    const auto cloud = [&](const Samples<T>& x, Index series) {
      return detail::Cloud{centred_on(transform(model, all[m], x, dimensions), origin.data()),
                           List<Index>(x.size(), series)};
    };
    const detail::Cloud near = cloud(own.x(), 0), far = cloud(Subset<T>(others.x(), others.y, rows).x(), -1),
                        centre = cloud(subject.own_rows(prototypes)[owners[m]], 1);
    const Rect area = panels(svg, m);
    Matrix<double> extent(near.points.rows() + 1, dimensions);
    extent << near.points, centre.points;
    const auto [x, y] = detail::equal_scales({extent, {}}, far, area.width / area.height);
    const Chart chart(svg, area, {x}, {y}, subject.class_name(c));
    far.draw(svg, chart, false);
    near.draw(svg, chart, false);
    centre.draw(svg, chart, true);
  }
  legend(svg, {{"the panel's class", 0}, {"other classes", 0, grey}, {"its prototype", 1}});
  return svg.finish(
      "Local projections",
      detail::concat(
          "Each local metric along its two weightiest directions, centred on its prototype: the class should "
          "gather there, and the others lie farther out.",
          count < all.size() ? detail::concat(" Only the first ", count, " are shown.") : ""));
}

template <class T>
Figure latent_space(const Subject<T>& subject) {
  const auto& model = subject.template as<SequenceModel<T>>("latent space");
  const Subset<T> some = subject.some(1500);
  Matrix<double> samples = in_double(model.embed(some.x())),
                 prototypes = in_double(model.latent_prototypes());
  const Index size = samples.cols();
  detail::flatten(samples, prototypes);
  const std::string axis = size > 2 ? "principal direction " : "latent coordinate ";
  return detail::scatter(subject, detail::cloud_of(subject, samples, some.y),
                         {prototypes, model.prototype_classes()}, axis + '1', axis + '2', "Latent space",
                         size > 2
                             ? detail::concat("as the encoder sees them, along two of ", size, " directions.")
                             : "as the encoder sees them.");
}

/// For two features: what the model predicts everywhere, with set-prototypes as lines.
template <class T>
Figure decision_regions(const Subject<T>& subject) {
  require(subject.model.features() == 2 && !subject.x.ragged() && subject.model.input().plain(),
          "decision regions need two features");
  constexpr Index side = 300;
  const auto* const vectors = dynamic_cast<const VectorModel<T>*>(&subject.model);
  const Subset<T> some = subject.some(1000);
  const detail::Cloud samples = detail::cloud_of(subject, in_double(some.x()), some.y);
  const detail::Cloud prototypes =
      vectors != nullptr ? detail::Cloud{in_double(vectors->prototypes()), vectors->prototype_classes()}
                         : detail::Cloud{};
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
        border ? grey : mix(white, category(detail::find_class(subject.model.labels(), labels[i])), 0.16);
  }
  Svg svg(half_width);
  const List<std::string> names = subject.model.feature_names();
  const Chart chart(svg, {x, names[0]}, {y, names[1]}, half_width - 96);
  svg.image(chart.area, regions);
  samples.draw(svg, chart, false);
  const std::optional<detail::Geometry> g = subject.model.geometry();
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
  detail::class_legend(svg, subject);
  return svg.finish("Decision regions",
                    detail::concat("The background shows the predicted class; small marks are samples",
                                   vectors != nullptr ? " and outlined ones prototypes" : "",
                                   sets ? ", each with the line along which it extends." : "."));
}

}  // namespace lvq::plot
