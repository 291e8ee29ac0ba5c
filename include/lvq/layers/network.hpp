#pragma once

#include "lvq/layers/convolution.hpp"
#include "lvq/layers/layer.hpp"
#include "lvq/layers/max_pool.hpp"

namespace lvq {

/// A stack of layers over images, one per contiguous row. Without layers it is the identity.
/// Without dense layers it takes images of any size, which lets patches pass through it too.
template <class T>
class Network {
 public:
  using Options = std::vector<Layer>;

  /// What a forward pass leaves for the backward pass. Each task has its own.
  struct Tape {
    List<ImageShape> shapes;    // before each layer, and after the last
    List<ConstView<T>> inputs;  // of each layer
    List<detail::Buffer<T>> outputs;
    List<detail::Buffer<T>> notes;  // an activation's slopes, or where a pool's maxima were
    detail::Buffer<T> gradients[2];
  };

  /// Refuses layers that cannot work on this input. Allocates no weights.
  void configure(const Options& layers, const ImageShape& input) {
    stages_.clear();
    ImageShape shape = input;
    for (const Layer& layer : layers) {
      stages_.push_back(layer.visit([&](const auto& spec) { return stage_for(spec, shape); }));
      stages_.back().name = detail::policy_name(layer);
      shape = after(stages_.size() - 1, shape);
    }
  }

  static void fields(const Archive& archive, Options& layers) {
    Index count = std::ssize(layers);
    archive("layers", count);
    require(count >= 0 && count <= 1000, "a network has at most 1,000 layers, not ", count);
    layers.resize(static_cast<std::size_t>(count));
    for (Index i = 0; Layer & layer : layers) {
      const std::string key = detail::concat("layer.", i++);
      std::string name = detail::policy_name(layer);
      archive(key, name);
      require(Layer().select(name), "there is no layer called '", name, "'");
      detail::policy_fields(archive, key, layer);
    }
  }

  ImageShape output_shape(ImageShape shape) const {
    for (Index i = 0; i < stages_.size(); ++i) shape = after(i, shape);
    return shape;
  }

  bool empty() const { return stages_.empty(); }
  /// How many input pixels apart two neighbouring output pixels are.
  Index stride() const {
    Index product = 1;
    for (const Stage& stage : stages_) product = std::min<Index>(product * stage.window.stride, 1 << 20);
    return product;
  }

  void start(Random random) {
    for (Stage& stage : stages_) {
      if (stage.convolution) stage.convolution->start(random);
    }
  }

  void add_parameters(Parameters<T>& parameters, const std::string& prefix) {
    for (Index i = 0; i < stages_.size(); ++i) {
      if (stages_[i].convolution)
        stages_[i].convolution->add_parameters(parameters, detail::concat(prefix, i, "."));
    }
  }

  void prepare() {
    for (Stage& stage : stages_) {
      if (stage.convolution) stage.convolution->prepare();
    }
  }

  /// The result lives on the tape, or is x itself. Only with `remember` may backward() follow.
  ConstView<T> forward(ConstView<T> x, const ImageShape& shape, Tape& tape, bool remember) const {
    tape.shapes = {shape};
    tape.inputs.clear();
    tape.outputs.resize(stages_.size());
    tape.notes.resize(stages_.size());
    View<T> y;
    for (Index i = 0; i < stages_.size(); ++i, x = y) {
      const Stage& stage = stages_[i];
      tape.inputs.push_back(x);
      tape.shapes.push_back(after(i, tape.shapes[i]));
      const bool activation = stage.kind == Kind::relu || stage.kind == Kind::swish;
      if (!activation || i == 0) y = tape.outputs[i].shape(x.rows, tape.shapes.back().size());
      if (stage.convolution) {
        stage.convolution->forward(x, tape.shapes[i], y);
      } else if (stage.kind == Kind::pool) {
        max_pool(stage.window, tape.shapes[i], x, y, tape.notes[i].shape(y.rows, y.cols));
      } else {  // in place: no layer's backward pass needs its own output
        if (i == 0) x.copy_to(y);
        T* const slopes = remember ? tape.notes[i].shape(y.rows, y.cols).data : nullptr;
        kernel::dispatch(
            [&](auto cpu) { activate(cpu, stage.kind == Kind::swish, y.data, slopes, y.rows * y.cols); });
      }
    }
    return x;
  }

  /// Adds the parameters' gradients, and returns that of the input if it is wanted. dy is overwritten.
  View<T> backward(Tape& tape, View<T> dy, GradientViews<T> gradients, bool input_wanted) const {
    Index parameter = 2 * std::count_if(stages_.begin(), stages_.end(),
                                        [](const Stage& s) { return s.convolution.has_value(); });
    int spare = 0;
    for (Index i = stages_.size() - 1; i >= 0 && (input_wanted || parameter > 0); --i) {
      const Stage& stage = stages_[i];
      if (stage.kind == Kind::relu || stage.kind == Kind::swish) {
        kernel::multiply_entries(dy.data, dy.data, tape.notes[i].view().data, dy.rows * dy.cols);
        continue;
      }
      if (stage.convolution) parameter -= 2;
      const View<T> dx = input_wanted || parameter > 0
                             ? tape.gradients[spare ^= 1].zeros(dy.rows, tape.shapes[i].size())
                             : View<T>();
      if (stage.convolution) {
        stage.convolution->backward(tape.inputs[i], tape.shapes[i], dy, dx, gradients.from(parameter));
      } else {
        max_pool_backward(stage.window, tape.shapes[i], dy, tape.notes[i].view(), dx);
      }
      dy = dx;
    }
    return dy;
  }

 private:
  enum class Kind { convolution, dense, pool, relu, swish };

  struct Stage {
    Kind kind;
    Window window = {};
    Index channels = 0;  // of the output
    std::optional<Convolution<T>> convolution = {};
    std::string name = {};
  };

  static Stage weighted(Kind kind, const Window& window, const ImageShape& input, Index outputs, bool unit) {
    require(ImageShape{window.height, window.width, outputs}.valid() &&
                ImageShape{window.stride, 1, 1}.valid() && window.padding >= 0 &&
                window.padding < window.height,
            "a layer needs filters, size and stride >= 1 and 0 <= padding < size");
    return {kind, window, outputs, Convolution<T>(window, input, outputs, unit)};
  }
  static Stage stage_for(const layer::Convolution& c, const ImageShape& input) {
    return weighted(Kind::convolution, {c.size, c.size, c.stride, c.padding}, input, c.filters,
                    c.unit_filters);
  }
  static Stage stage_for(const layer::Dense& dense, const ImageShape& input) {
    return weighted(Kind::dense, {input.height, input.width}, input, dense.units, false);
  }
  static Stage stage_for(const layer::MaxPool& pool, const ImageShape& input) {
    const Index stride = pool.stride.value_or(pool.size);
    require(ImageShape{pool.size, stride, 1}.valid(), "max pooling needs size and stride >= 1");
    return {Kind::pool, {pool.size, pool.size, stride}, input.channels};
  }
  static Stage stage_for(layer::Relu /*relu*/, const ImageShape& input) {
    return {Kind::relu, {}, input.channels};
  }
  static Stage stage_for(layer::Swish /*swish*/, const ImageShape& input) {
    return {Kind::swish, {}, input.channels};
  }

  ImageShape after(Index i, const ImageShape& input) const {
    const Stage& stage = stages_[i];
    const Window& w = stage.window;
    require(w.fits(input), "layer ", i, " (", stage.name, ", ", w.height, "x", w.width,
            ") leaves no pixels of its input of ", input);
    require(stage.kind != Kind::dense || w.covers(input), "layer ", i, " is dense over ", w.height, "x",
            w.width, " pixels, so it cannot take an input of ", input);
    const ImageShape output = w.output(input, stage.channels);
    require(output.valid(), "layer ", i, " has an output of ", output, ", which is too large");
    return output;
  }

  List<Stage> stages_;
};

}  // namespace lvq
