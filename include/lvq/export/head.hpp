#pragma once

// The part of an exported header that leads from the features to a class.

#include "lvq/export/c_text.hpp"

namespace lvq::detail::c_export {

class Head {
 public:
  Head() = default;
  Head(const Head&) = delete;
  Head& operator=(const Head&) = delete;
  virtual ~Head() = default;

  /// The header's distance to each class, in steps of unit().
  virtual void distances(const double* features, double* out) const = 0;
  virtual double unit() const = 0;
  /// What PREFIX_decide gives.
  virtual Index decide(const double* features) const = 0;

  /// Defines PREFIX_work and PREFIX_decide(work, prototype), for the features in work->features_member().
  virtual void write(CText& out) const = 0;
  /// Defines, if write() has not, PREFIX_nearest(work, c, limit, prototype) and the decision rule. Also the
  /// macro PREFIX_ready(work), which comes between PREFIX_decide and PREFIX_nearest.
  virtual void write_rest(CText& out) const = 0;
  virtual std::string features_member() const { return "z"; }

  virtual Index prototypes() const = 0;
  virtual Index working_values() const = 0;
  /// In float, whether a prediction calls <math.h>.
  virtual bool needs_math() const = 0;
};

}  // namespace lvq::detail::c_export
