#pragma once

#include <concepts>
#include <string_view>

#include "lvq/core/archive.hpp"
#include "lvq/core/parameter.hpp"

namespace lvq {

/// A detection's derivatives by x.k, by |x|^2, by |k|^2, and by the policy's one parameter, if it has one.
template <class T>
struct DetectionSlopes {
  T product = 0, patch_square = 0, component_square = 0, parameter = 0;
};

/// A sample x and a component k, where x may move by `radius`, away from k or towards it.
struct DetectionMove {
  double product = 0, patch_square = 0, component_square = 0, radius = 0;
  double rounding = 0;  ///< bounds the relative error of the sums behind detect(), and of detect() itself
  bool away = true;
};

/// The lowest or highest detection that such a move can give. Its slope by |x|^2 is not needed.
struct DetectionEnd {
  double value = 0;
  DetectionSlopes<double> slopes = {};
};

/// A detection with end() gets certificates and robust training.
template <class D>
concept BoundedDetection = requires(const D& d, const DetectionMove& move) {
  { d.end(move) } -> std::same_as<DetectionEnd>;
};

/// The probability that a patch x shows a component k, from x.k and the size of each, so that all detections
/// come from one product. size() turns a squared length into whatever form makes detect() cheap.
template <class D, class T = typename D::Scalar>
concept Detection = std::copyable<D> && std::constructible_from<D, typename D::Options> &&
    requires(D& d, const D& fixed, T value, Parameters<T>& parameters, typename D::Options options,
             const Archive& archive) {
  { D::name } -> std::convertible_to<std::string_view>;
  { fixed.size(value) } -> std::same_as<T>;
  { fixed.detect(value, value, value) } -> std::same_as<T>;
  { fixed.slopes(value, value, value) } -> std::same_as<DetectionSlopes<T>>;
  d.start(1.0);  // or on a table start_on_table(), if it has that; given the mean squared distance of a
                 // sample to its two nearest components
  d.add_parameters(parameters);
  d.prepare();
  options.fields(archive);
};

}  // namespace lvq
