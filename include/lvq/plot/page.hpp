#pragma once

// An HTML page that is also well-formed XML. All text is escaped here.

#include "lvq/plot/svg.hpp"

namespace lvq::plot::detail {

class Page {
 public:
  struct Tile {
    std::string name, value, note = {};
  };
  struct Cell {
    std::string text;
    std::optional<Color> swatch = {};
  };

  explicit Page(const std::string& title)
      : html_(concat(start, "<title>", escaped(title), "</title></head>\n<body>\n<h1>", escaped(title),
                     "</h1>\n")) {}

  void heading(const char* text) { html_ += concat("<h2>", text, "</h2>\n"); }
  void paragraph(const std::string& text) { html_ += concat("<p>", escaped(text), "</p>\n"); }
  void notice(const std::string& text) { html_ += concat("<p class=\"notice\">", escaped(text), "</p>\n"); }

  void tiles(const List<Tile>& all) {
    html_ += "<dl>\n";
    for (const Tile& tile : all) {
      html_ += concat("<div><dt>", escaped(tile.name), "</dt><dd>", escaped(tile.value),
                      "</dd><dd class=\"note\">", escaped(tile.note), "</dd></div>\n");
    }
    html_ += "</dl>\n";
  }

  void figures(const List<Figure>& all) {
    if (all.empty()) return;
    html_ += "<section>\n";
    for (const Figure& figure : all) {
      html_ += concat("<figure><h3>", escaped(figure.title), "</h3>\n", figure.svg, "<figcaption>",
                      escaped(figure.caption), "</figcaption></figure>\n");
    }
    html_ += "</section>\n";
  }

  /// The first row is the heading.
  void table(const std::string& title, const List<List<Cell>>& rows, const std::string& caption) {
    html_ += concat("<figure class=\"table\"><h3>", escaped(title), "</h3>\n<table>\n");
    for (const List<Cell>& row : rows) {
      const char* const tag = &row == &rows.front() ? "th" : "td";
      html_ += "<tr>";
      for (const Cell& cell : row) {
        const std::string swatch =
            cell.swatch ? concat("<i style=\"background:", hex(*cell.swatch), "\"></i>") : "";
        html_ += concat('<', tag, '>', swatch, escaped(shortened(cell.text, 600)), "</", tag, '>');
      }
      html_ += "</tr>\n";
    }
    html_ += concat("</table>\n<figcaption>", escaped(caption), "</figcaption></figure>\n");
  }

  std::string finish() const { return html_ + "</body></html>\n"; }

 private:
  static constexpr std::string_view start = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"/><meta name="viewport" content="width=device-width, initial-scale=1"/>
<style>
body { font: 15px/1.45 Helvetica, Arial, sans-serif; color: #222; background: #fff; max-width: 920px; margin: 2em auto;
       padding: 0 1em; overflow-wrap: anywhere; print-color-adjust: exact }
h2 { border-bottom: 1px solid #ccc; margin-top: 1.8em } h3 { margin: 0 0 .3em }
.notice { background: #f1f4f7; border-left: 4px solid #4a5560; padding: .6em 1em }
dl { display: flex; flex-wrap: wrap; gap: 10px } dl div { background: #f1f4f7; padding: .5em .8em; flex: auto; max-width: 16em }
dd { font-size: 1.5em; margin: 0 } dd.note { font-size: 13px; color: #555 }
section { display: flex; flex-wrap: wrap; gap: 26px 20px; margin: 26px 0 }
figure { margin: 0; max-width: 100%; break-inside: avoid } svg { display: block; max-width: 100%; height: auto }
figcaption { color: #555; font-size: 14px; width: 0; min-width: 100% }
.table { margin: 26px 0 } table { border-collapse: collapse; font-size: 14px; margin-bottom: .4em }
th, td { text-align: left; vertical-align: top; padding: .2em 1.2em .2em 0; border-bottom: 1px solid #e6e6e6 }
th { border-color: #aaa } i { display: inline-block; width: .7em; height: .7em; border-radius: 50%; margin-right: .35em }
</style>
)";

  std::string html_;
};

}  // namespace lvq::plot::detail
