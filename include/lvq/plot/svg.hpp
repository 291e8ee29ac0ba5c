#pragma once

#include <numbers>
#include <optional>
#include <string>

#include "lvq/plot/bitmap.hpp"
#include "lvq/plot/figure.hpp"
#include "lvq/plot/text.hpp"

namespace lvq::plot::detail {

struct Point {
  double x = 0, y = 0;
};

struct Rect {
  double left = 0, top = 0, width = 0, height = 0;

  double right() const { return left + width; }
  double bottom() const { return top + height; }
  Point middle() const { return {left + width / 2, top + height / 2}; }
};

struct Stroke {
  Color color = ink;
  double width = 1;
  double opacity = 1;
};

enum class Anchor { start, middle, end };

struct TextStyle {
  Anchor anchor = Anchor::start;
  double room = 700;    ///< longer text is shortened, and shown whole under the pointer
  bool upright = true;  ///< or reading upwards
  Color color = ink;
  bool halo = false;  ///< a white outline, for text on top of marks
};

/// Width of a picture that fills the report's column, and of one that shares it.
inline constexpr double full_width = 920, half_width = 450;

/// Collects shapes, in pixels from the top left. All text is escaped here. It grows downwards as needed.
class Svg {
 public:
  explicit Svg(double width) : width_(width) {}

  double width() const { return width_; }
  /// Of all that is drawn so far.
  double bottom() const { return bottom_; }

  void rect(const Rect& r, Color fill, const std::string& tip = {}) {
    element("rect", concat(place(r), " fill=\"", hex(fill), '"'), tooltip(tip), r.bottom());
  }

  void frame(const Rect& r) {
    element("rect", concat(place(r), " fill=\"none\"", pen({grey})), "", r.bottom());
  }

  void line(const List<Point>& points, const Stroke& stroke) {
    element("polyline", concat(path(points), " fill=\"none\"", pen(stroke)), "", 0);
  }

  void area(const List<Point>& points, Color fill, double opacity) {
    element("polygon", concat(path(points), " fill=\"", hex(fill), "\" fill-opacity=\"", opacity, '"'), "",
            0);
  }

  /// A triangle that points up or down.
  void arrow(Point at, bool up, Color fill) {
    const double rise = up ? -4.5 : 4.5;
    area({{at.x - 5, at.y - rise}, {at.x + 5, at.y - rise}, {at.x, at.y + rise}}, fill, 1);
  }

  /// Each series has its own pair of colour and shape. A prominent marker is larger and outlined.
  void marker(Point at, Index series, bool prominent, std::optional<Color> color = {}) {
    const Index shape = series / categories % 5, corners = List<Index>{0, 3, 4, 3, 4}[shape];
    const double radius = (prominent ? 5.5 : 2.2) * (corners == 0 ? 1 : 1.35);
    const std::string look = concat(" fill=\"", hex(color.value_or(category(series))), '"',
                                    prominent ? pen({black, 1.3}) : " fill-opacity=\"0.6\"");
    if (corners == 0)
      return element("circle", concat(" cx=\"", px(at.x), "\" cy=\"", px(at.y), "\" r=\"", radius, '"', look),
                     "", at.y);
    List<Point> outline;
    for (Index i = 0; i < corners; ++i) {
      const double angle =
          std::numbers::pi * static_cast<double>(2 * i + (shape > 2 ? 1 : 0)) / static_cast<double>(corners);
      outline.push_back({at.x + radius * std::sin(angle), at.y - radius * std::cos(angle)});
    }
    element("polygon", path(outline) + look, "", at.y);
  }

  /// `at` is halfway up the letters.
  void text(Point at, const std::string& text, const TextStyle& style = {}) {
    const std::string shown = shortened(text, style.room), x = px(at.x), y = px(at.y);
    const auto anchor = static_cast<Index>(style.anchor);
    std::string look = concat(" x=\"", x, "\" y=\"", y, "\" dy=\"0.35em\" fill=\"", hex(style.color),
                              "\" text-anchor=\"", List<const char*>{"start", "middle", "end"}[anchor], '"');
    if (!style.upright) look += concat(" transform=\"rotate(-90 ", x, ' ', y, ")\"");
    if (style.halo) look += pen({white, 3}) + " paint-order=\"stroke\"";
    element("text", look, escaped(shown) + tooltip(shown == text ? "" : text),
            at.y + (style.upright ? 7 : text_width(shown) * static_cast<double>(anchor) / 2));
  }

  void image(const Rect& r, const Bitmap& bitmap) {
    element("image",
            concat(place(r), R"( preserveAspectRatio="none" style="image-rendering:pixelated" href=")",
                   data_uri(bitmap), '"'),
            "", r.bottom());
  }

  Figure finish(std::string title, std::string caption) const {
    const std::string w = px(width_), h = px(bottom_ + 8);
    std::string svg =
        concat(R"(<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label=")", escaped(title),
               "\" width=\"", w, "\" height=\"", h, "\" viewBox=\"0 0 ", w, ' ', h,
               R"(" font-family="Helvetica,Arial,sans-serif" font-size="12" stroke-linejoin="round">)",
               "\n<rect width=\"100%\" height=\"100%\" fill=\"#ffffff\"/>\n", body_, "</svg>\n");
    return {std::move(title), std::move(caption), std::move(svg)};
  }

 private:
  static std::string px(double value) {
    return number(std::round(std::clamp(value, -1e5, 1e5) * 10) / 10, 7);
  }
  static std::string tooltip(const std::string& tip) {
    return tip.empty() ? "" : "<title>" + escaped(tip) + "</title>";
  }

  static std::string place(const Rect& r) {
    return concat(" x=\"", px(r.left), "\" y=\"", px(r.top), "\" width=\"", px(r.width), "\" height=\"",
                  px(r.height), '"');
  }

  static std::string pen(const Stroke& s) {
    return concat(" stroke=\"", hex(s.color), "\" stroke-width=\"", s.width, '"',
                  s.opacity < 1 ? concat(" stroke-opacity=\"", s.opacity, '"') : "");
  }

  /// Leaves out points that would not show, so that a curve's size is bounded by its length on the page.
  static std::string path(const List<Point>& points) {
    std::string text;
    Point last;
    for (Index i = 0; i < points.size(); ++i) {
      if (i > 0 && i + 1 < points.size() && std::hypot(points[i].x - last.x, points[i].y - last.y) < 0.5)
        continue;
      last = points[i];
      text += (i > 0 ? " " : "") + px(last.x) + ',' + px(last.y);
    }
    return " points=\"" + text + '"';
  }

  void element(const char* name, const std::string& attributes, const std::string& content, double bottom) {
    body_ +=
        concat('<', name, attributes, content.empty() ? "/>" : concat('>', content, "</", name, '>'), '\n');
    bottom_ = std::max(bottom_, bottom);
  }

  double width_;
  double bottom_ = 0;
  std::string body_;
};

}  // namespace lvq::plot::detail
