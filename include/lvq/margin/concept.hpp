#pragma once

// What is squashed into the loss: a number from one sample's distances that is negative for a right decision.
// A margin has one of two forms:
//
//     MarginValue operator()(const Contest<T>&) const                       touches up to four distances
//     double operator()(const Contest<T>&, std::span<double> slopes) const  may touch all
//
// The second sets slopes[k] for prototype k, followed by those for any parameters of its own; they start at
// 0. Optional: a `name`, `check()`, `fields(archive)`, `start(MarginStart)` for such parameters, and the
// constants `is_loss` (the value is not squashed) and `as_published` (tables get no pull and no class weights
// by default).

#include <array>
#include <cmath>
#include <concepts>
#include <span>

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
  const Index* classes = nullptr;      ///< of each prototype; they ascend from 0
  std::span<const T> parameters = {};  ///< the margin's own

  double right_distance() const { return distances[right]; }
  double wrong_distance() const { return distances[wrong]; }
  /// Ties go to the earlier prototype, as in prediction.
  bool won() const {
    return right < wrong ? distances[right] <= distances[wrong] : distances[right] < distances[wrong];
  }
};

/// The value to squash, and its derivative by the distances of a few prototypes.
struct MarginValue {
  struct Term {
    Index prototype = 0;
    double derivative = 0;
  };
  static constexpr Index most_terms = 4;

  double value = 0;
  std::array<Term, most_terms> terms = {};
  double loss_scale = 1;  ///< for a value in the user's units, the factor that frees the loss of them
};

/// What a margin's own parameters may start from; start() returns their values.
struct MarginStart {
  double usual_gap = 1;  ///< the mean of |d+ - d-| at the start
  /// Each class's share of the samples, if the decision will weigh the classes; else empty. The parameters
  /// are then not learned.
  std::vector<double> shares = {};
};

namespace detail {

template <class M>
concept SparseMargin = requires(const M& margin, const Contest<float>& contest) {
  { margin(contest) } -> std::same_as<MarginValue>;
};

template <class M>
concept DenseMargin = requires(const M& margin, const Contest<float>& contest, std::span<double> slopes) {
  { margin(contest, slopes) } -> std::same_as<double>;
};

/// Needs the dissimilarity's gradients too; see BoundaryDistance.
template <class M>
concept ProbingMargin = M::probes;

}  // namespace detail

template <class M>
concept Margin = std::semiregular<M> &&(detail::SparseMargin<M> || detail::DenseMargin<M> ||
                                        detail::ProbingMargin<M> || detail::ChosenAtRunTime<M>);

}  // namespace lvq
