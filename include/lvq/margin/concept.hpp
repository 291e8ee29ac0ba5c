#pragma once

#include <array>
#include <cmath>
#include <concepts>

#include "lvq/core/policy.hpp"

namespace lvq {

/// How the scaled space relates to the user's.
struct Units {
  int degree = 2;       ///< a distance is a length to this power
  double length = 1;    ///< the user's length of one scaled unit
  double features = 1;  ///< scaled samples have about this squared length

  double root(double distance) const {
    return degree == 2 ? std::sqrt(distance) : std::pow(distance, 1.0 / degree);
  }
  /// The usual size of a distance.
  double typical() const { return degree == 2 ? features : std::pow(features, degree / 2.0); }
};

/// One sample's distances, with the nearest prototypes of its own class and of any other.
template <class T>
struct Contest {
  const T* distances = nullptr;
  Index prototypes = 0;
  Index right = 0;
  Index wrong = 0;
  Units units = {};

  double right_distance() const { return distances[right]; }
  double wrong_distance() const { return distances[wrong]; }
  /// Ties go to the earlier prototype, as in prediction.
  bool won() const {
    return right < wrong ? distances[right] <= distances[wrong] : distances[right] < distances[wrong];
  }
};

/// The value to squash, and its derivative by the distances of a few prototypes.
struct Verdict {
  struct Term {
    Index prototype = 0;
    double derivative = 0;
  };
  static constexpr Index most_terms = 4;

  double value = 0;
  std::array<Term, most_terms> terms = {};
  double loss_scale = 1;  ///< for a value in the user's units, the factor that frees the loss of them
};

/// Judges a sample by its distances alone.
template <class M>
concept DistanceMargin = requires(const M& margin, const Contest<float>& contest) {
  { margin(contest) } -> std::same_as<Verdict>;
};

/// Needs the dissimilarity's gradients too; see BoundaryDistance.
template <class M>
concept ProbingMargin = M::probes;

/// What is squashed. Optional: a `name`, `check()` and `fields(archive)`.
template <class M>
concept Margin = std::semiregular<M> &&(DistanceMargin<M> || ProbingMargin<M> || requires { M::names(); });

}  // namespace lvq
