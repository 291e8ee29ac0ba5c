#pragma once

// The input map in an exported header: from the caller's columns to the features.
//
// In integers, column j comes as x * 2^shift(j). With a power of two, the float entry can take it from the
// bits of x, so that it needs no floating point either, and -ffast-math cannot hide a NaN from it.

#include "lvq/export/c_text.hpp"
#include "lvq/export/columns.hpp"

namespace lvq::detail::c_export {

class Inputs {
 public:
  /// PREFIX_GAP: a number that no sensor gives and no calculation ends in.
  static constexpr float gap = -3.21e38F;

  Inputs(Columns given, const FeatureUse& use, const Arithmetic& arithmetic)
      : columns(std::move(given)), range(columns, use, arithmetic), arithmetic_(arithmetic) {
    for (const Column& column : columns.all) {
      const ColumnCode& code = column.code;
      code.is_category() ? add_category(column) : add_number(column);
      levels_.values.push_back(static_cast<double>(code.levels.size()));
      marks_.values.push_back(code.marks_gaps ? 1 : 0);
      numbered_.values.push_back(column.numbered ? 1 : 0);
      takes_nan_.values.push_back(
          columns.fills && (columns.takes_gaps || code.marks_gaps || column.has_gap_level()) ? 1 : 0);
      for (Index k = code.is_category() ? 0 : 1; k < code.features(); ++k) {
        off_.values.push_back(feature(0, code.first + k));
        on_.values.push_back(feature(1, code.first + k));
      }
    }
    for (Table* table : {&center_, &factor_, &low_, &high_, &fill_, &off_, &on_})
      *table = {table->values, arithmetic};
    // A category's entries are not read. Copies keep a table constant.
    const Index number = std::find(levels_.values.begin(), levels_.values.end(), 0) - levels_.values.begin();
    for (Index j = 0; j < columns.size() && number < columns.size(); ++j) {
      for (Table* table : {&center_, &factor_, &low_, &high_})
        table->values[j] = (*table)[levels_[j] > 0 ? number : j];
    }
  }

  Index shift(Index column) const { return shift_.whole(column); }

  /// What the header makes of finite values, level codes and gaps. Returns how many it clipped, or -1.
  Index features(const float* x, double* z) const {
    Index clipped = 0;
    for (Index j = 0, coded = 0; j < columns.size(); ++j) {
      const Column& column = columns.all[j];
      const bool missing = x[j] == gap;
      if (missing && !columns.fills) return -1;
      if (column.code.is_category()) {
        const List<double>& codes = column.level_codes;
        const Index level = std::find(codes.begin(), codes.end(), missing ? fill_[j] : x[j]) - codes.begin();
        for (Index k = codes.size() == 2 ? 1 : 0; k < codes.size(); ++k, ++coded)
          *z++ = level == codes.size() ? 0 : (level == k ? on_ : off_)[coded];
        continue;
      }
      const double u = missing ? fill_[j] : scaled(x[j], j), slack = arithmetic_.integer() ? 1 : 0;
      clipped += u < low_[j] - slack || u > high_[j] + slack ? 1 : 0;
      *z++ = std::clamp(u, low_[j], high_[j]);
      if (column.code.marks_gaps) *z++ = (missing ? on_ : off_)[coded++];
    }
    return clipped;
  }

  /// Defines PREFIX_features(x, z), and for integers PREFIX_to_fixed(x, fixed).
  void write(CText& out) const {
    const bool categories = codes_.size() > 0, marks = largest_size(marks_.values.data(), marks_.size()) > 0;
    out.code("\n/* The input map. */\n");
    if (arithmetic_.integer()) out.table("shift", "int", shift_);
    out.table("center", "@_sum", center_);
    out.table("factor", "@_sum", factor_);
    out.table("low", "@_sum", low_);
    out.table("high", "@_sum", high_);
    if (columns.fills) out.table("fill", "@_sum", fill_);
    if (columns.fills) out.table("takes_nan", "int", takes_nan_);
    if (categories) out.table("level_count", "int", levels_);
    if (categories) out.table("level_code", "@_input", codes_);
    if (categories) out.table("numbered", "int", numbered_);
    if (marks) out.table("marks_gaps", "int", marks_);
    if (categories || marks) out.table("off", "@_value", off_);
    if (categories || marks) out.table("on", "@_value", on_);
    const Variables variables = {{"fills", columns.fills},
                                 {"categories", categories},
                                 {"marks", marks},
                                 {"coded", categories || marks},
                                 {"gap_bits", concat(bits_of(gap), 'u')}};
    out.code(screening_code, variables);
    if (arithmetic_.integer()) out.code(conversion_code, variables);
    out.code(features_code, variables);
  }

  Columns columns;
  FeatureRange range;

 private:
  static constexpr double most_difference = 32767;  // from a column's centre, in the input's steps

  double feature(double value, Index f) const {
    const double moved = (value - columns.center[f]) * columns.factor[f] - range.origin[f];
    return std::clamp(moved, range.low[f], range.high[f]) * range.gain[f];
  }

  void add_category(const Column& column) {
    for (Table* table : {&shift_, &center_, &factor_, &low_, &high_}) table->values.push_back(0);
    fill_.values.push_back(column.has_gap_level() ? Column::gap_level : other_level);
    codes_.values.insert(codes_.values.end(), column.level_codes.begin(), column.level_codes.end());
  }

  void add_number(const Column& column) {
    const Index f = column.code.first;
    const double span = std::max(-range.low[f], range.high[f]) / columns.factor[f];
    double center = columns.center[f] + range.origin[f] / columns.factor[f],
           factor = columns.factor[f] * range.gain[f];
    if (arithmetic_.integer()) {
      if (span == 0) center = factor = 0;
      const Index shift = span == 0 ? 0
                                    : std::min(exponent_within(span, 32000, 125),
                                               exponent_within(std::abs(center), 0x1p29, 125));
      center *= power_of_two(shift);
      factor *= power_of_two(16 - shift);
      require(factor <= 65535, "32 bits would blur these data: a column's centre is over 100,000 times its ",
              "spread; subtract the offset before training");
      require(shift >= -90, "a column's values are too large for integers; use `precision` float");
      shift_.values.push_back(static_cast<double>(shift));
    }
    center_.values.push_back(center);
    factor_.values.push_back(factor);
    low_.values.push_back(range.low[f] * range.gain[f]);
    high_.values.push_back(range.high[f] * range.gain[f]);
    fill_.values.push_back(feature(column.fill, f));
  }

  double scaled(float x, Index j) const {
    if (!arithmetic_.integer()) return arithmetic_.rounded(arithmetic_.rounded(x - center_[j]) * factor_[j]);
    const double fixed = std::round(x * power_of_two(shift(j)));
    return shifted(std::clamp(fixed - center_[j], -most_difference, most_difference) * factor_[j] + 32768,
                   16);
  }

  static constexpr std::string_view screening_code = R"(
/* Tests on a float's bits hold under -ffast-math too. */
static inline uint32_t @_bits(const float *x) {
  union { float number; uint32_t bits; } both;
  volatile uint32_t bits;
  both.number = *x;
  bits = both.bits;
  return bits;
}

/* 0 for a number, 1 for a gap, and -1 for what column j refuses. */
static inline int @_screen(uint32_t bits, int j) {
  const uint32_t size = bits << 1;
?!fills   (void)j;
?!fills   return size >= 0xFF000000u || bits == $gap_bits ? -1 : 0;
?fills   if (size >= 0xFF000000u) return size > 0xFF000000u && @_takes_nan(j) ? 1 : -1;
?fills   return bits == $gap_bits;
}
)";

  static constexpr std::string_view conversion_code = R"(
/* The input of the functions whose names end in _fixed: x * 2 ^ shift, rounded, which saturates from 2 ^ 30 on.
   Gives -1 if it refuses a value. */
static inline int @_to_fixed(const float *x, int32_t *fixed) {
  int j = @_FEATURES;
  while (--j >= 0) {
    const uint32_t bits = @_bits(x + j), mantissa = bits << 8 | 0x80000000u;
    const int down = 157 - @_shift(j) - (int)(bits << 1 >> 24);
    int32_t size = 0;
    if (down < 1) { /* as is every NaN, infinity and gap */
      const int gap = @_screen(bits, j);
      if (gap < 0) return -1;
      fixed[j] = gap ? @_GAP_FIXED : bits >> 31 ? -0x7FFFFFFF : 0x7FFFFFFF;
      continue;
    }
    if (down < 32) size = (int32_t)(((mantissa >> down) + 1) >> 1);
?categories     if (@_level_count(j) > 0 && bits << 1 != 0 && (down > 30 || mantissa << (31 - down) != 0)) return -1; /* no code */
    fixed[j] = bits >> 31 ? -size : size;
  }
  return 0;
}
)";

  static constexpr std::string_view features_code = R"(
/* Writes the features to z. Gives the number of values that it clipped, or -1 if it refuses one. */
static inline int @_features(const @_input *x, @_value *z) {
  int j, clipped = 0;
?coded   int coded = 0;
?categories   int first = 0;
  for (j = 0; j < @_FEATURES; ++j) {
?int?marks     int gap = 0;
?!int     const int gap = @_screen(@_bits(x + j), j);
    @_sum u;
?!int?!fills     if (gap) return -1;
?!int?fills     if (gap < 0) return -1;
?categories     if (@_level_count(j) > 0) {
?categories       const int count = @_level_count(j);
?categories?int       const int32_t code = x[j] == @_GAP_FIXED ? @_fill(j) : x[j];
?categories?!int       const float code = gap ? (float)@_fill(j) : x[j];
?categories       int level = 0, k;
?categories       while (level < count && code != @_level_code(first + level)) ++level;
?categories       if (level == count && code != @_OTHER && !@_numbered(j)) return -1;
?categories       for (k = count == 2; k < count; ++k, ++coded)
?categories         *z++ = (@_value)(level == count ? 0 : level == k ? @_on(coded) : @_off(coded));
?categories       first += count;
?categories       continue;
?categories     }
?int     const uint32_t above = (uint32_t)x[j] - (uint32_t)@_center(j) + 32767;
?int     if (above <= 65534) {
?int       u = (((int32_t)above - 32767) * @_factor(j) + 32768) >> 16;
?int     } else if (x[j] != @_GAP_FIXED) {
?int       u = ((x[j] < @_center(j) ? -32767 : 32767) * @_factor(j) + 32768) >> 16;
?int     } else {
?int?!fills       return -1;
?int?fills?marks       gap = 1;
?int?fills       u = @_fill(j);
?int     }
?!int?fills     u = gap ? @_fill(j) : ((@_sum)x[j] - @_center(j)) * @_factor(j);
?!int?!fills     u = ((@_sum)x[j] - @_center(j)) * @_factor(j);
    if (u < @_low(j) || u > @_high(j)) {
?int       clipped += u < @_low(j) - 1 || u > @_high(j) + 1; /* and not just by rounding */
?!int       ++clipped;
      u = u < @_low(j) ? @_low(j) : @_high(j);
    }
    *z++ = (@_value)u;
?marks     if (@_marks_gaps(j)) {
?marks       *z++ = (@_value)(gap ? @_on(coded) : @_off(coded));
?marks       ++coded;
?marks     }
  }
  return clipped;
}
)";

  Arithmetic arithmetic_;
  Table shift_, center_, factor_, low_, high_, fill_, takes_nan_, levels_, numbered_, marks_;  // by column
  Table codes_;                                                                                // by level
  Table off_, on_;  // by feature that codes a level or a gap
};

}  // namespace lvq::detail::c_export
