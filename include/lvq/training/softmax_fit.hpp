#pragma once

#include "lvq/core/finite.hpp"
#include "lvq/kernel/rows.hpp"
#include "lvq/linalg/cholesky.hpp"

namespace lvq::detail {

struct HeldOut {
  Matrix<double> distances;  ///< a row per sample, a column per class
  List<Index> classes;
  List<double> weights;  ///< of mean about 1

  /// How many samples are worth keeping with that many classes.
  static Index most_rows(Index classes) { return std::clamp<Index>(200'000 / classes, 300, 10'000); }
};

/// Logistic regression of the class on one number g per class: p = softmax(b - t g), by Newton's method. As
/// in Platt's scaling, each label is doubted by 1 / (samples + 2), so that a set without errors gives no
/// certainty.
class SoftmaxFit {
 public:
  /// With `intercepts`, b has a normal prior of variance 1 around the logarithms of the classes' shares.
  SoftmaxFit(const HeldOut& held, bool intercepts) : held_(held), classes_(held.distances.cols()) {
    free_ = intercepts && classes_ <= 100 ? classes_ : 0;  // for more, the prior will do
    prior_ = List<double>(classes_, intercepts ? 0.5 : 1.0);
    for (Index i = 0; intercepts && i < held.classes.size(); ++i) prior_[held.classes[i]] += held.weights[i];
    for (double& count : prior_) count = std::log(count);
    values_ = prior_;
    values_.resize(free_);
    values_.push_back(1);
  }

  double intercept(Index c) const { return free_ > 0 ? values_[c] : prior_[c]; }
  double sharpness(Index c = 0) const { return values_[place_of_sharpness(c)]; }
  /// From now on each class has its own t, and b next to no prior.
  void free_sharpnesses() {
    values_.insert(values_.end(), static_cast<std::size_t>(classes_ - 1), sharpness());
    precision_ = 1e-3;
  }

  /// Returns the least loss, summed over the samples. The values of the last call are its start.
  [[gnu::cold]] double fit(const Matrix<double>& g) {
    const Index n = values_.size();
    Matrix<double> hessian(n, n), step(n, 1);
    double loss = evaluate(g, step.data(), hessian);
    for (int iteration = 0; iteration < 40; ++iteration) {
      const List<double> before = values_, slope = std::vector(step.data(), step.data() + n);
      if (!factor_cholesky(hessian)) break;
      solve_cholesky(hessian, step);
      const List<double> move = std::vector(step.data(), step.data() + n);
      if (kernel::dot(slope.data(), move.data(), n) < 1e-4 * loss + 1e-3) break;
      double lower = infinity;
      for (double length = 1; length > 1e-3 && !(lower < loss); length /= 3) {
        for (Index j = 0; j < n; ++j) {
          values_[j] = before[j] - length * move[j];
          if (j >= free_) values_[j] = std::clamp(values_[j], std::max(before[j] / 8, 0.02), 1e5);
        }
        lower = evaluate(g, step.data(), hessian);
      }
      if (!(lower < loss)) values_ = before;
      if (!(lower < loss)) break;
      loss = lower;
    }
    return loss;
  }

 private:
  Index place_of_sharpness(Index c) const { return std::min(free_ + c, values_.size() - 1); }

  /// Class c's exponent has the gradient f_c: 1 by its b, and -g_c by its t. With m = sum p_c f_c, a sample's
  /// loss has the gradient m - f_own and the Hessian sum p_c f_c f_c' - m m', of which this fills the lower
  /// triangle.
  double evaluate(const Matrix<double>& g, double* slope, Matrix<double>& hessian) const {
    const double doubt = 1 / static_cast<double>(g.rows() + 2);
    double loss = 0;
    std::fill_n(hessian.data(), hessian.size(), 0.0);
    for (Index j = 0; j < values_.size(); ++j) {
      const double off = j < free_ ? values_[j] - prior_[j] : 0;
      slope[j] = precision_ * off;
      loss += precision_ * off * off / 2;
      hessian(j, j) = j < free_ ? precision_ : 1e-9;
    }
    List<double> p(classes_), m(values_.size(), 0.0);
    List<Index> touched;
    for (Index i = 0; i < g.rows(); ++i) {
      const double* const row = &g(i, 0);
      const Index own = held_.classes[i];
      Index rival = own == 0 ? 1 : 0;
      double highest = -infinity, sum = 0;
      for (Index c = 0; c < classes_; ++c) {
        highest = std::max(highest, p[c] = intercept(c) - sharpness(c) * row[c]);
        if (c != own && row[c] < row[rival]) rival = c;
      }
      const double w = held_.weights[i], aimed = (1 - doubt) * p[own] + doubt * p[rival];
      for (double& chance : p) sum += chance = chance < highest - 14 ? 0 : std::exp(chance - highest);
      loss += w * (highest + std::log(sum) - aimed);
      for (const auto& [c, share] : {std::pair(own, 1 - doubt), std::pair(rival, doubt)}) {
        if (free_ > 0) slope[c] -= w * share;
        slope[place_of_sharpness(c)] += w * share * row[c];
      }
      for (Index c = 0; c < classes_; ++c) {
        if (p[c] == 0) continue;
        const double chance = p[c] / sum;
        const Index t = place_of_sharpness(c);
        m[t] -= chance * row[c];
        hessian(t, t) += w * chance * row[c] * row[c];
        if (free_ == 0) continue;
        m[c] = chance;
        hessian(c, c) += w * chance;
        hessian(t, c) -= w * chance * row[c];
      }
      touched.clear();
      for (Index j = 0; j < m.size(); ++j) {
        if (m[j] == 0) continue;
        touched.push_back(j);
        slope[j] += w * m[j];
        for (const Index k : touched) hessian(j, k) -= w * m[j] * m[k];
      }
      for (const Index j : touched) m[j] = 0;
    }
    return loss;
  }

  const HeldOut& held_;
  Index classes_, free_ = 0;
  List<double> prior_, values_;  // the free b, and then t
  double precision_ = 1;
};

}  // namespace lvq::detail
