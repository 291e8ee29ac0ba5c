#pragma once

// The usual range of each column, and where values become unlike those of training.
//
// The usual range ends at the third most extreme value, so two wild cells do not move it. If it reaches r
// deviations from the mean, with r at least 3, a value is far beyond 2 r (r / 2)^t deviations. That is 6 for
// a normal column at t = 0. The exponent t gives long tails more room, until 99 in 100 rows have no far
// value.

#include <array>

#include "lvq/input/mapper.hpp"
#include "lvq/training/column_notes.hpp"

namespace lvq::detail {

/// One end of a column, with values turned so that it is the upper one.
struct Tail {
  std::array<double, 3> greatest = {-infinity, -infinity, -infinity};
  double end = 0, mean = 0, deviation = 0;

  void add(double value) {
    for (std::size_t i = 0; i < 3 && value > greatest[2]; ++i) {
      if (value > greatest[i]) std::swap(value, greatest[i]);
    }
  }
  double reach() const { return std::max(3.0, (end - mean) / deviation); }
  double limit(double t) const { return mean + deviation * 2 * reach() * std::pow(reach() / 2, t); }
  /// The least t at which the value is not far.
  double exponent_for(double value) const {
    const double beyond = value > end ? (value - mean) / (deviation * 2 * reach()) : 0;
    return beyond > 1 ? std::log(beyond) / std::log(reach() / 2) : 0;
  }
};

/// The value that all but a share of the values stay within, and all but the `spared` greatest.
inline double all_but(List<double>& values, double share, Index spared) {
  const Index beyond = std::max(static_cast<Index>(share * static_cast<double>(values.size())), spared);
  std::sort(values.begin(), values.end());
  return values[std::max<Index>(values.size() - 1 - beyond, 0)];
}

template <class T>
[[gnu::cold]] ColumnRanges ranges_of(const InputMap<T>& input, const Samples<T>& all) {
  const Samples<T> x = all.select(spread_rows(all.size(), 4096));
  const Index columns = x.cols(), spared = x.size() < 20 ? 0 : 2;
  Buffer<T> scratch(2, input.features());
  const auto each_number = [&](const auto& visit) {
    for (Index i = 0; i < x.size(); ++i) {
      const T* const row = row_of(x, i, scratch.data()).data;
      for (Index j = 0; j < columns; ++j) {
        if (is_finite(row[j])) visit(i, j, double{row[j]});
      }
    }
  };
  List<Tail> lower(columns), upper(columns);
  List<double> counts(columns, 0.0), sums = counts, squares = counts, fractions = counts;
  each_number([&](Index /*i*/, Index j, double value) {
    lower[j].add(-value);
    upper[j].add(value);
    ++counts[j];
    fractions[j] += value != std::floor(value) ? 1 : 0;
  });
  for (Index j = 0; j < columns; ++j) {
    for (Tail* tail : {&lower[j], &upper[j]})
      tail->end = counts[j] == 0 ? 0 : tail->greatest[counts[j] < 20 ? 0 : 2];
  }
  each_number([&](Index /*i*/, Index j, double value) {
    const double above = std::clamp(value, -lower[j].end, upper[j].end) + lower[j].end;
    sums[j] += above;
    squares[j] += above * above;
  });
  for (Index j = 0; j < columns; ++j) {
    const double count = std::max(counts[j], 1.0), above = sums[j] / count, mean = above - lower[j].end;
    double deviation = std::sqrt(std::max(squares[j] / count - above * above, 0.0));
    // A column that is all but constant has no deviation of its own.
    if (deviation <= 1e-7 * std::abs(mean) + 1e-30)
      deviation = std::min<double>(input.scale()(input.code(j).first), std::max(std::abs(mean) / 10, 1.0));
    lower[j].mean = -(upper[j].mean = mean);
    lower[j].deviation = upper[j].deviation = std::min(deviation, 1e150);
  }
  List<double> exponents(x.size(), 0.0), lengths(x.size());
  each_number([&](Index i, Index j, double value) {
    exponents[i] = std::max({exponents[i], lower[j].exponent_for(-value), upper[j].exponent_for(value)});
  });
  // Among more columns, chance gives stranger cells. Rows beyond that are wild, and set no standard.
  const double most = 1 + std::log2(static_cast<double>(columns)) / 2;
  for (double& exponent : exponents) exponent = exponent > most ? 0 : exponent;
  const double t = all_but(exponents, 0.01, columns > x.size() ? 0 : spared);
  const Mapper<T> mapper(input, x);
  for (Index i = 0; i < x.size(); ++i) {
    mapper(i, scratch.data(), i);
    lengths[i] = kernel::squared_norm(scratch.data(), input.features());
  }
  ColumnRanges ranges;
  ranges.far_square = with_digits((1.5 + 15 / static_cast<double>(x.size())) * all_but(lengths, 0.005, 0), 2);
  for (Index j = 0; j < columns; ++j) {
    const double least = fractions[j] == 0 ? 1 : 0, grid = std::max(decade_of(2 * upper[j].deviation), least);
    const auto outwards = [&](double value) {
      return counts[j] == 0 ? 0 : times_step(std::ceil(value / grid - 1e-6), grid);
    };
    ranges.low.push_back(0 - outwards(lower[j].end));
    ranges.high.push_back(outwards(upper[j].end));
    ranges.far_low.push_back(0 - outwards(lower[j].limit(t)));
    ranges.far_high.push_back(outwards(upper[j].limit(t)));
    ranges.step.push_back(counts[j] == 0 ? 0 : std::max(decade_of(upper[j].deviation / 30), least));
  }
  return ranges;
}

}  // namespace lvq::detail
