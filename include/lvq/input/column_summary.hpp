#pragma once

// The centre and spread of each column of numbers.

#include <cmath>

#include "lvq/input/rows.hpp"

namespace lvq::detail {

struct ColumnSummary {
  double count = 0, mean = 0, scatter = 0, low = 0, high = 0, at_low = 0, at_high = 0;

  void merge(const ColumnSummary& other) {
    if (count == 0) {
      *this = other;
      return;
    }
    const double total = count + other.count, gap = other.mean - mean;
    scatter += other.scatter + gap * gap * count * other.count / total;
    mean += gap * other.count / total;
    count = total;
    at_low = (low <= other.low ? at_low : 0) + (other.low <= low ? other.at_low : 0);
    at_high = (high >= other.high ? at_high : 0) + (other.high >= high ? other.at_high : 0);
    low = std::min(low, other.low);
    high = std::max(high, other.high);
  }

  void add(double value) { merge({1, value, 0, value, value, 1, 1}); }

  bool varies() const { return high > low; }
  double deviation() const { return count > 0 ? std::sqrt(scatter / count) : 0; }
  /// The standard deviation, with a floor for a column that mostly rests at one end of its range, such as
  /// a pixel near the border, whose rare values a z-score would blow up.
  double spread() const {
    return count > 0 ? std::max(deviation(), 0.3 * (high - low) * std::max(at_low, at_high) / count) : 0;
  }
};

/// Of all rows of a matrix. A column with a cell that is no number gets a count of 0.
template <class T>
List<ColumnSummary> summarise_columns(const Samples<T>& x) {
  constexpr Index block = 256;
  const Index grain = std::max(4 * block, ceil_div(x.size(), 16)), n = x.cols();
  List<List<ColumnSummary>> parts(ceil_div(x.size(), grain), List<ColumnSummary>(n));
  parallel_for(x.size(), grain, [&](Index begin, Index end) {
    Buffer<T> stats(kernel::statistics, n), scratch(x.in_place() ? 0 : block, n);
    for (Index first = begin; first < end; first += block) {
      const Index count = std::min(block, end - first);
      const T* rows[block];
      for (Index i = 0; i < count; ++i)
        rows[i] = row_of(x, first + i, x.in_place() ? nullptr : scratch.view().row(i)).data;
      kernel::dispatch([&](auto cpu) { column_statistics(cpu, stats.view(), rows, count); });
      for (Index j = 0; j < n; ++j) {
        const auto stat = [&](Index which) -> double { return stats.view()(which, j); };
        const double size = static_cast<double>(count), range = stat(kernel::highest) - stat(kernel::lowest);
        const double mean = stat(kernel::total) / size;
        parts[begin / grain][j].merge(
            {size, stat(kernel::lowest) + mean * range,
             std::max(0.0, stat(kernel::squares) - size * mean * mean) * range * range, stat(kernel::lowest),
             stat(kernel::highest), stat(kernel::times_lowest), stat(kernel::times_highest)});
      }
    }
  });
  for (Index j = 0; j < n; ++j) {
    for (Index p = 1; p < parts.size(); ++p) parts[0][j].merge(parts[p][j]);
    if (!is_finite(parts[0][j].mean)) parts[0][j] = {};
  }
  return std::move(parts[0]);
}

/// Whether most columns that vary run over the whole range of the matrix, as pixels do.
inline bool share_one_range(const List<ColumnSummary>& columns) {
  double low = infinity, high = -infinity;
  for (const ColumnSummary& column : columns) {
    if (column.count == 0) return false;
    low = std::min(low, column.low);
    high = std::max(high, column.high);
  }
  Index vote = 0;
  for (const ColumnSummary& column : columns) {
    if (column.varies()) vote += column.high - column.low >= 0.85 * (high - low) ? 1 : -1;
  }
  return vote > 0;
}

/// Images that nobody called so: many columns of one range, in which neighbours are alike, or which are
/// finely graded and outnumbered by the rows. Genotypes and questionnaires are tables.
template <class T>
bool look_like_pixels(const Samples<T>& x, const List<ColumnSummary>& columns) {
  if (x.cols() < 100 || !share_one_range(columns)) return false;
  const Matrix<T> some = to_matrix(x.select(spread_rows(x.size(), 64)));
  double gaps = 0, squares = 0;
  List<T> values;
  for (Index i = 0; i < some.rows(); ++i) {
    for (Index j = 3; j < some.cols(); ++j) {
      const auto centred = [&](Index at) { return some(i, at) - columns[at].mean; };
      gaps += centred(j) * (centred(j - 1) + centred(j - 3));  // the next pixel, in grey or in colour
      squares += centred(j) * centred(j);
      if (values.size() < 16 && std::find(values.begin(), values.end(), some(i, j)) == values.end())
        values.push_back(some(i, j));
    }
  }
  return gaps > 0.7 * squares || (values.size() == 16 && x.size() >= x.cols());
}

/// What a table's column of numbers is like without its wild values.
struct RobustSummary {
  ColumnSummary core = {};
  double median = 0;
  double typical_low = 0, typical_high = 0;  ///< the least and the greatest median of a class
};

/// `cells` are a column's values with their classes; they are reordered. A value is wild if it lies five
/// times the width of the middle nine tenths beyond those, and beyond what is typical of any class.
inline RobustSummary summarise_robustly(List<std::pair<double, Index>>& cells, Index classes) {
  if (cells.empty()) return {};
  const auto at = [&](Index place) {
    std::nth_element(cells.begin(), cells.begin() + place, cells.end());
    return cells[place].first;
  };
  const Index last = cells.size() - 1, tail = std::min(std::max<Index>(cells.size() / 20, 2), last / 4);
  RobustSummary found = {.median = at(last / 2)};
  double low = at(tail), high = at(last - tail);
  const double reach = 5 * (high - low);
  found.typical_low = found.typical_high = found.median;
  const auto outside = [&](const auto& cell) {
    return cell.first < low - reach / 10 || cell.first > high + reach / 10;
  };
  if (std::any_of(cells.begin(), cells.end(), outside)) {
    List<List<double>> by_class(classes);
    for (const auto& [value, c] : cells) by_class[c].push_back(value);
    for (List<double>& values : by_class) {
      if (values.size() < 3) continue;
      std::nth_element(values.begin(), values.begin() + values.size() / 2, values.end());
      found.typical_low = std::min(found.typical_low, values[values.size() / 2]);
      found.typical_high = std::max(found.typical_high, values[values.size() / 2]);
    }
  }
  low = std::min(low, found.typical_low);
  high = std::max(high, found.typical_high);
  const double fence = reach > 0 ? 5 * (high - low) : infinity;
  for (const auto& cell : cells) {
    if (cell.first >= low - fence && cell.first <= high + fence) found.core.add(cell.first);
  }
  return found;
}

/// A column that is one value but for the last digits of a sum, such as 0.1 + 0.2 - 0.3.
template <class T>
bool is_rounding_noise(const RobustSummary& column) {
  const ColumnSummary& c = column.core;
  const double size = std::max(-c.low, c.high);
  const bool mostly_zero = column.median == 0 && size < 1e-13;
  return mostly_zero || c.high - c.low <= 4 * std::numeric_limits<T>::epsilon() * size;
}

}  // namespace lvq::detail
