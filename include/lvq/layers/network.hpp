#pragma once

// A stack of layers over images, one per contiguous row: CBC's extractor. Without layers it is the identity.
// Without dense layers it takes images of any size, which lets patches pass through it too.

#include <array>

#include "lvq/layers/layer.hpp"

namespace lvq {

template <class T>
class Network {
 public:
  using Options = std::vector<Layer>;

  /// What a forward pass leaves for the backward pass. Each task has its own.
  struct Tape {
    List<Pass<T>> passes;
    List<detail::Buffer<T>> outputs;
    std::array<detail::Buffer<T>, 2> gradients;
  };

  /// Refuses layers that cannot work on this input. Allocates no weights.
  void configure(const Options& layers, const ImageShape& input) {
    stages_.clear();
    names_.clear();
    numbers_.clear();
    ImageShape shape = input;
    for (Layer layer : layers) {
      layer.fields(Archive::checking(), "layer");
      numbers_.push_back(names_.size());
      stages_.emplace_back(layer.make_stage<T>(shape));
      names_.push_back(layer.name());
      const Index last = stages_.size() - 1;
      shape = after(last, shape);
      if (last == 0 || !stages_[last - 1]->absorb(*stages_[last])) continue;
      stages_.pop_back();
      numbers_.pop_back();
    }
    Parameters<T> found;
    for (first_trained_ = 0; first_trained_ < stages_.size(); ++first_trained_) {
      stages_[first_trained_]->add_parameters(found, "");
      if (!std::all_of(found.begin(), found.end(), [](const auto& p) { return p.constant; })) break;
    }
  }

  static void fields(const Archive& archive, Options& layers) {
    Index count = std::ssize(layers);
    archive("layers", count, {.limits = at_least(0).at_most(1000)});
    layers.resize(static_cast<std::size_t>(count));
    for (Index i = 0; i < count; ++i) layers.data()[i].fields(archive, detail::concat("layer.", i));
  }

  ImageShape output_shape(ImageShape shape) const {
    for (Index i = 0; i < stages_.size(); ++i) shape = after(i, shape);
    return shape;
  }

  bool empty() const { return stages_.empty(); }

  /// How many input pixels apart two neighbouring output pixels are.
  Index stride() const {
    Index product = 1;
    for (const auto& stage : stages_) product = std::min<Index>(product * stage->stride(), 1 << 20);
    return product;
  }

  Index least_images() const {
    Index most = 1;
    for (const auto& stage : stages_) most = std::max(most, stage->least_images());
    return most;
  }

  void start(Random random) {
    for (auto& stage : stages_) stage->start(random);
  }

  /// Lets the stages take their statistics from these images. Call it after start().
  void observe(ConstView<T> x, ImageShape shape) {
    detail::Buffer<T> outputs[2];
    for (Index i = 0; i < stages_.size(); ++i) {
      stages_[i]->observe(x);
      stages_[i]->prepare();
      Pass<T> pass = {.x = x, .shape = std::exchange(shape, after(i, shape))};
      const View<T> y = outputs[i % 2].shape(x.rows, shape.size());
      if (stages_[i]->in_place()) x.copy_to(y);
      stages_[i]->forward(pass, y);
      x = y;
    }
  }

  void add_parameters(Parameters<T>& parameters, const std::string& prefix) {
    for (Index i = 0; i < stages_.size(); ++i)
      stages_[i]->add_parameters(parameters, detail::concat(prefix, numbers_[i], "."));
  }

  void prepare() {
    for (auto& stage : stages_) stage->prepare();
  }

  /// The result lives on the tape, or is x itself.
  ConstView<T> forward(ConstView<T> x, ImageShape shape, Tape& tape, LayerMode mode,
                       Random random = Random(0)) const {
    tape.passes.resize(stages_.size());
    tape.outputs.resize(stages_.size());
    View<T> y;
    for (Index i = 0; i < stages_.size(); ++i, x = y) {
      Pass<T>& pass = tape.passes[i];
      pass.x = x;
      pass.shape = std::exchange(shape, after(i, shape));
      pass.mode = mode;
      pass.random = random.fork(i);
      if (!stages_[i]->in_place() || i == 0) y = tape.outputs[i].shape(x.rows, shape.size());
      if (stages_[i]->in_place() && i == 0) x.copy_to(y);
      stages_[i]->forward(pass, y);
    }
    return x;
  }

  /// Adds the parameters' gradients, and returns that of the input if it is wanted. dy is overwritten.
  View<T> backward(Tape& tape, View<T> dy, GradientViews<T> gradients, bool input_wanted) const {
    const Index last = input_wanted ? 0 : first_trained_;
    for (Index i = stages_.size() - 1, spare = 0; i >= last; --i) {
      Pass<T>& pass = tape.passes[i];
      View<T> dx = stages_[i]->in_place() ? dy : View<T>();
      if (dx.empty() && (i > last || input_wanted))
        dx = tape.gradients.data()[spare ^= 1].shape(dy.rows, pass.shape.size());
      stages_[i]->backward(pass, dy, dx, gradients);
      dy = dx;
    }
    return dy;
  }

 private:
  ImageShape after(Index i, const ImageShape& input) const try {
    const ImageShape output = stages_[i]->output_shape(input);
    require(output.valid() && output.size() <= (1 << 26), "has an output of ", output,
            ", which is too large");
    return output;
  } catch (const OptionError& error) {
    detail::fail("layer ", numbers_[i], " (", names_[numbers_[i]], ") ", error.what());
  }

  List<detail::Cloned<Stage<T>>> stages_;
  List<std::string> names_;  // of the layers
  List<Index> numbers_;      // of each stage's layer; a stage may have absorbed those that follow
  Index first_trained_ = 0;
};

}  // namespace lvq
