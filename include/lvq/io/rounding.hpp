#pragma once

// What single precision does to the values of a file.

#include <cmath>
#include <limits>

#include "lvq/core/finite.hpp"
#include "lvq/io/text.hpp"

namespace lvq::io::detail {

/// Whether a finite double converts to T. The conversion of any other is undefined.
template <class T>
bool fits(double value) {
  return std::abs(value) <= static_cast<double>(std::numeric_limits<T>::max());
}

inline std::string why_too_large(double value) { return concat(value, " is too large for single precision"); }

/// Rounds one column's values, and notices if that wipes out their differences, as it does to timestamps.
class Rounding {
 public:
  template <class T>
  [[gnu::always_inline]] T round(double value) {
    const auto rounded = static_cast<T>(value);
    low_ = std::min(low_, value);
    high_ = std::max(high_, value);
    error_ = std::max(error_, std::abs(value - static_cast<double>(rounded)));
    return rounded;
  }

  void merge(const Rounding& other) {
    low_ = std::min(low_, other.low_);
    high_ = std::max(high_, other.high_);
    error_ = std::max(error_, other.error_);
  }

  bool harmful() const {
    // A column that varies only in a double's last digits is a constant with rounding errors of its own.
    const double range = high_ - low_;
    return range > 1e-14 * std::abs(high_) && error_ > 0.01 * range;
  }

  std::string why() const {
    return concat("the values vary by only ", high_ - low_, " around ", low_,
                  ", which is lost in single precision; subtract the offset, rescale them or leave them out");
  }

 private:
  double low_ = std::numeric_limits<double>::max();
  double high_ = std::numeric_limits<double>::lowest();
  double error_ = 0;
};

}  // namespace lvq::io::detail
