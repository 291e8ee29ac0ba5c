#pragma once

// RecLVQ's recurrent encoder: stacked LSTM or GRU layers in one direction or both, a read-out, and perhaps a
// dense layer. With a stride above 1, a convolution whose outputs are averaged over that many steps comes
// first.

#include "lvq/layers/network.hpp"
#include "lvq/layers/recurrent.hpp"
#include "lvq/layers/series_convolution.hpp"

namespace lvq {

template <class T>
class RecurrentEncoder {
 public:
  using Options = EncoderOptions;

  struct Tape {
    List<typename detail::ConvolutionStack<T>::Tape> front;
    detail::StepOrder coarse;
    detail::Buffer<T> front_outputs;
    ConstView<T> input;  // of the first recurrent layer
    List<typename detail::Recurrent<T>::Tape> cells;
    List<detail::Buffer<T>> outputs;  // of each layer, with the directions side by side
    detail::Buffer<T> vectors, peak_steps, input_slopes;
    typename Network<T>::Tape dense;
  };

  /// A series of more than 200 steps is brought to about 50. The read-out is all outputs through a dense
  /// layer where positions can be learned, and else the maximum.
  static Options resolved(const Options& given, const SeriesSizes& sizes) {
    Options full = given.for_kind(EncoderKind::recurrent);
    full.cell = given.cell.value_or(Cell::lstm);
    full.units = given.units.value_or(32);
    full.layers = given.layers.value_or(1);
    full.bidirectional = given.bidirectional.value_or(true);
    const bool is_long = sizes.median > 200 && !given.last_steps;
    full.stride = given.stride.value_or(is_long ? detail::ceil_div(sizes.median, 50) : 1);
    require(full.stride > 1 || !given.filters,
            "the recurrent encoder has `filters` only with a `stride` above 1");
    if (full.stride > 1) full.filters = given.filters.value_or(32);
    if (!given.readout) {
      const bool by_position = given.last_steps || sizes.by_position();
      full.readout = by_position ? Readout::last_outputs : Readout::max;
      if (by_position && !given.latent) full.latent = 32;
    }
    require(!given.last_steps || full.readout == Readout::last_outputs,
            "`last_steps` goes only with the last-outputs read-out");
    if (full.readout == Readout::last_outputs && !given.last_steps)
      full.last_steps = detail::ceil_div(sizes.longest, *full.stride);
    return full;
  }

  /// Allocates no weights.
  void configure(const Options& given, Index channels, Index /*classes*/) {
    const Options options = resolved(given, {.longest = 1});
    const Index units = *options.units;
    channels_ = channels;
    stride_ = *options.stride;
    inputs_ = options.filters.value_or(channels);
    if (has_front()) front_.configure(channels, inputs_, stride_, {});
    directions_ = *options.bidirectional ? 2 : 1;
    readout_ = {*options.readout, options.last_steps.value_or(1), units, directions_ * units};
    cells_.clear();
    for (Index i = 0; i < *options.layers * directions_; ++i)
      cells_.emplace_back(*options.cell, i < directions_ ? inputs_ : readout_.width, units,
                          i % directions_ == 1, i >= directions_);
    dense_.configure(
        options.latent ? std::vector<Layer>{layer::Dense{*options.latent}} : std::vector<Layer>{},
        vector_shape());
    latent_ = options.latent.value_or(readout_.size());
  }

  Index latent_size() const { return latent_; }
  /// A step's products have a row per series.
  Index least_shard() const { return 16; }

  void start(Random random) {
    for (detail::Recurrent<T>& cell : cells_) cell.start(random);
    dense_.start(random);
    if (has_front()) front_.start(random);
  }

  void add_parameters(Parameters<T>& parameters) {
    for (Index i = 0; i < cells_.size(); ++i) {
      cells_[i].add_parameters(parameters, detail::concat("encoder.", i / directions_,
                                                          i % directions_ == 0 ? ".forward." : ".reverse."));
    }
    dense_.add_parameters(parameters, "encoder.dense.");
    if (has_front()) front_.add_parameters(parameters, "encoder.convolution.");
  }

  void prepare() {
    detail::parallel_each(cells_.size(), 8 * readout_.units * readout_.units,
                          [&](Index i) { cells_[i].prepare(); });
    dense_.prepare();
    if (has_front()) front_.prepare();
  }

  ConstView<T> forward(const detail::StepOrder& fine, ConstView<T> x, Tape& tape, bool remember) const {
    if (has_front()) x = front_forward(fine, x, tape, remember);
    const detail::StepOrder& order = has_front() ? tape.coarse : fine;
    tape.input = x;
    tape.cells.resize(cells_.size());
    tape.outputs.resize(cells_.size() / directions_);
    for (Index layer = 0; layer < tape.outputs.size(); ++layer) {
      const View<T> y = tape.outputs[layer].shape(order.rows(), readout_.width);
      for (Index d = 0; d < directions_; ++d) {
        const Index i = layer * directions_ + d;
        cells_[i].forward(order, x, part(y, d), tape.cells[remember ? i : 0], remember);
      }
      x = y;
    }
    const View<T> vectors = tape.vectors.zeros(order.sequences(), readout_.size());
    readout_.forward(order, x, vectors, tape.peak_steps);
    return dense_.forward(vectors, vector_shape(), tape.dense,
                          remember ? LayerMode::differentiate : LayerMode::predict);
  }

  ConstView<T> backward(const detail::StepOrder& fine, View<T> slopes, Tape& tape, GradientViews<T> gradients,
                        const List<char>& input_wanted) const {
    const detail::StepOrder& order = has_front() ? tape.coarse : fine;
    const bool to_input = has_front() || std::count(input_wanted.begin(), input_wanted.end(), 1) > 0;
    const ConstView<T> vector_slopes = dense_.backward(tape.dense, slopes, gradients, true);
    detail::Buffer<T> above, below;
    readout_.backward(order, vector_slopes, ConstView<T>(tape.peak_steps.view()),
                      above.zeros(order.rows(), readout_.width));
    for (Index layer = tape.outputs.size() - 1; layer >= 0; --layer, std::swap(above, below)) {
      const ConstView<T> x = layer > 0 ? ConstView<T>(tape.outputs[layer - 1].view()) : tape.input;
      const View<T> dx = below.shape(layer > 0 || to_input ? x.rows : 0, x.cols);
      for (Index d = 0; d < directions_; ++d) {
        const Index i = layer * directions_ + d;
        cells_[i].backward(order, x, part(tape.outputs[layer].view(), d), part(above.view(), d), dx,
                           d == 0 ? View<T>() : dx, tape.cells[i], gradients);
      }
    }
    if (has_front()) return front_backward(fine, above.view(), tape, gradients, input_wanted);
    tape.input_slopes = std::move(above);
    return tape.input_slopes.view();
  }

 private:
  bool has_front() const { return stride_ > 1; }
  ImageShape vector_shape() const { return {1, 1, readout_.size()}; }
  View<T> part(View<T> both, Index direction) const {
    return both.middle_cols(direction * readout_.units, readout_.units);
  }

  ConstView<T> front_forward(const detail::StepOrder& fine, ConstView<T> x, Tape& tape, bool remember) const {
    tape.coarse = fine.coarser(stride_);
    tape.front.resize(remember ? fine.sequences() : 1);
    const View<T> y = tape.front_outputs.shape(tape.coarse.rows(), inputs_);
    detail::Buffer<T> steps, statistics(1, front_.statistics());
    for (Index i = 0; i < fine.sequences(); ++i) {
      fine.gather(x, i, steps.shape(fine.length(i), channels_));
      tape.coarse.scatter(front_.forward(steps.view(), tape.front[remember ? i : 0], statistics.data()), i,
                          y);
    }
    return y;
  }

  ConstView<T> front_backward(const detail::StepOrder& fine, ConstView<T> dy, Tape& tape,
                              GradientViews<T> gradients, const List<char>& input_wanted) const {
    const View<T> dx = tape.input_slopes.shape(fine.rows(), channels_);
    detail::Buffer<T> slopes, buffer, unused;
    unused.zeros(1, front_.statistics());
    for (Index i = 0; i < fine.sequences(); ++i) {
      tape.coarse.gather(dy, i, slopes.shape(tape.coarse.length(i), inputs_));
      const View<T> steps = input_wanted[i] != 0 ? buffer.shape(fine.length(i), channels_) : View<T>();
      front_.backward(tape.front[i], unused.data(), slopes.view(), steps, gradients);
      fine.scatter(steps, i, dx);
    }
    return dx;
  }

  Index channels_ = 0, stride_ = 1, inputs_ = 0, directions_ = 1, latent_ = 0;
  detail::ConvolutionStack<T> front_;
  List<detail::Recurrent<T>> cells_;  // by layer, then by direction
  detail::ReadoutPlan readout_;
  Network<T> dense_;
};

}  // namespace lvq
