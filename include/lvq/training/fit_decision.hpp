#pragma once

// Fits a Decision to the class distances of samples that the model was not trained on, by least log loss. As
// in Platt's scaling, each label is doubted by 1 / (samples + 2), so that a set without errors gives no
// certainty.

#include "lvq/core/parallel.hpp"
#include "lvq/linalg/cholesky.hpp"
#include "lvq/training/decision.hpp"

namespace lvq::detail {

struct HeldOut {
  Matrix<double> distances;  ///< a row per sample, a column per class
  List<Index> classes;
  List<double> weights;  ///< of mean about 1

  /// How many samples are worth keeping with that many classes.
  static Index most_rows(Index classes) { return std::clamp<Index>(200'000 / classes, 300, 10'000); }
};

/// Logistic regression of the class on one number g per class: p = softmax(b - t g), by Newton's method.
class SoftmaxFit {
 public:
  /// With `intercepts`, b has a normal prior of variance 1 around the logarithms of the classes' shares.
  SoftmaxFit(const HeldOut& held, bool intercepts) : held_(held), classes_(held.distances.cols()) {
    free_ = intercepts ? classes_ : 0;
    prior_ = List<double>(classes_, intercepts ? 0.5 : 1.0);
    for (Index i = 0; intercepts && i < held.classes.size(); ++i) prior_[held.classes[i]] += held.weights[i];
    for (double& count : prior_) count = std::log(count);
    values = prior_;
    values.push_back(1);
    if (classes_ > 100) free_ = 0;  // the prior will do
  }

  /// Returns the least loss, summed over the samples. The values of the last call are its start.
  [[gnu::cold]] double fit(const Matrix<double>& g) {
    Matrix<double> hessian(free_ + 1, free_ + 1), step(free_ + 1, 1);
    double loss = evaluate(g, step.data(), hessian);
    for (int iteration = 0; iteration < 40; ++iteration) {
      const List<double> before = values, slope = std::vector(step.data(), step.data() + step.size());
      if (!factor_cholesky(hessian)) break;
      solve_cholesky(hessian, step);
      const List<double> move = std::vector(step.data(), step.data() + step.size());
      if (kernel::dot(slope.data(), move.data(), move.size()) < 1e-4 * loss + 1e-3) break;
      double lower = infinity;
      for (double length = 1; length > 1e-3 && !(lower < loss); length /= 3) {
        for (Index c = 0; c < free_; ++c) values[c] = before[c] - length * move[c];
        values.back() =
            std::clamp(before.back() - length * move.back(), std::max(before.back() / 8, 0.02), 1e5);
        lower = evaluate(g, step.data(), hessian);
      }
      if (!(lower < loss)) values = before;
      if (!(lower < loss)) break;
      loss = lower;
    }
    return loss;
  }

  List<double> values;  ///< b, and then t

 private:
  double evaluate(const Matrix<double>& g, double* slope, Matrix<double>& hessian) const {
    const double t = values.back(), doubt = 1 / static_cast<double>(g.rows() + 2);
    double loss = 0;
    std::fill_n(hessian.data(), hessian.size(), 0.0);
    for (Index c = 0; c < free_; ++c) {
      slope[c] = values[c] - prior_[c];
      loss += slope[c] * slope[c] / 2;
      hessian(c, c) = 1;
    }
    slope[free_] = 0;
    hessian(free_, free_) = 1e-12;
    List<double> p(classes_);
    List<Index> likely;
    for (Index i = 0; i < g.rows(); ++i) {
      const double* const row = &g(i, 0);
      const Index own = held_.classes[i];
      Index rival = own == 0 ? 1 : 0;
      double highest = -infinity, sum = 0, mean = 0;
      for (Index c = 0; c < classes_; ++c) {
        highest = std::max(highest, p[c] = values[c] - t * row[c]);
        if (c != own && row[c] < row[rival]) rival = c;
      }
      const double w = held_.weights[i], aimed = (1 - doubt) * p[own] + doubt * p[rival];
      likely.clear();
      for (Index c = 0; c < classes_; ++c) {
        if (p[c] < highest - 14) continue;
        likely.push_back(c);
        sum += p[c] = std::exp(p[c] - highest);
      }
      loss += w * (highest + std::log(sum) - aimed);
      for (const Index c : likely) mean += (p[c] /= sum) * row[c];
      slope[free_] += w * ((1 - doubt) * row[own] + doubt * row[rival] - mean);
      for (const Index c : likely) hessian(free_, free_) += w * p[c] * (row[c] - mean) * (row[c] - mean);
      if (free_ == 0) continue;
      slope[own] -= w * (1 - doubt);
      slope[rival] -= w * doubt;
      for (const Index c : likely) {  // the lower triangle
        slope[c] += w * p[c];
        hessian(c, c) += w * p[c];
        hessian(free_, c) -= w * p[c] * (row[c] - mean);
        for (Index k = 0; k < likely.size() && likely[k] <= c; ++k)
          hessian(c, likely[k]) -= w * p[c] * p[likely[k]];
      }
    }
    return loss;
  }

  const HeldOut& held_;
  Index classes_, free_ = 0;
  List<double> prior_;
};

enum class Calibration {
  relative,   ///< the sharpness of the relative link
  same_rule,  ///< Student's kernel, with the weights of a given decision
  weighted,   ///< Student's kernel, with a weight for each class
};

/// Keeps the stakes of `base`.
[[gnu::cold]] inline Decision fit_decision(const HeldOut& held, Calibration kind, Decision base = {}) {
  const Matrix<double>& d = held.distances;
  const Index classes = d.cols();
  if (kind != Calibration::same_rule) base.weights.clear();
  base.relative = kind == Calibration::relative;
  List<double> pairs(d.rows());  // the sum of each sample's two least distances
  for (Index i = 0; i < d.rows(); ++i) {
    const auto [first, second] = two_least(&d(i, 0), classes);
    pairs[i] = std::max(first + second, 1e-30);
  }
  const double usual = std::accumulate(pairs.begin(), pairs.end(), 0.0) / static_cast<double>(2 * d.rows());
  List<double> shifts = {100 * usual, 3 * usual, 0.6 * usual, 0.15 * usual, 0.03 * usual, 0.003 * usual};
  if (base.relative || !base.weights.empty()) shifts = {base.relative ? 0 : base.shift};
  const List<double> given = base.weights;

  SoftmaxFit softmax(held, kind == Calibration::weighted);
  Matrix<double> g(d.rows(), classes);
  double least = infinity;
  for (const double shift : shifts) {
    const double stretch = base.relative ? 1 : 1 + shift / usual;  // keeps t alike from shift to shift
    parallel_each(d.rows(), 16 * classes, [&](Index i) {
      for (Index c = 0; c < classes; ++c) {
        const double cost = (given.empty() ? 1 : given[c]) * (d(i, c) + shift) / (usual + shift);
        g(i, c) = base.relative ? d(i, c) / pairs[i] : stretch * std::log(cost + 1e-300);
      }
    });
    const double loss = softmax.fit(g);
    if (loss > least + 2) break;
    if (loss >= least) continue;
    least = loss;
    base.shift = shift;
    base.sharpness = softmax.values.back() * stretch;
    if (kind != Calibration::weighted) continue;
    base.weights.clear();
    const double highest = *std::max_element(softmax.values.begin(), softmax.values.end() - 1);
    for (Index c = 0; c < classes; ++c)
      base.weights.push_back(std::exp(std::min((highest - softmax.values[c]) / *base.sharpness, 600.0)));
  }
  return base;
}

/// How a decision does on held-out samples.
struct HeldOutScore {
  double accuracy = 0, log_loss = 0;
  List<double> losses;       ///< of each sample, weighted
  List<double> hits;         ///< likewise
  List<double> own_chances;  ///< each sample's probability of its own class
};

[[gnu::cold]] inline HeldOutScore score(const HeldOut& held, const Decision& decision) {
  const Index classes = held.distances.cols(), n = held.distances.rows();
  const Decision::Rule rule = decision.rule(classes);
  HeldOutScore found = {0, 0, List<double>(n), List<double>(n), List<double>(n)};
  parallel_each(n, 32 * classes, [&](Index i) {
    List<double> row = std::vector(&held.distances(i, 0), &held.distances(i, 0) + classes);
    const Index winner = rule.winner(row.data(), classes);
    decision.to_probabilities(row.data(), classes);
    found.own_chances[i] = row[held.classes[i]];
    found.losses[i] = -held.weights[i] * std::log(std::max(found.own_chances[i], 1e-15));
    found.hits[i] = winner == held.classes[i] ? held.weights[i] : 0;
  });
  const double total = std::accumulate(held.weights.begin(), held.weights.end(), 0.0);
  found.accuracy = std::accumulate(found.hits.begin(), found.hits.end(), 0.0) / total;
  found.log_loss = std::accumulate(found.losses.begin(), found.losses.end(), 0.0) / total;
  return found;
}

}  // namespace lvq::detail
