#pragma once

// The stored map from the user's columns to a model's features, learned from the training rows alone.
//
//     a number     (x - center) / scale; on a table, clipped at 5 spreads
//     a gap        the column's median, and a feature that marks it if training saw a gap there
//     a category   a feature per level, of sqrt 2 for the row's own; with two levels, one feature of 0 or 2
//     a new level  the mean of the known ones
//
// Models and analyses see features only, and report through this map in the user's columns and units.

#include <optional>

#include "lvq/core/archive.hpp"
#include "lvq/core/parameter.hpp"
#include "lvq/input/rows.hpp"

namespace lvq {

enum class Scaling {
  automatic,   ///< per_column for a table; for images and the like, the model's own choice
  none,        ///< the data as they are
  common,      ///< centre each column, and divide all by one factor: keeps the geometry
  per_column,  ///< centre each column, and divide it by its own spread
  peak,        ///< divide by the largest magnitude: keeps the origin, as a cosine needs
  spread,      ///< divide each column by its own spread, and keep the origin
};
inline std::vector<std::string> names_of(Scaling /*choice*/) {
  return {"automatic", "none", "common", "per-column", "peak", "spread"};
}

/// How one of the user's columns becomes features.
struct ColumnCode {
  std::vector<std::string> levels = {};  ///< of a category, where "" is the gap; none for numbers
  bool marks_gaps = false;               ///< numbers: a second feature tells where one was missing
  Index first = 0;                       ///< its first feature

  bool is_category() const { return !levels.empty(); }
  Index features() const {
    if (!is_category()) return marks_gaps ? 2 : 1;
    return levels.size() == 2 ? 1 : std::ssize(levels);
  }
};

namespace detail {
template <class T>
class InputFitter;
template <class T>
class Mapper;
}  // namespace detail

template <class T>
class InputMap {
 public:
  /// The user's columns, or the channels of sequences.
  Index columns() const { return codes_.size(); }
  Index features() const { return column_of_.size(); }
  const ColumnCode& code(Index column) const { return codes_[column]; }
  Index column_of(Index feature) const { return column_of_[feature]; }
  /// Whether the feature is a column's number, and no code of a level or a gap.
  bool is_number(Index feature) const {
    return !code(column_of(feature)).is_category() && code(column_of(feature)).first == feature;
  }
  /// Whether each column is one number.
  bool plain() const { return plain_; }
  /// Whether the data were a table, and not images, sequences or the like.
  bool is_table() const { return table_; }
  bool takes_gaps() const { return gaps_; }

  Scaling scaling() const { return scaling_; }
  /// Whether all numbers have the same scale, so that lengths are in the user's units.
  bool has_common_unit() const { return scaling_ != Scaling::per_column && scaling_ != Scaling::spread; }
  /// The user's length of one scaled unit; 1 without a common one.
  double unit() const { return unit_; }
  /// Whether every column is treated alike, so that the map suits a patch too.
  bool uniform() const { return plain_ && (scaling_ == Scaling::none || scaling_ == Scaling::peak); }

  // A row each, with an entry per feature: feature = clip((value - center) * factor, low, high).
  const Matrix<T>& center() const { return center_; }
  const Matrix<T>& scale() const { return scale_; }
  const Matrix<T>& factor() const { return factor_; }  ///< 1 / scale, as it was rounded
  const Matrix<T>& low() const { return low_; }        ///< empty if nothing is clipped
  const Matrix<T>& high() const { return high_; }
  /// For each column of numbers, the value that fills a gap.
  T fill(Index column) const { return fill_(column); }

  /// Says what the columns of unscaled() are, so that those rows can be Samples again.
  DataFacts facts() const {
    DataFacts facts;
    for (Index j = 0; j < columns() && !plain_; ++j) facts.levels.push_back(code(j).levels);
    return facts;
  }

  /// The value of a feature before scaling: a number in the user's units, or a share from 0 to 1.
  T unscaled(T value, Index feature) const { return value * scale_(feature) + center_(feature); }

  /// Rows of features in the user's columns; a category takes its strongest level(). Rounding cannot take the
  /// result out of the box, if there is one. Under a uniform() map, the rows may be shorter than a sample.
  Matrix<T> unscaled(const Matrix<T>& rows, const std::optional<Box>& box = {}) const {
    Matrix<T> values(rows.rows(), plain_ ? rows.cols() : columns());
    for (Index i = 0; i < values.rows(); ++i) {
      for (Index j = 0; j < values.cols(); ++j) {
        const ColumnCode& c = code(j);
        const auto at = [&](Index k) { return unscaled(rows(i, c.first + k), c.first + k); };
        Index strongest = c.levels.size() == 2 && at(0) > T{0.5} ? 1 : 0;
        for (Index k = 1; k < c.features(); ++k) strongest = at(k) > at(strongest) ? k : strongest;
        values(i, j) = c.is_category() ? level<T>(strongest)
                       : box ? std::clamp(at(0), static_cast<T>(box->low), static_cast<T>(box->high))
                             : at(0);
      }
    }
    return values;
  }

  /// The reverse, for a plain() map, and without clipping.
  Matrix<T> scaled(Matrix<T> rows) const {
    require(plain_, "given prototypes and boxes need a table of plain numbers, without categories or gaps");
    for (Index i = 0; i < rows.rows(); ++i) {
      for (Index j = 0; j < rows.cols(); ++j) rows(i, j) = (rows(i, j) - center_(j)) * factor_(j);
    }
    return rows;
  }

  /// Where the same value of every column lies after scaling.
  Matrix<T> scaled(double value) const {
    return scaled(Matrix<T>::Constant(1, features(), static_cast<T>(value)));
  }

  /// Keeps scaled rows inside a box of the user's.
  void keep_inside(View<T> rows, const Box& box) const {
    const Matrix<T> low = scaled(box.low), high = scaled(box.high);
    detail::parallel_each(rows.rows, rows.cols,
                          [&](Index i) { kernel::clip(rows.row(i), low.data(), high.data(), rows.cols); });
  }

  /// Saves or loads all but the tensors(). `most` bounds the columns that a file may claim.
  void fields(const Archive& archive, Index most) {
    Index count = columns();
    bool clips = low_.size() > 0;
    List<Index> categories, sizes, marked;
    List<std::string> levels;
    for (Index j = 0; j < count; ++j) {
      if (code(j).marks_gaps) marked.push_back(j);
      if (!code(j).is_category()) continue;
      categories.push_back(j);
      sizes.push_back(std::ssize(code(j).levels));
      levels.insert(levels.end(), code(j).levels.begin(), code(j).levels.end());
    }
    archive("columns", count, {.limits = at_least(1).at_most(static_cast<double>(most))});
    const Option column = {.limits = at_least(0).below(static_cast<double>(count))};
    archive("kind", scaling_);
    archive("table", table_);
    archive("gaps", gaps_);
    archive("clips", clips);
    archive("marked_columns", marked, column);
    archive("category_columns", categories, column);
    archive("level_counts", sizes, {.limits = at_least(1).at_most(1e7)});
    archive("levels", levels);
    if (!archive.loading()) return;
    require<FileError>(sizes.size() == categories.size() &&
                           std::accumulate(sizes.begin(), sizes.end(), Index{0}) == levels.size(),
                       "the levels do not match their columns");
    codes_ = List<ColumnCode>(count);
    for (const Index j : marked) codes_[j].marks_gaps = true;
    for (Index i = 0, at = 0; i < sizes.size(); at += sizes[i++])
      codes_[categories[i]] = {{levels.begin() + at, levels.begin() + at + sizes[i]}};
    lay_out();
    low_ = high_ = Matrix<T>(1, clips ? features() : 0);
  }

  Parameters<T> tensors() {
    Parameters<T> all = {{.name = "scaling.center", .value = &center_, .rows = 1, .cols = features()},
                         {.name = "scaling.scale", .value = &scale_, .rows = 1, .cols = features()},
                         {.name = "scaling.fill", .value = &fill_, .rows = 1, .cols = columns()}};
    if (low_.size() == 0) return all;
    all.push_back({.name = "scaling.low", .value = &low_, .rows = 1, .cols = features()});
    all.push_back({.name = "scaling.high", .value = &high_, .rows = 1, .cols = features()});
    return all;
  }

  /// Call this after setting the tensors().
  void prepare() {
    factor_.resize(1, features());
    unit_ = 1;
    for (Index f = features() - 1; f >= 0; --f) {
      factor_(f) = 1 / scale_(f);
      require<DataError>(scale_(f) > 0 && detail::is_finite(scale_(f)) && detail::is_finite(factor_(f)),
                         "the spread of the data is too large or too small for the model's scalar type");
      require<FileError>(low_.size() == 0 || low_(f) <= high_(f), "a feature's limits are out of order");
      if (has_common_unit() && is_number(f)) unit_ = scale_(f);
    }
  }

 private:
  void lay_out() {
    column_of_.clear();
    plain_ = true;
    for (Index j = 0; j < columns(); ++j) {
      codes_[j].first = column_of_.size();
      column_of_.insert(column_of_.end(), static_cast<std::size_t>(code(j).features()), j);
      plain_ = plain_ && !code(j).is_category() && !code(j).marks_gaps;
    }
  }

  List<ColumnCode> codes_;
  List<Index> column_of_;
  Scaling scaling_ = Scaling::none;
  bool plain_ = true, table_ = false, gaps_ = false;
  double unit_ = 1;
  Matrix<T> center_, scale_, factor_, low_, high_, fill_;

  friend class detail::InputFitter<T>;
};

}  // namespace lvq
