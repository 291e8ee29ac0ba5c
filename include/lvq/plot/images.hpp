#pragma once

// Prototypes of images.

#include "lvq/analysis/geometry.hpp"
#include "lvq/analysis/statistics.hpp"
#include "lvq/linalg/principal_directions.hpp"
#include "lvq/models/reclvq/sequence_model.hpp"
#include "lvq/plot/grids.hpp"
#include "lvq/plot/subject.hpp"

namespace lvq::plot {

namespace detail {

/// Turns rows into pictures on which the samples' range runs from black to white.
class Darkroom {
 public:
  template <class T>
  explicit Darkroom(const Subject<T>& subject) : shape_(subject.model.description().image) {
    require(!shape_.empty(), "the model's description has no image shape");
    const Matrix<double> values = in_double(subject.some(500).x());
    range = Range{values.minCoeff(), values.maxCoeff()}.padded(0);
  }

  Bitmap operator()(const Matrix<double>& row, const ImageShape& shape) const {
    return photograph(row.unaryExpr([&](double value) { return range.fraction(value); }), shape);
  }
  Bitmap operator()(const Matrix<double>& row) const { return (*this)(row, shape_); }

  /// For a caption.
  std::string key() const {
    return shape_.channels == 3 ? ""
                                : detail::concat(" Values below ", number(range.low),
                                                 " turn blue, and those above ", number(range.high), " red.");
  }

  Range range;

 private:
  ImageShape shape_;
};

}  // namespace detail

template <class T>
Figure prototype_images(const Subject<T>& subject) {
  using namespace detail;
  const Darkroom develop(subject);
  const List<Index> starts =
      class_starts(subject.template as<PrototypeModel<T>>("prototypes").prototype_classes());
  List<Bitmap> all;
  if (const auto* const recurrent = dynamic_cast<const SequenceModel<T>*>(&subject.model)) {
    const Sequences<T> sequences = recurrent->prototypes();
    const ImageShape image = subject.model.description().image;
    for (Index k = 0; k < sequences.size(); ++k) {
      const Matrix<double> row = in_double(ConstView<T>(sequences[k].data(), 1, sequences[k].size()));
      all.push_back(develop(row, row.size() == image.size()
                                     ? image
                                     : ImageShape{sequences.length(k), sequences.channels(), 1}));
    }
  } else {
    const Matrix<double> rows =
        in_double(subject.template as<VectorModel<T>>("prototypes among the samples").prototypes());
    for (Index k = 0; k < rows.rows(); ++k) all.push_back(develop(rows.row(k)));
  }
  const Index classes = subject.shown_classes();
  const bool by_column = classes <= 16 && all.size() < classes * classes &&
                         std::adjacent_find(starts.begin(), starts.end(), [&](Index a, Index b) {
                           return b - a != starts[1];
                         }) == starts.end();
  Gallery gallery = {List<List<Bitmap>>(by_column ? starts[1] : classes)};
  for (Index c = 0; c < classes; ++c) {
    (by_column ? gallery.columns : gallery.rows).push_back(subject.class_name(c));
    for (Index i = 0; i < std::min<Index>(starts[c + 1] - starts[c], 16); ++i)
      gallery.tiles[by_column ? i : c].push_back(all[starts[c] + i]);
  }
  return figure_of(
      gallery, "Prototypes",
      concat(all.size() == classes ? "Each class's prototype." : "Each class's prototypes, at most 16.",
             develop.key(), subject.class_limit()));
}

/// For GTLVQ and restricted GTLVQ.
template <class T>
Figure drawn_points(const Subject<T>& subject) {
  using namespace detail;
  const auto& model = subject.template as<VectorModel<T>>("set-prototypes");
  const Darkroom develop(subject);
  const List<Index> starts = class_starts(model.prototype_classes());
  const Geometry geometry = geometry_of(model, "set-prototypes");
  const Matrix<double> prototypes = in_double(model.prototypes());
  const auto tangents = static_cast<double>(std::max<Index>(1, geometry.metric->tangents()));
  Gallery gallery = {.columns = {"centre"}, .largest = 60};
  for (Index c = 0; c < subject.shown_classes(); ++c) {
    // As far along the tangents as the class's samples lie.
    const Matrix<double> nearest =
        in_double(model.best_approximation(subject.some_of_class(c, 100).x(), starts[c]));
    const double square = centred_on(nearest, &prototypes(starts[c], 0)).squaredNorm() /
                          std::max(1.0, static_cast<double>(nearest.rows()));
    const Matrix<double> points = in_double(
        model.draw(starts[c], 11, 0.7 * std::sqrt(square / tangents), static_cast<std::uint64_t>(c)));
    gallery.rows.push_back(subject.class_name(c));
    gallery.tiles.push_back({develop(prototypes.row(starts[c]))});
    for (Index i = 0; i < points.rows(); ++i) gallery.tiles[c].push_back(develop(points.row(i)));
  }
  return figure_of(gallery, "Points of the set-prototypes",
                   "Random points from each class's first set, beside its centre: the variations that it "
                   "takes as the same." +
                       develop.key() + subject.class_limit());
}

template <class T>
Figure best_approximations(const Subject<T>& subject) {
  using namespace detail;
  const auto& model = subject.template as<VectorModel<T>>("set-prototypes");
  const Darkroom develop(subject);
  const List<Index> starts = class_starts(model.prototype_classes());
  Svg svg(full_width);
  for (const Index i : subject.examples(4)) {
    const Matrix<T> distances = model.distances(subject.x[i]);
    const List<double> costs = column(in_double(model.costs(subject.x[i])).transpose() * -1, 0);
    Gallery gallery = {{{develop(in_double(subject.x[i]))}}, {}, {"sample\n" + subject.name(subject.y[i])}};
    for (const Index c : by_falling(costs)) {
      if (gallery.columns.size() > 10) break;
      const Index k = starts[c] + kernel::argmin(&distances(0, starts[c]), starts[c + 1] - starts[c]);
      gallery.tiles[0].push_back(develop(in_double(model.best_approximation(subject.x[i], k))));
      gallery.columns.push_back(subject.class_name(c) + '\n' + number(-costs[c]));
    }
    draw_gallery(svg, gallery);
  }
  return svg.finish("Best approximations",
                    "A sample, then each class's closest imitation of it with its distance, nearest first; "
                    "the first is the prediction." +
                        develop.key());
}

}  // namespace lvq::plot
