#pragma once

#include "lvq/core/parameter.hpp"
#include "lvq/kernel/product.hpp"
#include "lvq/models/cbc/shapes.hpp"

namespace lvq {

/// A CBC's reasoning as numbers. Row class * reasonings + r is one reasoning; column pixel * components + k.
template <class T>
struct ReasoningTables {
  Matrix<T> positive, negative, indefinite;  ///< they sum to 1
  /// Times the priors, and normalised so that at each pixel both together sum to 1.
  Matrix<T> effective_positive, effective_negative;
  Matrix<T> pixel_probabilities;  ///< a column per pixel; rows sum to 1
};

namespace detail {

/// p = sum_i alpha_i (d_i . e+_i + (1 - d_i) . e-_i) over the window's pixels i, where e+ and e- are the
/// effective reasoning. It is coded as r+ = a and r- = (1 - a) b with a and b in [0, 1]; alpha is a softmax,
/// and priors are exponentials. p is affine in the detections d, so a batch needs one product.
template <class T>
class Reasoning {
 public:
  /// `process` is that of each component.
  void configure(const CbcStructure& structure, const CbcShapes& shapes, Index classes, List<Index> process) {
    structure_ = structure;
    rows_ = classes * shapes.reasonings;
    pixels_ = shapes.window_pixels();
    process_ = std::move(process);
    require(static_cast<double>(rows_) * static_cast<double>(pixels_) * static_cast<double>(process_.size()) <
                4e9,
            "the reasoning would have more than 4 billion entries");
  }

  /// Sets the pixel probabilities and priors; a and b are the caller's to set.
  void start() {
    pixel_logits =
        logarithms(structure_.pixel_probabilities, pixels_, "pixel_probabilities").replicate(rows_, 1);
    prior_logits = logarithms(structure_.priors, components(), "priors");
  }

  void add_parameters(Parameters<T>& parameters) {
    const auto size = static_cast<double>(pixels_);
    parameters.push_back({.name = "reasoning.a",
                          .value = &a,
                          .rows = rows_,
                          .cols = width(),
                          .entry_step = 0.5,
                          .gradient_step = size,
                          .stiffness = 1});
    parameters.push_back({.name = "reasoning.b",
                          .value = &b,
                          .rows = rows_,
                          .cols = width(),
                          .entry_step = 0.5,
                          .gradient_step = size,
                          .stiffness = 1});
    parameters.push_back({.name = "reasoning.pixel_logits",
                          .value = &pixel_logits,
                          .rows = rows_,
                          .cols = pixels_,
                          .gradient_step = size,
                          .constant = !structure_.learn_pixel_probabilities});
    parameters.push_back({.name = "reasoning.prior_logits",
                          .value = &prior_logits,
                          .rows = 1,
                          .cols = components(),
                          .constant = !structure_.learn_priors});
  }

  void prepare() {
    priors_ = prior_logits.unaryExpr([](T logit) { return std::exp(logit); });
    alpha_.resize(rows_, pixels_);
    norms_.resize(rows_, pixels_);
    weights_.resize(rows_, width());
    bias_.setZero(1, rows_);
    parallel_each(rows_, 8 * width(), [&](Index row) {
      const T highest = pixel_logits.row(row).maxCoeff();
      for (Index i = 0; i < pixels_; ++i) alpha_(row, i) = std::exp(pixel_logits(row, i) - highest);
      alpha_.row(row) /= alpha_.row(row).sum();
      for (Index i = 0; i < pixels_; ++i) {
        T sum = static_cast<T>(1e-7), against = 0;
        for_each_component(row, i, [&](Index /*k*/, Index /*col*/, T positive, T negative) {
          sum += positive + negative;
          against += negative;
        });
        norms_(row, i) = 1 / sum;
        const T factor = alpha_(row, i) / sum;
        for_each_component(row, i, [&](Index /*k*/, Index col, T positive, T negative) {
          weights_(row, col) = factor * (positive - negative);
        });
        bias_(row) += factor * against;
      }
    });
    packed_.pack(kernel::transposed(weights_));
  }

  /// A row of p for each window of detections.
  void forward(ConstView<T> windows, View<T> p) const {
    packed_.multiply(windows, p, kernel::repeated(bias_.data()));
  }
  /// p's derivative by a window.
  const T* slope(Index row) const { return &weights_(row, 0); }
  T bias(Index row) const { return bias_(row); }

  /// From the gradients of the affine map's weights and bias to those of the parameters.
  void backward(ConstView<T> weight_gradient, const T* bias_gradient, GradientViews<T> gradients) const {
    const View<T> da = gradients.of(a), db = gradients.of(b), dpixels = gradients.of(pixel_logits),
                  dpriors = gradients.of(prior_logits);
    const ThreadLimit rows_share_the_priors(dpriors.empty() ? 0 : 1);
    parallel_each(rows_, 8 * width(), [&](Index row) {
      T total = 0;
      for (Index i = 0; i < pixels_; ++i) {
        const T factor = alpha_(row, i) * norms_(row, i);
        const auto by_positive = [&](Index col) { return weight_gradient(row, col); };
        const auto by_negative = [&](Index col) { return bias_gradient[row] - weight_gradient(row, col); };
        T mean = 0;  // of those two under the effective reasoning; the normalisation takes it off both
        for_each_component(row, i, [&](Index /*k*/, Index col, T positive, T negative) {
          mean += norms_(row, i) * (positive * by_positive(col) + negative * by_negative(col));
        });
        for_each_component(row, i, [&](Index k, Index col, T positive, T negative) {
          const T plus = factor * (by_positive(col) - mean), minus = factor * (by_negative(col) - mean);
          da(row, col) += prior(row, k) * (plus - minus * b(row, col));
          db(row, col) += prior(row, k) * minus * (1 - a(row, col));
          if (!dpriors.empty()) dpriors(0, k) += plus * positive + minus * negative;
        });
        total += alpha_(row, i) * mean;
        if (!dpixels.empty()) dpixels(row, i) += alpha_(row, i) * mean;
      }
      if (!dpixels.empty()) kernel::add_scaled(dpixels.row(row), -total, &alpha_(row, 0), pixels_);
    });
  }

  void project() {
    a = a.cwiseMax(T{0}).cwiseMin(T{1});
    b = b.cwiseMax(T{0}).cwiseMin(T{1});
  }

  ReasoningTables<T> tables() const {
    ReasoningTables<T> t = {a, a, a, a, a, alpha_};
    for (Index row = 0; row < rows_; ++row) {
      for (Index i = 0; i < pixels_; ++i) {
        for_each_component(row, i, [&](Index k, Index col, T positive, T negative) {
          t.positive(row, col) = owns(row, k) ? a(row, col) : 0;
          t.negative(row, col) = owns(row, k) ? (1 - a(row, col)) * b(row, col) : 0;
          t.indefinite(row, col) = 1 - t.positive(row, col) - t.negative(row, col);
          t.effective_positive(row, col) = positive * norms_(row, i);
          t.effective_negative(row, col) = negative * norms_(row, i);
        });
      }
    }
    return t;
  }

  Index rows() const { return rows_; }
  Index components() const { return process_.size(); }
  Index width() const { return pixels_ * components(); }
  const List<Index>& process() const { return process_; }

  Matrix<T> a, b, pixel_logits, prior_logits;

 private:
  bool owns(Index row, Index k) const {
    return structure_.processes == 1 || row / structure_.reasonings % structure_.processes == process_[k];
  }
  T prior(Index row, Index k) const { return owns(row, k) ? priors_(k) : 0; }

  /// Calls visit(component, column, prior * r+, prior * r-).
  template <class Visit>
  void for_each_component(Index row, Index pixel, const Visit& visit) const {
    for (Index k = 0, col = pixel * components(); k < components(); ++k, ++col) {
      visit(k, col, prior(row, k) * a(row, col), prior(row, k) * (1 - a(row, col)) * b(row, col));
    }
  }

  /// Relative to the largest, so that the 1e-7 in the normalisation stays negligible.
  static Matrix<T> logarithms(const List<double>& given, Index count, const char* name) {
    Matrix<T> logits = Matrix<T>::Zero(1, count);
    if (given.empty()) return logits;
    require(given.size() == count, name, " has ", given.size(), " entries, but needs ", count);
    const double largest = *std::max_element(given.begin(), given.end());
    for (Index i = 0; i < count; ++i) {
      require(given[i] >= 0 && largest > 0 && is_finite(given[i]), name,
              " must be finite, >= 0 and not all 0");
      logits(i) = static_cast<T>(std::log(std::max(given[i] / largest, 1e-30)));
    }
    return logits;
  }

  CbcStructure structure_;
  Index rows_ = 0, pixels_ = 0;
  List<Index> process_;

  Matrix<T> priors_, alpha_, norms_, weights_, bias_;
  kernel::Packed<T> packed_;
};

}  // namespace detail
}  // namespace lvq
