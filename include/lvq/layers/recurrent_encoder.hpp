#pragma once

#include "lvq/layers/network.hpp"
#include "lvq/layers/readout.hpp"
#include "lvq/layers/recurrent.hpp"

namespace lvq {

struct RecurrentOptions {
  Cell cell = Cell::lstm;
  Index units = 32;  ///< per direction
  Index layers = 1;
  bool bidirectional = true;
  /// By default, all outputs through a dense layer if every sequence has the same length and there are ten
  /// times as many sequences as steps, which is enough to learn what each position means; else the maximum.
  std::optional<Readout> readout = {};
  /// k of Readout::last_outputs; by default the longest training sequence's length.
  std::optional<Index> last_steps = {};
  std::optional<Index> latent = {};  ///< adds a dense layer with this many units

  /// Fills in what depends on the training data.
  RecurrentOptions resolved(Index sequences, Index shortest, Index longest) const {
    RecurrentOptions full = *this;
    if (!readout) {
      const bool by_position = last_steps || (shortest == longest && sequences >= 10 * longest);
      full.readout = by_position ? Readout::last_outputs : Readout::max;
      if (by_position && !latent) full.latent = 32;
    }
    if (full.readout == Readout::last_outputs && !last_steps) full.last_steps = longest;
    return full;
  }

  void fields(const Archive& archive) {
    const Limits size = at_least(1).at_most(1 << 20);
    archive("cell", cell, {"cell", "The recurrent cell"});
    archive("units", units, {"units", "Of each recurrent layer, per direction", size});
    archive("layers", layers, {"layers", "Recurrent layers", at_least(1).at_most(100)});
    archive("bidirectional", bidirectional, {"bidirectional", "Reads each series in both directions"});
    archive("readout", readout,
            {"readout", "How the steps' outputs become one vector; by default chosen from the lengths"});
    archive("last_steps", last_steps,
            {"last-steps", "How many outputs last-outputs takes; by default the longest length", size});
    archive("latent", latent, {"latent", "Adds a dense layer of this size", size});
  }
};

/// Stacked, optionally bidirectional recurrent layers, a read-out, and an optional dense layer.
template <class T>
class RecurrentEncoder {
 public:
  using Options = RecurrentOptions;

  struct Tape {
    ConstView<T> input;
    List<typename detail::Recurrent<T>::Tape> cells;
    List<detail::Buffer<T>> outputs;  // of each layer, with the directions side by side
    detail::Buffer<T> vectors;
    detail::Buffer<T> gradients[2];
    typename Network<T>::Tape dense;
  };

  /// The options are resolved. Allocates no weights.
  void configure(const Options& options, Index channels) {
    const Index steps = options.last_steps.value_or(1);
    require(!options.last_steps || options.readout == Readout::last_outputs,
            "`last_steps` goes only with the last-outputs read-out");
    directions_ = options.bidirectional ? 2 : 1;
    readout_ = {options.readout.value_or(Readout::max), steps, options.units, directions_ * options.units};
    cells_.clear();
    for (Index i = 0; i < options.layers * directions_; ++i) {
      cells_.emplace_back(options.cell, i < directions_ ? channels : readout_.width, options.units,
                          i % directions_ == 1);
    }
    dense_.configure(
        options.latent ? std::vector<Layer>{layer::Dense{*options.latent}} : std::vector<Layer>{},
        vector_shape());
    latent_ = options.latent.value_or(readout_.size());
  }

  Index latent_size() const { return latent_; }

  void start(Random random) {
    for (detail::Recurrent<T>& cell : cells_) cell.start(random);
    dense_.start(random);
  }

  void add_parameters(Parameters<T>& parameters) {
    for (Index i = 0; i < cells_.size(); ++i) {
      cells_[i].add_parameters(parameters, detail::concat("encoder.", i / directions_,
                                                          i % directions_ == 0 ? ".forward." : ".reverse."));
    }
    dense_.add_parameters(parameters, "encoder.dense.");
  }

  void prepare() {
    for (detail::Recurrent<T>& cell : cells_) cell.prepare();
    dense_.prepare();
  }

  /// A latent vector for each sequence, on the tape. Only with `remember` may backward() follow.
  ConstView<T> forward(const detail::StepOrder& order, ConstView<T> x, Tape& tape, bool remember) const {
    tape.input = x;
    tape.cells.resize(cells_.size());
    tape.outputs.resize(cells_.size() / directions_);
    for (Index layer = 0; layer < tape.outputs.size(); ++layer) {
      const View<T> y = tape.outputs[layer].shape(order.rows(), readout_.width);
      for (Index d = 0; d < directions_; ++d) {
        const Index i = layer * directions_ + d;
        cells_[i].forward(order, x, part(y, d), tape.cells[remember ? i : 0]);
      }
      x = y;
    }
    const View<T> vectors = tape.vectors.zeros(order.sequences(), readout_.size());
    readout_.forward(order, x, vectors);
    return dense_.forward(vectors, vector_shape(), tape.dense,
                          remember ? LayerMode::differentiate : LayerMode::predict);
  }

  /// Adds the parameters' gradients and returns the input's, if that is wanted. `slopes` is overwritten.
  ConstView<T> backward(const detail::StepOrder& order, View<T> slopes, Tape& tape,
                        GradientViews<T> gradients, bool input_wanted) const {
    const ConstView<T> vector_slopes = dense_.backward(tape.dense, slopes, gradients, true);
    View<T> dy = tape.gradients[tape.outputs.size() % 2].zeros(order.rows(), readout_.width);
    readout_.backward(order, ConstView<T>(tape.outputs.back().view()), vector_slopes, dy);
    for (Index layer = tape.outputs.size() - 1; layer >= 0; --layer) {
      const ConstView<T> x = layer > 0 ? ConstView<T>(tape.outputs[layer - 1].view()) : tape.input;
      const View<T> dx =
          layer > 0 || input_wanted ? tape.gradients[layer % 2].zeros(x.rows, x.cols) : View<T>();
      for (Index d = 0; d < directions_; ++d) {
        const Index i = layer * directions_ + d;
        cells_[i].backward(order, x, part(tape.outputs[layer].view(), d), part(dy, d), dx, tape.cells[i],
                           gradients);
      }
      dy = dx;
    }
    return dy;
  }

 private:
  ImageShape vector_shape() const { return {1, 1, readout_.size()}; }
  View<T> part(View<T> both, Index direction) const {
    return both.middle_cols(direction * readout_.units, readout_.units);
  }

  Index directions_ = 1;
  Index latent_ = 0;
  List<detail::Recurrent<T>> cells_;  // by layer, then by direction
  detail::ReadoutPlan readout_;
  Network<T> dense_;
};

}  // namespace lvq
