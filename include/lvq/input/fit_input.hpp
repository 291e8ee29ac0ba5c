#pragma once

// Learning an InputMap from the training rows.

#include <numbers>

#include "lvq/core/classes.hpp"
#include "lvq/input/column_summary.hpp"
#include "lvq/input/input_map.hpp"

namespace lvq::detail {

struct InputOptions {
  Scaling scaling = Scaling::automatic;
  Scaling for_pixels = Scaling::common;      ///< what automatic means where the columns share one range,
  Scaling for_tables = Scaling::per_column;  ///< and where they do not
  ImageShape image = {};
  bool gaps = false;
  std::optional<bool> table = {};  ///< by default judged from the data
  bool may_clip = true;            ///< not if the rows are only the first of a stream
};

template <class T>
class InputFitter {
 public:
  /// `classes` are the rows' own, counted from 0; they may be left out unless the rows are a table.
  /// The cells have passed require_usable().
  static InputMap<T> fit(const Samples<T>& x, const List<Index>& classes, const InputOptions& options) {
    return InputFitter(x, classes, options).map_;
  }

 private:
  static constexpr double clip_at = 5;
  static constexpr Index most_levels = 100;  // the rarer ones of a larger category count as new

  [[gnu::cold]] InputFitter(const Samples<T>& x, const List<Index>& classes, const InputOptions& options)
      : x_(x), columns_(x.cols()), shares_(x.cols()) {
    const List<ColumnSummary> whole = summarise_columns(x);
    map_.codes_.resize(x.cols());
    map_.gaps_ = options.gaps;
    map_.table_ = options.table ? *options.table : options.image.empty() && !look_like_pixels(x, whole);
    for (Index j = 0; j < x.cols(); ++j)
      columns_[j] = {whole[j], whole[j].mean, whole[j].mean, whole[j].mean};
    count_levels_and_gaps(whole);
    const bool one_range = !map_.table_ || share_one_range(whole);
    if (map_.table_) look_closer(classes, whole);
    map_.lay_out();
    map_.scaling_ = options.scaling;
    if (options.scaling == Scaling::automatic) {
      const bool keeps_geometry = options.for_tables == Scaling::per_column && spread_alike();
      map_.scaling_ = one_range || keeps_geometry ? options.for_pixels : options.for_tables;
    }
    scale();
    const bool chosen = options.scaling == Scaling::automatic && map_.scaling_ == Scaling::common;
    if (map_.table_ && options.may_clip && (map_.scaling_ == Scaling::per_column || chosen)) limit(one_range);
    map_.prepare();
  }

  /// Visits only the columns that hold something else than numbers.
  void count_levels_and_gaps(const List<ColumnSummary>& whole) {
    List<Index> odd = indices(x_.cols());
    std::erase_if(odd, [&](Index j) { return whole[j].count > 0 && !is_category(j); });
    if (odd.empty()) return;
    List<List<double>> counts(x_.cols());  // of the gap, and then of each level
    for (const Index j : odd)
      counts[j].resize(1 + (is_category(j) ? std::ssize(x_.facts()->levels.data()[j]) : 0));
    Buffer<T> scratch(1, x_.cols());
    for (Index i = 0; i < x_.size(); ++i) {
      const T* const row = row_of(x_, i, scratch.data()).data;
      for (const Index j : odd) {
        if (!is_finite(row[j])) ++counts[j][level_of(row[j]) + 1];
        if (!is_finite(row[j])) continue;
        require<DataError>(!is_category(j), place_of(x_, i, j),
                           " is a plain number in a column of categories; ",
                           "write its cells with lvq::level()");
        columns_[j].core.add(row[j]);
      }
    }
    for (const Index j : odd) {
      columns_[j].median = columns_[j].typical_low = columns_[j].typical_high = columns_[j].core.mean;
      if (is_category(j)) choose_levels(j, counts[j]);
      if (is_category(j)) continue;
      map_.codes_[j].marks_gaps = map_.table_ && counts[j][0] > 0 && columns_[j].core.count > 0;
      shares_[j] = {counts[j][0] / static_cast<double>(x_.size())};
    }
  }

  /// In the order of their names, so that the model does not depend on how the data numbered them.
  void choose_levels(Index j, const List<double>& counts) {
    const auto name = [&](Index k) {
      return k == 0 ? std::string() : x_.facts()->levels.data()[j].data()[k - 1];
    };
    List<Index> seen = indices(counts.size());
    std::erase_if(seen, [&](Index k) { return counts[k] == 0; });
    const auto by_name = [&](Index a, Index b) { return name(a) < name(b); };
    sort_by(seen,
            [&](Index a, Index b) { return counts[a] != counts[b] ? counts[a] > counts[b] : by_name(a, b); });
    seen.resize(std::min(seen.size(), most_levels));
    sort_by(seen, by_name);
    for (const Index k : seen) {
      map_.codes_[j].levels.push_back(name(k));
      shares_[j].push_back(counts[k] / static_cast<double>(x_.size()));
    }
    if (seen.size() == 2) shares_[j].erase(shares_[j].begin());
  }

  /// Robust figures, from a few thousand rows among which every class has some.
  void look_closer(const List<Index>& classes, const List<ColumnSummary>& whole) {
    const Index class_count = *std::max_element(classes.begin(), classes.end()) + 1;
    List<Index> rows = spread_rows(x_.size(), 4096), taken(class_count, 0);
    for (const Index i : rows) ++taken[classes[i]];
    for (Index i = 0; i < x_.size() && rows.size() < std::min<Index>(x_.size(), 4608) && x_.size() > 4096;
         ++i) {
      if (taken[classes[i]]++ < 5) rows.push_back(i);
    }
    const List<RobustSummary> found = summarise_robustly<T>(
        to_matrix(x_.select(rows)), group_by_class(select_rows(classes, rows), class_count));
    for (Index j = 0; j < x_.cols(); ++j) {
      if (is_category(j)) continue;
      const ColumnSummary all = whole[j].count > 0 ? whole[j] : columns_[j].core;
      RobustSummary& column = columns_[j] = found[j];
      if (!column.core.varies()) column.core = all;  // its rare values may have been missed
      if (is_rounding_noise<T>(column)) column.core = {1, column.median, 0, column.median, column.median};
    }
  }

  bool is_category(Index j) const { return x_.facts() != nullptr && x_.facts()->is_category(j); }

  /// Then z-scores would add little, and one common scale keeps the user's geometry.
  bool spread_alike() const {
    double least = infinity, most = 0;
    for (const RobustSummary& column : columns_) {
      if (!column.core.varies()) continue;
      least = std::min(least, column.core.spread());
      most = std::max(most, column.core.spread());
    }
    return map_.plain_ && most <= 1.3 * least;
  }

  /// A table's rare values are clipped, so they need less of a floor than a pixel's.
  double spread_of(const ColumnSummary& c) const {
    return map_.table_ ? std::max(c.deviation(), c.spread() / 3) : c.spread();
  }

  void scale() {
    double variance = 0, widest = 0, peak = 0, numbers = 0;
    for (Index j = 0; j < x_.cols(); ++j) {
      const ColumnSummary& c = columns_[j].core;
      numbers += is_category(j) ? 0 : 1;
      variance += c.deviation() * c.deviation();
      widest = std::max(widest, c.spread());
      peak = std::max({peak, -c.low, c.high});
    }
    const Scaling how = map_.scaling_;
    const bool centred = how == Scaling::common || how == Scaling::per_column;
    map_.center_.setZero(1, map_.features());
    map_.scale_.setOnes(1, map_.features());
    map_.fill_.setZero(1, x_.cols());
    for (Index f = 0; f < map_.features(); ++f) {
      const Index j = map_.column_of(f);
      const ColumnCode& code = map_.code(j);
      const ColumnSummary& c = columns_[j].core;
      if (!map_.is_number(f)) {
        map_.center_(f) = static_cast<T>(shares_[j][code.is_category() ? f - code.first : 0]);
        if (code.is_category()) map_.scale_(f) = code.features() == 1 ? T{0.5} : 1 / std::numbers::sqrt2_v<T>;
        continue;
      }
      // A constant column has no scale of its own; the widest one gives it the least weight.
      double size = c.varies() ? spread_of(c) : widest;
      if (how == Scaling::common) size = std::sqrt(variance / numbers);
      if (how == Scaling::peak) size = peak;
      if (how == Scaling::spread) size = std::max(size, std::abs(c.mean) / 5);
      if (how != Scaling::none && size != 0) map_.scale_(f) = static_cast<T>(size);
      if (centred) map_.center_(f) = static_cast<T>(c.mean);
      map_.fill_(j) = static_cast<T>(columns_[j].median);
    }
  }

  /// No class's typical value is clipped, nor any of a range that all columns share. A constant stays one.
  void limit(bool one_range) {
    map_.low_.setConstant(1, map_.features(), -clip_at);
    map_.high_.setConstant(1, map_.features(), clip_at);
    for (Index f = 0; f < map_.features(); ++f) {
      if (!map_.is_number(f)) continue;
      const RobustSummary& c = columns_[map_.column_of(f)];
      const auto scaled = [&](double value) { return (value - map_.center_(f)) / map_.scale_(f); };
      const double low = one_range ? scaled(c.core.low) : scaled(c.typical_low) - 1,
                   high = one_range ? scaled(c.core.high) : scaled(c.typical_high) + 1;
      map_.low_(f) = c.core.varies() ? static_cast<T>(std::min(-clip_at, low)) : 0;
      map_.high_(f) = c.core.varies() ? static_cast<T>(std::max(clip_at, high)) : 0;
    }
  }

  const Samples<T>& x_;
  List<RobustSummary> columns_;
  List<List<double>> shares_;  // of each coded level, or of the gaps
  InputMap<T> map_;
};

}  // namespace lvq::detail
