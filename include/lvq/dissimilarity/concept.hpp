#pragma once

// How a sample is compared with a prototype. A policy derives from DissimilarityBase and defines `name`,
// `distance` and `add_gradients`; docs/policies.md has an example. Its const methods are called from several
// threads.

#include <concepts>
#include <string_view>

#include "lvq/core/archive.hpp"
#include "lvq/core/buffer.hpp"
#include "lvq/core/random.hpp"
#include "lvq/dissimilarity/pairs.hpp"
#include "lvq/dissimilarity/shape.hpp"
#include "lvq/kernel/rows.hpp"

namespace lvq {

/// The sizes of a model. Prototypes are ordered by class.
struct Layout {
  Index features = 0;
  List<Index> classes = {};  ///< of each prototype: 0, 1, ...

  Index prototypes() const { return classes.size(); }
};

/// What a metric may start from, all in scaled units.
template <class T>
struct MetricStart {
  ConstView<T> prototypes;
  /// Training samples of that prototype's class that are nearest to it.
  FunctionRef<Matrix<T>(Index)> members;
  FunctionRef<Matrix<T>()> samples;  ///< training samples of all classes
  Random random;
  /// Each class has one prototype and a pull leads back to the start, which should therefore decide as the
  /// prototypes alone do.
  bool neutral = false;
};

/// Where tangents and matrices of limited rank start.
enum class Directions { principal, random };
inline std::vector<std::string> names_of(Directions /*choice*/) { return {"principal", "random"}; }

/// Some samples, and room for their distances to all prototypes.
template <class T>
struct Block {
  ConstView<T> samples;
  ConstView<T> prototypes;
  View<T> codes;      ///< code_size() entries per sample: what encode() wrote, or else scratch space
  View<T> distances;  ///< a column per prototype
  T* slack;           ///< per sample, how far rounding may have moved them; zero unless set
};

/// A dissimilarity owns its metric's parameters; prototypes are passed in. DissimilarityBase has defaults for
/// all but `name`, `distance` and `add_gradients`.
template <class D, class T = typename D::Scalar>
concept Dissimilarity = std::floating_point<T> && std::copyable<D> &&
    std::constructible_from<D, typename D::Options> &&
    requires(D& d, const D& fixed, const T* row, T* scratch, ConstView<T> rows, Parameters<T>& parameters,
             const Layout& layout, const MetricStart<T>& start, const Block<T>& block,
             const Backward<T>& backward) {
  { D::name } -> std::convertible_to<std::string_view>;
  { D::degree } -> std::convertible_to<int>;
  d.configure(layout);
  d.start(start);
  d.add_parameters(parameters);
  d.prepare(rows);
  { fixed.distance(row, row, Index{}, scratch) } -> std::convertible_to<T>;
  fixed.distances(block);
  fixed.add_gradients(backward);
  d.project();
};

template <class Derived, class T>
class DissimilarityBase {
 public:
  using Scalar = T;
  struct Options {};

  static constexpr int degree = 2;               ///< scaling the data by s scales a distance by s^degree
  static constexpr bool learns_scales = false;   ///< if so, columns are scaled one by one by default
  static constexpr bool keeps_origin = false;    ///< if so, they are not centred by default
  static constexpr bool quadratic_form = false;  ///< a polynomial of degree 2 in the sample
  static constexpr bool smooth = false;          ///< differentiable, and constrained at most to unit norm

  /// Turning the features turns the parameters' rows with them, so wide data can train in the span of the
  /// rows.
  static constexpr bool rotates = false;
  /// On a table with over 1,000 features and fewer rows, a fifth of the usual steps gives as good a model.
  static constexpr bool settles_quickly = false;
  /// The slack after bound_rounding() is a proved bound. If not, that of the shape()'s plain formula is
  /// added.
  static constexpr bool bounds_rounding = false;

  /// Checks the options against the sizes and remembers those. It allocates no parameter.
  void configure(const Layout& layout) { features_ = layout.features; }
  void start(const MetricStart<T>& /*start*/) {}
  void add_parameters(Parameters<T>& /*parameters*/) {}
  /// Saves or loads the options.
  void fields(const Archive& /*archive*/) {}

  /// Called whenever the prototypes or the parameters have changed, before any of the const methods.
  void prepare(ConstView<T> /*prototypes*/) {}
  /// Called after prepare() once training is over, for work that only pays over many predictions.
  void finish(ConstView<T> /*prototypes*/) {}

  Index code_size() const { return 0; }
  /// Work per sample that distances() and add_gradients() share.
  void encode(ConstView<T> /*samples*/, View<T> /*codes*/) const {}

  /// The fast path; by default the plain formula, distance(x, w, k, scratch), whose scratch holds one sample.
  void distances(const Block<T>& block) const {
    detail::parallel_each(block.samples.rows, block.prototypes.rows * features_, [&](Index i) {
      detail::Buffer<T> scratch(1, features_);
      for (Index k = 0; k < block.prototypes.rows; ++k) {
        block.distances(i, k) = static_cast<const Derived&>(*this).distance(
            block.samples.row(i), block.prototypes.row(k), k, scratch.data());
      }
    });
  }

  /// After distances(), which sets the slack for terms that cancel: adds all else that rounding may have
  /// moved.
  void bound_rounding(const Block<T>& /*block*/) const {}

  /// A cheaper path for prediction, without encode(): scores and a slack such that the nearest prototype's
  /// score is within twice the slack of the least. False declines.
  bool screen(const Block<T>& /*block*/) const { return false; }

  /// A term of the loss that depends on the parameters alone; adds its gradient.
  double penalty(GradientViews<T> /*gradients*/) const { return 0; }
  /// Restores the constraints after a step.
  void project() {}

  Index features() const { return features_; }

 private:
  Index features_ = 0;
};

/// For d a function of x - w alone: adds `factor * direction` to the sample's gradient, and takes it from the
/// prototype's.
template <class T>
void add_pull(const Backward<T>& backward, const Pair<T>& pair, T factor, const T* direction) {
  const Index n = backward.samples.cols;
  if (!backward.sample_gradient.empty())
    kernel::add_scaled(backward.sample_gradient.row(pair.sample), factor, direction, n);
  if (!backward.prototype_gradient.empty()) {
    kernel::add_scaled(backward.prototype_gradient.row(pair.prototype), -factor, direction, n);
  }
}

namespace detail {

template <class T>
kernel::Pulls<T> pulls_of(const Backward<T>& backward, Index k) {
  return {backward.samples, backward.sample_gradient.empty() ? View<T>() : backward.sample_gradient,
          backward.prototypes.row(k),
          backward.prototype_gradient.empty() ? nullptr : backward.prototype_gradient.row(k)};
}

/// Writes x - w for each pair into a row of `out`.
template <class T>
View<T> differences(const Backward<T>& backward, PairSpan<T> pairs, View<T> out) {
  Index i = 0;
  for (const Pair<T>& pair : pairs) {
    kernel::difference(out.row(i++), T{1}, backward.samples.row(pair.sample),
                       backward.prototypes.row(pair.prototype), out.cols);
  }
  return out;
}

}  // namespace detail
}  // namespace lvq
