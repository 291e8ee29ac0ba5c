#pragma once

#include "lvq/analysis/robustness/threat.hpp"
#include "lvq/analysis/statistics.hpp"
#include "lvq/models/model.hpp"

namespace lvq {

struct AttackOptions {
  std::optional<Box> box = {};  ///< changed samples stay inside it
  std::uint64_t seed = 0;       ///< for the attacks that start from noise
  int steps = 5000;             ///< of the boundary attack
};

template <class T>
struct AttackResult {
  /// The size of the smallest change found that the model gets wrong: 0 if it errs already, infinity if none.
  std::vector<double> distance;
  Matrix<T> examples;  ///< the changed samples, or the samples themselves

  double median_distance() const { return detail::median(distance); }
  /// The accuracy that remains if changes up to this size count.
  double threshold_accuracy(double threshold) const { return detail::fraction_above(distance, threshold); }
};

/// For each sample, the best of several attacks that measure in the same norm.
template <class T>
AttackResult<T> worst_case(const std::vector<AttackResult<T>>& attacks) {
  require(!attacks.empty(), "worst_case needs an attack");
  AttackResult<T> worst = attacks.front();
  for (const AttackResult<T>& attack : attacks) {
    require(attack.distance.size() == worst.distance.size(), "the attacks were on different samples");
    for (std::size_t i = 0; i < worst.distance.size(); ++i) {
      if (attack.distance[i] >= worst.distance[i]) continue;
      worst.distance[i] = attack.distance[i];
      worst.examples.row(static_cast<Index>(i)) = attack.examples.row(static_cast<Index>(i));
    }
  }
  return worst;
}

namespace detail {

/// What attacks share: a few samples that the model gets right, the gradient of their margins, and the
/// smallest change so far that the model's own prediction confirms.
template <class T>
class AttackSearch {
 public:
  /// The margin is a wrong class's cost less the right one's.
  struct Slopes {
    Matrix<T> gradient;
    List<double> margin;
  };

  AttackSearch(const Model<T>& model, const Samples<T>& samples, List<int> labels, Norm norm,
               const std::optional<Box>& box)
      : x(to_matrix(samples)),
        best(x),
        distance(x.rows(), infinity),
        model_(model),
        labels_(std::move(labels)),
        norm_(norm),
        box_(box),
        facts_(samples.facts()) {
    for (Index i = 0; i < x.size(); ++i) {
      if (is_finite(x.data()[i])) continue;
      fixed_.emplace_back(i, x.data()[i]);
      best.data()[i] = x.data()[i] = box ? static_cast<T>(box->low) : 0;
    }
  }

  /// The points with the samples' levels and gaps, which no attack changes.
  Matrix<T> completed(Matrix<T> points) const {
    for (const auto& [at, cell] : fixed_) points.data()[at] = cell;
    return points;
  }

  Index size() const { return x.rows(); }
  Index classes() const { return model_.labels().size(); }

  /// Against each sample's most threatening wrong class, or with `place` 1 the next one, and so on.
  Slopes slopes(const Matrix<T>& points, Index place = 0) const {
    List<double> margin(size());
    const Matrix<T> whole = fixed_.empty() ? Matrix<T>() : completed(points);
    Matrix<T> gradient = model_.cost_gradient({fixed_.empty() ? points : whole, facts_},
                                              [&](Index i, const T* costs, T* weights) {
                                                const Index right = find_class(model_.labels(), labels_[i]);
                                                Buffer<T> buffer(1, classes());
                                                T* const others = buffer.data();
                                                std::copy_n(costs, classes(), others);
                                                Index wrong = right;
                                                for (Index k = 0; k <= place; ++k) {
                                                  others[wrong] = std::numeric_limits<T>::max();
                                                  wrong = kernel::argmin(others, classes());
                                                }
                                                weights[wrong] = 1;
                                                weights[right] = -1;
                                                margin[i] = costs[wrong] - costs[right];
                                              });
    for (Index i = 0; box_ && i < points.size(); ++i) {  // descent cannot go through a wall
      T& g = gradient.data()[i];
      g = points.data()[i] == static_cast<T>(g > 0 ? box_->low : box_->high) ? 0 : g;
    }
    return {std::move(gradient), std::move(margin)};
  }

  /// Turns a gradient into the steepest descent of size 1, and returns how fast the margin falls along that.
  double to_descent(T* gradient) const {
    require(norm_ != Norm::count, "an attack by gradients needs the Euclidean or the maximum norm");
    Eigen::Map<RowVector<T>> g(gradient, x.cols());
    const T rate = norm_ == Norm::maximum ? g.cwiseAbs().sum() : g.stableNorm();
    if (norm_ == Norm::maximum) g = -g.cwiseSign();
    if (norm_ == Norm::euclidean && rate > 0) g /= -rate;
    return rate;
  }

  void clip(Matrix<T>& points) const {
    if (box_) points = points.cwiseMax(static_cast<T>(box_->low)).cwiseMin(static_cast<T>(box_->high));
  }

  /// Clips the points, keeps those that improve on the best, and tells which ones the model gets wrong.
  List<char> offer(Matrix<T>& points) {
    clip(points);
    for (const auto& cell : fixed_) points.data()[cell.first] = x.data()[cell.first];
    const Matrix<T> whole = fixed_.empty() ? Matrix<T>() : completed(points);
    const List<int> predicted = model_.predict({fixed_.empty() ? points : whole, facts_});
    List<char> fooled(size(), 0);
    for (Index i = 0; i < size(); ++i) {
      if (predicted[i] == labels_[i]) continue;
      fooled[i] = 1;
      const RowVector<double> change =
          points.row(i).template cast<double>() - x.row(i).template cast<double>();
      const double length = norm_ == Norm::count
                                ? static_cast<double>((change.array() != 0).count())
                                : (norm_ == Norm::maximum ? change.cwiseAbs().maxCoeff() : change.norm());
      if (length >= distance[i]) continue;
      distance[i] = length;
      best.row(i) = points.row(i);
    }
    return fooled;
  }

  /// Searches each sample's smallest size at which attempt(sizes) fools the model: doubles, then bisects.
  void search_sizes(List<double> sizes, int rounds,
                    FunctionRef<List<char>(const List<double>&)> attempt) const {
    List<double> low(size(), 0.0), high(size(), infinity);
    for (int round = 0; round < rounds; ++round) {
      const List<char> fooled = attempt(sizes);
      for (Index i = 0; i < size(); ++i) {
        (fooled[i] != 0 ? high : low)[i] = sizes[i];
        sizes[i] = is_finite(high[i]) ? (low[i] + high[i]) / 2 : 2 * sizes[i];
      }
    }
  }

  /// Offers x + size * direction at the sizes that search_sizes tries.
  void search_along(const Matrix<T>& directions, List<double> first_sizes, int rounds) {
    search_sizes(std::move(first_sizes), rounds, [&](const List<double>& sizes) {
      Matrix<T> points = x;
      for (Index i = 0; i < size(); ++i) points.row(i) += static_cast<T>(sizes[i]) * directions.row(i);
      return offer(points);
    });
  }

  /// Pulls each best example back towards its sample as far as it stays wrong.
  void tighten() { search_along(best - x, List<double>(size(), 1.0), 14); }

  /// The first-order distance to the boundary, as a scale to start from; `slopes` is left holding descents.
  List<double> first_guess(Slopes& slopes) const {
    List<double> sizes(size());
    const double smallest = 1e-4 * model_.input().scale().minCoeff(),
                 largest = 1e3 * model_.input().scale().maxCoeff();
    for (Index i = 0; i < size(); ++i) {
      sizes[i] = std::clamp(slopes.margin[i] / std::max(to_descent(&slopes.gradient(i, 0)), 1e-300), smallest,
                            largest);
    }
    return sizes;
  }

  Matrix<T> x, best;
  List<double> distance;

 private:
  const Model<T>& model_;
  List<int> labels_;
  Norm norm_;
  std::optional<Box> box_;
  const DataFacts* facts_;
  List<std::pair<Index, T>> fixed_;
};

/// Runs attack(search, random) on the samples that the model gets right, a block per task.
template <class T>
AttackResult<T> run_attack(const Model<T>& model, const Samples<T>& x, const Labels& y, Norm norm,
                           const AttackOptions& options,
                           std::type_identity_t<FunctionRef<void(AttackSearch<T>&, Random)>> attack) {
  require_labelled(x, y.size());
  const List<int> truth = model.own_labels(y);
  require(!x.ragged(), "attacks take a matrix, not sequences");
  const List<int> predicted = model.predict(x);
  require_inside(x, options.box);
  List<Index> rows = indices(x.size());
  std::erase_if(rows, [&](Index i) { return predicted[i] != truth[i]; });
  List<double> distance(x.size(), 0.0);
  Matrix<T> examples = to_matrix(x);
  parallel_for(rows.size(), 48, [&](Index begin, Index end) {
    const List<Index> block = std::vector<Index>(rows.begin() + begin, rows.begin() + end);
    List<int> labels;
    for (const Index row : block) labels.push_back(predicted[row]);
    AttackSearch<T> search(model, x.select(block), labels, norm, options.box);
    attack(search, Random(options.seed).fork(begin));
    const Matrix<T> best = search.completed(search.best);
    for (Index i = 0; i < block.size(); ++i) {
      distance[block[i]] = search.distance[i];
      examples.row(block[i]) = best.row(i);
    }
  });
  return {std::move(distance), std::move(examples)};
}

}  // namespace detail
}  // namespace lvq
