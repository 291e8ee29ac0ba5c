#pragma once

// A 3 x 3 convolution at stride 1 in a quarter of the multiplications, with the activation and the pooling
// that follow it. Images are cut into tiles of 4 x 4 outputs. In the domain of kernel/loops/winograd.inc,
// each of a tile's 36 points is a product of its own:
//
//     sums[p] (tiles x filters) = inputs[p] (tiles x channels) * filters[p]' (channels x filters)
//
// The backward pass is the transpose of each step. An image's result does not depend on the others.

#include <array>

#include "lvq/layers/filters.hpp"
#include "lvq/layers/stage.hpp"
#include "lvq/layers/window.hpp"

namespace lvq::detail {

template <class T>
class WinogradStage final : public StageBase<WinogradStage<T>, T> {
  using Spaced = kernel::winograd::Spaced<T>;
  static constexpr Index points = 36, line = 16;

 public:
  /// Channels and filters must fill whole vectors of every instruction set.
  static bool suits(const Window& window, Index channels, Index filters) {
    return window.height == 3 && window.width == 3 && window.stride == 1 && channels % line == 0 &&
           filters % line == 0;
  }

  WinogradStage(const Window& window, Index channels, Index filters, bool unit_filters)
      : window_(window), channels_(channels), filters_(filters, 9 * channels, unit_filters) {}

  bool absorb(const Stage<T>& next) override {
    const std::optional<kernel::Finish> more = next.as_finish();
    if (!more || finish_.pools || (!more->pools && finish_.activation != kernel::Activation::none))
      return false;
    finish_ = more->pools ? kernel::Finish{finish_.activation, true} : *more;
    return true;
  }

  ImageShape output_shape(const ImageShape& input) const override {
    const ImageShape plain = window_.checked_output(input, filters_.count);
    require(std::min(plain.height, plain.width) >= stride(),
            "and its pooling leave no pixels of an input of ", input);
    return {plain.height / stride(), plain.width / stride(), plain.channels};
  }
  Index stride() const override { return finish_.pools ? 2 : 1; }

  void start(Random& random) override { filters_.start(random); }
  void add_parameters(Parameters<T>& parameters, const std::string& prefix) override {
    filters_.add_parameters(parameters, prefix);
  }

  void prepare() override {
    const Points mapped = points_in(mapped_, filters_.count, channels_);
    parallel_each(filters_.count, points * channels_, [&](Index f) {
      map(kernel::winograd::Filter{}, Spaced{&filters_.weights(f, 0), channels_}, mapped.square(f));
    });
    parallel_each(points, filters_.count * channels_,
                  [&](Index p) { packed_[p].pack(kernel::transposed(mapped[p])); });
    mapped_step_ = mapped.step;
  }

  void forward(Pass<T>& pass, View<T> y) const override {
    if (pass.mode != LayerMode::predict) pass.saved[0].shape(y.rows, y.cols);
    if (pass.mode != LayerMode::predict && finish_.pools) pass.saved[1].shape(y.rows, y.cols);
    const ImageShape shape = output_shape(pass.shape);
    Buffer<T> input_memory, sum_memory;
    for_each_run(shape, indices(y.rows), [&](std::span<const Tile> tiles) {
      const Points inputs = map_inputs(pass, tiles, input_memory),
                   sums = points_in(sum_memory, inputs.rows, filters_.count);
      for (Index p = 0; p < points; ++p) packed_[p].multiply(inputs[p], sums[p]);
      for (Index t = 0; t < sums.rows; ++t) {
        const auto out = outputs_of(tiles.data()[t], shape, y, pass);
        kernel::dispatch([&](auto cpu) {
          finish_tile(cpu, sums.square(t), filters_.bias.data(), finish_, out, sums.cols);
        });
      }
    });
  }

  void backward(Pass<T>& pass, View<T> dy, View<T> dx, GradientViews<T> gradients) const override {
    const List<Index> images = rows_with_gradient(dy, dx);
    if (images.empty()) return;
    const ImageShape shape = output_shape(pass.shape);
    const View<T> by_weights = gradients.of(filters_.weights);
    Buffer<T> input_memory, sum_memory, filter_memory, bias, spare;
    bias.zeros(1, filters_.count);
    spare.zeros(1, channels_);
    const Points by_filters = points_in(filter_memory, by_weights.rows, channels_);
    bool first = true;
    for_each_run(shape, images, [&](std::span<const Tile> tiles) {
      const Points sums = points_in(sum_memory, std::ssize(tiles), filters_.count);
      for (Index t = 0; t < sums.rows; ++t) {
        const auto out = outputs_of(tiles.data()[t], shape, dy, pass);
        kernel::dispatch([&](auto cpu) { unfinish_tile(cpu, sums.square(t), bias.data(), out, sums.cols); });
      }
      const Points inputs = by_weights.empty() ? points_in(input_memory, sums.rows, channels_)
                                               : map_inputs(pass, tiles, input_memory);
      for (Index p = 0; p < points; ++p) {  // the inputs' gradient takes their place
        if (!by_weights.empty())
          multiply(kernel::transposed(sums[p]), inputs[p], by_filters[p], first ? View<T>() : by_filters[p]);
        if (!dx.empty())
          multiply(sums[p], {mapped_.data() + p * mapped_step_, filters_.count, channels_}, inputs[p], {});
      }
      first = false;
      for (Index t = 0; t < sums.rows && !dx.empty(); ++t) {
        const Tile& tile = tiles.data()[t];
        if (tile.top == 0 && tile.left == 0) dx.middle_rows(tile.image, 1).fill(0);
        map(kernel::winograd::InputGradient{}, inputs.square(t),
            pixels_of(tile, pass.shape, dx, spare.data()).data());
      }
    });
    for (Index f = 0; f < by_weights.rows; ++f)
      map(kernel::winograd::FilterGradient{}, by_filters.square(f), Spaced{by_weights.row(f), channels_});
    add_column_sums(bias.view(), gradients.of(filters_.bias));
  }

 private:
  /// Its corner is that of its outputs before pooling.
  struct Tile {
    Index image, top, left;
  };

  /// A matrix for each point.
  struct Points {
    T* data;
    Index rows, cols, step;

    View<T> operator[](Index p) const { return {data + p * step, rows, cols}; }
    Spaced square(Index row) const { return {data + row * cols, step}; }
  };

  /// An odd number of cache lines apart, or a square's points would evict each other.
  static Points points_in(Buffer<T>& memory, Index rows, Index cols) {
    const Index step = (rows * cols) | line;
    return {memory.shape(points, step).data, rows, cols, step};
  }

  /// Calls visit(tiles) with as many at a time as stay in the cache, but enough to pay for reading the
  /// filters.
  void for_each_run(const ImageShape& output, const List<Index>& images,
                    FunctionRef<void(std::span<const Tile>)> visit) const {
    const Index height = output.height * stride(), width = output.width * stride();
    List<Tile> tiles;
    for (const Index image : images) {
      for (Index top = 0; top < height; top += 4) {
        for (Index left = 0; left < width; left += 4) tiles.push_back({image, top, left});
      }
    }
    constexpr Index most = 36;  // and a multiple of a product's 6 rows
    const Index run = 6 * ceil_div(tiles.size(), 6 * std::max<Index>(1, ceil_div(tiles.size(), most)));
    for (Index first = 0; first < tiles.size(); first += run)
      visit({&tiles[first], static_cast<std::size_t>(std::min(run, tiles.size() - first))});
  }

  /// The 6 x 6 pixels that a tile reads; those beyond the image are `outside`.
  template <class Entry>
  std::array<Entry*, points> pixels_of(const Tile& tile, const ImageShape& shape, View<Entry> images,
                                       std::type_identity_t<Entry*> outside) const {
    std::array<Entry*, points> pixels;
    pixels.fill(outside);
    const Index top = tile.top - window_.padding, left = tile.left - window_.padding;
    const Index first_x = std::max<Index>(0, -left), end_x = std::min<Index>(6, shape.width - left);
    for (Index y = std::max<Index>(0, -top); y < std::min<Index>(6, shape.height - top); ++y) {
      for (Index x = first_x; x < end_x; ++x)
        pixels.data()[y * 6 + x] = &images(tile.image, ((top + y) * shape.width + left + x) * channels_);
    }
    return pixels;
  }

  kernel::winograd::Outputs<T> outputs_of(const Tile& tile, const ImageShape& shape, View<T> y,
                                          Pass<T>& pass) const {
    kernel::winograd::Outputs<T> out;
    out.values = y.row(tile.image);
    if (pass.mode != LayerMode::predict) out.slopes = pass.saved[0].view().row(tile.image);
    if (pass.mode != LayerMode::predict && finish_.pools) out.places = pass.saved[1].view().row(tile.image);
    const int halves = finish_.pools ? 1 : 0;
    const Index top = tile.top >> halves, left = tile.left >> halves, side = 4 >> halves;
    for (Index row = 0; row < std::min(side, shape.height - top); ++row) {
      for (Index col = 0; col < std::min(side, shape.width - left); ++col, ++out.count) {
        out.corner[out.count] = (row * 4 + col) << halves;
        out.offset[out.count] = ((top + row) * shape.width + left + col) * shape.channels;
      }
    }
    return out;
  }

  Points map_inputs(const Pass<T>& pass, std::span<const Tile> tiles, Buffer<T>& memory) const {
    const Points inputs = points_in(memory, std::ssize(tiles), channels_);
    Buffer<T> zeros;
    zeros.zeros(1, channels_);
    for (Index t = 0; t < inputs.rows; ++t) {
      map(kernel::winograd::Input{}, pixels_of(tiles.data()[t], pass.shape, pass.x, zeros.data()).data(),
          inputs.square(t));
    }
    return inputs;
  }

  template <class Map, class From, class To>
  void map(Map how, const From& from, const To& to) const {
    kernel::dispatch([&](auto cpu) { map_tile(cpu, how, from, to, channels_); });
  }

  /// c = start + a * b, with b read where it lies.
  static void multiply(const kernel::Operand<T>& a, ConstView<T> b, View<T> c, ConstView<T> start) {
    kernel::Packed<T> right;
    right.borrow(b);
    right.multiply(a, c, start);
  }

  Window window_;
  Index channels_;
  Filters<T> filters_;
  kernel::Finish finish_;
  Buffer<T> mapped_;  // the filters at each point
  Index mapped_step_ = 0;
  kernel::Packed<T> packed_[points];
};

}  // namespace lvq::detail
