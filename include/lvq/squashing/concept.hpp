#pragma once

#include <concepts>

#include "lvq/core/policy.hpp"

namespace lvq {

struct Squashed {
  double value = 0;
  double derivative = 0;
};

/// Turns a margin, which is negative for a right decision, into a loss.
/// Optional: a `name`, `check()` to refuse settings, `fields(archive)` to save them, and
/// `apply(values, derivatives, count)`, which squashes many margins in place.
template <class S>
concept Squashing = std::semiregular<S> && requires(const S& squashing, double margin) {
  { squashing(margin) } -> std::same_as<Squashed>;
};

namespace detail {

template <Squashing S>
void squash_all(const S& squashing, double* values, double* derivatives, Index count) {
  with_policy(squashing, [&](const auto& chosen) {
    if constexpr (requires { chosen.apply(values, derivatives, count); }) {
      chosen.apply(values, derivatives, count);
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
