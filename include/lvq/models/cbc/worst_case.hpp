#pragma once

// What a CBC with whole components and no extractor may compute for any sample within a radius of a given
// one. The gap between two reasonings is affine in the detections, so it is least with each detection at its
// worse end. Certificates and robust training both rest on this.

#include "lvq/linalg/rounding.hpp"
#include "lvq/models/cbc/pipeline.hpp"
#include "lvq/training/decision.hpp"

namespace lvq::detail {

template <Detection D, class Extractor>
class WorstCase {
  using T = typename D::Scalar;
  using Pipeline = CbcPipeline<D, Extractor>;

 public:
  static bool suits(const Pipeline& pipeline) {
    return BoundedDetection<D> && pipeline.extractor.empty() &&
           pipeline.shapes.component == pipeline.shapes.image;
  }

  explicit WorstCase(const Pipeline& pipeline)
      : pipeline_(pipeline),
        squares_(pipeline.features.rows()),
        products_(squares_.size()),
        low_(pipeline.shapes.components),
        high_(low_.size()) {
    for (Index v = 0; v < squares_.size(); ++v) squares_[v] = component(v).squaredNorm();
  }

  /// No change of the features z that is shorter than this takes the least cost from class c.
  double safe_radius(const double* z, Index c, const Decision::Rule& rule) {
    const Eigen::Map<const RowVector<double>> sample(z, pipeline_.features.cols());
    square_ = sample.squaredNorm();
    for (Index v = 0; v < products_.size(); ++v) products_[v] = component(v).dot(sample);
    // The model's three sums of n products pass n roundings each, and what joins them fewer than 16. A
    // possibility sums K terms and a bias, whose magnitudes add up to at most 2; clamping it to [0, 1] and
    // taking it from 1 cost as much again.
    const double rounding = rounding_bound<T>(2 * sample.size() + 16),
                 slack = 4 * rounding_bound<T>(low_.size() + 16);
    move(0, rounding);
    const Index right = best_row(c), each = pipeline_.shapes.reasonings;
    const auto safe = [&](double radius) {
      move(radius, rounding);
      for (Index row = 0; row < pipeline_.reasoning.rows(); ++row) {
        const Index rival = row / each;
        const double own = rule.factor(c), other = rule.factor(rival);
        if (rival != c &&
            rule.cost(rival, 1 - slack) - rule.cost(c, 1 + slack) + gap(right, own, row, other) <= 0)
          return false;
      }
      return true;
    };
    if (!safe(0)) return 0;
    double low = 0, high = std::sqrt(square_) + std::sqrt(squares_[0]) + 1e-30;
    for (int i = 0; i < 60 && safe(high); ++i) low = std::exchange(high, 2 * high);
    for (int i = 0; i < 60 && high - low > 1e-4 * high; ++i)
      (safe((low + high) / 2) ? low : high) = (low + high) / 2;
    return low;
  }

  /// The loss of images whose `tape` holds their forward pass. Adds to the `targets` of backward() there.
  /// In place of the gaps, loss(i, p, slopes) sees the margins (least + most) / (most - least) of their
  /// ranges: 1 where just this radius is certified. The least gap itself would pull all components together.
  void train(const typename Pipeline::Tape& tape, double radius, FunctionRef<Index(Index)> class_of,
             FunctionRef<void(Index, const T*, T*)> loss, GradientViews<T> targets) {
    const Index each = pipeline_.shapes.reasonings, classes = pipeline_.reasoning.rows() / each;
    List<T> p(classes), slopes(classes);
    List<Index> rivals(classes);
    List<T> square_slopes(squares_.size(), T{0});
    Buffer<T> buffer;
    const View<T> product_slopes = buffer.zeros(tape.patches.rows, squares_.size());
    for (Index i = 0; i < tape.patches.rows; ++i) {
      square_ = kernel::squared_norm(tape.patches.row(i), tape.patches.cols);
      std::copy_n(tape.products.view().row(i), products_.size(), products_.begin());
      move(radius, 0);
      const Index c = class_of(i), right = pipeline_.best_reasoning(tape, i, c).second;
      for (Index row = 0; row < pipeline_.reasoning.rows(); ++row) {
        const T lead = row / each == c ? T{0} : static_cast<T>(-range(right, row).margin());
        if (row % each > 0 && lead <= p[row / each]) continue;
        p[row / each] = lead;
        rivals[row / each] = row;
      }
      loss(i, p.data(), slopes.data());
      for (Index rival = 0; rival < classes && targets.wanted(); ++rival) {
        if (rival == c || slopes[rival] == 0) continue;
        const Range found = range(right, rivals[rival]);
        const double outer = -slopes[rival] / found.width(), margin = found.margin();
        backward(right, rivals[rival], outer * (1 + margin), targets, product_slopes.row(i), square_slopes);
        backward(rivals[rival], right, outer * (margin - 1), targets, product_slopes.row(i), square_slopes);
      }
    }
    if (targets.wanted()) pipeline_.to_components(product_slopes, square_slopes, tape, targets);
  }

 private:
  struct End : DetectionEnd {
    Index version = 0;
  };

  struct Range {
    double least = 0, most = 0;

    double width() const { return most - least + 1e-4; }
    double margin() const { return (least + most) / width(); }
  };

  Range range(Index right, Index rival) const { return {gap(right, 1, rival, 1), -gap(rival, 1, right, 1)}; }
  auto component(Index v) const { return pipeline_.features.row(v).template cast<double>(); }

  /// Sets the ends of each detection, which is that of its best version.
  void move(double radius, double rounding) {
    if constexpr (BoundedDetection<D>) {
      for (Index v = 0; v < products_.size(); ++v) {
        for (const bool away : {true, false}) {
          End& end = (away ? low_ : high_)[v / pipeline_.shapes.versions];
          const DetectionEnd found =
              pipeline_.detection.end({products_[v], square_, squares_[v], radius, rounding, away});
          if (v % pipeline_.shapes.versions == 0 || found.value > end.value) end = {found, v};
        }
      }
    }
  }

  /// The least of own * p(right) - other * p(rival), for two reasonings.
  double gap(Index right, double own, Index rival, double other) const {
    const Reasoning<T>& reasoning = pipeline_.reasoning;
    const T *first = reasoning.slope(right), *second = reasoning.slope(rival);
    double sum = own * reasoning.bias(right) - other * reasoning.bias(rival);
    for (Index k = 0; k < low_.size(); ++k) {
      const double weight = own * first[k] - other * second[k];
      sum += std::min(weight * low_[k].value, weight * high_[k].value);
    }
    return sum;
  }

  Index best_row(Index c) const {
    const Index first = c * pipeline_.shapes.reasonings;
    Index best = first;
    for (Index row = first + 1; row < first + pipeline_.shapes.reasonings; ++row)
      best = gap(row, 1, best, 1) > 0 ? row : best;
    return best;
  }

  /// `outer` is the loss's derivative by the gap.
  void backward(Index right, Index rival, double outer, GradientViews<T> targets, T* product_slopes,
                List<T>& square_slopes) const {
    const View<T> weights = targets[Pipeline::reasoning_weights],
                  parameter = targets[Pipeline::detection_parameter];
    for (Index k = 0; k < low_.size(); ++k) {
      const double weight = pipeline_.reasoning.slope(right)[k] - pipeline_.reasoning.slope(rival)[k];
      const End& end = weight > 0 ? low_[k] : high_[k];
      product_slopes[end.version] += static_cast<T>(outer * weight * end.slopes.product);
      square_slopes[end.version] += static_cast<T>(outer * weight * end.slopes.component_square);
      if (!parameter.empty()) *parameter.data += static_cast<T>(outer * weight * end.slopes.parameter);
      if (weights.empty()) continue;
      weights(right, k) += static_cast<T>(outer * end.value);
      weights(rival, k) -= static_cast<T>(outer * end.value);
    }
    if (weights.empty()) return;
    targets[Pipeline::reasoning_bias](0, right) += static_cast<T>(outer);
    targets[Pipeline::reasoning_bias](0, rival) -= static_cast<T>(outer);
  }

  const Pipeline& pipeline_;
  List<double> squares_, products_;  // |k|^2 and x.k of each version
  double square_ = 0;                // |x|^2
  List<End> low_, high_;
};

}  // namespace lvq::detail
