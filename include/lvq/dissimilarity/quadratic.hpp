#pragma once

// The dissimilarities with one learned matrix Q of rank x features, kept at trace(Q'Q) = 1:
//
//     Quadratic   d = |Q (x - w)|^2                                        GMLVQ, Schneider et al. 2009
//     Angle       d = |Qx / |Qx| - Qw / |Qw||^2 = 2 - 2 cos(Qx, Qw)        angle LVQ, Bunte et al. 2016
//
// The angle ignores a row's overall size, which suits profiles such as concentrations in a diluted sample.

#include "lvq/dissimilarity/linear_screen.hpp"
#include "lvq/dissimilarity/matrix_stack.hpp"
#include "lvq/linalg/point_set.hpp"

namespace lvq {

struct QuadraticOptions {
  std::optional<Index> rank = {};  ///< by default full, or 256 beyond 1,024 features
  double regularization = 0;       ///< a in -a ln det(Q Q')
  Directions start = Directions::principal;
  Matrix<double> excluded = {};  ///< orthonormal directions of the scaled features that Q must ignore
};

template <class T, bool angular>
class ProjectedDistance : public DissimilarityBase<ProjectedDistance<T, angular>, T> {
 public:
  using Options = QuadraticOptions;

  static constexpr std::string_view name = angular ? "angle" : "quadratic";
  static constexpr bool learns_scales = true;
  static constexpr bool keeps_origin = angular;
  static constexpr bool quadratic_form = !angular;
  static constexpr bool smooth = true;
  static constexpr bool rotates = !angular;
  static constexpr bool bounds_rounding = true;

  explicit ProjectedDistance(Options options = {}) : options_(std::move(options)) {}

  void configure(const Layout& layout) {
    DissimilarityBase<ProjectedDistance, T>::configure(layout);
    const Index n = layout.features;
    require(options_.excluded.rows() == 0 || (options_.excluded.cols() == n && options_.excluded.rows() < n),
            "excluded directions must be fewer than the ", n, " features and have as many columns");
    q_.configure(1, options_.rank, n <= 1024 ? n : 256, n, options_.regularization);
  }

  void start(const MetricStart<T>& start) { q_.start(start, options_.start); }
  void add_parameters(Parameters<T>& parameters) { parameters.push_back(q_.parameter(false)); }

  void fields(const Archive& archive) {
    q_.fields(archive, options_);
    archive("excluded", options_.excluded);
  }

  void prepare(ConstView<T> prototypes) {
    packed_.pack(kernel::transposed(q_.values()));
    project_prototypes(prototypes);
  }

  void finish(ConstView<T> prototypes) {
    if (packed_.is_narrow()) {
      packed_.pack_exactly(kernel::transposed(q_.values()));
      project_prototypes(prototypes);
    }
    points_.finish(projections(projected_.view()));
    q_.finish(prototypes);
    if constexpr (!angular) screen_.assign(q_.values(), prototypes);
  }

  /// Qx; for the angle it has length 1, and 1 / |Qx| follows it.
  Index code_size() const { return q_.rank() + (angular ? 1 : 0); }
  void encode(ConstView<T> samples, View<T> codes) const {
    packed_.multiply(samples, codes.middle_cols(0, q_.rank()));
    for (Index i = 0; angular && i < codes.rows; ++i) {
      const T square = kernel::squared_norm(codes.row(i), q_.rank());
      codes(i, q_.rank()) = square > static_cast<T>(1e-30) ? 1 / std::sqrt(square) : 0;
      kernel::scale(codes.row(i), codes(i, q_.rank()), codes.row(i), q_.rank());
    }
  }

  T distance(const T* x, const T* w, Index k, T* scratch) const {
    if constexpr (!angular) return q_.distance(x, w, 0, scratch);
    detail::Buffer<T> code(1, code_size());
    encode({x, 1, this->features()}, code.view());
    return kernel::squared_distance(code.data(), projected_.view().row(k), q_.rank());
  }

  void distances(const Block<T>& block) const {
    points_.distances(projections(block.codes), projections(projected_.view()), block.distances, block.slack);
  }

  /// Two directions a / |a| and b / |b| are at most 2 |a - b| / |a| apart.
  void bound_rounding(const Block<T>& block) const {
    if constexpr (!angular) return q_.bound_rounding(block);
    const auto drift = [&](const T* row, const T* code) {
      const T inverse = code[q_.rank()], length = std::sqrt(kernel::squared_norm(row, this->features()));
      return inverse == 0 ? 2 : 2 * q_.drift(length) * inverse + detail::rounding_bound<T>(q_.rank() + 8);
    };
    T worst = 0;
    for (Index k = 0; k < block.prototypes.rows; ++k)
      worst = std::max(worst, drift(block.prototypes.row(k), projected_.view().row(k)));
    for (Index i = 0; i < block.samples.rows; ++i) {
      const T off = drift(block.samples.row(i), block.codes.row(i)) + worst;
      block.slack[i] += off * (off + 4);
    }
  }

  bool screen(const Block<T>& block) const { return !angular && screen_.scores(block); }

  /// Takes Euclidean gradients among the projections of the samples and the winners, then back through Q.
  void add_gradients(const Backward<T>& backward) const {
    const List<PairSpan<T>> runs = backward.runs();
    const auto winner = [&](Index i) { return runs[i][0].prototype; };
    const Index n = backward.samples.rows, features = this->features(), r = q_.rank();
    // The samples' rows, then the winners'. Each has cache lines of its own.
    detail::Buffer<T> slope_buffer(n + runs.size(), 16 * detail::ceil_div(r, 16)),
        input_buffer(n + runs.size(), features);
    const View<T> slopes = slope_buffer.view().middle_cols(0, r);
    detail::parallel_for(slopes.stride, 64 * detail::grain_for(32 * slopes.rows),
                         [&](Index begin, Index end) {
                           kernel::clear_rows(slopes.middle_cols(begin, end - begin));
                           for (Index i = 0; i < runs.size(); ++i) {
                             const kernel::Pulls<T> pulls = {
                                 backward.codes, slopes, projected_.view().row(winner(i)), slopes.row(n + i)};
                             kernel::dispatch([&](auto cpu) {
                               add_pulls(cpu, std::false_type{}, pulls, runs[i], begin, std::min(end, r));
                             });
                           }
                         });
    for (Index i = 0; angular && i < slopes.rows; ++i) {  // only the part across a direction turns it
      const T* const code = i < n ? backward.codes.row(i) : projected_.view().row(winner(i - n));
      kernel::add_scaled(slopes.row(i), -kernel::dot(slopes.row(i), code, r), code, r);
      kernel::scale(slopes.row(i), code[r], slopes.row(i), r);
    }
    const View<T> inputs = input_buffer.view(), won = inputs.middle_rows(n, runs.size());
    if (const View<T> gradient = backward.metric_gradient[0]; !gradient.empty()) {
      detail::parallel_for(n, detail::grain_for(features), [&](Index begin, Index end) {
        kernel::copy_rows(backward.samples.middle_rows(begin, end - begin),
                          inputs.middle_rows(begin, end - begin));
      });
      for (Index i = 0; i < won.rows; ++i)
        std::copy_n(backward.prototypes.row(winner(i)), features, won.row(i));
      kernel::QuickRows<T>(kernel::transposed(slopes), features).multiply_add(inputs, gradient);
    }
    if (!backward.sample_gradient.empty())
      kernel::multiply_add(slopes.middle_rows(0, n), q_[0], backward.sample_gradient);
    if (backward.prototype_gradient.empty()) return;
    kernel::multiply_by_slices<T>(slopes.middle_rows(n, won.rows), q_[0], won);
    for (Index i = 0; i < won.rows; ++i)
      kernel::add_scaled(backward.prototype_gradient.row(winner(i)), T{1}, won.row(i), features);
  }

  double penalty(GradientViews<T> gradients) const { return q_.penalty(gradients[0]); }

  void project() {
    const Matrix<double>& excluded = options_.excluded;
    detail::Buffer<T> copy(excluded.rows(), excluded.cols());
    std::transform(excluded.data(), excluded.data() + excluded.size(), copy.data(),
                   [](double v) { return static_cast<T>(v); });
    for (Index j = 0; j < q_.rank() && excluded.rows() > 0; ++j)
      detail::project_out(&q_.values()(j, 0), copy.view());
  }

  const Options& options() const { return options_; }
  /// Q, for the scaled features.
  const Matrix<T>& matrix() const { return q_.values(); }
  MetricShape shape() const { return {.matrices = unstack(q_.values(), 1), .angular = angular}; }

 private:
  ConstView<T> projections(ConstView<T> codes) const { return codes.middle_cols(0, q_.rank()); }

  void project_prototypes(ConstView<T> prototypes) {
    const View<T> projected = projected_.shape(prototypes.rows, code_size());
    encode(prototypes, projected);
    points_.assign(projections(projected));
  }

  Options options_;
  detail::MatrixStack<T> q_;

  kernel::QuickPacked<T> packed_;
  detail::Buffer<T> projected_;  // the prototypes' codes
  detail::PointSet<T> points_;
  detail::LinearScreen<T> screen_;
};

template <class T>
using Quadratic = ProjectedDistance<T, false>;

template <class T>
using Angle = ProjectedDistance<T, true>;

}  // namespace lvq
