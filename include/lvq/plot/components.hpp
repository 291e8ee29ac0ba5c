#pragma once

// What a CBC detects and how it reasons.

#include "lvq/analysis/explanation/cbc_maps.hpp"
#include "lvq/plot/images.hpp"
#include "lvq/plot/relevances.hpp"

namespace lvq::plot {
namespace detail {

inline constexpr Index most_components = 20;

inline List<std::string> component_names(const CbcShapes& shapes) {
  List<std::string> names;
  for (Index k = 0; k < std::min(shapes.components, most_components); ++k) names.push_back(concat(k + 1));
  return names;
}

inline std::string component_limit(const CbcShapes& shapes) {
  return shapes.components > most_components ? concat(" Only the first ", most_components, " of ",
                                                      shapes.components, " components are shown.")
                                             : "";
}

inline Bitmap heat(const Matrix<double>& values, double limit) {
  return paint(values, [&](double value) { return sequential(value / limit); });
}

/// Appends the heatmaps of these kinds of evidence, then their reconstructions. Each group shares one scale.
inline void add_evidence(List<Bitmap>& row, const EvidenceMaps& maps, Index kinds, const ImageShape& image) {
  double hottest = 1e-12, brightest = 1e-12;
  for (const EvidenceMap& map : maps.maps) {
    hottest = std::max(hottest, map.heatmap.maxCoeff());
    brightest = std::max(brightest, map.reconstruction.maxCoeff());
  }
  for (Index i = 0; i < kinds; ++i) row.push_back(heat(maps[static_cast<Evidence>(i)].heatmap, hottest));
  for (Index i = 0; i < kinds; ++i)
    row.push_back(photograph(maps[static_cast<Evidence>(i)].reconstruction.cwiseMax(0.0) / brightest, image));
}

}  // namespace detail

/// The components, over the positive and the negative reasoning of each class.
template <class T>
Figure components_and_reasoning(const Subject<T>& subject) {
  using namespace detail;
  const auto& model = subject.template as<ComponentModel<T>>("components");
  const CbcShapes& s = model.shapes();
  const List<std::string> names = component_names(s);
  const Matrix<T> versions = model.components();
  Matrix<T> components(names.size(), versions.cols());
  for (Index k = 0; k < names.size(); ++k) components.row(k) = versions.row(k * s.versions);
  const ReasoningTables<T> tables = model.reasoning();
  const Index rows = std::min(subject.shown_classes() * s.reasonings, 2 * most_classes);
  List<std::string> classes;
  for (Index row = 0; row < rows; ++row) {
    classes.push_back(subject.class_name(row / s.reasonings) +
                      (s.reasonings > 1 ? concat(" (", row % s.reasonings + 1, ')') : ""));
  }
  Svg svg(full_width);
  std::string key = " On top, each component's scaled features.";
  const bool images = s.image.pixels() > 1 && s.image == model.description().image;
  const double room = std::max(text_width("best match"), widest(classes, full_width / 4));
  if (!images) {
    Heatmap map = {in_double(s.component == s.image ? subject.features_of(components)
                                                    : model.input().scaled(components)),
                   names,
                   names_of_features(model),
                   "component",
                   "",
                   "scaled value",
                   true};
    map.columns.resize(s.component.size());
    if (s.component == s.image && keep_leading_features(map, model))
      key = " On top, each component's most relevant scaled features.";
    draw_heatmap(svg, map, room);
  } else {
    const Darkroom develop(subject);
    key = " Under each component is the patch of the samples that shows it best." + develop.key();
    const List<NearestPatch<T>> patches = nearest_patches(model, subject.some(1000).x());
    Gallery gallery = {{{}, {}}, {"component", "best match"}, names, 50};
    for (Index k = 0; k < names.size(); ++k) {
      gallery.tiles[0].push_back(develop(components.row(k).template cast<double>(), s.component));
      gallery.tiles[1].push_back(develop(patches[k].patch.template cast<double>(), s.component));
    }
    draw_gallery(svg, gallery, room);
  }

  for (const auto& [table, title] :
       {std::pair(&tables.positive, "should be there"), std::pair(&tables.negative, "should not be there"),
        std::pair(&tables.indefinite, "does not matter")}) {
    Matrix<double> mean = Matrix<double>::Zero(rows, names.size());
    for (Index row = 0; row < rows; ++row) {
      for (Index pixel = 0; pixel < s.window_pixels(); ++pixel) {
        mean.row(row) += (tables.pixel_probabilities(row, pixel) *
                          table->row(row).segment(pixel * s.components, names.size()))
                             .template cast<double>();
      }
    }
    svg.text({10, svg.bottom() + 20}, concat("The component ", title));
    draw_heatmap(
        svg, {mean, classes, names, "class", "", table == &tables.indefinite ? "probability" : "", false, 1},
        room, 14);
  }
  return svg.finish(
      "Components and reasoning",
      concat("A column per component and a row per reasoning; a cell's three probabilities sum to 1.",
             s.window_pixels() > 1 ? " They are averaged over the places in the image." : "", key,
             component_limit(s), subject.class_limit()));
}

template <class T>
Figure detection_heatmaps(const Subject<T>& subject) {
  using namespace detail;
  const auto& model = subject.template as<ComponentModel<T>>("components");
  const ImageShape shape = model.shapes().detections();
  const List<std::string> names = component_names(model.shapes());
  const List<Index> rows = subject.examples(shape.pixels() > 1 ? 4 : 11);
  const Matrix<double> maps = in_double(model.detection_maps(Subset<T>(subject.x, subject.y, rows).x()));
  List<std::string> verdicts;
  for (const Index i : rows) verdicts.push_back(subject.verdict(i));
  const std::string limit = component_limit(model.shapes());
  if (shape.pixels() == 1 || model.description().image.empty()) {
    Matrix<double> best = maps.leftCols(names.size());
    for (Index pixel = 1; pixel < shape.pixels(); ++pixel)
      best = best.cwiseMax(maps.middleCols(pixel * shape.channels, names.size()));
    return figure_of(Heatmap{best, verdicts, names, "sample", "component", "probability", false, 1},
                     "Detections", "How strongly each component is found in a few samples." + limit);
  }
  const Darkroom develop(subject);
  Gallery gallery = {.rows = verdicts, .columns = names};
  gallery.columns.insert(gallery.columns.begin(), "sample");
  for (Index i = 0; i < rows.size(); ++i) {
    gallery.tiles.push_back({develop(in_double(subject.x[rows[i]]))});
    for (Index k = 0; k < names.size(); ++k) {
      Matrix<double> map(shape.height, shape.width);
      for (Index pixel = 0; pixel < shape.pixels(); ++pixel)
        map.data()[pixel] = maps(i, pixel * shape.channels + k);
      gallery.tiles[i].push_back(heat(map, 1));
    }
  }
  return figure_of(
      gallery, "Detections",
      "Where each component is found in a few samples, from white (probability 0) to dark (1)." + limit);
}

/// For images: what each class looks for, whatever the input.
template <class T>
Figure class_evidence(const Subject<T>& subject) {
  using namespace detail;
  const auto& model = subject.template as<ComponentModel<T>>("components");
  const CbcShapes& s = model.shapes();
  const Index each = std::min<Index>(s.reasonings, 2);
  Gallery gallery = {.largest = 84};
  for (Index r = 0; r < each; ++r) {
    const std::string which = each > 1 ? concat(" (", r + 1, ')') : "";
    gallery.columns.insert(gallery.columns.end(),
                           {"wanted" + which + "\nwhere", "unwanted" + which + "\nwhere",
                            "wanted" + which + "\nwhat", "unwanted" + which + "\nwhat"});
  }
  for (Index c = 0; c < subject.shown_classes(); ++c) {
    gallery.rows.push_back(subject.class_name(c));
    gallery.tiles.emplace_back();
    for (Index r = 0; r < each; ++r)
      add_evidence(gallery.tiles[c], class_maps(model, model.labels()[c], r), 2, s.image);
  }
  return figure_of(gallery, "What each class looks for",
                   "For each reasoning: where components must and must not be found (darker counts more), "
                   "and the images that those components make." +
                       subject.class_limit());
}

/// For images: how a few samples agree and disagree with the two most probable classes.
template <class T>
Figure sample_evidence(const Subject<T>& subject) {
  using namespace detail;
  const auto& model = subject.template as<ComponentModel<T>>("components");
  const Darkroom develop(subject);
  Gallery gallery = {.columns = {"sample"}, .largest = 84};
  for (int twice = 0; twice < 2; ++twice) {
    gallery.columns.insert(gallery.columns.end(),
                           {"wanted,\nfound", "unwanted,\nabsent", "wanted,\nabsent", "unwanted,\nfound"});
  }
  for (const Index i : subject.examples(3)) {
    const List<double> possibilities = column(in_double(model.possibilities(subject.x[i])).transpose(), 0);
    const List<Index> order = by_falling(possibilities);
    for (const Index c : {order[0], order[1]}) {
      gallery.rows.push_back(concat(subject.name(subject.y[i]), " as ", subject.class_name(c), ": ",
                                    fixed(possibilities[c], 2)));
      gallery.tiles.push_back({develop(in_double(subject.x[i]))});
      add_evidence(gallery.tiles.back(), evidence_maps(model, subject.x[i], model.labels()[c]), 4,
                   model.shapes().image);
    }
  }
  return figure_of(
      gallery, "Agreement and disagreement",
      "Each sample under its two most probable classes, as heatmaps and then as images made of the "
      "components. The first two of each four speak for the class, and the other two against it.");
}

}  // namespace lvq::plot
