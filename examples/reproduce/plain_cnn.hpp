#pragma once

// The yardstick of the thesis's section 4.5.3: an ordinary network, trained on the cross-entropy. As a Model,
// it has the same training loop and meets the same attacks as a CBC.

#include "lvq/layers/network.hpp"
#include "lvq/models/configured.hpp"
#include "lvq/optimizer/adam.hpp"
#include "lvq/training/sharded_gradients.hpp"

namespace reproduce {

struct PlainCnnOptions {
  lvq::ImageShape image;
  std::vector<lvq::Layer> layers;  ///< before the last one, which is dense and has a unit per class
  lvq::Adam optimizer = {};

  void fields(const lvq::Archive& archive) {
    archive("image", image);
    lvq::Network<float>::fields(archive, layers);
  }
};

/// A class's cost is minus the logarithm of its softmax probability.
template <class T>
class PlainCnn final : public lvq::detail::Configured<PlainCnn<T>, lvq::Model<T>, PlainCnnOptions, true> {
  using Base = typename PlainCnn::Configured;
  using Base::options_;
  using Index = lvq::Index;
  using Buffer = lvq::detail::Buffer<T>;
  using Tape = typename lvq::Network<T>::Tape;
  using Rows = lvq::View<T>;
  static constexpr Index group = 16;

 public:
  explicit PlainCnn(PlainCnnOptions options) : Base(std::move(options)) {}

  std::string kind() const override { return "cnn"; }

  lvq::Parameters<T> parameters() override {
    lvq::Parameters<T> all;
    network_.add_parameters(all, "");
    return all;
  }

 private:
  lvq::detail::InputOptions input_options() const override {
    return {lvq::Scaling::peak, lvq::Scaling::peak, lvq::Scaling::peak, options_.image};
  }

  void configure_network() {
    std::vector<lvq::Layer> layers = options_.layers;
    layers.emplace_back(lvq::layer::Dense{this->labels().size()});
    network_.configure(layers, options_.image);
  }
  void configure(const lvq::detail::TrainingSet<T>& /*data*/) override { configure_network(); }
  void fields(const lvq::Archive& archive) override {
    options_.fields(archive.within("options"));
    if (archive.loading()) configure_network();
  }

  void start(const lvq::detail::TrainingSet<T>& data, lvq::Random random, bool /*weighs*/) override {
    network_.start(random.fork(0));
    network_.observe(data.sample(lvq::detail::indices(data.size()), 64, random), options_.image);
  }
  void prepare() override { network_.prepare(); }
  void finish() override {}
  void project(const lvq::Parameters<T>& /*parameters*/) override {}

  Rows costs_of(Rows images, Tape& tape, lvq::LayerMode mode, Buffer& buffer,
                lvq::Random random = lvq::Random(0)) const {
    const Rows costs = buffer.shape(images.rows, this->labels().size());
    network_.forward(images, options_.image, tape, mode, random).copy_to(costs);
    for (Index i = 0; i < costs.rows; ++i) {
      Eigen::Map<Eigen::Array<T, Eigen::Dynamic, 1>> row(costs.row(i), costs.cols);
      row = row.maxCoeff() - row;
      row += std::log((-row).exp().sum());
    }
    return costs;
  }

  /// Turns weights on the costs into the gradient by the last layer's outputs.
  static void through_softmax(const T* costs, T* weights, Index classes) {
    const T total = std::accumulate(weights, weights + classes, T{0});
    for (Index c = 0; c < classes; ++c) weights[c] = total * std::exp(-costs[c]) - weights[c];
  }

  lvq::detail::LossSums accumulate(const lvq::detail::Batch<T>& batch,
                                   lvq::GradientViews<T> gradients) override {
    const Index shards = std::min<Index>(4, lvq::detail::ceil_div(batch.size(), group));
    const auto mode = batch.training ? lvq::LayerMode::train : lvq::LayerMode::differentiate;
    lvq::List<lvq::detail::LossSums> sums(shards);
    lvq::detail::run_shards<T>(shards, gradients, [&](Index shard, lvq::GradientViews<T> own) {
      Tape tape;
      Buffer images, buffer, weights;
      for (Index first = shard * group; first < batch.size(); first += shards * group) {
        batch.gather(first, images.shape(std::min(group, batch.size() - first), this->features()));
        const Rows costs =
                       costs_of(images.view(), tape, mode, buffer, batch.random.fork(-2 - batch.row(first))),
                   slopes = weights.zeros(costs.rows, costs.cols);
        for (Index i = 0; i < costs.rows; ++i) {
          const Index c = batch.class_of(first + i);
          sums[shard] += {batch.weight(first + i) * costs(i, c),
                          lvq::kernel::argmin(costs.row(i), costs.cols) == c ? 1.0 : 0.0};
          slopes(i, c) = static_cast<T>(batch.weight(first + i));
          through_softmax(costs.row(i), slopes.row(i), costs.cols);
        }
        if (own.wanted()) network_.backward(tape, slopes, own, false);
      }
    });
    for (Index shard = 1; shard < shards; ++shard) sums[0] += sums[shard];
    return sums[0];
  }

  /// Calls visit(first sample, costs, tape) for a few images at a time, in parallel.
  void for_each_group(const lvq::Samples<T>& x, lvq::LayerMode mode,
                      lvq::FunctionRef<void(Index, Rows, Tape&)> visit) const {
    const lvq::detail::Mapper<T> mapper(this->input(), x);
    lvq::detail::parallel_for(x.size(), group, [&](Index begin, Index end) {
      Tape tape;
      Buffer images(end - begin, this->features()), buffer;
      visit(begin, costs_of(mapper.rows(begin, images.view()), tape, mode, buffer), tape);
    });
  }

  void compute_class_distances(const lvq::Samples<T>& x, lvq::VisitDistances<T> visit) const override {
    for_each_group(x, lvq::LayerMode::predict, [&](Index first, Rows costs, Tape& /*tape*/) {
      for (Index i = 0; i < costs.rows; ++i)
        visit(first + i, costs.row(i), this->rule().winner(costs.row(i), costs.cols));
    });
  }

  void compute_gradient(const lvq::Samples<T>& x, lvq::ChooseWeights<T> choose,
                        Rows gradient) const override {
    for_each_group(x, lvq::LayerMode::differentiate, [&](Index first, Rows costs, Tape& tape) {
      Buffer weights;
      const Rows slopes = weights.zeros(costs.rows, costs.cols);
      for (Index i = 0; i < costs.rows; ++i) {
        choose(first + i, costs.row(i), slopes.row(i));
        through_softmax(costs.row(i), slopes.row(i), costs.cols);
      }
      const Rows by_features = network_.backward(tape, slopes, {}, true);
      for (Index i = 0; i < costs.rows; ++i)
        lvq::kernel::multiply_entries(gradient.row(first + i), by_features.row(i),
                                      this->input().factor().data(), this->features());
    });
  }

  lvq::Network<T> network_;
};

}  // namespace reproduce
