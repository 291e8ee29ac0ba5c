#pragma once

#include <cmath>
#include <optional>

#include "lvq/core/parallel.hpp"
#include "lvq/core/parameter.hpp"
#include "lvq/core/samples.hpp"
#include "lvq/kernel/rows.hpp"

namespace lvq {

enum class Scaling {
  automatic,   ///< per_column for models that learn a metric, else common
  none,        ///< the data as they are
  common,      ///< centre each column, and divide all by one factor: keeps the geometry
  per_column,  ///< centre each column, and divide it by its own spread
  peak,        ///< divide by the largest magnitude: keeps the origin, as a cosine needs
};

inline std::vector<std::string> names_of(Scaling /*choice*/) {
  return {"automatic", "none", "common", "per-column", "peak"};
}

/// Z-scores the entries of one sample, such as a spectrum; constant ones become 0.
template <class T>
void standardise_entries(T* values, Index count) {
  const double mean = std::accumulate(values, values + count, 0.0) / static_cast<double>(count);
  double variance = 0;
  for (Index j = 0; j < count; ++j)
    variance += (values[j] - mean) * (values[j] - mean) / static_cast<double>(count);
  const double factor = variance > 1e-30 * mean * mean ? 1 / std::sqrt(variance) : 0;
  for (Index j = 0; j < count; ++j) values[j] = static_cast<T>((values[j] - mean) * factor);
}

/// scaled = (x - center) / scale
template <class T>
class Scaler {
 public:
  void fit(ConstView<T> x, const List<Index>& rows, Scaling scaling) {
    configure(x.cols, scaling);
    center_.setZero(1, x.cols);
    scale_.setOnes(1, x.cols);
    if (scaling != Scaling::none) measure(column_summaries(x, rows));
    prepare();
  }

  void configure(Index features, Scaling scaling) {
    features_ = features;
    scaling_ = scaling;
  }

  Parameters<T> tensors() {
    return {{.name = "scaling.center", .value = &center_, .rows = 1, .cols = features_},
            {.name = "scaling.scale", .value = &scale_, .rows = 1, .cols = features_}};
  }

  void prepare() {
    factor_ = scale_.cwiseInverse();
    require(scale_.minCoeff() > 0 && detail::is_finite(scale_.maxCoeff()) &&
                detail::is_finite(factor_.maxCoeff()),
            "the spread of the data is too large or too small for the model's scalar type");
  }

  /// Scales one row, meanwhile fetching the `upcoming` one. False if the result is not finite.
  bool apply(const T* x, T* out, const T* upcoming) const {
    return detail::is_finite(kernel::dispatch([&](auto cpu) {
      return standardise(cpu, out, x, center_.data(), factor_.data(), features_, upcoming);
    }));
  }

  /// Scales sample i, or throws, naming the place that is at fault.
  void apply(const Samples<T>& x, Index i, View<T> out, Index upcoming) const {
    if (!apply(x[i].data, out.data, x[upcoming].data)) x.refuse(i);
  }

  /// Scales as many samples as `out` has rows, from `first` on.
  View<T> apply_rows(const Samples<T>& x, Index first, View<T> out) const {
    for (Index i = 0; i < out.rows; ++i)
      apply(x, first + i, out.middle_rows(i, 1), std::min(first + i + 2, x.size() - 1));
    return out;
  }

  // With a uniform() scaling, the rows of these three may be shorter than a sample, as patches are.

  Matrix<T> scaled(Matrix<T> rows) const {
    for_each_entry(View<T>(rows), [&](T& value, Index j) { value = (value - center_(j)) * factor_(j); });
    return rows;
  }

  /// Rounding cannot take the result out of the box, if there is one.
  Matrix<T> unscaled(Matrix<T> rows, const std::optional<Box>& box = {}) const {
    for_each_entry(View<T>(rows), [&](T& value, Index j) {
      value = value * scale_(j) + center_(j);
      if (box) value = std::clamp(value, static_cast<T>(box->low), static_cast<T>(box->high));
    });
    return rows;
  }

  /// Keeps scaled rows inside a box of the user's.
  void clip(View<T> rows, const Box& box) const {
    const RowVector<T> low = scaled(box.low), high = scaled(box.high);
    detail::parallel_each(rows.rows, rows.cols, [&](Index i) {
      Eigen::Map<RowVector<T>> row(rows.row(i), rows.cols);
      row = row.cwiseMax(low.head(rows.cols)).cwiseMin(high.head(rows.cols));
    });
  }

  /// Where the same value of every feature lies after scaling.
  RowVector<T> scaled(double value) const {
    return scaled(Matrix<T>::Constant(1, features_, static_cast<T>(value)));
  }

  /// Every column is treated alike.
  bool uniform() const { return scaling_ == Scaling::none || scaling_ == Scaling::peak; }

  /// Turns a gradient by the scaled features into one by the user's.
  void unscale_gradient(T* row) const { kernel::multiply_entries(row, row, factor_.data(), features_); }

  /// The user's length of one scaled unit; 1 if the columns have no common unit.
  double unit() const { return scaling_ == Scaling::per_column ? 1 : scale_(0); }
  Scaling scaling() const { return scaling_; }
  Index features() const { return features_; }
  const Matrix<T>& center() const { return center_; }
  const Matrix<T>& scale() const { return scale_; }

 private:
  struct Summary {
    double count = 0, mean = 0, scatter = 0, low = 0, high = 0, at_low = 0, at_high = 0;

    void merge(const Summary& other) {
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

    /// The standard deviation, with a floor for a column that mostly rests at one end of its range, such as
    /// a pixel near the border, whose rare values a z-score would blow up.
    double spread() const {
      return std::max(std::sqrt(scatter / count), 0.3 * (high - low) * std::max(at_low, at_high) / count);
    }
  };

  template <class Visit>
  static void for_each_entry(View<T> rows, const Visit& visit) {
    for (Index i = 0; i < rows.rows; ++i) {
      for (Index j = 0; j < rows.cols; ++j) visit(rows(i, j), j);
    }
  }

  static List<Summary> column_summaries(ConstView<T> x, const List<Index>& rows) {
    constexpr Index block = 256;
    const Index grain = std::max(4 * block, detail::ceil_div(rows.size(), 16));
    List<List<Summary>> parts(detail::ceil_div(rows.size(), grain), List<Summary>(x.cols));
    detail::parallel_for(rows.size(), grain, [&](Index begin, Index end) {
      Matrix<T> stats(Index{kernel::statistics}, x.cols);
      for (Index first = begin; first < end; first += block) {
        const Index count = std::min(block, end - first);
        const T* pointers[block];
        for (Index i = 0; i < count; ++i) pointers[i] = x.row(rows[first + i]);
        kernel::dispatch([&](auto cpu) { column_statistics(cpu, View<T>(stats), pointers, count); });
        for (Index j = 0; j < x.cols; ++j) {
          const auto stat = [&](Index which) -> double { return stats(which, j); };
          const double n = static_cast<double>(count), range = stat(kernel::highest) - stat(kernel::lowest);
          const double mean = stat(kernel::total) / n;
          parts[begin / grain][j].merge(
              {n, stat(kernel::lowest) + mean * range,
               std::max(0.0, stat(kernel::squares) - n * mean * mean) * range * range, stat(kernel::lowest),
               stat(kernel::highest), stat(kernel::times_lowest), stat(kernel::times_highest)});
        }
      }
    });
    for (Index p = 1; p < parts.size(); ++p) {
      for (Index j = 0; j < x.cols; ++j) parts[0][j].merge(parts[p][j]);
    }
    return parts[0];
  }

  void measure(const List<Summary>& columns) {
    double variance = 0, widest = 0, peak = 0;
    for (const Summary& column : columns) {
      variance += column.scatter / column.count / static_cast<double>(features_);
      widest = std::max(widest, column.spread());
      peak = std::max({peak, -column.low, column.high});
    }
    for (Index j = 0; j < features_; ++j) {
      const Summary& column = columns[j];
      // A constant column has no scale of its own; the widest one gives it the least weight.
      double scale = column.high > column.low ? column.spread() : widest;
      if (scaling_ == Scaling::common) scale = std::sqrt(variance);
      if (scaling_ == Scaling::peak) scale = peak;
      scale_(j) = scale == 0 ? 1 : static_cast<T>(scale);
      if (scaling_ != Scaling::peak) center_(j) = static_cast<T>(column.mean);
    }
  }

  Index features_ = 0;
  Scaling scaling_ = Scaling::none;
  Matrix<T> center_, scale_, factor_;
};

}  // namespace lvq
