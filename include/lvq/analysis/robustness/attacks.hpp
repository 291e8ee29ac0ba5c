#pragma once

// Attacks for auditing one's own vector model or CBC. Each looks for every sample's smallest change that the
// model gets wrong, so it bounds the radius from above, as a certificate does from below.

#include "lvq/analysis/robustness/blind_attacks.hpp"

namespace lvq {

/// The fast gradient sign method: one direction, in the maximum norm.
template <class T>
AttackResult<T> fgsm(const Model<T>& model, const std::type_identity_t<Samples<T>>& x, const Labels& y,
                     const AttackOptions& options = {}) {
  return detail::run_attack(model, x, y, Norm::maximum, options,
                            [](detail::AttackSearch<T>& search, Random /*random*/) {
                              auto slopes = search.slopes(search.x);
                              const List<double> sizes = search.first_guess(slopes);
                              search.search_along(slopes.gradient, sizes, 14);
                            });
}

/// Projected gradient descent on the margin within a ball, whose radius is searched for each sample.
template <class T>
AttackResult<T> pgd(const Model<T>& model, const std::type_identity_t<Samples<T>>& x, const Labels& y,
                    Norm norm, const AttackOptions& options = {}) {
  constexpr int rounds = 8, steps = 16;
  return detail::run_attack(
      model, x, y, norm, options, [&](detail::AttackSearch<T>& search, Random /*random*/) {
        auto start = search.slopes(search.x);
        search.search_sizes(search.first_guess(start), rounds, [&](const List<double>& radii) {
          Matrix<T> points = search.x;
          for (int step = 0; step < steps; ++step) {
            Matrix<T> change = search.slopes(points).gradient;
            for (Index i = 0; i < search.size(); ++i) {
              const auto radius = static_cast<T>(radii[i]);
              search.to_descent(&change(i, 0));
              change.row(i) = change.row(i) * (radius * static_cast<T>(steps - step) / (2 * steps)) +
                              points.row(i) - search.x.row(i);
              if (norm == Norm::maximum) change.row(i) = change.row(i).cwiseMax(-radius).cwiseMin(radius);
              if (norm == Norm::euclidean) change.row(i) *= radius / std::max(change.row(i).norm(), radius);
            }
            points = search.x + change;
            search.clip(points);
          }
          return search.offer(points);
        });
        search.tighten();
      });
}

/// DeepFool: keeps stepping just across the nearest linearised boundary to the three closest classes.
template <class T>
AttackResult<T> deepfool(const Model<T>& model, const std::type_identity_t<Samples<T>>& x, const Labels& y,
                         Norm norm, const AttackOptions& options = {}) {
  constexpr int steps = 50;
  constexpr double overshoot = 1.02;
  return detail::run_attack(
      model, x, y, norm, options, [](detail::AttackSearch<T>& search, Random /*random*/) {
        Matrix<T> points = search.x;
        List<char> fooled(search.size(), 0);
        for (int step = 0; step < steps && std::count(fooled.begin(), fooled.end(), 0) > 0; ++step) {
          Matrix<T> moves = Matrix<T>::Zero(points.rows(), points.cols());
          List<double> shortest(search.size(), infinity);
          for (Index place = 0; place < std::min<Index>(3, search.classes() - 1); ++place) {
            auto slopes = search.slopes(points, place);
            const List<double> sizes = search.first_guess(slopes);
            for (Index i = 0; i < search.size(); ++i) {
              if (fooled[i] != 0 || sizes[i] >= shortest[i]) continue;
              shortest[i] = sizes[i];
              moves.row(i) = static_cast<T>(overshoot * sizes[i]) * slopes.gradient.row(i);
            }
          }
          points += moves;
          fooled = search.offer(points);
        }
        search.tighten();
      });
}

/// Carlini and Wagner's Euclidean attack: Adam on |e|^2 + c max(margin, 0), with c searched for each sample.
/// The box is kept by projection.
template <class T>
AttackResult<T> carlini_wagner(const Model<T>& model, const std::type_identity_t<Samples<T>>& x,
                               const Labels& y, const AttackOptions& options = {}) {
  constexpr int rounds = 4, steps = 100;
  return detail::run_attack(
      model, x, y, Norm::euclidean, options, [](detail::AttackSearch<T>& search, Random /*random*/) {
        auto start = search.slopes(search.x);
        const List<double> lengths = search.first_guess(start);
        const Index n = search.x.cols();
        // In units of the first guess and the first margin, c = 2 just reaches a plane.
        search.search_sizes(List<double>(search.size(), 4.0), rounds, [&](const List<double>& c) {
          Matrix<T> points = search.x, mean = Matrix<T>::Zero(points.rows(), n), variance = mean;
          List<char> fooled(search.size(), 0);
          for (int step = 1; step <= steps; ++step) {
            auto slopes = search.slopes(points);
            const double rate = 0.15 * CosineDecay{}((step - 1.0) / steps) *
                                std::sqrt((1 - std::pow(0.999, step)) / static_cast<double>(n)) /
                                (1 - std::pow(0.9, step));
            for (Index i = 0; i < search.size(); ++i) {
              T* const g = &slopes.gradient(i, 0);
              kernel::scale(
                  g,
                  static_cast<T>(slopes.margin[i] > 0 ? c[i] * lengths[i] / std::max(start.margin[i], 1e-30)
                                                      : 0),
                  g, n);
              kernel::add_difference(g, static_cast<T>(2 / lengths[i]), &points(i, 0), &search.x(i, 0), n);
              const kernel::AdamStep<T> constants = {static_cast<T>(rate * lengths[i]), static_cast<T>(0.9),
                                                     static_cast<T>(0.999), static_cast<T>(1e-8)};
              kernel::dispatch(
                  [&](auto cpu) { adam(cpu, constants, &points(i, 0), g, &mean(i, 0), &variance(i, 0), n); });
            }
            const List<char> now = search.offer(points);
            for (Index i = 0; i < search.size(); ++i) fooled[i] = std::max(fooled[i], now[i]);
          }
          return fooled;
        });
        search.tighten();
      });
}

}  // namespace lvq
