#pragma once

// The distance from a sample to one prototype in an exported header, put together from a MetricShape's parts.

#include "lvq/core/buffer.hpp"
#include "lvq/export/norm.hpp"
#include "lvq/export/projection.hpp"
#include "lvq/export/subspaces.hpp"

namespace lvq::detail::c_export {

class Distance {
 public:
  /// The shape's relevances are in `placed` already. With `adapts`, the prototypes may come from RAM.
  Distance(const MetricShape& shape, int degree, const Placed& placed, const Arithmetic& arithmetic,
           bool adapts)
      : arithmetic_(arithmetic),
        features_(placed.points.cols()),
        projection_(shape, placed, arithmetic, adapts),
        adapts_(adapts),
        row_by_row_(shape.matrices.size() >= size() && projection_.several() && !shape.angular &&
                    !shape.has_sets()),
        norm_(shape.p, degree, width(),
              row_by_row_ || shape.has_sets()
                  ? 2
                  : (arithmetic.integer() && projection_.most_difference <= 2 * most_value ? 8 : 4),
              projection_.unit, projection_.most_difference, arithmetic) {
    if (shape.has_sets()) subspaces_.emplace(shape, projection_.unit, arithmetic);
    Matrix<double> centers = projection_.centers;
    for (Index k = 0; arithmetic.of_table(centers.size()).precision == Precision::int8 && k < size(); ++k) {
      steps_.values.push_back(std::max(1.0, std::ceil(largest_size(&centers(k, 0), width()) / 127)));
      kernel::scale(&centers(k, 0), 1 / steps_[k], &centers(k, 0), width());
    }
    centers_ = {entries_of(centers), arithmetic};
  }

  Index size() const { return projection_.centers.rows(); }
  Index width() const { return projection_.width(); }
  double unit() const { return norm_.unit; }
  const Projection& projection() const { return projection_; }
  bool needs_math() const { return norm_.needs_math(); }
  /// Entry i of prototype k after the map, as it was rounded.
  double center(Index k, Index i) const {
    return centers_[k * width() + i] * (steps_.size() > 0 ? steps_[k] : 1) + projection_.origin(i);
  }

  /// Values in PREFIX_work and on the stack of PREFIX_distance; a sum counts as two.
  Index working_values() const {
    return features_ +
           width() * ((buffers() ? 1 : 0) + (subspaces_ ? 1 : 0) + (adapts_ ? 3 : 0) +
                      (projection_.angular() ? 2 : 0)) +
           2 * tangents();
  }

  /// The header's distance to each prototype. False if an angle's vector has no length.
  bool measure(const double* z, double* distances) const {
    Buffer<double> buffer(1, 2 * width() + tangents());
    double *const y = buffer.data(), *const u = y + width();
    bool has_length = true;
    for (Index k = 0; k < size(); ++k) {
      if (k == 0 || projection_.owner(k) != projection_.owner(k - 1))
        has_length = projection_.map(z, projection_.owner(k), y);
      kernel::scale(u, steps_.size() > 0 ? -steps_[k] : -1, &centers_.values[k * width()], width());
      kernel::add_scaled(u, 1.0, y, width());
      for (Index i = 0; !arithmetic_.integer() && i < width(); ++i) u[i] = arithmetic_.rounded(u[i]);
      if (subspaces_) subspaces_->remove(k, u, u + width());
      distances[k] = norm_(u);
    }
    return has_length;
  }

  /// Defines PREFIX_work, with further `members` if any.
  void write_work(CText& out, const std::string& members = {}) const {
    out.code(R"(
#define @_WIDTH $width /* of a stored prototype */

typedef struct {
  @_value z[$features]; /* the features */
?buffers   @_value y[@_WIDTH]; /* and those after the metric's map */
?buffers?several   int matrix; /* the one that gave y */
?adapts   const @_value *own; /* prototypes in RAM, or a null pointer */
?adapts   @_value residual[@_WIDTH]; /* of the last distance */
?members $members
} @_work;
)",
             {{"width", width()},
              {"features", features_},
              {"buffers", buffers()},
              {"several", projection_.several()},
              {"adapts", adapts_},
              {"members", members}});
  }

  /// Defines PREFIX_enter(work), which follows a change of z, PREFIX_distance(work, k, limit), and the macro
  /// PREFIX_stored(k, i).
  void write(CText& out) const {
    out.code("\n/* The metric and the prototypes. */\n");
    projection_.write(out, buffers());
    if (subspaces_) subspaces_->write(out);
    norm_.write_helpers(out);
    const CText::Array array = out.array("centers", centers_);
    const bool steps = steps_.size() > 0;
    if (steps) out.table("step", "int", steps_);
    std::string center = concat("(@_sum)", array.read, "(center + i)", steps ? " * step" : "");
    if (adapts_) center = "(own ? own[i] : " + center + ')';
    const std::string difference =
        (row_by_row_ ? "@_project(work->z, matrix, i)"
                     : (buffers() ? "(@_sum)work->y[i]" : "(@_sum)work->z[i]")) +
        (projection_.magnification > 1 ? concat(" * ", projection_.magnification, " - ") : " - ") + center;
    out.code(R"(?!steps #define @_stored(k, i) $read(@_centers + (k) * @_WIDTH + (i))
?steps #define @_stored(k, i) ((@_sum)$read(@_centers + (k) * @_WIDTH + (i)) * @_step(k))

static inline int @_enter(@_work *work) {
?buffers?!several   return @_map(work->z, 0, work->y);
?buffers?several   work->matrix = -1;
?buffers?several   return 1;
?!buffers   (void)work;
?!buffers   return 1;
}

/* The distance to prototype k, or any number from the limit on if it reaches that. */
static inline @_cost @_distance(@_work *work, int k, @_cost limit) {
  const $type *const center = @_centers + k * @_WIDTH;
?steps   const int step = @_step(k);
?adapts   const @_value *const own = work->own ? work->own + k * @_WIDTH : 0;
?several   const int matrix = @_owner(k);
?tangents   @_value u[@_WIDTH];
?tangents   @_sum theta[$tangents];
?buffers?several   if (work->matrix != matrix) @_map(work->z, work->matrix = matrix, work->y);
?tangents   for (int i = 0; i < @_WIDTH; ++i) u[i] = (@_value)($difference);
?tangents   @_coordinates(u, k, theta);
)",
             {{"type", array.type},
              {"read", array.read},
              {"steps", steps},
              {"adapts", adapts_},
              {"buffers", buffers()},
              {"several", projection_.several()},
              {"tangents", tangents()},
              {"difference", difference}});
    norm_.write(out, subspaces_ ? "@_residual(u, k, theta, i)" : difference, adapts_ ? "work->residual" : "");
  }

 private:
  bool buffers() const { return projection_.maps() && !row_by_row_; }
  Index tangents() const { return subspaces_ ? subspaces_->tangents() : 0; }

  Arithmetic arithmetic_;
  Index features_;
  Projection projection_;
  bool adapts_;
  bool row_by_row_;  // a prototype's own matrix is applied only until the distance reaches its limit
  Norm norm_;
  std::optional<Subspaces> subspaces_;
  Table centers_, steps_;  // at 8 bits, a prototype is its entries times its step
};

}  // namespace lvq::detail::c_export
