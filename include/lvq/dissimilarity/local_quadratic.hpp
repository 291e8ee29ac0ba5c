#pragma once

// d = |Q_k (x - w_k)|^2, with a learned matrix of rank x features for each prototype or class, each kept at
// trace(Q'Q) = 1: the dissimilarity of local GMLVQ, Schneider et al. 2009. Its boundaries are quadrics.

#include "lvq/dissimilarity/matrix_stack.hpp"
#include "lvq/linalg/point_set.hpp"

namespace lvq {

template <class T>
class LocalQuadratic : public DissimilarityBase<LocalQuadratic<T>, T> {
 public:
  struct Options {
    std::optional<Index> rank = {};  ///< by default full, or 32 beyond 64 features
    double regularization = 0;       ///< a in -a ln det(Q Q'), for each matrix
    Directions start = Directions::principal;
    bool per_class = false;  ///< a class's prototypes share one matrix
  };

  static constexpr std::string_view name = "local-quadratic";
  static constexpr bool learns_scales = true;
  static constexpr bool quadratic_form = true;
  static constexpr bool smooth = true;
  static constexpr bool rotates = true;
  static constexpr bool bounds_rounding = true;

  explicit LocalQuadratic(Options options = {}) : options_(options) {}

  void configure(const Layout& layout) {
    DissimilarityBase<LocalQuadratic, T>::configure(layout);
    const Index n = layout.features;
    owner_ = options_.per_class ? layout.classes : detail::indices(layout.prototypes());
    q_.configure(owner_.back() + 1, options_.rank, n <= 64 ? n : 32, n, options_.regularization);
  }

  void start(const MetricStart<T>& start) { q_.start(start, options_.start); }
  void add_parameters(Parameters<T>& parameters) { parameters.push_back(q_.parameter(!options_.per_class)); }

  void fields(const Archive& archive) {
    q_.fields(archive, options_);
    archive("per_class", options_.per_class, {"per-class", "A class's prototypes share one matrix"});
  }

  void prepare(ConstView<T> prototypes) {
    packed_.pack(kernel::transposed(q_.values()));
    offsets_.resize(prototypes.rows, q_.rank());
    detail::parallel_each(prototypes.rows, q_.rank() * prototypes.cols, [&](Index k) {
      kernel::multiply(prototypes.middle_rows(k, 1), kernel::transposed(q_[owner_[k]]),
                       View<T>(offsets_).middle_rows(k, 1));
    });
  }

  void finish(ConstView<T> prototypes) {
    packed_.pack_exactly(kernel::transposed(q_.values()));
    q_.finish(prototypes);
  }

  Index code_size() const { return q_.count() * q_.rank(); }

  T distance(const T* x, const T* w, Index k, T* scratch) const {
    return q_.distance(x, w, owner_[k], scratch);
  }

  /// All projections Q_k x come from one product.
  void distances(const Block<T>& block) const {
    packed_.multiply(block.samples, block.codes);
    compare_projections(block);
  }

  bool screen(const Block<T>& block) const {
    if (!packed_.is_narrow()) return false;
    packed_.multiply_narrow(block.samples, block.codes);
    compare_projections(block);
    q_.bound_rough_screen(block, packed_.error());
    return true;
  }

  void bound_rounding(const Block<T>& block) const { q_.bound_rounding(block); }

  /// With u = x - w and z = 2 Q u, the gradients are z u' for Q and Q'z for x.
  void add_gradients(const Backward<T>& whole) const {
    const Index r = q_.rank();
    const auto add_part = [&](PairSpan<T> pairs, Index first, Index n) {
      const Backward<T> backward = whole.within(first, n);
      const Index m = owner_[pairs[0].prototype];
      detail::Buffer<T> difference_buffer, projection_buffer;
      const View<T> u = detail::differences(backward, pairs, difference_buffer.shape(std::ssize(pairs), n));
      const View<T> z = projection_buffer.shape(u.rows, r);
      if (!backward.measured) kernel::multiply(u, kernel::transposed(q_[m]), z);
      for (Index i = 0; i < z.rows; ++i) {
        const Pair<T>& pair = pairs.data()[i];
        if (backward.measured) {
          kernel::difference(z.row(i), 2 * pair.weight, &backward.codes(pair.sample, m * r),
                             &offsets_(pair.prototype, 0), r);
        } else {
          kernel::scale(z.row(i), 2 * pair.weight, z.row(i), r);
        }
      }
      if (const View<T> gradient = backward.metric_gradient[0]; !gradient.empty())
        kernel::multiply_add(kernel::transposed(z), u, gradient.middle_rows(m * r, r).middle_cols(first, n));
      // With one prototype, only the sum of z matters.
      if (backward.sample_gradient.empty() && !options_.per_class) {
        for (Index i = 1; i < z.rows; ++i) kernel::add_scaled(z.row(0), T{1}, z.row(i), r);
        pairs = pairs.first(1);
      }
      const Index count = std::ssize(pairs);
      kernel::multiply(z.middle_rows(0, count), q_[m].middle_cols(first, n), u.middle_rows(0, count));
      for (Index i = 0; i < count; ++i) add_pull(backward, pairs.data()[i], T{1}, u.row(i));
    };
    whole.for_each_part(whole.runs([&](Index k) { return owner_[k]; }), r * this->features(),
                        whole.measured && r > 1, add_part);
  }

  double penalty(GradientViews<T> gradients) const { return q_.penalty(gradients[0]); }

  const Options& options() const { return options_; }
  /// Q_k, for the scaled features.
  Matrix<T> matrix(Index prototype) const {
    require(prototype >= 0 && prototype < owner_.size(), "there is no prototype ", prototype);
    return q_[owner_[prototype]].copy();
  }
  MetricShape shape() const { return {.matrices = unstack(q_.values(), q_.count()), .owner = owner_}; }

 private:
  void compare_projections(const Block<T>& block) const {
    detail::parallel_each(block.samples.rows, offsets_.size() + this->features(), [&](Index i) {
      kernel::dispatch([&](auto cpu) {
        projected_distances(cpu, block.distances.row(i), block.codes.row(i), owner_.data(),
                            ConstView<T>(offsets_));
      });
    });
  }

  Options options_;
  detail::MatrixStack<T> q_;
  List<Index> owner_;  // each prototype's matrix

  kernel::QuickPacked<T> packed_;
  Matrix<T> offsets_;  // Q_k w_k
};

}  // namespace lvq
