#pragma once

#include <memory>

#include "lvq/core/policy.hpp"
#include "lvq/models/model.hpp"

namespace lvq::detail {

/// What every model does with its options and its training policies. Derived is the model, and Interface the
/// kind of Model that it is. `smooth` says whether its parameters are free of hard constraints and kinks.
template <class Derived, class Interface, class ModelOptions, bool smooth>
class Configured : public Interface {
  using T = typename Interface::Scalar;
  static_assert(
      smooth || !NeedsSmoothModel<decltype(ModelOptions::optimizer)>,
      "L-BFGS trains only unconstrained and trace-normalised models: use Adam or Sgd with this one.");

 public:
  using Options = ModelOptions;

  const Options& options() const { return options_; }
  /// May be changed between runs, to raise a margin in stages for instance.
  auto& squashing() { return options_.squashing; }

  std::unique_ptr<Model<T>> clone() const final {
    const auto lock = this->hold_still();
    return std::make_unique<Derived>(static_cast<const Derived&>(*this));
  }

  void option_fields(const Archive& archive) final { options_.fields(archive); }

 protected:
  explicit Configured(Options options) : options_(std::move(options)) {}

  TrainingDefaults training_defaults(Index /*samples*/) const override {
    return with_policy(options_.optimizer, [](const auto& chosen) {
      TrainingDefaults defaults = {.rate = chosen.default_rate, .full_batch = chosen.full_batch};
      if (defaults.full_batch) defaults.steps = 200;
      return defaults;
    });
  }

  void check_options() const override {
    Options(options_).fields(Archive::checking());
    bool constrained = !smooth;
    if constexpr (requires { options_.box; }) {
      require(!options_.box || options_.box->low < options_.box->high, "`box` needs low < high");
      constrained = constrained || options_.box;
    }
    require(!constrained || !Configured::training_defaults(1).full_batch,
            "L-BFGS trains only unconstrained and trace-normalised models: use Adam or SGD");
  }

  Options options_;

 private:
  void assign(Model<T>&& same_type) final {
    static_cast<Derived&>(*this) = static_cast<Derived&&>(same_type);
  }
  std::string optimizer_name() const final { return policy_name(options_.optimizer); }

  void step(OptimizerState<T>& state, const Objective<T>& objective) const final {
    with_policy(options_.optimizer, [&](const auto& optimizer) { optimizer.step(state, objective); });
  }
};

}  // namespace lvq::detail
