#pragma once

// The further call of an exported header: the prototype, the margin, the probabilities and the two flags.
// It takes its class from the same search as PREFIX_predict, and then each class's distance in full.
//
// What a model lacks is no member of the result, so that a program cannot mistake "unknown" for "no".

#include "lvq/export/logarithms.hpp"

namespace lvq::detail::c_export {

struct Assessment {
  Decision decision;
  std::optional<Doubt> doubt;
  Index classes = 0;
  bool possibilities = false;  ///< without a sharpness, the probabilities are 1 - d, normalised
  bool own_limits = false;     ///< the model clips its features itself; else a clipped sample is out of range

  bool has_probabilities() const { return decision.sharpness || possibilities; }

  void write_type(CText& out) const {
    out.code(R"(
typedef struct {
  int prototype; /* the one that decided, counted from 0 */
  @_share margin; /* (c2 - c1) / (c2 + c1) of the two least costs */
?probabilities   @_share probabilities[@_CLASSES];
?doubt   int close; /* too close to call */
?doubt   int unlike; /* unlike anything seen in training */
  int clipped; /* how many of the values lay beyond their column's limits */
} @_assessment;
)",
             {{"probabilities", has_probabilities()}, {"doubt", doubt.has_value()}});
  }

  /// Defines PREFIX_assess_work(work, clipped, out). `unit` is that of a step of the distances.
  void write(CText& out, double unit, const Arithmetic& arithmetic) const {
    if (arithmetic.integer()) write_logarithms(out);
    out.code(R"(
/* part / whole, which is at most 1. */
static inline @_share @_ratio(@_cost part, @_cost whole) {
?int   return (@_share)(part > 0 ? (@_decay(@_log2(whole) - @_log2(part)) + 16384) >> 15 : 0);
?!int   return part > 0 ? part / whole : 0;
}
)");
    if (has_probabilities()) write_probabilities(out, unit, arithmetic);
    const Doubt limits = doubt.value_or(Doubt{});
    out.code(
        R"(
static inline int @_assess_work(@_work *work, int clipped, @_assessment *out) {
  @_cost d[@_CLASSES], own = 0, rival = @_MOST;
  int c, other = 0, found;
  out->prototype = 0;
  found = @_decide(work, &out->prototype);
  @_ready(work);
  for (c = 0; c < @_CLASSES; ++c) {
    @_cost cost = @_MOST;
    d[c] = @_nearest(work, c, @_MOST, &other);
    if (d[c] < @_limit(@_MOST, c)) cost = @_weigh(d[c], c);
    if (c == found) own = cost;
    if (c != found && cost < rival) rival = cost;
  }
  out->margin = @_ratio(rival > own ? rival - own : 0, rival + own);
  out->clipped = clipped;
?doubt   out->close = out->margin < $close;
?doubt?limits   out->unlike = d[found] > $far;
?doubt?!limits   out->unlike = d[found] > $far || clipped > 0;
?probabilities   @_probabilities(d, out->probabilities);
  return found;
}
)",
        {{"probabilities", has_probabilities()},
         {"doubt", doubt.has_value()},
         {"limits", own_limits},
         {"close", out.number(arithmetic.integer() ? std::clamp(limits.close_margin * 32768, 1.0, 32769.0)
                                                   : limits.close_margin)},
         {"far", out.number(std::min(limits.far_distance / unit, arithmetic.most_cost()))}});
  }

 private:
  /// The formulas of Decision::to_probabilities. In integers, d + a is shifted until it fits.
  void write_probabilities(CText& out, double unit, const Arithmetic& arithmetic) const {
    const bool integer = arithmetic.integer(), student = decision.sharpness && !decision.relative;
    const double t = decision.sharpness.value_or(1);
    List<double> shifts(classes);
    for (Index c = 0; c < classes; ++c) shifts[c] = decision.shift_of(c) / unit;
    const Index down =
        integer ? std::min<Index>(shift_within(largest_size(shifts.data(), classes), most_distance), 31) : 0;
    for (double& a : shifts)
      a = integer ? std::min(a * power_of_two(-down), most_distance) : std::min(a, 1e30) + 1e-30;
    List<double> logs(classes, 0.0);
    for (Index c = 0; c < std::ssize(decision.weights); ++c) {
      const double log = std::log(decision.weights.data()[c] /
                                  *std::min_element(decision.weights.begin(), decision.weights.end()));
      logs[c] = integer ? std::min(log / std::numbers::ln2, 64.0) * log_unit : log;
    }
    out.code("\n");
    if (student) out.table("kernel_shift", "@_cost", {shifts, arithmetic});
    if (student) out.table("log_weight", "@_sum", {logs, arithmetic});
    List<Index> unseen(classes, 0);
    for (const Index c : decision.unseen) unseen[c] = 1;
    if (!decision.unseen.empty()) out.table("unseen", "int", unseen);
    out.code(integer ? integer_code : float_code,
             {{"student", student},
              {"unseen", decision.unseen.size()},
              {"relative", decision.sharpness && !student},
              {"possibilities", !decision.sharpness},
              {"down", down},
              {"one", out.number(decision.sharpness ? 1 : 1 / unit)},
              {"t", out.number(integer ? std::min(t * 16384, 0x1p31 - 1) : t)},
              {"log_t", out.literal(std::round((6 - std::log2(t / std::numbers::ln2)) * log_unit), false)},
              {"spare", shift_within(static_cast<double>(classes), 2)}});
  }

  static constexpr std::string_view float_code = R"(/* Overwrites d. */
static inline void @_probabilities(@_cost *d, @_share *p) {
  @_cost least = @_MOST, second = @_MOST, sum = 0;
  int c;
  for (c = 0; c < @_CLASSES; ++c) {
?unseen     if (@_unseen(c)) continue;
    if (d[c] < second) second = d[c] < least ? least : d[c];
    if (d[c] < least) least = d[c];
  }
?student   second = @_MOST;
?student   for (c = 0; c < @_CLASSES; ++c) { /* p ~ (k (d + a)) ^ -t */
?student     d[c] = log$f((d[c] + @_kernel_shift(c)) / (least + @_kernel_shift(0) + d[c] * (@_cost)1e-20)) + @_log_weight(c);
?student?!unseen     if (d[c] < second) second = d[c];
?student?unseen     if (d[c] < second && !@_unseen(c)) second = d[c];
?student   }
  for (c = 0; c < @_CLASSES; ++c) {
?student     p[c] = exp$f($t * (second - d[c]));
?relative     p[c] = d[c] > least ? exp$f($t * (least - d[c]) / (least + second + (@_cost)1e-30)) : 1;
?possibilities     p[c] = 1 - d[c] + (@_cost)1e-12;
?unseen     if (@_unseen(c)) p[c] = 0;
    sum += p[c];
  }
  for (c = 0; c < @_CLASSES; ++c) p[c] /= sum;
}
)";

  static constexpr std::string_view integer_code = R"(/* Overwrites d. */
static inline void @_probabilities(@_cost *d, @_share *p) {
  @_cost least = 0xFFFFFFFFu, second = least, sum = 0;
  int c;
  for (c = 0; c < @_CLASSES; ++c) {
?student     d[c] = (@_cost)(@_log2((d[c] >> $down) + @_kernel_shift(c)) + @_log_weight(c)); /* p ~ (k (d + a)) ^ -t */
?unseen     if (@_unseen(c)) continue;
    if (d[c] < second) second = d[c] < least ? least : d[c];
    if (d[c] < least) least = d[c];
  }
  for (c = 0; c < @_CLASSES; ++c) {
?student     d[c] = @_decay((int64_t)(d[c] - least) * $t >> 14);
?relative     /* p ~ exp(-t d / (d1 + d2)) */
?relative     d[c] = @_decay(d[c] > least ? @_decay((int64_t)$log_t + @_log2(least + second) - @_log2(d[c] - least)) : 0);
?possibilities     d[c] = @_decay(@_log2($one) - @_log2($one - d[c]));
?unseen     if (@_unseen(c)) d[c] = 0;
?spare     d[c] >>= $spare;
    sum += d[c];
  }
  for (c = 0; c < @_CLASSES; ++c) p[c] = @_ratio(d[c], sum);
}
)";
};

}  // namespace lvq::detail::c_export
