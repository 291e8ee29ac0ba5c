#pragma once

#include <string>
#include <string_view>
#include <variant>

#include "lvq/core/archive.hpp"

namespace lvq {

/// Holds whichever of the policies is chosen at run time; the first by default.
template <class... Policies>
class OneOf {
 public:
  OneOf() = default;
  template <class Policy>
  requires(std::is_same_v<Policy, Policies> || ...) OneOf(Policy policy) : chosen_(std::move(policy)) {}

  static std::vector<std::string> names() { return {std::string(Policies::name)...}; }

  /// Takes the policy of that name with its default settings; false if there is none.
  bool select(std::string_view name) {
    return ((name == Policies::name ? (chosen_ = Policies{}, true) : false) || ...);
  }

  template <class Visitor>
  decltype(auto) visit(const Visitor& visitor) const {
    return std::visit(visitor, chosen_);
  }
  template <class Visitor>
  decltype(auto) visit(const Visitor& visitor) {
    return std::visit(visitor, chosen_);
  }

 private:
  std::variant<Policies...> chosen_;
};

/// Calls the visitor with the policy itself, or with the one that it holds.
template <class Policy, class Visitor>
decltype(auto) with_policy(Policy& policy, const Visitor& visitor) {
  if constexpr (requires { Policy::names(); }) {
    return policy.visit(visitor);
  } else {
    return visitor(policy);
  }
}

template <class Policy>
std::string policy_name(const Policy& policy) {
  return with_policy(policy, [](const auto& chosen) {
    if constexpr (requires { chosen.name; }) {
      return std::string(chosen.name);
    } else {
      return std::string("custom");
    }
  });
}

/// Lets a policy that has a `check()` refuse its settings.
template <class Policy>
void check_policy(const Policy& policy) {
  with_policy(policy, [](const auto& chosen) {
    if constexpr (requires { chosen.check(); }) chosen.check();
  });
}

/// A policy that only training needs is metadata: its settings are loaded if the names agree.
template <class Policy>
void policy_fields(const Archive& archive, const std::string& group, Policy& policy) {
  std::string name = policy_name(policy);
  archive(group, name);
  if constexpr (requires { policy.select(name); }) {
    if (archive.loading()) policy.select(name);
  }
  if (name != policy_name(policy) || name == "custom") return;
  with_policy(policy, [&](auto& chosen) {
    if constexpr (requires { chosen.fields(archive); }) chosen.fields(archive.within(group));
  });
}

}  // namespace lvq
