#pragma once

#include <string>

namespace lvq::plot {

/// A picture, with a sentence on how to read it. `svg` is a whole document; the others are plain text.
struct Figure {
  std::string title;
  std::string caption;
  std::string svg;
};

}  // namespace lvq::plot
