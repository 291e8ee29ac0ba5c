#pragma once

// The decision rule in an exported header: the class with the least factor * distance + offset wins.
//
// The search turns the best cost so far into the distance that the next class must beat. So distances stop
// early in their own units, and only a cost below the best is ever formed, which therefore fits.

#include "lvq/export/c_text.hpp"

namespace lvq::detail::c_export {

class Rule {
 public:
  /// `unit` is that of a step of the distances.
  Rule(const Decision::Rule& rule, double unit, const Arithmetic& arithmetic)
      : arithmetic_(arithmetic), plain_(rule.plain()) {
    List<double> factors, inverses, offsets;
    const double least = plain_ ? 1 : *std::min_element(rule.factors.begin(), rule.factors.end());
    const double lowest = plain_ ? 0 : *std::min_element(rule.offsets.begin(), rule.offsets.end());
    for (Index c = 0; c < rule.factors.size(); ++c) {
      const double factor = rule.factors[c] / least;
      offsets.push_back(std::min((rule.offsets[c] - lowest) / least / unit, arithmetic.most_cost()));
      if (rule.cost(c, most_distance * unit) < rule.cost(fallback_, most_distance * unit)) fallback_ = c;
      if (!arithmetic.integer()) {
        factors.push_back(factor);
        inverses.push_back(1 / factor);
        continue;
      }
      // factor = 2^shift (1 + m / 2^16), and its inverse 2^-shift (1 - m' / 2^16), rounded down.
      const Index shift = std::min(std::ilogb(factor), 31);
      shifts_.values.push_back(static_cast<double>(shift));
      factors.push_back(std::min(std::round((factor * power_of_two(-shift) - 1) * 65536), 65535.0));
      inverses.push_back(std::ceil(65536 * factors.back() / (65536 + factors.back())));
    }
    factors_ = {std::move(factors), arithmetic};
    inverses_ = {std::move(inverses), arithmetic};
    offsets_ = {std::move(offsets), arithmetic};
  }

  /// What PREFIX_search gives for these distances to the classes.
  Index winner(const double* distances, Index classes) const {
    double best = arithmetic_.most_cost();
    Index found = fallback_;
    for (Index c = 0; c < classes; ++c) {
      if (!(distances[c] < limit(best, c))) continue;
      best = cost(distances[c], c);
      found = c;
    }
    return found;
  }

  /// Defines PREFIX_limit(best, c), PREFIX_weigh(d, c), and PREFIX_search(work, prototype), which needs
  /// PREFIX_nearest.
  void write(CText& out) const {
    out.code("\n/* The decision rule. */\n");
    if (!plain_) {
      out.table("class_factor", "@_cost", factors_);
      out.table("class_inverse", "@_cost", inverses_);
      out.table("class_offset", "@_cost", offsets_);
      if (arithmetic_.integer()) out.table("class_shift", "int", shifts_);
    }
    out.code(plain_ ? plain_code : weighted_code);
    out.code(R"(
static inline int @_search(@_work *work, int *prototype) {
  @_cost best = @_MOST;
  int c, found = $fallback;
  for (c = 0; c < @_CLASSES; ++c) {
    const @_cost limit = @_limit(best, c), d = @_nearest(work, c, limit, prototype);
    if (d < limit) {
      best = @_weigh(d, c);
      found = c;
    }
  }
  return found;
}
)",
             {{"fallback", fallback_}});
  }

 private:
  static double part(double d, double fraction) { return shifted(d * fraction, 16); }

  double limit(double best, Index c) const {
    if (plain_) return best;
    if (best <= offsets_[c]) return 0;
    const double room = arithmetic_.rounded(best - offsets_[c]);
    if (!arithmetic_.integer()) return arithmetic_.rounded(room * inverses_[c]);
    return shifted(room - part(room, inverses_[c]), shifts_.whole(c));
  }

  double cost(double d, Index c) const {
    if (plain_) return d;
    if (!arithmetic_.integer())
      return arithmetic_.rounded(arithmetic_.rounded(d * factors_[c]) + offsets_[c]);
    d *= power_of_two(shifts_.whole(c));
    return d + part(d, factors_[c]) + offsets_[c];
  }

  static constexpr std::string_view plain_code = R"(#define @_limit(best, c) (best)
#define @_weigh(d, c) (d)
)";

  static constexpr std::string_view weighted_code = R"(?int 
?int /* d * fraction >> 16 */
?int static inline uint32_t @_part(uint32_t d, uint32_t fraction) {
?int   return (d >> 16) * fraction + ((d & 0xFFFFu) * fraction >> 16);
?int }

/* The distance below which class c costs less than `best`. */
static inline @_cost @_limit(@_cost best, int c) {
  if (best <= @_class_offset(c)) return 0;
  best -= @_class_offset(c);
?int   return (best - @_part(best, @_class_inverse(c))) >> @_class_shift(c);
?!int   return best * @_class_inverse(c);
}

/* The cost of a distance below such a limit. */
static inline @_cost @_weigh(@_cost d, int c) {
?int   d <<= @_class_shift(c);
?int   return d + @_part(d, @_class_factor(c)) + @_class_offset(c);
?!int   return d * @_class_factor(c) + @_class_offset(c);
}
)";

  Arithmetic arithmetic_;
  bool plain_;
  Index fallback_ = 0;  // the winner at the greatest distance, in case that no cost fits
  Table factors_, inverses_, offsets_, shifts_;
};

}  // namespace lvq::detail::c_export
