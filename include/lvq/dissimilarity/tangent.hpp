#pragma once

// The squared distance to a set {w + B' theta} whose learned basis B has orthonormal rows (Saralajew 2020,
// ch. 3):
//
//     Tangent             an affine subspace
//     RestrictedTangent   the orthotope with |theta_j| <= a_j, for learned bounds a > 0
//
// The nearest point has theta = B (x - w), clamped to the bounds.

#include <optional>

#include "lvq/dissimilarity/concept.hpp"
#include "lvq/linalg/point_set.hpp"
#include "lvq/linalg/principal_directions.hpp"
#include "lvq/linalg/procrustes.hpp"

namespace lvq {

struct TangentOptions {
  std::optional<Index> tangents = {};  ///< by default a third of the features, between 1 and 12
  Directions start = Directions::principal;
};

template <class T, bool restricted>
class SetDistance : public DissimilarityBase<SetDistance<T, restricted>, T> {
 public:
  using Options = TangentOptions;

  static constexpr std::string_view name = restricted ? "restricted-tangent" : "tangent";
  static constexpr bool quadratic_form = !restricted;
  static constexpr bool rotates = true;
  static constexpr bool bounds_rounding = true;

  explicit SetDistance(Options options = {}) : options_(options) {}

  void configure(const Layout& layout) {
    DissimilarityBase<SetDistance, T>::configure(layout);
    // A subspace of full rank holds every point.
    const Index n = layout.features, most = restricted ? n : n - 1;
    count_ = layout.prototypes();
    r_ = options_.tangents.value_or(r_ >= 0 ? r_ : std::min(std::clamp<Index>(n / 3, 1, 12), most));
    require(r_ >= 0 && r_ <= most, "`tangents` must satisfy 0 <= tangents ", restricted ? "<=" : "<",
            " features, but it is ", r_, " with ", n, " features");
  }

  /// Bounds start at the members' standard deviation along each tangent.
  void start(const MetricStart<T>& start) {
    bases_.resize(count_ * r_, this->features());
    if (restricted) bounds_.resize(count_, r_);
    const bool shared = start.neutral && options_.start == Directions::principal;
    const Matrix<T> common = shared ? common_basis(start) : Matrix<T>();
    detail::parallel_for(count_, 1, [&](Index k, Index /*end*/) {
      Random random = start.random.fork(k);
      const Matrix<T> members = centred_on(start.members(k), start.prototypes.row(k));
      const Matrix<T> basis = shared ? common
                              : options_.start == Directions::principal
                                  ? principal_directions(members, r_, random)
                                  : detail::random_orthonormal<T>(r_, this->features(), random);
      bases_.middleRows(k * r_, r_) = basis;
      if constexpr (restricted) {
        const Matrix<T> theta = kernel::product<T>(basis, kernel::transposed(members));
        for (Index j = 0; j < r_; ++j) {
          const T square = kernel::squared_norm(theta.data() + j * theta.cols(), theta.cols());
          bounds_(k, j) =
              std::max(static_cast<T>(0.01), std::sqrt(square / static_cast<T>(theta.cols() + 1)));
        }
      }
    });
  }

  void add_parameters(Parameters<T>& parameters) {
    const auto n = static_cast<double>(this->features());
    parameters.push_back({.name = "bases",
                          .value = &bases_,
                          .rows = count_ * r_,
                          .cols = this->features(),
                          .entry_step = 0.7 / std::sqrt(n),
                          .stiffness = 1,
                          .orthonormal_block = r_,
                          .per_prototype = true});
    if (!restricted) return;
    parameters.push_back({.name = "bounds",
                          .value = &bounds_,
                          .rows = count_,
                          .cols = r_,
                          .entry_step = std::sqrt(n),
                          .gradient_step = n,
                          .stiffness = 1,
                          .per_prototype = true});
  }

  void fields(const Archive& archive) {
    archive(
        "tangents", options_.tangents,
        {"tangents", "Of each set-prototype; by default a third of the features, from 1 to 12", at_least(0)});
    archive("start", options_.start, {"directions", "Where matrices of limited rank and tangents start"});
    archive("settled_tangents", r_);
  }

  void prepare(ConstView<T> prototypes) {
    points_.assign(prototypes);
    packed_.pack(kernel::transposed(bases_));
    offsets_.resize(count_ * r_);
    detail::parallel_each(offsets_.size(), prototypes.cols, [&](Index j) {
      offsets_[j] = -kernel::dot(&bases_(j, 0), prototypes.row(j / r_), prototypes.cols);
    });
  }

  /// With s = |x| + |w| and a sum's rounding_bound() g: each of the r coordinates is off by 2 g s at most, so
  /// the spanned square, whose slope is at most 2 s, by 4 sqrt(r) g s^2, and by r roundings of its own. Bases
  /// that miss being orthonormal by a defect move theta by that times s, and so the square by twice that
  /// times s^2.
  void finish(ConstView<T> prototypes) {
    points_.finish(prototypes);
    packed_.pack_exactly(kernel::transposed(bases_));
    List<T> defects(count_);
    detail::parallel_each(count_, r_ * r_ * prototypes.cols,
                          [&](Index k) { defects[k] = detail::orthonormality_defect(rows_of(k)); });
    const T defect = kernel::largest(defects.data(), count_);
    const T off = 2 * std::sqrt(static_cast<T>(r_)) *
                      detail::rounding_bound<T>(kernel::roundings_in_sum<T>(prototypes.cols) + 4) +
                  2 * defect;
    rounding_ = off * (2 + off) * (1 + defect) + 2 * detail::rounding_bound<T>(2 * r_ + 8);
    longest_ = detail::longest_row(prototypes);
    roughness_ = (1 + defect) * packed_.error() * (1 + (1 + packed_.error()) * std::sqrt(static_cast<T>(r_)));
  }

  Index code_size() const { return count_ * r_; }

  T distance(const T* x, const T* w, Index k, T* scratch) const {
    const Index n = this->features();
    kernel::difference(scratch, T{1}, x, w, n);
    for (Index j = 0; j < r_; ++j) {
      const T* const tangent = rows_of(k).row(j);
      kernel::add_scaled(scratch, -clamped(kernel::dot(tangent, scratch, n), k, j), tangent, n);
    }
    return kernel::squared_norm(scratch, n);
  }

  /// |x - w|^2 less what the set spans; every theta comes from one product.
  void distances(const Block<T>& block) const {
    points_.distances(block.samples, block.prototypes, block.distances, block.slack);
    packed_.multiply(block.samples, block.codes, kernel::repeated(offsets_.data()));
    detail::parallel_each(block.samples.rows, 4 * block.codes.cols, [&](Index i) { take_spans(block, i); });
  }

  /// If theta is off by e, a spanned square f is by e (2 sqrt(f) + e).
  bool screen(const Block<T>& block) const {
    if (!packed_.is_narrow()) return false;
    points_.distances(block.samples, block.prototypes, block.distances, block.slack, true);
    packed_.multiply_narrow(block.samples, block.codes, kernel::repeated(offsets_.data()));
    for (Index i = 0; i < block.samples.rows; ++i) {
      const T length = std::sqrt(kernel::squared_norm(block.samples.row(i), this->features())) +
                       kernel::Words::least_length;
      const T off = roughness_ * length, reach = length + longest_;
      block.slack[i] += off * (2 * std::sqrt(take_spans(block, i)) + 2 * off) + rounding_ * reach * reach;
    }
    return true;
  }

  void bound_rounding(const Block<T>& block) const {
    for (Index i = 0; i < block.samples.rows; ++i) {
      const T reach = std::sqrt(kernel::squared_norm(block.samples.row(i), this->features())) + longest_;
      block.slack[i] += rounding_ * reach * reach;
    }
  }

  /// With the residual e = x - w - B' theta, the gradients are 2e for x, -2 theta e' for B, and -2 times
  /// theta's excess over it for a bound.
  void add_gradients(const Backward<T>& whole) const {
    const View<T> basis_gradient = whole.metric_gradient[0];
    const Index entries = 3 * (r_ + 1) * this->features();
    whole.for_each_part(
        whole.runs(), entries, whole.measured && r_ > 1, [&](PairSpan<T> pairs, Index first, Index n) {
          const Backward<T> backward = whole.within(first, n);
          const Index k = pairs[0].prototype;
          const View<T> bound_gradient = restricted && first == 0 ? whole.metric_gradient[1] : View<T>();
          detail::Buffer<T> residual_buffer, theta_buffer;
          const View<T> residuals =
              detail::differences(backward, pairs, residual_buffer.shape(std::ssize(pairs), n));
          const View<T> theta = theta_buffer.shape(residuals.rows, r_);
          if (!backward.measured) kernel::multiply(residuals, kernel::transposed(rows_of(k)), theta);
          for (Index i = 0; i < theta.rows; ++i) {
            if (backward.measured)
              std::copy_n(backward.codes.row(pairs.data()[i].sample) + k * r_, r_, theta.row(i));
            for (Index j = 0; j < r_; ++j) {
              const T inside = clamped(theta(i, j), k, j);
              if (!bound_gradient.empty())
                bound_gradient(k, j) -= 2 * pairs.data()[i].weight * std::abs(theta(i, j) - inside);
              theta(i, j) = -inside;
            }
          }
          kernel::multiply_add(theta, rows_of(k).middle_cols(first, n), residuals);
          for (Index i = 0; i < theta.rows; ++i) {
            const Pair<T>& pair = pairs.data()[i];
            add_pull(backward, pair, 2 * pair.weight, residuals.row(i));
            kernel::scale(theta.row(i), 2 * pair.weight, theta.row(i), r_);
          }
          if (!basis_gradient.empty()) {
            kernel::multiply_add(kernel::transposed(theta), residuals,
                                 basis_gradient.middle_rows(k * r_, r_).middle_cols(first, n));
          }
        });
  }

  void project() {
    detail::parallel_each(count_, r_ * r_ * this->features(),
                          [&](Index k) { procrustes(View<T>(bases_).middle_rows(k * r_, r_)); });
    if constexpr (restricted) bounds_ = bounds_.cwiseMax(static_cast<T>(1e-7));
  }

  const Options& options() const { return options_; }
  Index tangents() const { return r_; }
  /// B, a tangent per row, for the scaled features; under the default common scale, the user's too.
  Matrix<T> basis(Index prototype) const {
    require(prototype >= 0 && prototype < count_, "there is no prototype ", prototype);
    return rows_of(prototype).copy();
  }
  /// A row per prototype, in scaled units.
  const Matrix<T>& bounds() const requires restricted { return bounds_; }

  MetricShape shape() const {
    return {.bases = unstack(bases_, count_), .bounds = bounds_.template cast<double>()};
  }

 private:
  ConstView<T> rows_of(Index k) const { return ConstView<T>(bases_).middle_rows(k * r_, r_); }
  /// The directions in which all classes vary most, apart from those between the prototypes. A class's own
  /// would follow its noise, or its wrongly labelled members.
  Matrix<T> common_basis(const MetricStart<T>& start) const {
    const Index n = this->features(), each = detail::ceil_div(2048, count_);
    Random random = start.random.fork(-1);
    const Matrix<T> points = start.prototypes.copy();
    const Matrix<T> between = principal_directions(centred_on(points, detail::mean_row(points).data()),
                                                   std::min({count_ - 1, n - r_, Index{32}}), random);
    Matrix<T> pooled(count_ * each, n);
    Index rows = 0;
    for (Index k = 0; k < count_; ++k) {
      const Matrix<T> members = start.members(k);
      for (Index i = 0; i < std::min(each, members.rows()); ++i) {
        kernel::difference(&pooled(rows, 0), T{1}, &members(i, 0), &points(k, 0), n);
        detail::project_out(&pooled(rows++, 0), between);
      }
    }
    return principal_directions(ConstView<T>(pooled).middle_rows(0, rows).copy(), r_, random);
  }

  /// Returns the largest that it took off.
  T take_spans(const Block<T>& block, Index i) const {
    const ConstView<T> theta(block.codes.row(i), count_, r_);
    return kernel::dispatch([&](auto cpu) {
      return subtract_spans(cpu, block.distances.row(i), theta, restricted ? bounds_.data() : nullptr);
    });
  }
  T clamped(T theta, Index k, Index j) const {
    return restricted ? std::max(-bounds_(k, j), std::min(theta, bounds_(k, j))) : theta;
  }

  Options options_;
  Index count_ = 0;
  Index r_ = -1;     // settled once, like a matrix's rank
  Matrix<T> bases_;  // stacked, r_ rows per prototype
  Matrix<T> bounds_;

  detail::PointSet<T> points_;
  kernel::QuickPacked<T> packed_;
  List<T> offsets_;  // -B w
  T rounding_ = 0, longest_ = 0;
  T roughness_ =
      0;  // of theta by |x|: B keeps the error of x as short as it is, and each of its r rows adds its own
};

template <class T>
using Tangent = SetDistance<T, false>;

template <class T>
using RestrictedTangent = SetDistance<T, true>;

}  // namespace lvq
