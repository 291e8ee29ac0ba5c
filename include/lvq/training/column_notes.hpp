#pragma once

// What the fit of a table notes about each column, so that the model can be explained without its data. Every
// figure is rounded coarsely or is a mean over many rows, so none gives a row away.

#include <cmath>

#include "lvq/core/archive.hpp"

namespace lvq::detail {

/// An entry per column, in the user's units; 0 for a category.
struct ColumnRanges {
  List<double> low, high;          ///< nearly all training values lay between these
  List<double> far_low, far_high;  ///< a value beyond these is unlike them
  List<double> step;      ///< the last digit that matters: a power of ten, at least 1 for whole numbers
  double far_square = 0;  ///< a row is unlike them if the squares of its features sum to more

  bool empty() const { return low.empty(); }

  void fields(const Archive& archive, Index columns) {
    if (archive.loading() ? !archive.has("low") : empty()) return;
    archive("far_square", far_square, {.limits = at_least(0)});
    for (const auto& [name, list] :
         {std::pair("low", &low), std::pair("high", &high), std::pair("step", &step),
          std::pair("far_low", &far_low), std::pair("far_high", &far_high)}) {
      archive(name, *list);
      require<FileError>(list->size() == columns, "the columns' ranges do not match the columns");
    }
  }
};

/// What exchanging a column's cells among the rows does to the decision; see models/column_effects.hpp.
struct ColumnEffects {
  List<double> shares;  ///< by column, in proportion
  List<double>
      directions;  ///< by class and then by feature, from -1 to 1: whether more of it favours the class

  bool empty() const { return shares.empty(); }

  void fields(const Archive& archive, Index columns, Index entries) {
    if (archive.loading() ? !archive.has("shares") : empty()) return;
    archive("shares", shares, {.limits = at_least(0).at_most(1)});
    archive("directions", directions, {.limits = at_least(-1).at_most(1)});
    require<FileError>(shares.size() == columns && directions.size() == entries,
                       "the columns' effects do not match the columns");
  }
};

/// The greatest power of ten that does not exceed a positive size.
inline double decade_of(double size) { return std::pow(10.0, std::floor(std::log10(size))); }

/// A whole number of steps, for a step that is a power of ten, as the double that prints shortest.
inline double times_step(double count, double step) {
  return step < 1 ? count / std::round(1 / step) : count * step;
}

inline double with_digits(double value, int digits) {
  if (std::abs(value) < 1e-200) return 0;
  const double step = decade_of(std::abs(value) * std::pow(10.0, 1 - digits));
  return times_step(std::round(value / step), step);
}

}  // namespace lvq::detail
