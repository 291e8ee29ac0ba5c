#pragma once

// What a model relies on: its columns, from lvq::column_relevances(), and its metric, from lvq::relevances().

#include "lvq/analysis/explanation/columns.hpp"
#include "lvq/analysis/explanation/relevance.hpp"
#include "lvq/plot/grids.hpp"
#include "lvq/plot/subject.hpp"

namespace lvq::plot {
namespace detail {

inline constexpr Index most_bars = 25;

/// Draws the largest values as named bars between `top` and the right `end`, and returns their chart, in
/// which the bar of rank r lies at height r.
inline Chart ranked_bars(Svg& svg, const List<std::string>& names, const List<double>& values,
                         const List<Index>& order, double top, double end, const std::string& label) {
  const auto count = static_cast<double>(order.size());
  const double room = widest(select_rows(names, order), std::min(end / 2, 230.0));
  Chart chart(svg, {room + 14, top, end - room - 14, std::max(18 * count, 54.0)},
              {{0, std::max(1.05 * values[order[0]], 1e-9)}, label},
              {.range = {count + 0.5, 0.5}, .ticks = false});
  for (Index i = 0; i < order.size(); ++i) {
    const Point tip = chart.at(values[order[i]], static_cast<double>(i + 1));
    svg.rect({chart.area.left, tip.y - 6, tip.x - chart.area.left, 12}, slate,
             names[order[i]] + ": " + number(values[order[i]]));
    svg.text({chart.area.left - 6, tip.y}, names[order[i]], {Anchor::end, room});
  }
  return chart;
}

inline RowVector<double> diagonal_of(const Relevance& r) {
  return ConstView<double>(r.diagonal.data(), 1, std::ssize(r.diagonal)).copy();
}

/// For each of a local model's matrices, the first prototype that uses it.
template <class T>
List<Index> matrix_owners(const Model<T>& model) {
  const Geometry geometry = geometry_of(model, "relevances");
  if (geometry.shape().has_one_map()) return {0};
  List<Index> firsts = class_starts(geometry.shape().owner);
  firsts.pop_back();
  return firsts;
}

/// Narrows a heatmap with a column per feature to as many of the most relevant as can be named. True if it
/// did.
template <class T>
bool keep_leading_features(Heatmap& map, const Model<T>& model) {
  constexpr Index most = 48;
  if (map.columns.size() <= most) return false;
  const List<double> shares = column_relevances(model).shares;
  List<double> of_feature(map.columns.size());
  for (Index f = 0; f < of_feature.size(); ++f) of_feature[f] = shares[model.input().column_of(f)];
  List<Index> kept = by_falling(of_feature);
  kept.resize(most);
  map.columns = select_rows(map.columns, kept);
  map.values = select_rows(Matrix<double>(map.values.transpose()), kept).transpose();
  return true;
}

/// Values by feature as an image, summed over the channels and scaled to the largest.
inline Bitmap picture_of(const RowVector<double>& values, const ImageShape& shape,
                         FunctionRef<Color(double)> color) {
  Matrix<double> pixels = Matrix<double>::Zero(shape.height, shape.width);
  for (Index j = 0; j < values.size(); ++j) pixels.data()[j / shape.channels] += values(j);
  return paint(pixels / std::max(pixels.cwiseAbs().maxCoeff(), 1e-300), color);
}

}  // namespace detail

/// The columns that do most to the decisions, with what favours each of the `classes`: the model's
/// class_names().
inline Figure ranked_relevances(const ColumnRelevances& found, const std::vector<std::string>& classes) {
  using namespace detail;
  List<Index> order = found.order;
  order.resize(std::min(order.size(), most_bars));
  List<double> percents = found.shares;
  for (double& share : percents) share *= 100;
  const Index shown = std::min<Index>(std::ssize(classes), 20);
  const double width = std::min(150.0, 460 / static_cast<double>(shown)),
               left = full_width - width * static_cast<double>(shown);
  const bool words = shown <= 5, upright = words || widest(classes, 999) < width - 2;
  const double top = upright ? 30 : widest(classes, 130) + 18;
  Svg svg(full_width);
  const Chart chart =
      ranked_bars(svg, found.columns, percents, order, top, left - 24, "share in the decisions, %");
  for (Index c = 0; c < shown; ++c) {
    const double x = left + width * static_cast<double>(c) + (words ? 0 : width / 2);
    svg.rect({x - (words ? 0 : width / 2 - 1), top - 5, width - (words ? 10 : 2), 4}, category(c));
    svg.text({x, top - (upright ? 16 : 10)}, (words ? "for " : "") + classes.data()[c],
             {words || !upright ? Anchor::start : Anchor::middle, upright ? width - 2 : 130, upright});
    for (Index i = 0; i < order.size(); ++i) {
      const std::string& text = found.favours[c][order[i]];
      const Point at = {x + (words ? 5 : 0), chart.at(0, static_cast<double>(i + 1)).y};
      if (text.empty()) continue;
      const bool sided = found.numbers[order[i]] && !text.ends_with(gap_text);
      if (sided) svg.arrow(at, found.directions(c, order[i]) > 0, category(c));
      if (!sided) svg.rect({at.x - 4, at.y - 4, 8, 8}, category(c), text);
      if (words) svg.text({at.x + 10, at.y}, text, {.room = width - 20});
    }
  }
  const double covered = std::accumulate(order.begin(), order.end(), 0.0,
                                         [&](double sum, Index j) { return sum + found.shares[j]; });
  return svg.finish(
      "Relevances",
      concat(
          "How much the decisions suffer when a column is shuffled, as a share of the sum over all columns. ",
          words ? "On the right, the values that favour each class, where that is clear."
                : "An arrow shows whether high or low values favour a class, and a square that a level does; "
                  "point at it for its name.",
          order.size() < found.order.size() ? concat(" These ", order.size(), " of ", found.order.size(),
                                                     " columns hold ", percent(covered), '.')
                                            : "",
          shown < std::ssize(classes) ? concat(" Only the first ", shown, " classes are shown.") : ""));
}

/// The same for images: the pixels that decide, and for each class those that favour it by being bright or
/// dark.
template <class T>
Figure relevance_map(const Subject<T>& subject, const ColumnRelevances& found) {
  using namespace detail;
  const ImageShape shape = subject.model.description().image;
  require(!shape.empty(), "the model's description has no image shape");
  const RowVector<double> weights =
      Eigen::Map<const RowVector<double>>(found.shares.data(), found.shares.size());
  Svg svg(full_width);
  Gallery line = {{{picture_of(weights, shape, [](double t) { return sequential(t); })}}, {}, {"all"}};
  for (Index c = 0; c < subject.shown_classes(); ++c) {
    line.tiles[0].push_back(picture_of(found.directions.row(c).cwiseProduct(weights.cwiseSqrt()), shape,
                                       [](double t) { return diverging(t); }));
    line.columns.push_back(subject.class_name(c));
    if (line.columns.size() == 11 || c + 1 == subject.shown_classes())
      draw_gallery(svg, std::exchange(line, {{{}}}));
  }
  return svg.finish(
      "Relevances",
      "First, the pixels that do most to the decisions are darkest. Then each class is favoured by bright "
      "pixels where its picture is red, and by dark ones where it is blue." +
          subject.class_limit());
}

/// The diagonal of the metric.
inline Figure ranked_relevances(const List<Relevance>& all) {
  using namespace detail;
  const List<double> values = mean_diagonal(all);
  List<Index> order = by_falling(values);
  order.resize(std::min(order.size(), most_bars));
  Svg svg(half_width);
  ranked_bars(svg, all[0].features, values, order, 10, half_width - 20, "weight in the distance");
  return svg.finish(
      "The metric's diagonal",
      concat("Each scaled feature's weight in the distance",
             all.size() > 1 ? ", averaged over the local metrics" : "",
             ". The weights sum to 1. A feature in which the prototypes agree decides nothing, whatever its "
             "weight.",
             order.size() < values.size() ? concat(" The ", order.size(), " largest are shown.") : ""));
}

inline Figure relevance_matrix(const Relevance& relevance) {
  using namespace detail;
  require(relevance.matrix.size() > 0, "the features are too many for a picture of their matrix");
  return figure_of(
      Heatmap{relevance.matrix, relevance.features, relevance.features, "", "", "relevance", true},
      "Relevance matrix",
      "The learned metric, in which the diagonal holds each feature's weight. Off it, red pairs count "
      "through their sum "
      "and blue pairs through their difference. A feature in which the prototypes agree decides nothing, "
      "whatever its weight.");
}

template <class T>
Figure local_relevances(const Subject<T>& subject, const List<Relevance>& all) {
  using namespace detail;
  const List<Index>& classes = subject.template as<PrototypeModel<T>>("relevances").prototype_classes();
  const List<Index> owners = matrix_owners(subject.model);
  Heatmap map = {Matrix<double>(all.size(), subject.model.input().features()),
                 {},
                 all[0].features,
                 "class",
                 "",
                 "relevance"};
  for (Index m = 0; m < all.size(); ++m) {
    map.values.row(m) = diagonal_of(all[m]);
    map.rows.push_back(subject.class_name(classes[owners[m]]));
  }
  keep_leading_features(map, subject.model);
  return figure_of(
      map, "Local relevances",
      "A row per local metric: the darker a feature, the closer a sample must come to that prototype in it.");
}

/// For images: the diagonal and the leading eigenvectors as pictures, a row per matrix.
template <class T>
Figure relevance_images(const Subject<T>& subject, const List<Relevance>& all) {
  using namespace detail;
  const ImageShape shape = subject.model.description().image;
  const List<Index>& classes = subject.template as<PrototypeModel<T>>("relevances").prototype_classes();
  const Index directions =
      subject.model.kind() == "lvq/diagonal" ? 0 : std::min<Index>(all[0].eigen.values.size(), 9);
  Gallery gallery = {.columns = {"relevance"}};
  for (Index j = 0; j < directions; ++j) gallery.columns.push_back(concat("direction ", j + 1));
  const List<Index> owners = matrix_owners(subject.model);
  for (Index m = 0; m < std::min(all.size(), most_classes); ++m) {
    gallery.tiles.push_back({picture_of(diagonal_of(all[m]), shape, [](double t) { return sequential(t); })});
    for (Index j = 0; j < directions; ++j)
      gallery.tiles[m].push_back(
          picture_of(all[m].eigen.vectors.row(j), shape, [](double t) { return diverging(t); }));
    if (all.size() > 1) gallery.rows.push_back(subject.class_name(classes[owners[m]]));
  }
  return figure_of(gallery, "The metric",
                   concat("Darker pixels weigh more in the distance.",
                          directions > 0 ? " The directions are the patterns of "
                                           "change that count most, with red and blue for opposite signs."
                                         : ""));
}

}  // namespace lvq::plot
