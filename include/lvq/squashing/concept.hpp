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

}  // namespace lvq
