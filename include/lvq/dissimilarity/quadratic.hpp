#pragma once

#include "lvq/dissimilarity/matrix_stack.hpp"
#include "lvq/linalg/point_set.hpp"

namespace lvq {

/// d = |Q (x - w)|^2, with one matrix Q of rank x features and trace(Q'Q) = 1.
template <class T>
class Quadratic : public DissimilarityBase<Quadratic<T>, T> {
 public:
  struct Options {
    std::optional<Index> rank = {};  ///< by default full, or 256 beyond 1,024 features
    double regularization = 0;       ///< a in -a ln det(Q Q')
    Directions start = Directions::principal;
    Matrix<double> excluded = {};  ///< orthonormal directions of the scaled features that Q must ignore
  };

  static constexpr std::string_view name = "quadratic";
  static constexpr bool learns_scales = true;
  static constexpr bool quadratic_form = true;
  static constexpr bool smooth = true;

  explicit Quadratic(Options options = {}) : options_(std::move(options)) {}

  void configure(const Layout& layout) {
    DissimilarityBase<Quadratic, T>::configure(layout);
    const Index n = layout.features;
    require(options_.excluded.rows() == 0 || (options_.excluded.cols() == n && options_.excluded.rows() < n),
            "excluded directions must be fewer than the ", n, " features and have as many columns");
    q_.configure(1, options_.rank.value_or(n <= 1024 ? n : 256), n, options_.regularization);
    prototypes_ = layout.prototypes();
  }

  void start(const MetricStart<T>& start) { q_.start(start, options_.start); }
  void add_parameters(Parameters<T>& parameters) { parameters.push_back(q_.parameter(false)); }

  void fields(const Archive& archive) {
    archive("rank", options_.rank);
    archive("regularization", options_.regularization);
    archive("start", options_.start);
    archive("excluded", options_.excluded);
  }

  void prepare(ConstView<T> prototypes) {
    packed_.pack(kernel::transposed(q_.values()));
    const View<T> projected = projected_.shape(prototypes.rows, q_.rank());
    encode(prototypes, projected);
    points_.assign(projected);
  }

  /// The winner follows from w'Lw - 2 x.(Lw), with L = Q'Q, so a sample need not be projected.
  void finish(ConstView<T> prototypes) {
    linear_ = q_.rank() * (prototypes.rows + prototypes.cols) >= prototypes.rows * prototypes.cols;
    if (!linear_) return;
    // In double, by rows: a product would make a float model compile a second set of tiles.
    const Matrix<double> q = q_.values().template cast<double>();
    Matrix<T> slopes(prototypes.rows, q.cols());
    intercepts_.resize(prototypes.rows);
    detail::parallel_each(prototypes.rows, q.size(), [&](Index k) {
      const List<double> w = std::vector<double>(prototypes.row(k), prototypes.row(k) + q.cols());
      List<double> slope(q.cols(), 0.0);
      for (Index j = 0; j < q.rows(); ++j)
        kernel::add_scaled(slope.data(), -2 * kernel::dot(&q(j, 0), w.data(), w.size()), &q(j, 0), w.size());
      for (Index j = 0; j < w.size(); ++j) slopes(k, j) = static_cast<T>(slope[j]);
      intercepts_(k) = static_cast<T>(kernel::dot(slope.data(), w.data(), w.size()) / -2);
    });
    slopes_.pack(kernel::transposed(slopes));
    steepest_ = longest_row<T>(slopes);
  }

  Index code_size() const { return q_.rank(); }
  void encode(ConstView<T> samples, View<T> codes) const { packed_.multiply(samples, codes); }

  T distance(const T* x, const T* w, Index /*k*/, T* scratch) const { return q_.distance(x, w, 0, scratch); }
  void distances(const Block<T>& block) const {
    points_.distances(block.codes, projected_.view(), block.distances, block.slack);
  }

  bool rank(const Block<T>& block) const {
    if (!linear_) return false;
    slopes_.multiply(block.samples, block.distances, kernel::repeated(intercepts_.data()));
    const T rounding = rounding_of_sum<T>(this->features()), largest = intercepts_.maxCoeff();
    for (Index i = 0; i < block.samples.rows; ++i) {
      block.slack[i] =
          rounding *
          (std::sqrt(kernel::squared_norm(block.samples.row(i), this->features())) * steepest_ + largest);
    }
    return true;
  }

  /// Takes Euclidean gradients among the projections of the samples and the winners, then back through Q.
  void add_gradients(const Backward<T>& backward) const {
    thread_local detail::Buffer<T> input_buffer;
    thread_local detail::Buffer<T> pull_buffer;
    List<Index> winners;
    for (const Pair<T>& pair : backward.pairs) {
      if (winners.empty() || winners.back() != pair.prototype) winners.push_back(pair.prototype);
    }
    const Index n = backward.samples.rows, features = this->features(), r = q_.rank();
    const View<T> pulls = pull_buffer.zeros(n + winners.size(), r);  // the samples' rows, then the winners'
    Index winner = 0;
    for (const Pair<T>& pair : backward.pairs) {
      winner += winners[winner] != pair.prototype ? 1 : 0;
      const T *x = backward.codes.row(pair.sample), *w = projected_.view().row(pair.prototype);
      kernel::add_difference(pulls.row(pair.sample), 2 * pair.weight, x, w, r);
      kernel::add_difference(pulls.row(n + winner), 2 * pair.weight, w, x, r);
    }
    const View<T> inputs = input_buffer.shape(pulls.rows, features),
                  won = inputs.middle_rows(n, winners.size());
    if (const View<T> gradient = backward.metric_gradient[0]; !gradient.empty()) {
      backward.samples.copy_to(inputs);
      for (Index i = 0; i < won.rows; ++i)
        std::copy_n(backward.prototypes.row(winners[i]), features, won.row(i));
      kernel::multiply_add(kernel::transposed(pulls), inputs, gradient);
    }
    if (!backward.sample_gradient.empty())
      kernel::multiply_add(pulls.middle_rows(0, n), q_[0], backward.sample_gradient);
    if (backward.prototype_gradient.empty()) return;
    kernel::multiply(pulls.middle_rows(n, won.rows), q_[0], won);
    for (Index i = 0; i < won.rows; ++i) {
      kernel::add_scaled(backward.prototype_gradient.row(winners[i]), T{1}, won.row(i), features);
    }
  }

  double penalty(GradientViews<T> gradients) const { return q_.penalty(gradients[0]); }

  void project() {
    if (options_.excluded.rows() == 0) return;
    const Matrix<T> excluded = options_.excluded.template cast<T>();
    for (Index j = 0; j < q_.rank(); ++j) project_out(&q_.values()(j, 0), excluded);
  }

  const Options& options() const { return options_; }
  /// Q, for the scaled features.
  const Matrix<T>& matrix() const { return q_.values(); }
  MetricShape shape() const { return q_.shape(List<Index>(prototypes_, 0)); }

 private:
  Options options_;
  MatrixStack<T> q_;
  Index prototypes_ = 0;

  kernel::Packed<T> packed_;
  detail::Buffer<T> projected_;  // Q w
  PointSet<T> points_;

  bool linear_ = false;
  kernel::Packed<T> slopes_;
  RowVector<T> intercepts_;
  T steepest_ = 0;
};

}  // namespace lvq
