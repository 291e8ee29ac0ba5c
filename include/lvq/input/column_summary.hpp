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

/// Of values that ascend.
template <class T>
ColumnSummary summarise_sorted(ConstView<T> values) {
  ColumnSummary all = {static_cast<double>(values.rows), 0, 0, values(0, 0), values(values.rows - 1, 0)};
  const double share = 1 / all.count;
  for (Index i = 0; i < values.rows; ++i) all.mean += (values(i, 0) - all.low) * share;
  all.mean += all.low;
  for (Index i = 0; i < values.rows; ++i)
    all.scatter += (values(i, 0) - all.mean) * (values(i, 0) - all.mean);
  for (Index i = 0; i < values.rows && values(i, 0) == all.low; ++i) ++all.at_low;
  for (Index i = values.rows - 1; i >= 0 && values(i, 0) == all.high; --i) ++all.at_high;
  return all;
}

/// A value is wild if it lies five times the width of the middle nine tenths beyond those, and beyond what is
/// typical of any class. `sorted` has the column's numbers, and `members` each class's rows of it.
template <class T>
RobustSummary summarise_robustly(ConstView<T> column, ConstView<T> sorted, const List<List<Index>>& members) {
  if (sorted.rows == 0) return {};
  const Index last = sorted.rows - 1, tail = std::min(std::max<Index>(sorted.rows / 20, 2), last / 4);
  RobustSummary found = {.median = sorted(last / 2, 0)};
  double low = sorted(tail, 0), high = sorted(last - tail, 0);
  const double reach = 5 * (high - low);
  found.typical_low = found.typical_high = found.median;
  if (sorted(0, 0) < low - reach / 10 || sorted(last, 0) > high + reach / 10) {
    Buffer<double> buffer(1, column.rows);
    for (const List<Index>& rows : members) {
      double *const values = buffer.data(), *end = values;
      for (const Index i : rows) {
        if (is_finite(column(i, 0))) *end++ = column(i, 0);
      }
      if (end - values < 3) continue;
      double* const median = values + (end - values) / 2;
      std::nth_element(values, median, end);
      found.typical_low = std::min(found.typical_low, *median);
      found.typical_high = std::max(found.typical_high, *median);
    }
  }
  low = std::min(low, found.typical_low);
  high = std::max(high, found.typical_high);
  const double fence = reach > 0 ? 5 * (high - low) : infinity;
  Index first = 0, end = sorted.rows;
  while (sorted(first, 0) < low - fence) ++first;
  while (sorted(end - 1, 0) > high + fence) --end;
  found.core = summarise_sorted(sorted.middle_rows(first, end - first));
  return found;
}

/// Of each column of x, with `members` as above.
template <class T>
List<RobustSummary> summarise_robustly(ConstView<T> x, const List<List<Index>>& members) {
  constexpr Index strip = 16;
  List<RobustSummary> found(x.cols);
  parallel_each(ceil_div(x.cols, strip), 8 * strip * x.rows, [&](Index s) {
    const ConstView<T> some = x.middle_cols(s * strip, std::min(strip, x.cols - s * strip));
    Buffer<T> buffer;
    const View<T> sorted = buffer.zeros(x.rows, strip);
    Index gaps[strip] = {};
    kernel::copy_rows(some, sorted);
    const Index cells = x.rows * strip;
    for (Index at = is_finite(kernel::squared_norm(sorted.data, cells)) ? cells : 0; at < cells; ++at) {
      if (is_finite(sorted.data[at])) continue;
      sorted.data[at] = std::numeric_limits<T>::max();  // to the end
      ++gaps[at % strip];
    }
    kernel::dispatch([&](auto cpu) { sort_columns(cpu, sorted); });
    for (Index j = 0; j < some.cols; ++j) {
      found[s * strip + j] = summarise_robustly<T>(
          some.middle_cols(j, 1), sorted.middle_cols(j, 1).middle_rows(0, x.rows - gaps[j]), members);
    }
  });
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
