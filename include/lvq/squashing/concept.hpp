#pragma once

#include <concepts>

#include "lvq/core/policy.hpp"

namespace lvq {

struct Squashed {
  double value = 0;
  double derivative = 0;
};

/// Turns a margin, which is negative for a right decision, into a loss.
/// Optional: a `name`, `check()` to refuse settings, and `fields(archive)` to save them.
template <class S>
concept Squashing = std::semiregular<S> && requires(const S& squashing, double margin) {
  { squashing(margin) } -> std::same_as<Squashed>;
};

namespace detail {

/// Replaces margins by their losses.
template <Squashing S>
void squash_all(const S& squashing, double* values, double* derivatives, Index count) {
  with_policy(squashing, [&](const auto& chosen) {
    if constexpr (requires { squash_in_vectors(chosen, values, derivatives, count); }) {
      squash_in_vectors(chosen, values, derivatives, count);
    } else {
      for (Index i = 0; i < count; ++i) {
        const Squashed loss = chosen(values[i]);
        values[i] = loss.value;
        derivatives[i] = loss.derivative;
      }
    }
  });
}

}  // namespace detail
}  // namespace lvq
