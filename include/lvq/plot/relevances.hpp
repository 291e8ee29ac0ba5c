#pragma once

// What a learned metric attends to. The arguments come from lvq::relevances().

#include "lvq/analysis/explanation/relevance.hpp"
#include "lvq/plot/grids.hpp"
#include "lvq/plot/subject.hpp"

namespace lvq::plot {

inline Figure ranked_relevances(const List<Relevance>& all) {
  const List<double> values = mean_diagonal(all);
  const List<std::string> features = all[0].features;
  List<Index> order = detail::by_falling(values);
  order.resize(std::min<Index>(order.size(), 30));
  const auto count = static_cast<double>(order.size());
  const double room = widest(features, 190);
  Svg svg(half_width);
  const Chart chart(svg, {room + 14, 10, half_width - room - 34, std::max(15 * count, 90.0)},
                    {{0, std::max(1.05 * values[order[0]], 1e-9)}, "relevance"},
                    {.range = {count + 0.5, 0.5}, .ticks = false});
  for (Index i = 0; i < order.size(); ++i) {
    const Point end = chart.at(values[order[i]], static_cast<double>(i + 1));
    svg.rect({chart.area.left, end.y - 5.5, end.x - chart.area.left, 11}, blue,
             features[order[i]] + ": " + number(values[order[i]]));
    svg.text({chart.area.left - 6, end.y}, features[order[i]], {Anchor::end, room});
  }
  return svg.finish(
      "Relevances",
      detail::concat("Each scaled feature's weight in the distance",
                     all.size() > 1 ? ", averaged over the local metrics" : "",
                     "; they sum to 1, and directions in which these samples never vary are left out.",
                     order.size() < values.size() ? " The 30 largest are shown." : ""));
}

inline Figure relevance_matrix(const Relevance& relevance) {
  return figure_of(
      Heatmap{relevance.matrix, relevance.features, relevance.features, "", "", "relevance", true},
      "Relevance matrix",
      "The diagonal holds each feature's relevance. Off it, red pairs count through their sum and blue pairs "
      "through their difference.");
}

/// For each of a local model's matrices, the first prototype that uses it.
template <class T>
List<Index> matrix_owners(const Model<T>& model) {
  const detail::Geometry geometry = detail::geometry_of(model, "relevances");
  if (geometry.shape().has_one_map()) return {0};
  List<Index> firsts = detail::class_starts(geometry.shape().owner);
  firsts.pop_back();
  return firsts;
}

template <class T>
Figure local_relevances(const Subject<T>& subject, const List<Relevance>& all) {
  const List<Index>& classes = subject.template as<PrototypeModel<T>>("relevances").prototype_classes();
  const List<Index> owners = matrix_owners(subject.model);
  Heatmap map = {Matrix<double>(all.size(), subject.model.input().features()),
                 {},
                 all[0].features,
                 "class",
                 "",
                 "relevance"};
  for (Index m = 0; m < all.size(); ++m) {
    map.values.row(m) = all[m].matrix.diagonal().transpose();
    map.rows.push_back(subject.class_name(classes[owners[m]]));
  }
  return figure_of(
      map, "Local relevances",
      "A row per local metric: the darker a feature, the closer a sample must come to that prototype in it.");
}

/// For images: the diagonal and the leading eigenvectors as pictures, a row per matrix.
template <class T>
Figure relevance_images(const Subject<T>& subject, const List<Relevance>& all) {
  const ImageShape shape = subject.model.description().image;
  const auto picture = [&](const RowVector<double>& values, FunctionRef<Color(double)> color) {
    Matrix<double> pixels = Matrix<double>::Zero(shape.height, shape.width);
    for (Index j = 0; j < values.size(); ++j) pixels.data()[j / shape.channels] += values(j);
    return paint(pixels / std::max(pixels.cwiseAbs().maxCoeff(), 1e-300), color);
  };
  const List<Index>& classes = subject.template as<PrototypeModel<T>>("relevances").prototype_classes();
  const Index directions =
      subject.model.kind() == "lvq/diagonal" ? 0 : std::min<Index>(all[0].eigen.values.size(), 9);
  Gallery gallery = {.columns = {"relevance"}};
  for (Index j = 0; j < directions; ++j) gallery.columns.push_back(detail::concat("direction ", j + 1));
  const List<Index> owners = matrix_owners(subject.model);
  for (Index m = 0; m < std::min(all.size(), most_classes); ++m) {
    gallery.tiles.push_back(
        {picture(all[m].matrix.diagonal().transpose(), [](double t) { return sequential(t); })});
    for (Index j = 0; j < directions; ++j)
      gallery.tiles[m].push_back(picture(all[m].eigen.vectors.row(j), [](double t) { return diverging(t); }));
    if (all.size() > 1) gallery.rows.push_back(subject.class_name(classes[owners[m]]));
  }
  return figure_of(
      gallery, "Relevances",
      detail::concat("Darker pixels weigh more in the distance.",
                     directions > 0 ? " The directions are the patterns of "
                                      "change that count most, with red and blue for opposite signs."
                                    : ""));
}

}  // namespace lvq::plot
