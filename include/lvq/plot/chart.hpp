#pragma once

#include <span>

#include "lvq/plot/svg.hpp"

namespace lvq::plot::detail {

struct Range {
  double low = infinity, high = -infinity;

  Range& include(double value) {
    if (is_finite(value)) *this = {std::min(low, value), std::max(high, value)};
    return *this;
  }
  Range& include(std::span<const double> values) {
    for (const double value : values) include(value);
    return *this;
  }
  /// A little wider, and never empty.
  Range padded(double share = 0.04) const {
    if (low > high) return {0, 1};
    const double extra =
        high - low > 1e-12 * std::abs(high) ? share * (high - low) : (low == 0 ? 1 : 0.05 * std::abs(low));
    return {low - extra, high + extra};
  }
  double fraction(double value) const { return (value - low) / (high - low); }
};

struct Axis {
  Range range = {0, 1};
  std::string label = {};
  bool whole = false;  ///< ticks at whole numbers only
  bool ticks = true;

  /// About `most`, but at least two, multiples of 1, 2 or 5 times a power of ten, with their texts.
  List<std::pair<double, std::string>> marks(double most) const {
    const double rough = std::max((range.high - range.low) / std::max(most, 2.5), whole ? 1.0 : 0.0);
    const double power = std::pow(10.0, std::floor(std::log10(rough))), ratio = rough / power;
    const double step = power * (ratio < 1.001 ? 1 : ratio < 2.001 ? 2 : ratio < 5.001 ? 5 : 10);
    const double first = std::ceil(range.low / step - 1e-9);
    List<std::pair<double, std::string>> all;
    for (int i = 0; ticks && i < 50 && (first + i) * step <= range.high + 1e-9 * step; ++i) {
      all.emplace_back((first + i) * step, number((first + i) * step, std::abs(first) > 1e5 ? 12 : 7));
    }
    return ticks && all.size() < 2 && most < 8 ? marks(most + 1) : all;
  }
};

/// Draws axes around a rectangle, and maps data into it.
class Chart {
 public:
  Chart(Svg& svg, const Rect& area, const Axis& x, const Axis& y, const std::string& title = {})
      : area(area), svg_(svg), x_(x.range), y_(y.range) {
    double longest = 0;
    for (const auto& mark : x.marks(area.width / 45)) longest = std::max(longest, text_width(mark.second));
    for (const auto& [value, text] : x.marks(area.width / std::max(45.0, longest + 14))) {
      const double left = at(value, 0).x, half = text_width(text) / 2;
      svg.line({{left, area.top}, {left, area.bottom() + 3}}, {faint});
      if (left + half <= area.right() + 12 && left - half >= area.left - 12)
        svg.text({left, area.bottom() + 12}, text, {Anchor::middle});
    }
    longest = 0;
    for (const auto& [value, text] : y.marks(area.height / 32)) {
      const double top = at(0, value).y;
      svg.line({{area.left - 3, top}, {area.right(), top}}, {faint});
      svg.text({area.left - 6, top}, text, {Anchor::end});
      longest = std::max(longest, text_width(text));
    }
    svg.frame(area);
    const Point middle = area.middle();
    if (!x.label.empty()) svg.text({middle.x, area.bottom() + 30}, x.label, {Anchor::middle, area.width});
    if (!y.label.empty())
      svg.text({std::max(8.0, area.left - longest - 18), middle.y}, y.label,
               {Anchor::middle, area.height, false});
    if (!title.empty()) svg.text({middle.x, area.top - 10}, title, {Anchor::middle, area.width});
  }

  /// The one chart of a picture.
  Chart(Svg& svg, const Axis& x, const Axis& y, double height = 250)
      : Chart(svg, {76, 10, svg.width() - 96, height}, x, y) {}

  Point at(double x, double y) const {
    return {area.left + area.width * x_.fraction(x), area.bottom() - area.height * y_.fraction(y)};
  }

  void line(const List<double>& x, const List<double>& y, const Stroke& stroke) const {
    List<Point> points;
    for (Index i = 0; i < x.size(); ++i) points.push_back(at(x[i], y[i]));
    if (points.size() == 1) svg_.marker(points[0], 0, true, stroke.color);
    svg_.line(points, stroke);
  }

  Rect area;

 private:
  Svg& svg_;
  Range x_, y_;
};

/// Equal areas for small charts, row by row.
struct Panels {
  Index columns = 1;
  double left = 0, gap = 0, height = 0;
  double below = 66;  ///< from one row to the next

  Rect operator()(const Svg& svg, Index i) const {
    const double step = (svg.width() - left - 14 + gap) / static_cast<double>(columns);
    const Index row = i / columns;
    return {left + step * static_cast<double>(i % columns), 22 + (height + below) * static_cast<double>(row),
            step - gap, height};
  }
};

struct LegendEntry {
  std::string text;
  Index series = 0;
  std::optional<Color> color = {};  ///< in place of the series's
};

/// Below all that is drawn so far.
inline void legend(Svg& svg, const List<LegendEntry>& entries) {
  Point at = {20, svg.bottom() + 16};
  for (const LegendEntry& entry : entries) {
    const double width = std::min(text_width(entry.text), 200.0) + 28;
    if (at.x + width > svg.width()) at = {20, at.y + 19};
    svg.marker(at, entry.series, true, entry.color);
    svg.text({at.x + 11, at.y}, entry.text, {.room = 200});
    at.x += width;
  }
}

/// 1, 2, ..., count.
inline List<double> counting(Index count) {
  List<double> all(count);
  std::iota(all.begin(), all.end(), 1.0);
  return all;
}

}  // namespace lvq::plot::detail
