#pragma once

// What the export needs of an InputMap, and the range that its features get in the header.

#include "lvq/dissimilarity/shape.hpp"
#include "lvq/export/table.hpp"
#include "lvq/input/input_map.hpp"

namespace lvq::detail::c_export {

/// Stands for a level that training did not see.
inline constexpr double other_level = -32768;

struct Column {
  ColumnCode code;
  double fill = 0;
  List<double> level_codes = {};  ///< what the caller passes for each level
  bool numbered = false;          ///< some levels are whole numbers, and so their own codes

  /// Texts get the numbers after those.
  void number_levels() {
    double next = 0;
    for (const std::string& level : code.levels) {
      long long value = 0;
      const char* const end = level.data() + level.size();
      const auto [stop, problem] = std::from_chars(level.data(), end, value);
      const bool own = stop == end && problem == std::errc() && value > gap_level && value < 16'000'000 &&
                       concat(value) == level;
      level_codes.push_back(own ? static_cast<double>(value) : other_level);
      numbered = numbered || own;
      next = std::max(next, level_codes.back() + 1);
    }
    for (Index k = 0; k < level_codes.size(); ++k) {
      if (level_codes[k] == other_level) level_codes[k] = code.levels.data()[k].empty() ? gap_level : next++;
    }
  }

  static constexpr int gap_level = -32767;
  bool has_gap_level() const { return std::count(level_codes.begin(), level_codes.end(), gap_level) > 0; }
};

struct Columns {
  template <class T>
  Columns(const InputMap<T>& map, bool of_images)
      : center(row(map.center())),
        factor(row(map.factor())),
        low(row(map.low())),
        high(row(map.high())),
        scaling(map.scaling()),
        images(of_images),
        plain(map.plain()),
        takes_gaps(map.takes_gaps()),
        fills(!of_images || takes_gaps) {
    for (Index j = 0; j < map.columns(); ++j) {
      all.push_back({map.code(j), map.fill(j)});
      all.back().number_levels();
    }
  }

  Index size() const { return all.size(); }
  Index features() const { return center.size(); }
  bool clips() const { return !low.empty(); }

  /// A matrix can take over the scales of single pixels, which saves their tables. Gives all pixels the
  /// widest one, and returns what each old feature is as a multiple of the new; nothing if these are no such
  /// pixels.
  List<double> share_one_unit() {
    if (!images || scaling != Scaling::per_column || clips()) return {};
    List<double> ratios = factor;
    factor = List<double>(features(), *std::min_element(factor.begin(), factor.end()));
    for (double& ratio : ratios) ratio /= factor[0];
    scaling = Scaling::common;
    return ratios;
  }

  List<Column> all;
  List<double> center, factor, low, high;
  Scaling scaling;
  bool images, plain, takes_gaps;
  bool fills;  ///< the header takes PREFIX_GAP

 private:
  template <class T>
  static List<double> row(const Matrix<T>& values) {
    return std::vector<double>(values.data(), values.data() + values.size());
  }
};

/// What a model's first step asks of the features.
struct FeatureUse {
  Matrix<double> points = {};  ///< the prototypes or components, in scaled units
  List<double> gains = {};     ///< a factor on each feature, if there are any
  bool keeps_origin = false;   ///< else the model does not mind a shift of all samples and points
  double far_length = 0;       ///< about how far from a point the samples may lie, if that is known
  double constant = 0;         ///< one more value that must fit into the range
};

/// The header's feature f is (scaled feature - origin) * gain, between low and high.
struct FeatureRange {
  List<double> origin, gain, low, high;
  List<double> bounds;  ///< on the size of the features and of the points
  double unit = 1;      ///< the size of a step, in scaled units times the use's gains

  FeatureRange(const Columns& columns, const FeatureUse& use, const Arithmetic& arithmetic)
      : origin(columns.features(), 0.0),
        gain(use.gains.empty() ? List<double>(columns.features(), 1.0) : use.gains),
        low(columns.low),
        high(columns.high) {
    if (!columns.clips() && !use.keeps_origin && columns.plain) choose_origin(columns, use.points);
    const Index n = origin.size();
    List<double> extent(n, 0.0);  // of the points, which may be patches
    for (Index k = 0; k < use.points.rows(); ++k) {
      for (Index f = 0; f < n; ++f)
        extent[f] = std::max(extent[f], std::abs(use.points(k, f % use.points.cols()) - origin[f]));
    }
    const double widest = largest_size(extent.data(), n);
    if (!columns.clips()) {
      const double reach = reach_of(columns, use, widest);
      high = List<double>(n, arithmetic.integer() ? reach : std::min(1e9 * reach, 1e15));
      low = List<double>(n, -high[0]);
    }
    for (Index f = 0; f < n; ++f) bounds.push_back(gain[f] * std::max({-low[f], high[f], extent[f]}));
    if (!arithmetic.integer()) return;
    unit = std::max({largest_size(bounds.data(), n), use.constant, 1e-300}) / full_range;
    for (Index f = 0; f < n; ++f) {
      gain[f] /= unit;
      bounds[f] = std::ceil(bounds[f] / unit);
    }
  }

  /// Whole samples or points as the header's features, before rounding.
  Matrix<double> place(Matrix<double> points) const {
    for (Index k = 0; k < points.rows(); ++k) {
      for (Index f = 0; f < points.cols(); ++f) points(k, f) = (points(k, f) - origin[f]) * gain[f];
    }
    return points;
  }

 private:
  /// Pixels share one centre, which saves a table. Unscaled columns are centred on the points.
  void choose_origin(const Columns& columns, const Matrix<double>& points) {
    const Index n = origin.size();
    for (Index k = 0; k < points.rows() && columns.scaling == Scaling::none; ++k) {
      for (Index f = 0; f < n; ++f) origin[f] += points(k, f) / static_cast<double>(points.rows());
    }
    if (!columns.images || columns.scaling != Scaling::common) return;
    const double shared =
        std::accumulate(columns.center.begin(), columns.center.end(), 0.0) / static_cast<double>(n);
    for (Index f = 0; f < n; ++f) origin[f] = (shared - columns.center[f]) * columns.factor[f];
  }

  /// A model without limits does not know its data's range, so this is generous: 12 spreads for pixels and 32
  /// for other columns, or more if one column may hold all of a common spread.
  double reach_of(const Columns& columns, const FeatureUse& use, double widest) const {
    const auto n = static_cast<double>(origin.size());
    double spread = columns.scaling == Scaling::peak ? 0.25 : 1;
    if (columns.scaling == Scaling::none) spread = std::max({widest / 2, use.far_length / 8, 1e-30});
    if (columns.scaling == Scaling::common && !columns.images) spread = std::max(1.0, std::sqrt(n) / 8);
    const double off_centre =
        columns.scaling == Scaling::common ? largest_size(origin.data(), origin.size()) : 0;
    return std::max(spread * (columns.images ? 12 : 32) + off_centre, 2 * widest);
  }
};

}  // namespace lvq::detail::c_export
