#pragma once

#include "lvq/layers/recurrent_encoder.hpp"
#include "lvq/margin/relative_difference.hpp"
#include "lvq/models/competition.hpp"
#include "lvq/models/configured.hpp"
#include "lvq/models/reclvq/options.hpp"
#include "lvq/models/reclvq/sequence_model.hpp"
#include "lvq/models/reclvq/shard.hpp"
#include "lvq/models/reclvq/starts.hpp"
#include "lvq/optimizer/adam.hpp"
#include "lvq/squashing/softplus.hpp"
#include "lvq/training/sharded_gradients.hpp"

namespace lvq {

/// Recurrent LVQ: samples and prototypes are sequences of any lengths. Both pass through the same encoder,
/// which learns from both, and GLVQ's competition under D takes place among the latent vectors.
template <Dissimilarity D, Squashing S = Softplus, Optimizer O = Adam,
          class Encoder = RecurrentEncoder<typename D::Scalar>>
class RecLvq final : public Configured<RecLvq<D, S, O, Encoder>, SequenceModel<typename D::Scalar>,
                                       RecLvqOptions<D, S, O, Encoder>, D::smooth> {
  using T = typename D::Scalar;
  using Base = typename RecLvq::Configured;
  using Base::options_;
  using Shard = SequenceShard<T, Encoder>;

 public:
  using Options = RecLvqOptions<D, S, O, Encoder>;

  RecLvq() : RecLvq(Options{}) {}
  explicit RecLvq(const Options& options) : Base(options), codebook_(options.dissimilarity) {}

  Sequences<T> prototypes() const override {
    this->require_fitted();
    Sequences<T> all;
    for (Index k = 0; k < codebook_.size(); ++k)
      all.push_back(this->scaler_.unscaled(steps_of(ConstView<T>(prototypes_), k).copy()));
    return all;
  }

  Matrix<T> embed(const Samples<T>& x) const override {
    this->check(x);
    Matrix<T> latent(x.size(), encoder_.latent_size());
    for_each_block(x, [&](Index first, const Block<T>& block) {
      block.samples.copy_to(View<T>(latent).middle_rows(first, block.samples.rows));
    });
    return latent;
  }

  const Matrix<T>& latent_prototypes() const override {
    this->require_fitted();
    return codebook_.points;
  }

  Sequences<T> as_sequences(const Samples<T>& x) const override {
    this->check(x);
    return gather(x, detail::indices(x.size()));
  }

  const D& dissimilarity() const {
    this->require_fitted();
    return codebook_.metric;
  }
  const List<Index>& prototype_classes() const override { return codebook_.classes(); }

  std::string kind() const override { return detail::concat("reclvq/", D::name); }

  Parameters<T> parameters() override {
    Parameters<T> all = {{.name = "prototypes",
                          .value = &prototypes_,
                          .rows = offsets_.back(),
                          .cols = channels_,
                          .role = Role::prototypes,
                          .entry_step = 0.5,
                          .gradient_step = static_cast<double>(channels_)}};
    encoder_.add_parameters(all);
    first_metric_ = all.size();
    codebook_.metric.add_parameters(all);
    return all;
  }

 private:
  TrainingDefaults training_defaults(Index samples) const override {
    TrainingDefaults defaults = defaults_of(options_.optimizer);
    if (samples < 4096) defaults.batch_size = 32;
    defaults.steps = std::min<Index>(defaults.steps, 600);
    defaults.clip_norm = 1;
    return defaults;
  }

  void check_shape(const Samples<T>& x) const override {
    if (x.ragged()) {
      require(x.cols() == channels_, "the sequences have ", x.cols(), " channels, but the model has ",
              channels_);
    } else {
      require(x.cols() > 0 && x.cols() % channels_ == 0, "rows of ", x.cols(),
              " entries cannot be cut into steps of ", channels_, " channels");
    }
  }

  Index length_of(const Samples<T>& x, Index i) const { return x[i].rows * x.cols() / channels_; }
  template <class Entry>
  View<Entry> steps_of(View<Entry> all, Index k) const {
    return all.middle_rows(offsets_[k], offsets_[k + 1] - offsets_[k]);
  }

  /// A sample as steps, standardised if need be, but not yet scaled.
  View<T> as_steps(ConstView<T> sample, detail::Buffer<T>& buffer) const {
    const Index entries = sample.rows * sample.cols;
    const View<T> steps = buffer.shape(entries / channels_, channels_);
    std::copy_n(sample.data, entries, steps.data);
    if (options_.standardise) standardise_entries(steps.data, entries);
    return steps;
  }

  /// `sample` is sample i of x, perhaps augmented.
  ConstView<T> scaled_steps(ConstView<T> sample, const Samples<T>& x, Index i,
                            detail::Buffer<T>& buffer) const {
    const View<T> steps = as_steps(sample, buffer);
    for (Index t = 0; t < steps.rows; ++t) {
      if (!this->scaler_.apply(steps.row(t), steps.row(t), steps.row(t))) x.refuse(i);
    }
    return steps;
  }

  Sequences<T> gather(const Samples<T>& x, const List<Index>& rows) const {
    Sequences<T> sequences;
    detail::Buffer<T> buffer;
    for (const Index i : rows) sequences.push_back(ConstView<T>(as_steps(x[i], buffer)));
    return sequences;
  }

  void start(const LabelledData<T>& data, Random random) override {
    channels_ = options_.channels.value_or(data.x.ragged() ? data.x.cols() : 1);
    require(channels_ >= 1, "channels must be >= 1, but is ", channels_);
    check_shape(data.x);
    const Sequences<T> sequences = gather(data.x, data.rows);
    this->scaler_.fit(sequences.steps(), detail::indices(sequences.steps().rows),
                      options_.scaling == Scaling::automatic ? Scaling::per_column : options_.scaling);
    List<Index> lengths, classes;
    for (Index i = 0; i < sequences.size(); ++i) {
      lengths.push_back(sequences.length(i));
      classes.push_back(data.classes[data.rows[i]]);
    }
    const auto [shortest, longest] = std::minmax_element(lengths.begin(), lengths.end());
    architecture_ = options_.encoder.resolved(sequences.size(), *shortest, *longest);
    configure(
        lvq::prototype_classes(this->labels_, options_.prototypes_per_class, options_.prototype_counts));

    const List<List<Index>> groups =
        group_by_class(detail::indices(sequences.size()), classes, this->labels_.size());
    const Sequences<T> first = start_sequences(sequences, groups, this->scaler_, codebook_.classes(),
                                               options_.prototype_lengths, options_.start, random.fork(0));
    prototypes_ = first.steps().copy();
    offsets_ = first.offsets();
    encoder_.start(random.fork(1));
    start_metric(data, groups, random.fork(2));
  }

  /// The metric starts from the latent vectors of some of each class's samples.
  void start_metric(const LabelledData<T>& data, const List<List<Index>>& groups, Random random) {
    List<Index> rows, classes;
    for (Index c = 0; c < groups.size(); ++c) {
      for (const Index i : random.sample(groups[c], 64)) {
        rows.push_back(data.rows[i]);
        classes.push_back(c);
      }
    }
    encoder_.prepare();
    const View<T> latent = encode({data, rows, 1}, false);
    const Matrix<T> samples = latent.middle_rows(0, rows.size()).copy();
    const PlainData<T> plain(samples, classes);
    Starter<T>(plain.data, plain.scaler, groups.size(), random)
        .start_metric(codebook_.metric, codebook_.points, codebook_.classes());
  }

  void configure(const List<Index>& classes) {
    encoder_.configure(architecture_, channels_);
    codebook_.configure({encoder_.latent_size(), classes}, this->labels_.size());
  }

  void fields(const Archive& archive) override {
    options_.fields(archive.within("options"));
    codebook_.fields(archive, options_.dissimilarity);
    architecture_.fields(archive.within("encoder"));
    List<Index> classes = codebook_.classes();
    archive("prototype_classes", classes);
    archive("prototype_offsets", offsets_);
    if (!archive.loading()) return;
    require(offsets_.size() == classes.size() + 1 && offsets_[0] == 0 &&
                std::adjacent_find(offsets_.begin(), offsets_.end(), std::greater_equal()) == offsets_.end(),
            "prototype_offsets must ascend from 0, with an entry for each prototype and the end");
    channels_ = this->scaler_.features();
    configure(classes);
  }

  /// Encodes the batch's samples and then the prototypes, and hands the latter to the codebook.
  /// Shards hold sequences of similar lengths and about the same number of steps.
  View<T> encode(const Batch<T>& batch, bool remember) {
    const Index n = batch.size(), count = n + codebook_.size();
    const auto length = [&](Index i) {
      return i < n ? length_of(batch.data.x, batch.row(i)) : offsets_[i - n + 1] - offsets_[i - n];
    };
    const auto load = [&](Index i, detail::Buffer<T>& buffer) {
      if (i >= n) return steps_of(ConstView<T>(prototypes_), i - n);
      thread_local detail::Buffer<T> augmented;
      return scaled_steps(batch.raw(i, augmented.shape(1, batch.data.x.cols()).data), batch.data.x,
                          batch.row(i), buffer);
    };
    const List<Index> order = Shard::by_length(0, count, length);
    Index total = 0, sum = 0;
    for (const Index i : order) total += length(i);
    const Index parts = std::clamp<Index>(count / 32 * 2, 2, remember ? 8 : 32);
    List<Index> starts = {0};
    for (Index i = 0; i < count; ++i) {
      if ((sum += length(order[i])) * parts >= total * starts.size() || i + 1 == count)
        starts.push_back(i + 1);
    }
    shard_count_ = starts.size() - 1;
    shards_.resize(std::max(shard_count_, shards_.size()));
    const View<T> latent = latent_.shape(count, encoder_.latent_size());
    detail::parallel_for(shard_count_, 1, [&](Index s, Index /*end*/) {
      shards_[s].forward(encoder_, {order.begin() + starts[s], order.begin() + starts[s + 1]}, channels_,
                         length, load, remember, latent, 0);
    });
    codebook_.points = latent.middle_rows(n, codebook_.size()).copy();
    return latent;
  }

  void prepare() override { encoder_.prepare(); }

  void finish() override {
    const LabelledData<T> none = {ConstView<T>()};
    encode({none, {}, 1}, false);
    codebook_.metric.prepare(codebook_.points);
    codebook_.metric.finish(codebook_.points);
    competition_ = {};
    shards_ = {};
    shard_gradients_ = {};
  }

  double penalty(GradientViews<T> gradients) const override {
    return codebook_.metric.penalty(gradients.from(first_metric_));
  }

  Tally accumulate(const Batch<T>& batch, GradientViews<T> gradients) override {
    const Index n = batch.size();
    const View<T> latent = encode(batch, gradients.wanted()), pulls = pulls_.zeros(latent.rows, latent.cols);
    codebook_.metric.prepare(codebook_.points);
    const Tally tally =
        competition_(codebook_, options_.squashing, RelativeDifference{}, {D::degree}, this->scaler_, batch,
                     {.samples = latent.middle_rows(0, n),
                      .prototype_gradient = pulls.middle_rows(n, codebook_.size()),
                      .sample_gradient = pulls.middle_rows(0, n),
                      .metric_gradient = gradients.from(first_metric_)});
    if (!gradients.wanted()) return tally;
    List<View<T>> targets;
    for (Index i = 1; i < first_metric_; ++i) targets.push_back(gradients[i]);
    shard_gradients_.run(shard_count_, targets, [&](Index s, GradientViews<T> own) {
      shards_[s].backward(encoder_, pulls, own, [&](Index i) {
        return i < n || gradients[0].empty() ? View<T>() : steps_of(gradients[0], i - n);
      });
    });
    return tally;
  }

  void project(const Parameters<T>& parameters) override { codebook_.project(parameters, first_metric_); }

  /// Encodes a few sequences at a time, in parallel, and calls visit(first sample, block of latent vectors).
  void for_each_block(const Samples<T>& x, FunctionRef<void(Index, const Block<T>&)> visit) const {
    const auto length = [&](Index i) { return length_of(x, i); };
    const auto load = [&](Index i, detail::Buffer<T>& buffer) { return scaled_steps(x[i], x, i, buffer); };
    detail::parallel_for(x.size(), 12, [&](Index begin, Index end) {
      thread_local Shard shard;
      thread_local detail::Buffer<T> latent_buffer;
      thread_local detail::Buffer<T> memory;
      const View<T> latent = latent_buffer.shape(end - begin, encoder_.latent_size());
      shard.forward(encoder_, Shard::by_length(begin, end, length), channels_, length, load, false, latent,
                    begin);
      visit(begin, codebook_.block(latent, memory));
    });
  }

  void compute_winners(const Samples<T>& x, Index* out) const override {
    for_each_block(x, [&](Index first, const Block<T>& block) { codebook_.nearest(block, out + first); });
  }

  void compute_distances(const Samples<T>& x, View<T> out) const override {
    for_each_block(x, [&](Index first, const Block<T>& block) {
      codebook_.distances(block, 1, out.middle_rows(first, block.samples.rows));
    });
  }

  void compute_costs(const Samples<T>& x, View<T> costs, const ChooseWeights<T>* choose,
                     View<T> /*gradient*/) const override {
    require(choose == nullptr, "RecLVQ gives no gradients by its input");
    for_each_block(x, [&](Index first, const Block<T>& block) {
      codebook_.costs(block, 1, costs.middle_rows(first, block.samples.rows));
    });
  }

  typename Encoder::Options architecture_;  // the encoder's options, resolved for the data
  Index channels_ = 1;
  Matrix<T> prototypes_;  // scaled steps, end to end
  List<Index> offsets_ = {0};
  Encoder encoder_;
  Codebook<D> codebook_;
  Index first_metric_ = 0;  // in parameters()

  Competition<D> competition_;
  List<Shard> shards_;
  Index shard_count_ = 0;
  ShardedGradients<T> shard_gradients_;
  detail::Buffer<T> latent_, pulls_;
};

}  // namespace lvq
