#pragma once

// What certificates and attacks agree on: how a change is measured, and where a sample may go.

#include <optional>

#include "lvq/core/samples.hpp"

namespace lvq {

/// How the size of a change to a sample is measured, in the user's units.
enum class Norm { euclidean, maximum };

template <class T>
void require_inside(const Samples<T>& x, const std::optional<Box>& box) {
  if (!box) return;
  require(box->low < box->high && detail::is_finite(box->high - box->low),
          "the box needs finite ends with low < high");
  for (Index i = 0; i < x.size(); ++i) {
    for (Index j = 0; j < x.cols(); ++j) {
      const T value = x[i](0, j);
      require(value >= static_cast<T>(box->low) && value <= static_cast<T>(box->high), "row ", i, ", column ",
              j, " (counted from 0) is ", value, ", which lies outside the box [", box->low, ", ", box->high,
              "]");
    }
  }
}

}  // namespace lvq
