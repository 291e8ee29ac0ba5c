#pragma once

// The layers from which a user composes a feature extractor, and one's own; see layers/stage.hpp.
//
//     std::vector<lvq::Layer> layers = {lvq::layer::Convolution{.filters = 8}, lvq::layer::Swish{},
//     MyLayer{}};

#include <mutex>

#include "lvq/core/cloned.hpp"
#include "lvq/core/policy.hpp"
#include "lvq/layers/activation.hpp"
#include "lvq/layers/batch_norm.hpp"
#include "lvq/layers/convolution.hpp"
#include "lvq/layers/dropout.hpp"
#include "lvq/layers/max_pool.hpp"
#include "lvq/layers/standardise.hpp"

namespace lvq {
namespace detail {

/// A user's layer of any type. Unlike the library's, it is compiled for both scalars.
class ForeignLayer {
 public:
  ForeignLayer() = default;
  template <LayerDescription L>
  static ForeignLayer of(L layer) {
    ForeignLayer foreign;
    foreign.name = L::name;
    foreign.held_ = std::unique_ptr<Any>(new Holder<L>(std::move(layer)));
    const std::lock_guard lock(known().mutex);
    known().layers.try_emplace(std::string(L::name), foreign);
    return foreign;
  }

  /// One that the program has made before; throws FileError if there is none.
  static ForeignLayer named(const std::string& name) {
    const std::lock_guard lock(known().mutex);
    const auto found = known().layers.find(name);
    require<FileError>(found != known().layers.end(), "there is no layer called '", name.substr(0, 60),
                       "'; if it is your own, make an lvq::Layer of it before you load the model");
    return found->second;
  }

  void fields(const Archive& archive) { held_->fields(archive); }

  template <class T>
  std::unique_ptr<Stage<T>> stage(const ImageShape& input) const {
    return held_->stage(input, T{});
  }

  std::string_view name;

 private:
  struct Any {
    virtual ~Any() = default;
    virtual std::unique_ptr<Any> clone() const = 0;
    virtual void fields(const Archive& archive) = 0;
    virtual std::unique_ptr<Stage<float>> stage(const ImageShape& input, float scalar) const = 0;
    virtual std::unique_ptr<Stage<double>> stage(const ImageShape& input, double scalar) const = 0;
  };

  template <class L>
  struct Holder final : Any {
    explicit Holder(L given) : layer(std::move(given)) {}
    std::unique_ptr<Any> clone() const override { return std::make_unique<Holder>(layer); }
    void fields(const Archive& archive) override { own_fields(archive, layer); }
    std::unique_ptr<Stage<float>> stage(const ImageShape& input, float /*scalar*/) const override {
      return layer.template stage<float>(input);
    }
    std::unique_ptr<Stage<double>> stage(const ImageShape& input, double /*scalar*/) const override {
      return layer.template stage<double>(input);
    }
    L layer;
  };

  struct Registry {
    std::mutex mutex;
    std::map<std::string, ForeignLayer> layers;
  };

  static Registry& known() {
    static Registry registry;
    return registry;
  }

  Cloned<Any> held_;
};

}  // namespace detail

/// Any layer's description.
class Layer {
  using Own = OneOf<layer::Convolution, layer::MaxPool, layer::Dense, layer::Relu, layer::Swish,
                    layer::BatchNorm, layer::Dropout, layer::Standardise>;

 public:
  Layer() = default;
  template <LayerDescription L>
  Layer(L layer) {
    if constexpr (std::is_constructible_v<Own, L>) {
      own_ = std::move(layer);
    } else {
      foreign_ = detail::ForeignLayer::of(std::move(layer));
    }
  }

  std::string name() const { return foreign_ ? std::string(foreign_->name) : detail::policy_name(own_); }

  template <class T>
  std::unique_ptr<Stage<T>> make_stage(const ImageShape& input) const {
    if (foreign_) return foreign_->stage<T>(input);
    return own_.visit([&](const auto& layer) { return layer.template stage<T>(input); });
  }

  /// Its name under `key`, and its settings below that.
  void fields(const Archive& archive, const std::string& key) {
    std::string stored = name();
    archive(key, stored);
    if (stored != name())
      foreign_ = own_.select(stored) ? std::nullopt : std::optional(detail::ForeignLayer::named(stored));
    foreign_ ? foreign_->fields(archive.within(key)) : detail::own_fields(archive.within(key), own_);
  }

 private:
  Own own_;
  std::optional<detail::ForeignLayer> foreign_;
};

}  // namespace lvq
