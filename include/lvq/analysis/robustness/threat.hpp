#pragma once

// What certificates and attacks agree on: how a change is measured, and where a sample may go.

#include <optional>

#include "lvq/input/rows.hpp"

namespace lvq {

/// How the size of a change to a sample is measured, in the user's units.
enum class Norm {
  euclidean,
  maximum,
  count,  ///< of the features that change; for some attacks only
};
inline std::vector<std::string> names_of(Norm /*choice*/) { return {"2", "inf", "0"}; }

namespace detail {

template <class T>
void require_inside(const Samples<T>& x, const std::optional<Box>& box) {
  if (!box) return;
  require(box->low < box->high && is_finite(box->high - box->low), "`box` needs finite ends with low < high");
  Buffer<T> scratch(1, x.cols());
  for (Index i = 0; i < x.size(); ++i) {
    const T* const row = row_of(x, i, scratch.data()).data;
    for (Index j = 0; j < x.cols(); ++j) {
      if ((row[j] >= static_cast<T>(box->low) && row[j] <= static_cast<T>(box->high)) || is_nan(row[j]))
        continue;
      fail<DataError>(place_of(x, i, j), " (counted from 0) is ", row[j], ", which lies outside the box [",
                      box->low, ", ", box->high, "]");
    }
  }
}

}  // namespace detail
}  // namespace lvq
