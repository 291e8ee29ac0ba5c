#pragma once

#include <cmath>

#include "lvq/models/cbc/detection.hpp"

namespace lvq {

/// How a cosine becomes a probability.
enum class CosineForm {
  clipped,  ///< max(cos, 0)
  squared,  ///< max(cos, 0)^2
  shifted,  ///< (cos + 1) / 2
};
inline std::vector<std::string> names_of(CosineForm /*choice*/) { return {"clipped", "squared", "shifted"}; }

/// The cosine of a patch and a component. On a centred table both get one more entry, of the same constant
/// value: the directions of z-scores alone would miss a class that lies near the centre.
template <class T>
class Cosine {
 public:
  using Scalar = T;

  struct Options {
    CosineForm form = CosineForm::clipped;

    void fields(const Archive& archive) {
      archive("form", form, {"cosine", "How a cosine becomes a probability"});
    }
  };

  static constexpr std::string_view name = "cosine";

  explicit Cosine(Options options = {}) : form_(options.form) {}

  void start(double /*usual_distance*/) { lift_(0) = 0; }
  void start_on_table(double usual_distance) { lift_(0) = static_cast<T>(usual_distance); }
  void add_parameters(Parameters<T>& parameters) {
    parameters.push_back({.name = "cosine_lift", .value = &lift_, .rows = 1, .cols = 1, .constant = true});
  }
  void prepare() {}

  /// 1 / |x|, with |x|^2 floored at 1e-7.
  T size(T square) const { return 1 / std::sqrt(std::max(square + lift_(0), floor)); }

  T detect(T product, T patch, T component) const {
    return probability(std::min((product + lift_(0)) * patch * component, T{1}));
  }

  DetectionSlopes<T> slopes(T product, T patch, T component) const {
    const T cosine = (product + lift_(0)) * patch * component;
    const T outer = slope(cosine);
    const auto by_square = [&](T inverse) {
      return inverse < 1 / std::sqrt(floor) ? -outer * cosine * inverse * inverse / 2 : 0;
    };
    return {outer * patch * component, by_square(patch), by_square(component)};
  }

  /// The angle moves by at most asin(radius / |x|). A cosine is off by at most `rounding`, by
  /// Cauchy-Schwarz; that is allowed for before the move and after it. Near the floor nothing is claimed.
  DetectionEnd end(const DetectionMove& m) const {
    const double sign = m.away ? 1 : -1, length = std::sqrt(m.patch_square + lift_(0)),
                 square = m.component_square + lift_(0);
    if (length - m.radius < 1e-3 || square < 1e-6) return {m.away ? 0.0 : 1.0};
    const double scale = 1 / (length * std::sqrt(square)), off = sign * m.rounding,
                 before = std::clamp((m.product + lift_(0)) * scale - off, -1.0, 1.0),
                 sine = std::sqrt(1 - before * before), turn = m.radius / length,
                 kept = std::sqrt(1 - turn * turn);
    if (-sign * before >= kept) return {probability(-sign) - off};  // it can reach the angle 0 or pi
    const double after = std::clamp(before * kept - sign * sine * turn - off, -1.0, 1.0),
                 outer = slope(after) * (kept + sign * turn * before / std::max(sine, 1e-3));
    return {probability(after) - off, {outer * scale, 0, -outer * before / (2 * square)}};
  }

 private:
  template <class U>
  U probability(U cosine) const {
    const U positive = std::max(cosine, U{0});
    if (form_ == CosineForm::shifted) return std::max((cosine + 1) / 2, U{0});
    return form_ == CosineForm::clipped ? positive : positive * positive;
  }

  template <class U>
  U slope(U cosine) const {
    if (form_ == CosineForm::shifted) return U{0.5};
    return cosine <= 0 ? 0 : (form_ == CosineForm::clipped ? 1 : 2 * cosine);
  }

  static constexpr T floor = static_cast<T>(1e-7);

  CosineForm form_;
  Matrix<T> lift_ = Matrix<T>::Zero(1, 1);  // the square of that entry
};

}  // namespace lvq
