#pragma once

// Step 4 of a MetricShape in an exported header: d = |t|_p ^ degree.
//
// Squares, sizes and the maximum are gathered a block at a time, and stop once they reach the limit that a
// prototype must beat. Any other p or degree takes all entries, and a power.

#include "lvq/export/logarithms.hpp"

namespace lvq::detail::c_export {

class Norm {
 public:
  /// `step` is the unit of t, and `largest` bounds its entries. `block` of them, whose squares fit into 32
  /// bits, pass between two looks at the limit.
  Norm(double p, int degree, Index width, Index block, double step, double largest,
       const Arithmetic& arithmetic)
      : arithmetic_(arithmetic), p_(p), width_(width), block_(block), maximum_(!is_finite(p)) {
    general_ = p != 1 && p != 2 && !maximum_;
    const double natural = p == 2 ? 2 : 1, entries = static_cast<double>(width);
    power_ = degree / natural;
    if (!arithmetic.integer()) return;
    require(!general_ || width < (1 << 15), "this norm takes at most 32,767 features in integers");
    const double most = std::pow(largest, natural) * (maximum_ ? 1 : std::pow(entries, natural / p));
    shift_ = general_ ? 0 : shift_within(most, most_distance);
    unit = std::pow(step, natural) * power_of_two(shift_);
    top_ = std::ceil(std::log2(most)) - static_cast<double>(shift_);
    if (!stops_early()) unit = std::pow(unit * std::exp2(top_), power_) / most_distance;
  }

  bool needs_math() const { return !stops_early(); }

  /// What the header's code gives without a limit.
  double operator()(const double* t) const {
    double d = 0;
    const double factor = power_of_two(-shift_);
    for (Index first = 0; first < width_; first += block_) {
      double block = 0;
      for (Index i = first; i < std::min(first + block_, width_); ++i) {
        if (p_ == 2)
          block = sum(block, arithmetic_.integer() ? t[i] * t[i] : arithmetic_.rounded(t[i] * t[i]));
        if (p_ != 2) block = p_ == 1 ? sum(block, std::abs(t[i])) : std::max(block, std::abs(t[i]));
      }
      d = maximum_ || general_ ? std::max(d, block)
                               : sum(d, arithmetic_.integer() ? std::floor(block * factor) : block);
    }
    if (stops_early()) return d;
    return arithmetic_.integer() ? integer_power(t, d) : float_power(t, d);
  }

  void write_helpers(CText& out) const {
    if (arithmetic_.integer() && !stops_early()) write_logarithms(out);
  }

  /// The end of a function that has `limit`. `entry` is the expression for t at i, and `kept`, if
  /// any, the array that receives those.
  void write(CText& out, const std::string& entry, const std::string& kept) const {
    const Variables variables = {{"entry", entry},
                                 {"kept", kept},
                                 {"whole", width_ / block_ * block_},
                                 {"shift", shift_},
                                 {"squares", p_ == 2},
                                 {"sizes", p_ == 1},
                                 {"largest", maximum_ || general_},
                                 {"general", general_},
                                 {"early", stops_early()},
                                 {"p", constant(out, p_)},
                                 {"root", constant(out, 1 / p_)},
                                 {"power", constant(out, power_)},
                                 {"top", out.literal(top_ * log_unit, false)}};
    // A block is written out, since a compiler that optimises for size would not do that.
    const auto write_block = [&](std::string_view opening, Index entries) {
      out.code(opening, variables);
      out.code("    @_cost block = 0;\n    @_sum t;\n");
      for (Index n = 0; n < entries; ++n) out.code(entry_code, variables);
      out.code(block_end_code, variables);
    };
    out.code("  @_cost d = 0;\n  int i = 0;\n");
    if (width_ >= block_) write_block("  while (i < $whole) {\n", block_);
    if (width_ % block_ > 0) write_block("  {\n", width_ % block_);
    out.code(end_code, variables);
  }

  double unit = 1;  ///< of a step of d, in the model's distance

 private:
  bool stops_early() const { return !general_ && power_ == 1; }
  double sum(double a, double b) const { return arithmetic_.integer() ? a + b : arithmetic_.rounded(a + b); }

  /// An exponent has 16 bits after the point.
  static double fixed(double exponent) { return std::round(std::min(exponent, 3e4) * 65536); }
  std::string constant(const CText& out, double exponent) const {
    return out.number(arithmetic_.integer() ? fixed(exponent) : std::min(exponent, 1e30));
  }

  /// Under a general p, d is the largest size, and the others are taken relative to it.
  double integer_power(const double* t, double d) const {
    double log = fixed_log2(d), total = 0;
    for (Index i = 0; general_ && i < width_; ++i) {
      if (t[i] != 0)
        total += shifted(fixed_decay(wide_product(log - fixed_log2(std::abs(t[i])), fixed(p_), 16)), 14);
    }
    if (general_) log += wide_product(fixed_log2(total) - 16 * log_unit, fixed(1 / p_), 16);
    return fixed_decay(wide_product(top_ * log_unit - log, fixed(power_), 16));
  }

  double float_power(const double* t, double d) const {
    double total = 0;
    for (Index i = 0; general_ && d > 0 && i < width_; ++i) total += std::pow(std::abs(t[i]) / d, p_);
    return arithmetic_.rounded(std::pow(general_ ? d * std::pow(total, 1 / p_) : d, power_));
  }

  static constexpr std::string_view entry_code = R"(    t = $entry;
?kept     $kept[i] = (@_value)t;
?squares     block += (@_cost)(t * t); ++i;
?sizes     block += (@_cost)(t < 0 ? -t : t); ++i;
?largest     t = t < 0 ? -t : t; ++i;
?largest     if ((@_cost)t > block) block = (@_cost)t;
)";

  static constexpr std::string_view block_end_code = R"(?largest     if (block > d) d = block;
?!largest?shift     d += block >> $shift;
?!largest?!shift     d += block;
?early     if (d >= limit) return d;
  }
)";

  static constexpr std::string_view end_code = R"(?early   return d;
?!early   (void)limit;
?!early?int   int32_t size = @_log2(d);
?general   @_cost sum = 0;
?general   for (i = 0; i < @_WIDTH; ++i) { /* relative to the largest size, d */
?general     const @_sum t = $entry;
?general?int     if (t != 0) sum += @_decay((int64_t)(size - @_log2((uint32_t)(t < 0 ? -t : t))) * $p >> 16) >> 14;
?general?!int     if (d > 0) sum += pow$f((t < 0 ? -t : t) / d, $p);
?general   }
?general?int   size += (int32_t)((int64_t)(@_log2(sum) - 0x10000000) * $root >> 16);
?general?!int   d *= pow$f(sum, $root);
?!early?int   return @_decay((int64_t)($top - size) * $power >> 16);
?!early?!int   return pow$f(d, $power);
}
)";

  Arithmetic arithmetic_;
  double p_, power_ = 1, top_ = 0;  // top: the logarithm of the greatest sum
  Index width_, block_, shift_ = 0;
  bool maximum_, general_ = false;
};

}  // namespace lvq::detail::c_export
