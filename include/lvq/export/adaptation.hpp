#pragma once

// Learning on the device: GLVQ's step on a copy of the prototypes in RAM, after the metric's map, which stays
// as it is. With the costs c+ and c- of the nearest right and wrong prototype, and s = c+ / (c+ + c-),
//
//     the right one moves along its residual by 2 rate s (1 - s), and the wrong one against its own by 2 rate
//     s^2
//
// The factor s leaves the prototypes alone where they are sure and right.

#include "lvq/export/projection.hpp"

namespace lvq::detail::c_export {

/// Defines PREFIX_prototypes, PREFIX_reset and PREFIX_adapt_work. It needs the Assessment's code.
inline void write_adaptation(CText& out, const Projection& projection) {
  out.code(R"(
/* Prototypes in RAM. They hold no pointer, so they can be saved as bytes. */
typedef struct {
  @_value centers[@_PROTOTYPES * @_WIDTH];
?int   uint16_t dither;
} @_prototypes;

/* Sets them to the trained ones. */
static inline void @_reset(@_prototypes *own) {
  int k, i;
  for (k = 0; k < @_PROTOTYPES; ++k)
    for (i = 0; i < @_WIDTH; ++i) own->centers[k * @_WIDTH + i] = (@_value)@_stored(k, i);
?int   own->dither = 0;
}

?int /* The dither rounds up or down in proportion, so that steps below 1 add up too. */
static inline void @_move(@_prototypes *own, @_work *work, int k, @_sum share) {
  @_value *const center = own->centers + k * @_WIDTH;
  int i;
?angular   @_sum longer[@_WIDTH];
  @_distance(work, k, @_MOST);
  for (i = 0; i < @_WIDTH; ++i) {
?int     const @_sum moved = center[i] + ((work->residual[i] * share + (own->dither >> 1)) >> 15);
?int     own->dither = (uint16_t)(own->dither * 25173u + 13849u);
?!int     const @_sum moved = center[i] + work->residual[i] * share;
?!angular     center[i] = (@_value)(moved < -$most ? -$most : moved > $most ? $most : moved);
?angular     longer[i] = moved;
  }
?angular   @_normalise(longer, center);
}

static inline int @_adapt_work(@_prototypes *own, @_work *work, int label, @_share rate) {
  @_cost right = @_MOST, wrong = @_MOST;
  @_sum s, step;
  int c, k = 0, nearest_right = 0, nearest_wrong = -1, found;
?int   if (label < 0 || label >= @_CLASSES || rate > @_ONE) return -1;
?!int   const float size = (float)rate;
?!int   if (label < 0 || label >= @_CLASSES || @_bits(&size) > 0x3F800000u) return -1;
  found = @_decide(work, &k);
  for (c = 0; c < @_CLASSES; ++c) {
    const @_cost d = @_nearest(work, c, @_MOST, &k), cost = d < @_limit(@_MOST, c) ? @_weigh(d, c) : @_MOST;
    if (c == label) {
      right = cost;
      nearest_right = k;
    } else if (nearest_wrong < 0 || cost < wrong) {
      wrong = cost;
      nearest_wrong = k;
    }
  }
  s = @_ratio(right, right + wrong);
?int   step = s * rate >> 15; /* a share has 15 bits after the point */
?int   @_move(own, work, nearest_right, step * (@_ONE - s) >> 14);
?int   @_move(own, work, nearest_wrong, -(step * s >> 14));
?!int   step = 2 * s * rate;
?!int   @_move(own, work, nearest_right, step * (1 - s));
?!int   @_move(own, work, nearest_wrong, -step * s);
  return found;
}
)",
           {{"angular", projection.angular()},
            {"most", out.number(out.integer() ? projection.most_difference / 2 : 1e15)}});
}

}  // namespace lvq::detail::c_export
