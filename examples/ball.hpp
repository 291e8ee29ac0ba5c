#pragma once

// A dissimilarity written outside the library: the ball-shaped prototypes of the thesis's section 3.7.

#include <lvq/dissimilarity/concept.hpp>
#include <lvq/linalg/principal_directions.hpp>
#include <lvq/linalg/procrustes.hpp>

/// The squared distance to the set {w + B' theta : |theta| <= R}, whose basis B has orthonormal rows.
template <class T>
class Ball : public lvq::DissimilarityBase<Ball<T>, T> {
 public:
  struct Options {
    lvq::Index tangents = 1;
  };
  static constexpr std::string_view name = "ball";

  explicit Ball(Options options = {}) : r_(options.tangents) {}

  void configure(const lvq::Layout& layout) {
    lvq::require(r_ >= 1 && r_ <= layout.features, "tangents must satisfy 1 <= tangents <= features");
    lvq::DissimilarityBase<Ball, T>::configure(layout);
    count_ = layout.prototypes();
  }

  void start(const lvq::MetricStart<T>& start) {
    lvq::Random random = start.random;
    bases_.resize(count_ * r_, this->features());
    radii_.setConstant(count_, 1, static_cast<T>(0.1));
    for (lvq::Index k = 0; k < count_; ++k) {
      basis(bases_, k) =
          lvq::principal_directions(lvq::centred_on(start.members(k), start.prototypes.row(k)), r_, random);
    }
  }

  void add_parameters(lvq::Parameters<T>& parameters) {
    parameters.push_back({.name = "bases",
                          .value = &bases_,
                          .rows = count_ * r_,
                          .cols = this->features(),
                          .entry_step = 1 / std::sqrt(static_cast<double>(this->features())),
                          .per_prototype = true});
    parameters.push_back(
        {.name = "radii", .value = &radii_, .rows = count_, .cols = 1, .per_prototype = true});
  }

  void fields(const lvq::Archive& archive) { archive("tangents", r_); }

  T distance(const T* x, const T* w, lvq::Index k, T* /*scratch*/) const {
    return nearest(x, w, k).residual.squaredNorm();
  }

  /// The gradients are 2e for x, -2 theta e' for B, and -2 times the excess for R.
  void add_gradients(const lvq::Backward<T>& backward) const {
    const lvq::View<T> for_bases = backward.metric_gradient[0], for_radii = backward.metric_gradient[1];
    for (const lvq::Pair<T>& pair : backward.pairs) {
      const lvq::Index k = pair.prototype;
      const auto [theta, residual, excess] =
          nearest(backward.samples.row(pair.sample), backward.prototypes.row(k), k);
      lvq::add_pull(backward, pair, 2 * pair.weight, residual.data());
      if (for_bases.empty()) continue;  // the metric is frozen
      for (lvq::Index j = 0; j < r_; ++j) {
        lvq::kernel::add_scaled(for_bases.row(k * r_ + j), -2 * pair.weight * theta(j), residual.data(),
                                residual.size());
      }
      for_radii(k, 0) -= 2 * pair.weight * excess;
    }
  }

  void project() {
    for (lvq::Index k = 0; k < count_; ++k) lvq::procrustes(lvq::View<T>(bases_).middle_rows(k * r_, r_));
    radii_ = radii_.cwiseMax(static_cast<T>(1e-7));
  }

 private:
  struct Nearest {
    lvq::RowVector<T> theta, residual;
    T excess;
  };

  auto basis(auto& bases, lvq::Index k) const { return bases.middleRows(k * r_, r_); }

  Nearest nearest(const T* x, const T* w, lvq::Index k) const {
    using Row = Eigen::Map<const lvq::RowVector<T>>;
    const lvq::RowVector<T> u = Row(x, this->features()) - Row(w, this->features());
    lvq::RowVector<T> theta = u.lazyProduct(basis(bases_, k).transpose());
    const T excess = std::max(theta.norm() - radii_(k), T{0});
    theta *= radii_(k) / (radii_(k) + excess);
    return {theta, u - theta.lazyProduct(basis(bases_, k)), excess};
  }

  lvq::Index r_, count_ = 0;
  lvq::Matrix<T> bases_, radii_;
};
