#pragma once

// Coloured matrices and sheets of images, each drawn below what the picture already holds.

#include "lvq/plot/chart.hpp"

namespace lvq::plot::detail {

struct Heatmap {
  Matrix<double> values;
  List<std::string> rows, columns;
  std::string row_title = {}, column_title = {};
  std::string scale_title = {};
  bool is_signed = false;
  double limit = 0;             ///< of the colours; by default the largest magnitude
  Matrix<double> printed = {};  ///< if given, these are written into the cells where they fit, except zeros
};

/// Grids that get the same `room` for their row names line up.
inline void draw_heatmap(Svg& svg, const Heatmap& map, double room = 0, double tallest_cell = 30) {
  const Index rows = map.values.rows(), cols = map.values.cols();
  const double limit = map.limit > 0 ? map.limit : std::max(map.values.cwiseAbs().maxCoeff(), 1e-300);
  const auto color = [&](double value) {
    return map.is_signed ? diverging(value / limit) : sequential(value / limit);
  };
  const double names = std::max(room, widest(map.rows, full_width / 4)), left = names + 32;
  const double cell_width = std::min(std::max(56.0, widest(map.columns, 100) + 4),
                                     (svg.width() - left - 16) / static_cast<double>(cols));
  const double cell_height =
      std::min(std::clamp(cell_width, 14.0, std::min(tallest_cell, rows > 12 ? 22.0 : 30.0)),
               840 / static_cast<double>(rows));
  const Rect area = {left, svg.bottom() + 10, cell_width * static_cast<double>(cols),
                     cell_height * static_cast<double>(rows)};
  const auto cell = [&](Index i, Index j) {
    return Rect{left + cell_width * static_cast<double>(j), area.top + cell_height * static_cast<double>(i),
                cell_width, cell_height};
  };
  if (rows * cols > 1600) svg.image(area, paint(map.values, color));
  for (Index i = 0; i < rows && rows * cols <= 1600; ++i) {
    for (Index j = 0; j < cols; ++j) {
      const bool printed = map.printed.size() > 0;
      const std::string text = printed ? number(map.printed(i, j), 9) : number(map.values(i, j));
      svg.rect(cell(i, j), color(map.values(i, j)), concat(map.rows[i], ", ", map.columns[j], ": ", text));
      if (!printed || text == "0" || text_width(text) > cell_width) continue;
      svg.text(cell(i, j).middle(), text,
               {.anchor = Anchor::middle, .color = std::abs(map.values(i, j)) > 0.62 * limit ? white : ink});
    }
  }
  svg.frame(area);
  const auto every = [](double size) { return static_cast<Index>(std::ceil(13 / size)); };
  for (Index i = 0; i < rows; i += every(cell_height))
    svg.text({left - 6, cell(i, 0).middle().y}, map.rows[i], {Anchor::end, names});
  const bool upright = widest(map.columns, 999) <= cell_width - 2;
  for (Index j = 0; j < cols; j += every(cell_width)) {
    svg.text({cell(0, j).middle().x, area.bottom() + (upright ? 12 : 6)}, map.columns[j],
             {upright ? Anchor::middle : Anchor::end, 160, upright});
  }
  if (!map.row_title.empty())
    svg.text({10, area.middle().y}, map.row_title, {Anchor::middle, std::max(area.height, 72.0), false});
  if (!map.column_title.empty())
    svg.text({area.middle().x, svg.bottom() + 12}, map.column_title, {Anchor::middle});
  if (map.scale_title.empty()) return;
  const double low = map.is_signed ? -limit : 0;
  const Rect bar = {64, svg.bottom() + 14, 120, 10};
  svg.image(bar, paint(RowVector<double>::LinSpaced(60, low, limit), color));
  svg.frame(bar);
  svg.text({bar.left - 6, bar.middle().y}, number(low, 2), {Anchor::end});
  svg.text({bar.right() + 6, bar.middle().y}, concat(number(limit, 2), "  \xC2\xB7  ", map.scale_title));
}

struct Gallery {
  List<List<Bitmap>> tiles = {};  ///< by row; rows may differ in length
  List<std::string> rows = {};
  List<std::string> columns = {};  ///< of up to three lines
  double largest = 72;             ///< width of a tile
};

inline void draw_gallery(Svg& svg, const Gallery& gallery, double room = 0) {
  Index cols = 1;
  for (const List<Bitmap>& row : gallery.tiles) cols = std::max(cols, row.size());
  const double names = std::max(room, widest(gallery.rows, 150)), left = names + 35;
  const double step = std::min(gallery.largest + 6, (svg.width() - left - 13) / static_cast<double>(cols)),
               side = step - 6;
  const auto left_of = [&](Index j) { return left + step * static_cast<double>(j); };
  const double heading = svg.bottom() + (svg.bottom() > 0 ? 22 : 14);
  for (Index j = 0; j < gallery.columns.size(); ++j) {
    const std::string& text = gallery.columns[j];
    double y = heading;
    for (std::size_t at = 0, end = 0; at < text.size() && y < heading + 45; at = end + 1, y += 15) {
      end = std::min(text.find('\n', at), text.size());
      svg.text({left_of(j) + side / 2, y}, text.substr(at, end - at), {Anchor::middle, step});
    }
  }
  for (Index i = 0; i < gallery.tiles.size(); ++i) {
    const double top = svg.bottom() + 6;
    for (Index j = 0; j < gallery.tiles[i].size(); ++j) {
      const Bitmap& tile = gallery.tiles[i][j];
      const double scale = side / static_cast<double>(std::max(tile.rows(), tile.cols()));
      const Rect area = {left_of(j), top, scale * static_cast<double>(tile.cols()),
                         scale * static_cast<double>(tile.rows())};
      svg.image(area, tile);
      svg.frame(area);
    }
    if (i < gallery.rows.size())
      svg.text({left - 8, (top + svg.bottom()) / 2}, gallery.rows[i], {Anchor::end, names});
  }
}

inline Figure figure_of(const Gallery& gallery, std::string title, std::string caption) {
  Svg svg(full_width);
  draw_gallery(svg, gallery);
  return svg.finish(std::move(title), std::move(caption));
}

inline Figure figure_of(const Heatmap& map, std::string title, std::string caption) {
  const double names = widest(map.rows, full_width / 4), cells = 30 * static_cast<double>(map.values.cols());
  Svg svg(names + cells + 48 > half_width ? full_width : half_width);
  draw_heatmap(svg, map);
  return svg.finish(std::move(title), std::move(caption));
}

}  // namespace lvq::plot::detail
