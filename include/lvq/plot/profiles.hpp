#pragma once

// The prototypes of a table beside the samples of their class, a panel per column.

#include "lvq/analysis/explanation/summary.hpp"
#include "lvq/plot/subject.hpp"

namespace lvq::plot {
namespace detail {

/// One column, in the user's units; for a category, in the share of one level.
struct ProfilePanel {
  std::string title;
  List<Range> bars = {};         ///< by class
  List<double> prototypes = {};  ///< by prototype
  bool share = false;
};

template <class T>
ProfilePanel number_panel(const InputMap<T>& input, Index j, const List<Matrix<T>>& members,
                          const Matrix<T>& prototypes) {
  ProfilePanel panel;
  for (const Matrix<T>& rows : members) {
    List<double> values;
    for (Index i = 0; i < rows.rows(); ++i) {
      if (is_finite(rows(i, j))) values.push_back(rows(i, j));
    }
    std::sort(values.begin(), values.end());
    const Index tenth = values.size() / 10;
    panel.bars.push_back(values.empty() ? Range() : Range{values[tenth], values[values.size() - 1 - tenth]});
  }
  const Index f = input.code(j).first;
  for (Index k = 0; k < prototypes.rows(); ++k)
    panel.prototypes.push_back(input.unscaled(prototypes(k, f), f));
  return panel;
}

/// Of the level whose share differs most between the classes.
template <class T>
ProfilePanel level_panel(const Subject<T>& subject, Index j, const List<Matrix<T>>& members,
                         const Matrix<T>& prototypes) {
  const InputMap<T>& input = subject.model.input();
  const List<std::string> levels = input.code(j).levels;
  ProfilePanel panel = {.title = {}, .share = true};
  List<List<Range>> bars(levels.size(), List<Range>(members.size()));
  const Mapper<T> mapper(input, subject.x);
  for (Index c = 0; c < members.size(); ++c) {
    for (Index level = 0; level < levels.size() && members[c].rows() > 0; ++level) bars[level][c] = {0, 0};
    for (Index i = 0; i < members[c].rows(); ++i) {
      if (const Index level = mapper.level_at(0, j, members[c](i, j)); level >= 0)
        bars[level][c].high += 100 / static_cast<double>(members[c].rows());
    }
  }
  List<double> differences;
  for (const List<Range>& of_level : bars) {
    Range shares;
    for (const Range& bar : of_level) shares.include(bar.high);
    // Of two levels that mirror each other, the later is the "yes".
    differences.push_back(shares.high - shares.low + 1e-6 * static_cast<double>(differences.size()));
  }
  const Index level = by_falling(differences)[0];
  panel.title = " = " + level_text(levels[level]) + ", %";
  panel.bars = bars[level];
  for (Index k = 0; k < prototypes.rows(); ++k)
    panel.prototypes.push_back(100 * std::clamp(level_weight(input, &prototypes(k, 0), j, level), 0.0, 1.0));
  return panel;
}

inline void draw_profile(Svg& svg, const Rect& area, const ProfilePanel& panel, const List<Index>& owners) {
  Range range = panel.share ? Range{0, 100} : Range();
  for (const Range& bar : panel.bars) range.include(bar.low).include(bar.high);
  for (Index k = 0; k < owners.size(); ++k) {
    if (owners[k] < panel.bars.size()) range.include(panel.prototypes[k]);
  }
  const Chart chart(svg, area, {range.padded(0.06)},
                    {.range = {static_cast<double>(panel.bars.size()) - 0.4, -0.6}, .ticks = false},
                    panel.title);
  for (Index c = 0; c < panel.bars.size(); ++c) {
    if (panel.bars[c].low > panel.bars[c].high) continue;
    const Point from = chart.at(panel.bars[c].low, static_cast<double>(c)),
                to = chart.at(panel.bars[c].high, 0);
    svg.rect({from.x, from.y - 5, std::max(to.x - from.x, 1.5), 10}, mix(white, category(c), 0.35));
  }
  List<Index> drawn(panel.bars.size(), 0);
  for (Index k = 0; k < owners.size(); ++k) {
    if (owners[k] < drawn.size() && ++drawn[owners[k]] <= 12)
      svg.marker(chart.at(panel.prototypes[k], static_cast<double>(owners[k])), owners[k], true);
  }
}

/// `order` ranks the columns.
template <class T>
Figure profiles_of(const Subject<T>& subject, const List<Index>& order) {
  const FeatureSpace<T> space(subject.model, "prototypes among the samples");
  const Matrix<T>& prototypes = space.landmarks;
  require(prototypes.size() > 0, "a CBC of patches has no prototypes among the samples");
  const List<std::string> names = subject.model.feature_names();
  const Index classes = subject.shown_classes(), count = std::min<Index>(order.size(), classes > 12 ? 6 : 12);
  List<Matrix<T>> members;
  for (Index c = 0; c < classes; ++c)
    members.push_back(to_matrix(subject.some_of_class(c, 8000 / classes).x()));
  List<std::string> class_names;
  for (Index c = 0; c < classes; ++c) class_names.push_back(subject.class_name(c));
  Svg svg(full_width);
  const double room = widest(class_names, 150);
  const Panels panels = {3, room + 14, 30, 16 * static_cast<double>(classes) + 10, 54};
  for (Index place = 0; place < count; ++place) {
    const Index j = order[place];
    ProfilePanel panel = space.input.code(j).is_category()
                             ? level_panel(subject, j, members, prototypes)
                             : number_panel(space.input, j, members, prototypes);
    panel.title = names[j] + panel.title;
    const Rect area = panels(svg, place);
    draw_profile(svg, area, panel, space.owners);
    for (Index c = 0; c < classes && place % 3 == 0; ++c) {
      const double height = (static_cast<double>(c) + 0.6) / (static_cast<double>(classes) + 0.2);
      svg.text({area.left - 6, area.top + area.height * height}, class_names[c], {Anchor::end, room});
    }
  }
  return svg.finish(
      "Prototypes",
      concat(
          count < order.size() ? concat("The ", count, " most relevant of ", order.size(), " columns. ") : "",
          "Marks are ",
          space.has_prototypes() ? "a class's prototypes" : "the components that speak for a class",
          ". A bar holds the middle 80 % of the class's samples, or shows how many of them have the level. "
          "A mark may lie beyond its bar where that separates the classes better.",
          subject.class_limit()));
}

}  // namespace detail

/// For a table of any width: its most relevant columns, by name and in their own units.
template <class T>
Figure prototype_profiles(const Subject<T>& subject) {
  return detail::profiles_of(subject, column_relevances(subject.model).order);
}

}  // namespace lvq::plot
