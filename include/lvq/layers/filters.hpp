#pragma once

// What both ways to convolve share.

#include "lvq/layers/linear.hpp"

namespace lvq::detail {

/// A convolution's parameters. A filter is a row, ordered as a patch: (y * width + x) * channels + c.
template <class T>
struct Filters {
  Filters(Index filters, Index entries, bool unit_length)
      : count(filters), size(entries), unit(unit_length) {}

  void start(Random& random) {
    const double end = std::sqrt(3.0) * (1 / std::sqrt(static_cast<double>(size)));
    weights = random.uniform<T>(count, size, -end, end);
    bias.setZero(1, count);
  }

  void add_parameters(Parameters<T>& parameters, const std::string& prefix) {
    parameters.push_back(Linear<T>::encoder_parameter(prefix + "weights", weights, count, size, unit));
    parameters.push_back(Linear<T>::encoder_parameter(prefix + "bias", bias, 1, count));
  }

  Index count, size;
  bool unit;
  Matrix<T> weights, bias;
};

/// The images whose dy is not all zero; under a hinge, they soon are few. Sets dx of the others.
template <class T>
List<Index> rows_with_gradient(View<T> dy, View<T> dx) {
  constexpr Index stretch = 512;
  List<Index> rows;
  for (Index i = 0; i < dy.rows; ++i) {
    Index at = 0;
    while (at < dy.cols && kernel::largest(&dy(i, at), std::min(stretch, dy.cols - at)) == 0) at += stretch;
    if (at < dy.cols) {
      rows.push_back(i);
    } else if (!dx.empty()) {
      dx.middle_rows(i, 1).fill(0);
    }
  }
  return rows;
}

}  // namespace lvq::detail
