#pragma once

// Policies that are chosen at run time, and how any policy's settings meet an Archive.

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

namespace detail {

template <class Policy>
concept ChosenAtRunTime = requires {
  Policy::names();
};

/// Calls the visitor with the policy itself, or with the one that it holds.
template <class Policy, class Visitor>
decltype(auto) with_policy(Policy& policy, const Visitor& visitor) {
  if constexpr (ChosenAtRunTime<Policy>) {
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

template <class Policy>
void own_fields(const Archive& archive, Policy& policy) {
  with_policy(policy, [&](auto& chosen) {
    if constexpr (requires { chosen.fields(archive); }) chosen.fields(archive);
    if constexpr (requires { chosen.check(); }) {
      if (archive.checks()) chosen.check();
    }
  });
}

/// Whether a flag of the chosen policy's own is given.
template <class Policy>
bool is_addressed(const Archive& archive, Policy policy) {
  std::vector<OptionInfo> own;
  own_fields(Archive::listing(own), policy);
  return std::any_of(own.begin(), own.end(), [&](const OptionInfo& o) { return archive.is_given(o.flag); });
}

/// The choice of a policy and its settings. A flag of one alternative chooses it, as `hinge` does the hinge.
/// A policy that only training needs is metadata: a file's settings are loaded if the names agree.
template <class Policy>
void policy_fields(const Archive& archive, std::string_view group, Policy& policy,
                   const Option& option = {}) {
  std::string name = policy_name(policy);
  if constexpr (ChosenAtRunTime<Policy>) {
    const bool open = !archive.is_given(option.flag) && !is_addressed(archive, policy);
    archive.choice(group, name, archive.loading() ? std::vector<std::string>() : Policy::names(), option);
    for (const std::string& alternative : Policy::names()) {
      Policy other;
      other.select(alternative);
      if (archive.lists() && alternative != name) own_fields(archive, other);
      if (open && name == policy_name(policy) && is_addressed(archive, other)) name = alternative;
    }
    if (name != policy_name(policy)) policy.select(name);
  } else {
    archive(group, name);
  }
  if (archive.checks() || (name == policy_name(policy) && name != "custom"))
    own_fields(archive.within(group), policy);
}

}  // namespace detail
}  // namespace lvq
