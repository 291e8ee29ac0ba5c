#pragma once

// What each column does to a model's decisions. Let q be a row's class probabilities times the stakes, which
// peak at the predicted class, and q' the same after the row has taken one column's cell from another row.
// The column's effect is the mean of KL(q | q'): the rise in log loss that the model itself expects from
// shuffling that column. It needs no labels.
//
// That takes a prediction for each column and row. Where there are too many, each column does little, and the
// first order serves: the square of the gradient of cost(runner-up) - cost(winner), times that of the change.

#include "lvq/core/random.hpp"
#include "lvq/input/mapper.hpp"
#include "lvq/training/fitted.hpp"

namespace lvq {

template <class T>
class Model;

namespace detail {

/// The class with the least cost, other than the given one.
template <class T>
Index least_other(const T* costs, Index classes, Index own) {
  Index best = own == 0 ? 1 : 0;
  for (Index c = 0; c < classes; ++c) best = c != own && costs[c] < costs[best] ? c : best;
  return best;
}

template <class T>
class EffectMeter {
 public:
  /// More rows than this add little, or take too much memory.
  static Index most_rows(const Model<T>& model) {
    return std::clamp<Index>((1 << 23) / std::max(model.input().features(), 8 * model.labels().size()), 64,
                             4096);
  }

  /// With about that many `predictions` at most.
  static ColumnEffects of_rows(const Model<T>& model, const Samples<T>& x, Index predictions) {
    const List<Index> rows =
        spread_rows(x.size(), std::min(most_rows(model), std::max<Index>(predictions / 4, 64)));
    return of_features(model, Mapper<T>(model.input(), x.select(rows)).all(), predictions);
  }

  static ColumnEffects of_features(const Model<T>& model, const Matrix<T>& z, Index predictions) {
    EffectMeter self(model, z);
    // The probabilities of many classes cost more than their distances.
    const Index each = model.input().columns() * std::max<Index>(self.classes_ / 4, 1);
    const Index pairs = std::min(predictions / each, 32 * z.rows());
    pairs >= std::min(least_pairs, 8 * z.rows()) ? self.by_exchange(pairs) : self.by_gradient();
    return self.result();
  }

 private:
  static constexpr Index least_pairs = 256;

  EffectMeter(const Model<T>& model, const Matrix<T>& z)
      : model_(model),
        z_(z),
        classes_(model.labels().size()),
        shares_(model.input().columns(), 0.0),
        signed_(classes_ * z.cols(), 0.0),
        unsigned_(classes_ * shares_.size(), 0.0) {}

  /// The q of each row. A model without probabilities gets those of a usual sharpness.
  View<double> soften(ConstView<T> rows, Buffer<double>& buffer) const {
    const View<double> q = buffer.shape(rows.rows, classes_);
    const Decision usual = {.sharpness = 8, .relative = true}, &own = model_.decision();
    const Decision::Rule rule = own.sharpness ? Decision::Rule{} : own.rule(classes_);
    model_.visit_distances(Samples<T>::of_features(rows), [&](Index i, const T* distances, Index /*c*/) {
      double* const row = q.row(i);
      for (Index c = 0; c < classes_; ++c) row[c] = rule.cost(c, distances[c]);
      (own.sharpness ? own : usual).to_probabilities(row, classes_);
      if (!own.sharpness || own.stakes.empty()) return;
      for (Index c = 0; c < classes_; ++c) row[c] *= own.stakes.data()[c];
      const double sum = std::accumulate(row, row + classes_, 0.0);
      for (Index c = 0; c < classes_; ++c) row[c] /= sum;
    });
    return q;
  }

  void by_exchange(Index pairs) {
    Buffer<double> original;
    const View<double> before = soften(z_, original);
    List<Index> order = indices(z_.rows()), takers, givers;
    for (Random random(0); takers.size() < pairs;) {
      random.shuffle(order);
      for (Index i = 0; i < order.size() && takers.size() < pairs; ++i) {
        takers.push_back(order[i]);
        givers.push_back(order[(i + 1) % order.size()]);
      }
    }
    parallel_for(shares_.size(), 1, [&](Index j, Index /*end*/) {
      constexpr Index block = 192;
      const Index first = model_.input().code(j).first, count = model_.input().code(j).features();
      Buffer<T> rows(block, z_.cols());
      Buffer<double> buffer;
      for (Index p = 0; p < pairs;) {
        Index taker[block], size = 0;
        for (; p < pairs && size < block; ++p) {
          const T *const own = &z_(takers[p], 0), *const other = &z_(givers[p], first);
          if (std::equal(other, other + count, own + first)) continue;
          std::copy_n(own, z_.cols(), rows.view().row(size));
          std::copy_n(other, count, rows.view().row(size) + first);
          taker[size++] = takers[p];
        }
        const View<double> after = soften(rows.view().middle_rows(0, size), buffer);
        for (Index i = 0; i < size; ++i)
          add_exchange(j, &z_(taker[i], 0), rows.view().row(i), before.row(taker[i]), after.row(i));
      }
    });
  }

  void add_exchange(Index j, const T* from, const T* to, const double* before, const double* after) {
    const ColumnCode& code = model_.input().code(j);
    double divergence = 0;
    for (Index c = 0; c < classes_; ++c) {
      const double gain = after[c] - before[c];
      if (std::abs(gain) < 1e-12) continue;
      divergence += gain - before[c] * std::log(std::max(after[c], 1e-30) / std::max(before[c], 1e-30));
      unsigned_[j * classes_ + c] += std::abs(gain);
      for (Index f = code.first; f < code.first + code.features(); ++f)
        signed_[c * z_.cols() + f] += to[f] > from[f] ? gain : (to[f] < from[f] ? -gain : 0);
    }
    shares_[j] += std::max(divergence, 0.0);
  }

  void by_gradient() {
    const Index n = z_.rows(), features = z_.cols();
    Buffer<double> buffer;
    const View<double> q = soften(z_, buffer);
    List<Index> winners(n), rivals(n);
    const Matrix<T> slopes =
        model_.cost_gradient(Samples<T>::of_features(z_), [&](Index i, const T* costs, T* weights) {
          winners[i] = kernel::argmin(costs, classes_);
          rivals[i] = least_other(costs, classes_, winners[i]);
          const double own = q(i, winners[i]), other = q(i, rivals[i]),
                       lead = costs[rivals[i]] - costs[winners[i]];
          if (!(lead > 0 && own > other)) return;
          // The log odds grow about in proportion to the lead.
          weights[rivals[i]] = static_cast<T>(std::pow(own * other, 0.25) * std::log(own / other) / lead);
          weights[winners[i]] = -weights[rivals[i]];
        });
    List<double> means(features, 0.0), variances = means;
    for (Index i = 0; i < n; ++i) {
      for (Index f = 0; f < features; ++f) means[f] += z_(i, f) / static_cast<double>(n);
    }
    for (Index i = 0; i < n; ++i) {
      for (Index f = 0; f < features; ++f)
        variances[f] += std::pow(z_(i, f) - means[f], 2) / static_cast<double>(n);
    }
    for (Index i = 0; i < n; ++i) {
      for (Index f = 0; f < features; ++f) {
        const Index j = model_.input().column_of(f);
        const double slope = slopes(i, f), gain = slope * std::sqrt(variances[f]);
        shares_[j] += slope * slope * (std::pow(z_(i, f) - means[f], 2) + variances[f]);
        signed_[winners[i] * features + f] += gain;
        signed_[rivals[i] * features + f] -= gain;
        unsigned_[j * classes_ + winners[i]] += std::abs(gain);
        unsigned_[j * classes_ + rivals[i]] += std::abs(gain);
      }
    }
  }

  /// A direction is the net gain of a class over all its gains and losses. It fades where the column does
  /// little to the class beside the one that does most.
  ColumnEffects result() {
    const double total = std::accumulate(shares_.begin(), shares_.end(), 0.0);
    for (double& share : shares_) share = total > 0 && is_finite(total) ? with_digits(share / total, 4) : 0;
    for (Index c = 0; c < classes_; ++c) {
      double most = 0;
      for (Index j = 0; j < shares_.size(); ++j) most = std::max(most, unsigned_[j * classes_ + c]);
      for (Index f = 0; f < z_.cols(); ++f) {
        const double all = std::max(unsigned_[model_.input().column_of(f) * classes_ + c], 0.15 * most);
        double& direction = signed_[c * z_.cols() + f];
        direction = all > 0 && is_finite(all) ? std::round(100 * direction / all) / 100 + 0.0 : 0;
      }
    }
    return {std::move(shares_), std::move(signed_)};
  }

  const Model<T>& model_;
  const Matrix<T>& z_;
  Index classes_;
  List<double> shares_;
  List<double> signed_, unsigned_;  // the gains in q: by class and feature, and by column and class
};

}  // namespace detail
}  // namespace lvq
