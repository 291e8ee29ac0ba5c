#pragma once

// What a layer is. Its description is a small struct with a `name`, perhaps `fields(archive)`, and
//
//     template <class T> std::unique_ptr<lvq::Stage<T>> stage(const lvq::ImageShape& input) const;
//
// The Stage holds the weights and does the work. Its const methods are called from several threads, each with
// a few images, one per contiguous row. layers/dropout.hpp is a short example.

#include <memory>

#include "lvq/core/archive.hpp"
#include "lvq/core/buffer.hpp"
#include "lvq/core/parameter.hpp"
#include "lvq/core/random.hpp"
#include "lvq/kernel/layer_arguments.hpp"

namespace lvq {

enum class LayerMode {
  predict,        ///< no backward pass follows
  differentiate,  ///< as predict, but a backward pass follows
  train,          ///< a backward pass may follow, and a layer may use chance and the images' own statistics
};

/// One stage's share of a pass through a network, forth and back.
template <class T>
struct Pass {
  ConstView<T> x = {};
  ImageShape shape = {};  ///< of x
  LayerMode mode = LayerMode::predict;
  Random random = Random(0);
  /// What forward() leaves for backward(): saved[i].shape(rows, cols) makes room, and view() finds it again.
  detail::Buffer<T> saved[2] = {};
};

template <class T>
class Stage {
 public:
  virtual ~Stage() = default;
  virtual std::unique_ptr<Stage> clone() const = 0;

  /// Throws OptionError for an input that it cannot take. A patch may be smaller than the input that it was
  /// made for.
  virtual ImageShape output_shape(const ImageShape& input) const { return input; }
  /// How many input pixels apart two neighbouring output pixels are.
  virtual Index stride() const { return 1; }
  /// If so, y holds x when forward() is called, and backward() turns dy into dx where it lies.
  /// Any stage's y may be overwritten by the next.
  virtual bool in_place() const { return false; }
  /// How many images a training pass should hold at least.
  virtual Index least_images() const { return 1; }

  /// For the library's own stages: what this one does, if a convolution could do it on the side,
  virtual std::optional<kernel::Finish> as_finish() const { return std::nullopt; }
  /// and the offer to do so for the next stage, which then leaves the network.
  virtual bool absorb(const Stage& /*next*/) { return false; }

  virtual void start(Random& /*random*/) {}
  /// After start(), a model shows each stage its input for some training images.
  virtual void observe(ConstView<T> /*x*/) {}
  virtual void add_parameters(Parameters<T>& /*parameters*/, const std::string& /*prefix*/) {}
  /// Called whenever the parameters have changed.
  virtual void prepare() {}

  virtual void forward(Pass<T>& pass, View<T> y) const = 0;
  /// Adds to gradients.of(each parameter), and sets dx, where those are not empty.
  virtual void backward(Pass<T>& pass, View<T> dy, View<T> dx, GradientViews<T> gradients) const = 0;
};

/// Gives a stage its clone().
template <class Derived, class T>
class StageBase : public Stage<T> {
 public:
  std::unique_ptr<Stage<T>> clone() const final {
    return std::make_unique<Derived>(static_cast<const Derived&>(*this));
  }
};

template <class L>
concept LayerDescription = requires(const L& layer, const ImageShape& input) {
  { L::name } -> std::convertible_to<std::string_view>;
  { layer.template stage<float>(input) } -> std::convertible_to<std::unique_ptr<Stage<float>>>;
};

}  // namespace lvq
