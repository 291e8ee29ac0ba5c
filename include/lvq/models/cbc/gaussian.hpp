#pragma once

#include <cmath>
#include <optional>

#include "lvq/models/cbc/detection.hpp"

namespace lvq {

/// exp(-|x - k|^2 / sigma)
template <class T>
class Gaussian {
 public:
  using Scalar = T;

  struct Options {
    /// In the units of the scaled or extracted features. By default twice the mean squared distance of a
    /// sample to its two nearest components at the start; from one alone, outliers would detect nothing.
    std::optional<double> sigma = {};
    bool learn_sigma = false;

    void fields(const Archive& archive) {
      archive("sigma", sigma, {"sigma", "The width of the Gaussian; by default from the data", above(0)});
      archive("learn_sigma", learn_sigma, {"learn-sigma", "Learns that width"});
    }
  };

  static constexpr std::string_view name = "gaussian";

  explicit Gaussian(Options options = {}) : options_(options) {}

  void start(double usual_distance) {
    log_sigma_(0) =
        static_cast<T>(std::log(options_.sigma.value_or(usual_distance > 1e-6 ? 2 * usual_distance : 1)));
  }

  void add_parameters(Parameters<T>& parameters) {
    parameters.push_back({.name = "log_sigma",
                          .value = &log_sigma_,
                          .rows = 1,
                          .cols = 1,
                          .entry_step = 0.25,
                          .constant = !options_.learn_sigma});
  }

  void prepare() { inverse_ = std::exp(-log_sigma_(0)); }

  T size(T square) const { return square; }
  T detect(T product, T patch, T component) const { return std::exp(-exponent(product, patch, component)); }

  DetectionSlopes<T> slopes(T product, T patch, T component) const {
    const T d = detect(product, patch, component);
    return {2 * d * inverse_, -d * inverse_, -d * inverse_, d * exponent(product, patch, component)};
  }

  /// The distance moves by at most the radius. Its square is off by at most rounding (|x| + |k|)^2, as is
  /// any sum of terms that are no larger; that is allowed for before the move and after it.
  DetectionEnd end(const DetectionMove& m) const {
    const double sign = m.away ? 1 : -1,
                 reach = std::sqrt(m.patch_square) + m.radius + std::sqrt(m.component_square),
                 off = sign * m.rounding * reach * reach,
                 before = std::sqrt(std::max(m.patch_square - 2 * m.product + m.component_square + off, 0.0)),
                 after = std::max(before + sign * m.radius, 0.0),
                 power = std::max(after * after + off, 0.0) * inverse_, d = std::exp(-power),
                 by_square = before > 0 ? -d * inverse_ * after / before : 0;
    return {d - sign * m.rounding, {-2 * by_square, 0, by_square, d * power}};
  }

  double sigma() const { return std::exp(log_sigma_(0)); }

 private:
  T exponent(T product, T patch, T component) const {
    return std::max(patch - 2 * product + component, T{0}) * inverse_;
  }

  Options options_;
  Matrix<T> log_sigma_ = Matrix<T>::Zero(1, 1);
  T inverse_ = 1;
};

}  // namespace lvq
