#pragma once

// The attacks that see only the predicted label, and so cannot be misled by a gradient. Each starts from
// noise that the model gets wrong. They throw OptionError without a box.

#include "lvq/analysis/robustness/attack_search.hpp"

namespace lvq {
namespace detail {

inline Box box_for(const AttackOptions& options, const char* attack) {
  require(options.box.has_value(), attack, " needs a `box`");
  return options.box.value_or(Box{});
}

/// Sets ever more features to the ends of the box, at random.
template <class T>
void sprinkle(AttackSearch<T>& search, Random& random, const Box& box, int repetitions) {
  constexpr int levels = 30;
  for (int repetition = 0; repetition < repetitions; ++repetition) {
    const Matrix<T> noise = random.uniform<T>(search.size(), search.x.cols(), -1, 1);
    for (int level = 1; level <= levels; ++level) {
      const T share = static_cast<T>(level * level) / (levels * levels);
      Matrix<T> points = search.x;
      for (Index i = 0; i < points.size(); ++i) {
        if (std::abs(noise.data()[i]) < share)
          points.data()[i] = static_cast<T>(noise.data()[i] < 0 ? box.low : box.high);
      }
      search.offer(points);
    }
  }
}

/// Where noise always gets the sample's own label, the other samples may not.
template <class T>
void start_wrong(AttackSearch<T>& search, Random& random, const Box& box) {
  sprinkle(search, random, box, 3);
  for (Index turn = 1;
       turn < search.size() && std::count(search.distance.begin(), search.distance.end(), infinity) > 0;
       ++turn) {
    Matrix<T> points = search.best;
    for (Index i = 0; i < search.size(); ++i) {
      if (!is_finite(search.distance[i])) points.row(i) = search.x.row((i + turn) % search.size());
    }
    search.offer(points);
  }
}

/// Takes that share off each changed feature in turn, where the model stays wrong. False if it nowhere does.
template <class T>
bool ease_features(AttackSearch<T>& search, Random& random, T share) {
  List<List<Index>> changed(search.size());
  Index longest = 0;
  for (Index i = 0; i < search.size(); ++i) {
    for (Index j = 0; j < search.x.cols(); ++j) {
      if (search.best(i, j) != search.x(i, j)) changed[i].push_back(j);
    }
    random.shuffle(changed[i]);
    longest = std::max(longest, changed[i].size());
  }
  const List<double> before = search.distance;
  for (Index turn = 0; turn < longest; ++turn) {
    Matrix<T> points = search.best;
    for (Index i = 0; i < search.size(); ++i) {
      if (turn >= changed[i].size()) continue;
      const Index j = changed[i][turn];
      points(i, j) = search.x(i, j) + (1 - share) * (points(i, j) - search.x(i, j));
    }
    search.offer(points);
  }
  return search.distance != before;
}

/// A random step of `across` times the distance along the sphere around x, and then `inward` times it towards
/// x.
template <class T>
void wander(const T* x, const T* noise, double across, double inward, T* point, Index n) {
  kernel::add_scaled(point, T{-1}, x, n);
  const double square = kernel::squared_norm(point, n);
  if (square > 0) {
    kernel::add_scaled(point, static_cast<T>(across * std::sqrt(square / static_cast<double>(n))), noise, n);
    kernel::scale(point, static_cast<T>((1 - inward) * std::sqrt(square / kernel::squared_norm(point, n))),
                  point, n);
  }
  kernel::add_scaled(point, T{1}, x, n);
}

}  // namespace detail

/// Sets ever more features to the ends of the box, at random. The distance is the number of features changed.
template <class T>
AttackResult<T> salt_and_pepper(const Model<T>& model, const std::type_identity_t<Samples<T>>& x,
                                const Labels& y, const AttackOptions& options) {
  const Box box = detail::box_for(options, "salt and pepper");
  return detail::run_attack(
      model, x, y, Norm::count, options,
      [&](detail::AttackSearch<T>& search, Random random) { detail::sprinkle(search, random, box, 10); });
}

/// The Pointwise attack of Schott et al. 2019, in Norm::count or Norm::euclidean: undoes salt and pepper
/// feature by feature, and for the latter then shortens what is left.
template <class T>
AttackResult<T> pointwise(const Model<T>& model, const std::type_identity_t<Samples<T>>& x, const Labels& y,
                          Norm norm, const AttackOptions& options) {
  const Box box = detail::box_for(options, "the pointwise attack");
  require(norm != Norm::maximum, "the pointwise attack does not work in the maximum norm");
  return detail::run_attack(model, x, y, norm, options, [&](detail::AttackSearch<T>& search, Random random) {
    detail::start_wrong(search, random, box);
    while (detail::ease_features(search, random, T{1})) continue;
    for (int halving = 1; norm == Norm::euclidean && halving <= 7; ++halving)
      detail::ease_features(search, random, std::ldexp(T{1}, -halving));
  });
}

/// The Euclidean Boundary attack of Brendel et al. 2018: a random walk among the points that the model gets
/// wrong, which keeps coming closer. Every eighth step stays on the sphere; each kind's length follows its
/// rate of success.
template <class T>
AttackResult<T> boundary_attack(const Model<T>& model, const std::type_identity_t<Samples<T>>& x,
                                const Labels& y, const AttackOptions& options) {
  const Box box = detail::box_for(options, "the boundary attack");
  require(options.steps >= 1, "`steps` must be >= 1, but is ", options.steps);
  return detail::run_attack(
      model, x, y, Norm::euclidean, options, [&](detail::AttackSearch<T>& search, Random random) {
        detail::start_wrong(search, random, box);
        search.tighten();
        constexpr Index offsets = 65536;  // stretches of one row of noise serve as directions
        const Index n = search.x.cols();
        const Matrix<T> noise = random.normal<T>(1, n + offsets);
        List<double> across(search.size(), 0.05), inward(search.size(), 0.003);
        for (int step = 0; step < options.steps; ++step) {
          const bool tries_sphere = step % 8 == 0;
          Matrix<T> points = search.best;
          for (Index i = 0; i < search.size(); ++i)
            detail::wander(&search.x(i, 0), noise.data() + random.below(offsets), across[i],
                           tries_sphere ? 0 : inward[i], &points(i, 0), n);
          const List<char> fooled = search.offer(points);
          for (Index i = 0; i < search.size(); ++i) {
            if (tries_sphere) across[i] = std::clamp(across[i] * (fooled[i] != 0 ? 1.15 : 0.9), 1e-4, 0.5);
            if (!tries_sphere)
              inward[i] = std::clamp(inward[i] * (fooled[i] != 0 ? 1.1 : 0.97), 0.002 * across[i], 0.3);
          }
        }
        search.tighten();
      });
}

}  // namespace lvq
