#pragma once

// A CBC without an extractor in an exported header. Both detections follow from a squared Euclidean distance,
// the cosine from that between vectors of length 1, so they share the prototypes' code:
//
//     patch -> distance to each version -> best detection in each pool -> reasoning -> 1 - best possibility

#include "lvq/export/distance.hpp"
#include "lvq/export/head.hpp"
#include "lvq/export/rule.hpp"
#include "lvq/models/cbc/cosine.hpp"
#include "lvq/models/cbc/shapes.hpp"

namespace lvq::detail::c_export {

/// A fitted CBC as plain numbers.
struct ComponentParts {
  CbcShapes shapes;
  Matrix<double> components = {};    ///< in scaled units
  std::optional<double> sigma = {};  ///< of a Gaussian; else it is a cosine
  CosineForm form = CosineForm::clipped;
  double lift = 0;              ///< the cosine's constant entry
  Matrix<double> weights = {};  ///< a possibility is a row of these times a window, plus its bias
  List<double> biases = {};
  Decision::Rule rule = {};
};

class ComponentHead final : public Head {
 public:
  /// `placed` holds the components.
  ComponentHead(const ComponentParts& parts, const Placed& placed, const Arithmetic& arithmetic)
      : arithmetic_(arithmetic),
        shapes_(parts.shapes),
        form_(parts.form),
        gaussian_(parts.sigma.has_value()),
        lift_(arithmetic.rounded(parts.lift / placed.unit)),
        distance_({.angular = !gaussian_}, 2, lifted(placed), arithmetic, false),
        // A few reasonings decide between close possibilities, and are not worth saving a byte on.
        reasoning_(
            {parts.weights},
            {arithmetic.integer() && shapes_.window_pixels() == 1 ? Precision::int16 : arithmetic.precision,
             arithmetic.doubles}),
        one_(arithmetic.rounded(
            certain() / reasoning_.plan_products(List<double>(parts.weights.cols(), certain()), 0x1p27))),
        rule_(parts.rule, 1 / one_, arithmetic) {
    require(one_ <= most_distance, "the reasoning is too faint for integers; use `precision` float");
    List<double> biases = parts.biases, squares;
    for (double& bias : biases) bias *= one_;
    biases_ = {std::move(biases), arithmetic};
    // The exponent is d * slope, and the cosine (|x|^2 + |k|^2 - d) * slope.
    slope_ = distance_.unit() * (gaussian_ ? 1 / *parts.sigma : certain() / 2);
    if (arithmetic.integer()) {
      if (gaussian_) slope_ *= log_unit / std::numbers::ln2;
      slope_shift_ = std::max<Index>(0, exponent_within(slope_, 0x1p30, 62));
      slope_ = std::min(slope_ * power_of_two(slope_shift_), 0x1p30);
    }
    slope_ = arithmetic.rounded(slope_);
    for (Index v = 0; !gaussian_ && v < distance_.size(); ++v) {
      double square = 0;
      for (Index i = 0; i < distance_.width(); ++i)
        square += std::pow(distance_.center(v, i) * distance_.projection().unit, 2);
      squares.push_back((1 + square) / distance_.unit());
    }
    squares_ = {std::move(squares), arithmetic};
  }

  void distances(const double* features, double* out) const override {
    const ImageShape map = shapes_.detections();
    Buffer<double> copies, detected(map.pixels(), map.channels), pooled, all(1, distance_.size());
    const ConstView<double> patches =
        shapes_.detector.unfold(ConstView<double>(features, 1, shapes_.image.size()), shapes_.image, copies);
    List<double> z(distance_.width(), lift_);
    for (Index p = 0; p < patches.rows; ++p) {
      std::copy_n(patches.row(p), patches.cols, z.data());
      const bool has_length = distance_.measure(z.data(), all.data());
      double* const best = detected.view().row(p);
      std::fill_n(best, map.channels, 0.0);
      for (Index v = 0; v < distance_.size(); ++v)
        best[v / shapes_.versions] =
            std::max(best[v / shapes_.versions], detection(all.data()[v], v, has_length));
    }
    const ConstView<double> pools =
        shapes_.pool.unfold(ConstView<double>(detected.data(), 1, map.size()), map, copies);
    const View<double> best = pooled.zeros(pools.rows, map.channels);
    for (Index p = 0; p < pools.rows; ++p) {
      for (Index i = 0; i < pools.cols; ++i)
        best(p, i % map.channels) = std::max(best(p, i % map.channels), pools(p, i));
    }
    const ConstView<double> windows = shapes_.window.unfold(
        ConstView<double>(best.data, 1, best.rows * best.cols), shapes_.pooled(), copies);
    std::fill_n(out, classes(), one_);
    for (Index place = 0; place < windows.rows; ++place) {
      for (Index row = 0; row < reasoning_.size(); ++row) {
        const double p =
            std::min(arithmetic_.rounded(biases_[row] + reasoning_.product(row, windows.row(place))), one_);
        out[row / shapes_.reasonings] =
            std::min(out[row / shapes_.reasonings], arithmetic_.rounded(one_ - p));
      }
    }
  }

  Index decide(const double* features) const override {
    Buffer<double> least(1, classes());
    distances(features, least.data());
    return rule_.winner(least.data(), classes());
  }

  void write(CText& out) const override {
    const ImageShape pooled = shapes_.pooled(), places = shapes_.window.output(pooled, 1);
    distance_.write_work(out,
                         concat(has_patches() ? concat("  @_value image[", shapes_.image.size(), "];\n") : "",
                                "  @_value detections[", pooled.size(), "];"));
    distance_.write(out);
    if (gaussian_ && arithmetic_.integer()) write_logarithms(out);
    out.code("\n/* The detection and the reasoning. */\n");
    if (!gaussian_) out.table("squares", "@_sum", squares_);
    out.table("bias", "@_sum", biases_);
    reasoning_.write(out, "reason");
    const Index channels = shapes_.image.channels;
    const Variables variables = {{"gaussian", gaussian_},
                                 {"shifted", form_ == CosineForm::shifted},
                                 {"squared", form_ == CosineForm::squared},
                                 {"slope", out.number(slope_)},
                                 {"slope_shift", slope_shift_},
                                 {"certain", out.number(certain())},
                                 {"one", out.number(one_)},
                                 {"lift", lift_ > 0 ? out.number(lift_) : ""},
                                 {"patches", has_patches()},
                                 {"patch_height", shapes_.component.height},
                                 {"patch_line", shapes_.component.width * channels},
                                 {"image_line", shapes_.image.width * channels},
                                 {"channels", channels},
                                 {"components", shapes_.components},
                                 {"versions", shapes_.versions},
                                 {"reasonings", shapes_.reasonings},
                                 {"pool_height", shapes_.pool.height},
                                 {"pool_width", shapes_.pool.width},
                                 {"pooled_height", pooled.height},
                                 {"pooled_width", pooled.width},
                                 {"slides", places.pixels() > 1},
                                 {"places_down", places.height},
                                 {"places_across", places.width},
                                 {"window_height", shapes_.window.height},
                                 {"window_line", shapes_.window.width * shapes_.components}};
    out.code(detection_code, variables);
    out.code(reasoning_code, variables);
    rule_.write(out);
    out.code(R"(
static inline int @_decide(@_work *work, int *prototype) {
  @_detect(work);
  return @_search(work, prototype);
}
)");
  }

  void write_rest(CText& out) const override { out.code("#define @_ready(work) (void)(work)\n"); }
  std::string features_member() const override { return has_patches() ? "image" : "z"; }
  double unit() const override { return 1 / one_; }
  Index prototypes() const override { return reasoning_.size(); }
  bool needs_math() const override { return true; }
  Index working_values() const override {
    return distance_.working_values() + (has_patches() ? shapes_.image.size() : 0) + shapes_.pooled().size() +
           (shapes_.places() > 1 ? shapes_.window_pixels() * shapes_.components : 0);
  }

 private:
  Index classes() const { return reasoning_.size() / shapes_.reasonings; }
  bool has_patches() const { return !(shapes_.component == shapes_.image); }
  /// A detection of 1.
  double certain() const { return arithmetic_.integer() ? most_value : 1; }

  Placed lifted(const Placed& placed) const {
    const Index n = placed.points.cols();
    Placed longer = {
        Matrix<double>::Constant(placed.points.rows(), n + (lift_ > 0 ? 1 : 0), lift_), {}, placed.unit};
    ConstView<double>(placed.points).copy_to(longer.points);
    return longer;
  }

  double detection(double d, Index version, bool has_length) const {
    const bool integer = arithmetic_.integer();
    if (gaussian_) {
      if (!integer) return arithmetic_.rounded(std::exp(-arithmetic_.rounded(d * slope_)));
      return std::min(shifted(fixed_decay(wide_product(d, slope_, slope_shift_)) + 65536, 17), certain());
    }
    double cosine = has_length ? arithmetic_.rounded(squares_[version] - d) : 0;
    cosine = std::min(integer ? wide_product(cosine, slope_, slope_shift_) : cosine * slope_, certain());
    if (form_ == CosineForm::shifted)
      cosine = integer ? shifted(cosine + certain(), 1) : arithmetic_.rounded(cosine + 1) / 2;
    if (form_ != CosineForm::squared || cosine < 0) return cosine;
    return integer ? shifted(cosine * cosine + 4096, 13) : arithmetic_.rounded(cosine * cosine);
  }

  static constexpr std::string_view detection_code =
      R"(/* Raises each component's detection to that of the patch in z. */
static inline void @_detect_patch(@_work *work, @_value *best) {
  int k, v, has_length;
?lift   work->z[@_WIDTH - 1] = $lift;
  has_length = @_enter(work);
?gaussian   (void)has_length;
  for (k = 0; k < $components; ++k) {
    for (v = k * $versions; v < (k + 1) * $versions; ++v) {
      const @_cost d = @_distance(work, v, @_MOST);
?gaussian?int       @_sum p = (@_sum)((@_decay((int64_t)d * $slope >> $slope_shift) + 65536) >> 17);
?gaussian?!int       @_sum p = exp$f(-d * $slope);
?!gaussian?int       @_sum p = has_length ? (@_sum)((int64_t)(@_squares(v) - (@_sum)d) * $slope >> $slope_shift) : 0;
?!gaussian?!int       @_sum p = has_length ? (@_squares(v) - d) * $slope : 0;
      if (p > $certain) p = $certain;
?shifted?int       p = (p + $certain) >> 1;
?shifted?!int       p = (p + 1) / 2;
?squared?int       if (p > 0) p = (p * p + 4096) >> 13;
?squared?!int       if (p > 0) p *= p;
      if (p > best[k]) best[k] = (@_value)p;
    }
  }
}

static inline void @_detect(@_work *work) {
  int i;
?patches   int y, x, top, left, line;
  for (i = 0; i < $pooled_height * $pooled_width * $components; ++i) work->detections[i] = 0;
?!patches   @_detect_patch(work, work->detections);
?patches   for (y = 0; y < $pooled_height; ++y)
?patches     for (x = 0; x < $pooled_width; ++x)
?patches       for (top = y * $pool_height; top < (y + 1) * $pool_height; ++top)
?patches         for (left = x * $pool_width; left < (x + 1) * $pool_width; ++left) {
?patches           for (line = 0; line < $patch_height; ++line)
?patches             for (i = 0; i < $patch_line; ++i)
?patches               work->z[line * $patch_line + i] = work->image[(top + line) * $image_line + left * $channels + i];
?patches           @_detect_patch(work, work->detections + (y * $pooled_width + x) * $components);
?patches         }
}
)";

  static constexpr std::string_view reasoning_code = R"(
/* 1 less class c's possibility if that is below the limit, and then its reasoning; or else the limit. */
static inline @_cost @_nearest(@_work *work, int c, @_cost limit, int *prototype) {
  int top, left, row;
?slides   @_value window[$window_height * $window_line];
?slides   int line, i;
?!slides   const @_value *const window = work->detections;
  for (top = 0; top < $places_down; ++top)
    for (left = 0; left < $places_across; ++left) {
?slides       for (line = 0; line < $window_height; ++line)
?slides         for (i = 0; i < $window_line; ++i)
?slides           window[line * $window_line + i] = work->detections[((top + line) * $pooled_width + left) * $components + i];
      for (row = c * $reasonings; row < (c + 1) * $reasonings; ++row) {
        const @_sum p = @_bias(row) + @_reason(window, 0, row);
        const @_cost d = (@_cost)(p < 0 ? $one : p < $one ? $one - p : 0);
        if (d < limit) {
          limit = d;
          *prototype = row;
        }
      }
    }
  return limit;
}
)";

  Arithmetic arithmetic_;
  CbcShapes shapes_;
  CosineForm form_;
  bool gaussian_;
  double lift_;
  Distance distance_;
  Rows reasoning_;
  double one_;  // a possibility of 1
  Rule rule_;
  double slope_ = 0;
  Index slope_shift_ = 0;
  Table biases_, squares_;
};

}  // namespace lvq::detail::c_export
