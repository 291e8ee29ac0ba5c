#pragma once

// Samples and prototypes in a plane.

#include "lvq/analysis/explanation/plane.hpp"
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

inline std::pair<Range, Range> own_scales(const Cloud& a, const Cloud& b) {
  const auto range = [&](Index j) {
    return Range().include(column(a.points, j)).include(column(b.points, j)).padded();
  };
  return {range(0), range(1)};
}

/// What rises along a direction: the features that weigh most in it, as far as they fit. `z` are some
/// samples'.
template <class T>
std::string direction_name(const Model<T>& model, const RowVector<double>& direction, const Matrix<double>& z,
                           double room) {
  const Matrix<double> centred = centred_on(z, mean_row(z).data());
  List<double> sizes(direction.size(), 0.0);
  for (Index i = 0; i < z.rows(); ++i) {
    for (Index f = 0; f < z.cols(); ++f) sizes[f] += std::pow(direction(f) * centred(i, f), 2);
  }
  const List<std::string> features = names_of_features(model);
  const List<Index> order = by_falling(sizes);
  List<char> named(model.input().columns(), 0);
  std::string name;
  for (const Index f : order) {
    if (sizes[f] <= sizes[order[0]] / 25) break;
    if (std::exchange(named[model.input().column_of(f)], 1) != 0) continue;
    const char* const side =
        model.input().is_number(f) ? (direction(f) < 0 ? "low " : "high ") : (direction(f) < 0 ? "not " : "");
    const std::string term = concat(name.empty() ? "" : ", ", side, shortened(features[f], room - 110));
    if (text_width(name + term) > room - 60) return name + ", \xE2\x80\xA6 \xE2\x86\x92";
    name += term;
  }
  return name.empty() ? name : name + " \xE2\x86\x92";
}

template <class T>
Cloud cloud_of(const Subject<T>& subject, Matrix<double> points, const std::vector<int>& labels) {
  Cloud cloud = {std::move(points), {}};
  for (const int label : labels) cloud.series.push_back(find_class(subject.model.labels(), label));
  return cloud;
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
               const std::string& caption, bool same_scale = true) {
  const bool crowded = subject.shown_classes() > 7;
  Svg svg(full_width);
  const double height = crowded ? 520 : 380;
  const auto [x, y] = same_scale ? equal_scales(samples, prototypes, (svg.width() - 96) / height)
                                 : own_scales(samples, prototypes);
  const Chart chart(svg, {x, x_name}, {y, y_name}, height);
  samples.draw(svg, chart, false);
  prototypes.draw(svg, chart, true);
  List<bool> named(most_classes, false);
  List<Rect> taken;  // names go beside the prototypes where there is room
  for (Index k = 0; crowded && k < prototypes.series.size(); ++k) {
    const Point at = prototypes.at(chart, k);
    const std::string name = shortened(subject.class_name(prototypes.series[k]), 70);
    const double half = text_width(name) / 2 + 2;
    const auto near = [&](const Rect& other) {
      return std::abs(other.middle().x - at.x) < other.width / 2 + half && std::abs(other.top - at.y) < 15;
    };
    const bool fits =
        at.x - half > chart.area.left && at.x + half < chart.area.right() && at.y - 22 > chart.area.top;
    if (!fits || prototypes.series[k] >= most_classes || named[prototypes.series[k]] ||
        std::any_of(taken.begin(), taken.end(), near))
      continue;
    svg.text({at.x, at.y - 14}, name, {.anchor = Anchor::middle, .halo = true});
    taken.push_back({at.x - half, at.y, 2 * half, 0});
    named[prototypes.series[k]] = true;
  }
  class_legend(svg, subject);
  return svg.finish(title, concat("Small marks are samples",
                                  prototypes.series.empty() ? ", "
                                                            : (subject.model.kind().starts_with("cbc/")
                                                                   ? " and outlined ones components, "
                                                                   : " and outlined ones prototypes, "),
                                  caption, subject.class_limit()));
}

}  // namespace detail

/// The scaled samples along their two principal directions.
template <class T>
Figure principal_projection(const Subject<T>& subject) {
  using namespace detail;
  const auto& model = subject.template as<VectorModel<T>>("prototypes among the samples");
  const Subset<T> some = subject.some(1500);
  Matrix<double> samples = in_double(Mapper<T>(model.input(), some.x()).all()),
                 prototypes = in_double(subject.features_of(model.prototypes()));
  flatten(samples, prototypes);
  return scatter(subject, cloud_of(subject, samples, some.y), {prototypes, model.prototype_classes()},
                 "principal direction 1", "principal direction 2", "Principal directions",
                 "seen along the directions in which the samples vary most. Classes that overlap "
                 "here may differ in others.");
}

/// The decision_plane() of a vector model or a CBC.
template <class T>
Figure projection(const Subject<T>& subject) {
  using namespace detail;
  const Subset<T> some = subject.some(1500);
  const DecisionPlane plane = decision_plane(subject.model, some.x());
  const Matrix<double> z = features_of(subject.model, some.x());
  const auto name = [&](Index axis, double room) {
    return subject.model.description().image.empty()
               ? direction_name(subject.model, plane.directions.row(axis), z, room)
               : concat("direction ", axis + 1);
  };
  return scatter(subject, cloud_of(subject, plane.samples, some.y),
                 {plane.prototypes, FeatureSpace<T>(subject.model, "projection").owners}, name(0, 700),
                 name(1, 370), "Projection",
                 plane.shares[1] > 0 ? concat("in the plane that separates the classes best. It holds ",
                                              percent(std::min(1.0, plane.shares[0] + plane.shares[1])),
                                              " of the differences between neighbouring classes.")
                                     : "along the direction that separates the classes. Upwards is the one "
                                       "in which the samples vary most beside it.",
                 false);
}

/// The plane in which the prototypes differ most under one matrix of relevances.
template <class T>
Figure projection(const Subject<T>& subject, const Relevance& relevance) {
  using namespace detail;
  const auto& model = subject.template as<VectorModel<T>>("relevances");
  const Subset<T> some = subject.some(1500);
  const Matrix<double> prototypes = transform(model, relevance, subject.own_rows(model.prototypes()));
  const DecisionPlane plane = plane_of(transform(model, relevance, some.x()), prototypes,
                                       centred_on(prototypes, mean_row(prototypes).data()));
  return scatter(subject, cloud_of(subject, plane.samples, some.y),
                 {plane.prototypes, model.prototype_classes()}, "direction 1", "direction 2", "Projection",
                 "in the plane where the prototypes differ most under the learned metric.", false);
}

/// For local GMLVQ: a panel per matrix, with its prototype's class against the rest.
template <class T>
Figure local_projections(const Subject<T>& subject, const List<Relevance>& all) {
  using namespace detail;
  const auto& model = subject.template as<VectorModel<T>>("relevances");
  const List<Index> owners = matrix_owners(model);
  const Index count = std::min(all.size(), most_classes);
  const Matrix<T> prototypes = model.prototypes();
  const Subset<T> others = subject.some(250);
  const Panels panels = {ceil_div(count, ceil_div(count, 6)), 40, 40, count > 3 ? 110.0 : 220.0};
  Svg svg(full_width);
  for (Index m = 0; m < count; ++m) {
    const Index c = model.prototype_classes()[owners[m]];
    const Subset<T> own = subject.some_of_class(c, 60);
    List<Index> rows = indices(others.x().size());
    std::erase_if(rows, [&](Index i) { return others.y.data()[i] == model.labels()[c]; });
    const auto mapped = [&](const Samples<T>& x) { return transform(model, all[m], x); };
    const Matrix<double> points = mapped(subject.own_rows(prototypes));
    const Matrix<double> directions =
        plane_of(mapped(others.x()), points, centred_on(points, &points(owners[m], 0))).directions;
    const auto cloud = [&](const Samples<T>& x, Index series) {
      return Cloud{kernel::product<double>(centred_on(mapped(x), &points(owners[m], 0)),
                                           kernel::transposed(directions)),
                   List<Index>(x.size(), series)};
    };
    const Cloud near = cloud(own.x(), c), far = cloud(others.x().select(rows), -1),
                centre = cloud(subject.own_rows(prototypes)[owners[m]], c);
    auto [x, y] = own_scales(near, far);
    const Chart chart(svg, panels(svg, m), {x.include(0)}, {y.include(0)}, subject.class_name(c));
    far.draw(svg, chart, false);
    near.draw(svg, chart, false);
    centre.draw(svg, chart, true);
  }
  return svg.finish("Local projections",
                    concat("Each local metric, in the plane where the other prototypes differ most from its "
                           "own, which is outlined. Its class "
                           "should gather there, and the others, in grey, lie farther out.",
                           count < all.size() ? concat(" Only the first ", count, " are shown.") : ""));
}

template <class T>
Figure latent_space(const Subject<T>& subject) {
  using namespace detail;
  const auto& model = subject.template as<SequenceModel<T>>("latent space");
  const Subset<T> some = subject.some(1500);
  Matrix<double> samples = in_double(model.embed(some.x())),
                 prototypes = in_double(model.latent_prototypes());
  const Index size = samples.cols();
  flatten(samples, prototypes);
  const std::string axis = size > 2 ? "principal direction " : "latent coordinate ";
  return scatter(subject, cloud_of(subject, samples, some.y), {prototypes, model.prototype_classes()},
                 axis + '1', axis + '2', "Latent space",
                 size > 2 ? concat("as the encoder sees them, along two of ", size, " directions.")
                          : "as the encoder sees them.");
}

}  // namespace lvq::plot
