#pragma once

// Fits a Decision to the class distances of samples that the model was not trained on, by least log loss.

#include "lvq/core/parallel.hpp"
#include "lvq/training/decision.hpp"
#include "lvq/training/softmax_fit.hpp"

namespace lvq::detail {

enum class Calibration {
  relative,   ///< the sharpness of the relative link
  same_rule,  ///< Student's kernel, with the weights of a given decision
  weighted,   ///< Student's kernel, with a weight for each class
  free,       ///< and with a width for each, where that pays
};

/// Gives each class a Gaussian of its own width, p_c ~ exp(b_c - t_c d_c), if that beats `loss` by far more
/// than its further parameters would by chance. It is Student's kernel with a_c = t / t_c, for a large t.
[[gnu::cold]] inline void try_own_widths(const HeldOut& held, double usual, double loss, Decision& decision) {
  const Index classes = held.distances.cols();
  if (classes > 12 || loss < 20 * static_cast<double>(classes)) return;
  Matrix<double> g = held.distances;
  kernel::scale(g.data(), 1 / usual, g.data(), g.size());
  SoftmaxFit softmax(held, true);
  softmax.fit(g);
  softmax.free_sharpnesses();
  if (softmax.fit(g) > 0.97 * loss - 3 * static_cast<double>(classes)) return;
  double steepest = 0, flattest = infinity;
  for (Index c = 0; c < classes; ++c) {
    steepest = std::max(steepest, softmax.sharpness(c));
    flattest = std::min(flattest, softmax.sharpness(c));
  }
  if (steepest > 30 * flattest) return;  // some class hardly depends on its distance
  const double t = 300 * steepest;
  decision.sharpness = t;
  decision.shift = t * usual / steepest;
  decision.further_shifts.resize(static_cast<std::size_t>(classes));
  for (Index c = 0; c < classes; ++c) {
    decision.further_shifts.data()[c] = std::max(t * usual / softmax.sharpness(c) - decision.shift, 0.0);
    decision.weights.data()[c] = std::exp(-softmax.intercept(c) / t) * softmax.sharpness(c) / flattest;
  }
}

/// Keeps the stakes of `base`.
[[gnu::cold]] inline Decision fit_decision(const HeldOut& held, Calibration kind, Decision base = {}) {
  const Matrix<double>& d = held.distances;
  const Index classes = d.cols();
  if (kind != Calibration::same_rule) base.weights = base.further_shifts = {};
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

  const bool weighs = kind == Calibration::weighted || kind == Calibration::free;
  SoftmaxFit softmax(held, weighs);
  Matrix<double> g(d.rows(), classes);
  double least = infinity;
  for (const double shift : shifts) {
    const double stretch = base.relative ? 1 : 1 + shift / usual;  // keeps t alike from shift to shift
    parallel_each(d.rows(), 16 * classes, [&](Index i) {
      for (Index c = 0; c < classes; ++c) {
        const double cost = (given.empty() ? 1 : given[c]) *
                            (d(i, c) + shift + base.shift_of(c) - base.shift) / (usual + shift);
        g(i, c) = base.relative ? d(i, c) / pairs[i] : stretch * std::log(cost + 1e-300);
      }
    });
    const double loss = softmax.fit(g);
    if (loss > least + 2) break;
    if (loss >= least) continue;
    least = loss;
    base.shift = shift;
    base.sharpness = softmax.sharpness() * stretch;
    if (!weighs) continue;
    base.weights.clear();
    double highest = -infinity;
    for (Index c = 0; c < classes; ++c) highest = std::max(highest, softmax.intercept(c));
    for (Index c = 0; c < classes; ++c)
      base.weights.push_back(std::exp(std::min((highest - softmax.intercept(c)) / *base.sharpness, 600.0)));
  }
  if (kind == Calibration::free) try_own_widths(held, usual, least, base);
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
