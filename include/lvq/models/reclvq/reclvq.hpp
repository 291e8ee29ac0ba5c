#pragma once

// Recurrent LVQ (Ravichandran, Kaden and Villmann 2021). Samples and prototypes are sequences of any lengths.
// Both pass through the same encoder, which learns from both, and GLVQ's competition under D takes place
// among the latent vectors. What it can do is in Model, PrototypeModel and SequenceModel.
//
//     lvq::RecLvq<lvq::SquaredEuclidean<float>> model({.encoder = {.units = 16}});
//     model.fit(sequences, y);

#include "lvq/input/series.hpp"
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

template <Dissimilarity D, Squashing S = Softplus, Optimizer O = Adam,
          class Encoder = RecurrentEncoder<typename D::Scalar>>
class RecLvq final : public detail::Configured<RecLvq<D, S, O, Encoder>, SequenceModel<typename D::Scalar>,
                                               RecLvqOptions<D, S, O, Encoder>, D::smooth> {
  using T = typename D::Scalar;
  using Base = typename RecLvq::Configured;
  using Base::options_;
  using PrototypeModel<T>::codebook_;
  using Shard = detail::SequenceShard<T, Encoder>;

 public:
  using Options = RecLvqOptions<D, S, O, Encoder>;

  RecLvq() : RecLvq(Options{}) {}
  explicit RecLvq(const Options& options) : Base(options) {}

  Sequences<T> prototypes() const override {
    this->require_fitted();
    Sequences<T> all;
    for (Index k = 0; k < codebook_.size(); ++k)
      all.push_back(this->input().unscaled(steps_of(ConstView<T>(prototypes_), k).copy()));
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
    return gather(x, false);
  }

  const D& dissimilarity() const {
    this->require_fitted();
    return detail::MetricOf<D>::in(*codebook_.metric);
  }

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
    if (codebook_.size() > 0) codebook_.metric->add_parameters(all);
    return all;
  }

 private:
  detail::InputOptions input_options() const override {
    return {options_.scaling, Scaling::per_column, Scaling::per_column, options_.image, options_.gaps};
  }

  detail::TrainingDefaults training_defaults(Index samples) const override {
    detail::TrainingDefaults defaults = Base::training_defaults(samples);
    if (samples < 4096) defaults.batch_size = 32;
    defaults.steps = std::min<Index>(defaults.steps, 600);
    defaults.clip_norm = 1;
    return defaults;
  }

  void check_shape(const Samples<T>& x) const override {
    if (x.ragged()) {
      require<DataError>(x.cols() == channels_, "the sequences have ", x.cols(),
                         " channels, but the model has ", channels_);
    } else {
      require<DataError>(x.cols() > 0 && x.cols() % channels_ == 0, "rows of ", x.cols(),
                         " entries cannot be cut into steps of ", channels_, " channels");
    }
  }

  Index length_of(const Samples<T>& x, Index i) const { return x.length(i) * x.cols() / channels_; }
  template <class Entry>
  View<Entry> steps_of(View<Entry> all, Index k) const {
    return all.middle_rows(offsets_[k], offsets_[k + 1] - offsets_[k]);
  }

  /// Sample i of x, which is given as it lies or augmented, as steps: its gaps bridged, standardised if need
  /// be, and perhaps scaled.
  View<T> as_steps(ConstView<T> sample, const Samples<T>& x, Index i, bool scaled,
                   detail::Buffer<T>& buffer) const {
    const Index entries = sample.rows * sample.cols;
    const View<T> steps = buffer.shape(entries / channels_, channels_);
    std::copy_n(sample.data, entries, steps.data);
    if (!detail::is_finite(kernel::squared_norm(steps.data, entries))) {
      for (Index j = 0; j < entries; ++j) {
        detail::require_usable(x, i, j, steps.data[j], options_.gaps);
        require<DataError>(level_of(steps.data[j]) < 0, detail::place_of(x, i, j),
                           " is a category, but a series holds numbers");
      }
      for (Index c = 0; c < channels_; ++c)
        detail::bridge_gaps(steps, c, this->input().columns() > 0 ? this->input().fill(c) : 0);
    }
    if (options_.standardise) detail::standardise_entries(steps.data, entries);
    const detail::Mapper<T> mapper(this->input(), ConstView<T>(steps));
    for (Index t = 0; scaled && t < steps.rows; ++t) {
      require<DataError>(mapper.standardise(steps.row(t), steps.row(t), steps.row(t)), "sample ", x.source(i),
                         " holds values too large for the model's scalar type");
    }
    return steps;
  }

  View<T> as_steps(const Samples<T>& x, Index i, bool scaled, detail::Buffer<T>& buffer) const {
    detail::Buffer<T> row(1, x.cols());
    return as_steps(detail::row_of(x, i, row.data()), x, i, scaled, buffer);
  }

  Sequences<T> gather(const Samples<T>& x, bool scaled) const {
    Sequences<T> sequences;
    detail::Buffer<T> buffer;
    for (Index i = 0; i < x.size(); ++i) sequences.push_back(ConstView<T>(as_steps(x, i, scaled, buffer)));
    return sequences;
  }

  void fit_input(const detail::LabelledRows<T>& rows, const detail::InputOptions& options) override {
    const ImageShape& image = options.image;
    channels_ = options_.channels.value_or(
        rows.x.ragged() ? rows.x.cols() : (image.empty() ? 1 : image.width * image.channels));
    check_shape(rows.x);
    this->state.input = {};
    const Sequences<T> sequences = gather(rows.x, false);
    this->state.input = detail::InputFitter<T>::fit(sequences.steps(), {},
                                                    {.scaling = options.scaling,
                                                     .for_pixels = Scaling::per_column,
                                                     .gaps = options.gaps,
                                                     .table = false});
  }

  void configure(const detail::TrainingSet<T>& data) override {
    List<Index> lengths;
    for (Index i = 0; i < data.size(); ++i) lengths.push_back(length_of(data.x, i));
    const auto [shortest, longest] = std::minmax_element(lengths.begin(), lengths.end());
    architecture_ = options_.encoder.resolved(data.size(), *shortest, *longest);
    configure(detail::prototype_classes(this->labels(), options_.prototypes_per_class,
                                        options_.prototype_counts, data.size()),
              {std::make_unique<detail::MetricOf<D>>(options_.dissimilarity)});
    offsets_ = {0, codebook_.size() * *longest};  // an upper bound, until the start
  }

  void configure(const List<Index>& classes, detail::Cloned<detail::Metric<T>> metric) {
    encoder_.configure(architecture_, channels_);
    codebook_.configure(std::move(metric), {encoder_.latent_size(), classes}, this->labels().size());
  }

  void start(const detail::TrainingSet<T>& data, Random random, bool /*weighs_classes*/) override {
    const List<List<Index>> groups = detail::group_by_class(data.classes, this->labels().size());
    const Sequences<T> first =
        detail::start_sequences(gather(data.x, true), groups, codebook_.classes(), options_.prototype_lengths,
                                options_.start, random.fork(0));
    prototypes_ = first.steps().copy();
    offsets_ = first.offsets();
    encoder_.start(random.fork(1));
    start_metric(data, groups, random.fork(2));
  }

  /// The metric starts from the latent vectors of some of each class's samples.
  void start_metric(const detail::TrainingSet<T>& data, const List<List<Index>>& groups, Random random) {
    List<Index> rows;
    for (const List<Index>& group : groups) {
      for (const Index i : random.sample(group, 64)) rows.push_back(i);
    }
    encoder_.prepare();
    Encoding encoding;
    const detail::TrainingSet<T> latent(
        encode({data, rows, 1}, false, encoding).middle_rows(0, rows.size()).copy(),
        select_rows(data.classes, rows));
    detail::Starter<T>(latent, groups.size(), random)
        .start_metric(*codebook_.metric, codebook_.points, codebook_.classes());
  }

  void fields(const Archive& archive) override {
    options_.fields(archive.within("options"));
    if (archive.loading()) codebook_.metric = {std::make_unique<detail::MetricOf<D>>(options_.dissimilarity)};
    codebook_.metric->fields(archive.within("options.dissimilarity"));
    architecture_.fields(archive.within("encoder"));
    List<Index> classes = codebook_.classes();
    archive("prototype_classes", classes);
    archive("prototype_offsets", offsets_);
    if (!archive.loading()) return;
    require(offsets_.size() == classes.size() + 1 && offsets_[0] == 0 &&
                std::adjacent_find(offsets_.begin(), offsets_.end(), std::greater_equal()) == offsets_.end(),
            "prototype_offsets must ascend from 0, with an entry for each prototype and the end");
    require(this->input().plain(), "a series holds numbers only");
    channels_ = this->input().features();
    configure(classes, std::move(codebook_.metric));
  }

  struct Encoding {
    List<Shard> shards;
    detail::Buffer<T> latent;
  };

  /// Encodes the batch's samples and then the prototypes, and hands the latter to the codebook.
  /// Shards hold sequences of similar lengths and about the same number of steps.
  View<T> encode(const detail::Batch<T>& batch, bool remember, Encoding& encoding) {
    const Index n = batch.size(), count = n + codebook_.size();
    const auto length = [&](Index i) {
      return i < n ? length_of(batch.data.x, batch.row(i)) : offsets_[i - n + 1] - offsets_[i - n];
    };
    const auto load = [&](Index i, detail::Buffer<T>& buffer) {
      if (i >= n) return steps_of(ConstView<T>(prototypes_), i - n);
      detail::Buffer<T> raw;
      return ConstView<T>(as_steps(batch.raw(i, raw), batch.data.x, batch.row(i), true, buffer));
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
    encoding.shards.resize(starts.size() - 1);
    const View<T> latent = encoding.latent.shape(count, encoder_.latent_size());
    detail::parallel_for(encoding.shards.size(), 1, [&](Index s, Index /*end*/) {
      encoding.shards[s].forward(encoder_, {order.begin() + starts[s], order.begin() + starts[s + 1]},
                                 channels_, length, load, remember, latent, 0);
    });
    codebook_.points = latent.middle_rows(n, codebook_.size()).copy();
    return latent;
  }

  void prepare() override { encoder_.prepare(); }

  void finish() override {
    Encoding encoding;
    encode({{Matrix<T>(), {}}, {}, 1}, false, encoding);
    codebook_.prepare();
    codebook_.finish(this->rule());
  }

  double penalty(GradientViews<T> gradients) const override {
    return codebook_.metric->penalty(gradients.from(first_metric_));
  }

  detail::LossSums accumulate(const detail::Batch<T>& batch, GradientViews<T> gradients) override {
    const Index n = batch.size();
    Encoding encoding;
    detail::Buffer<T> buffer;
    const View<T> latent = encode(batch, gradients.wanted(), encoding),
                  slopes = buffer.zeros(latent.rows, latent.cols);
    codebook_.prepare();
    const detail::LossSums sums =
        detail::Competition<T>::run({codebook_,
                                     batch,
                                     {D::degree},
                                     {.samples = latent.middle_rows(0, n),
                                      .prototype_gradient = slopes.middle_rows(n, codebook_.size()),
                                      .sample_gradient = slopes.middle_rows(0, n),
                                      .metric_gradient = gradients.from(first_metric_)}},
                                    options_.squashing, RelativeDifference{});
    if (!gradients.wanted()) return sums;
    const View<T> steps = gradients.of(prototypes_);  // each prototype is in one shard only
    const detail::GradientList<T> shared = gradients.with_role(Role::encoder);
    const auto work = [&](Index s, GradientViews<T> own) {
      encoding.shards[s].backward(encoder_, slopes, own, [&](Index i) {
        return i < n || steps.empty() ? View<T>() : steps_of(steps, i - n);
      });
    };
    detail::run_shards<T>(encoding.shards.size(), shared, work);
    return sums;
  }

  void project(const Parameters<T>& parameters) override { codebook_.project(parameters); }

  /// Encodes a few sequences at a time.
  void for_each_block(const Samples<T>& x, typename PrototypeModel<T>::VisitBlock visit) const override {
    const auto length = [&](Index i) { return length_of(x, i); };
    const auto load = [&](Index i, detail::Buffer<T>& buffer) {
      return ConstView<T>(as_steps(x, i, true, buffer));
    };
    detail::parallel_for(x.size(), 12, [&](Index begin, Index end) {
      Shard shard;
      detail::Buffer<T> latent(end - begin, encoder_.latent_size()), memory;
      shard.forward(encoder_, Shard::by_length(begin, end, length), channels_, length, load, false,
                    latent.view(), begin);
      visit(begin, codebook_.block(latent.view(), memory));
    });
  }

  void compute_gradient(const Samples<T>& /*x*/, ChooseWeights<T> /*choose*/,
                        View<T> /*gradient*/) const override {
    detail::fail("RecLVQ gives no gradients by its input");
  }

  typename Encoder::Options architecture_;  // the encoder's options, resolved for the data
  Index channels_ = 1;
  Matrix<T> prototypes_;  // scaled steps, end to end
  List<Index> offsets_ = {0};
  Encoder encoder_;
  Index first_metric_ = 0;  // in parameters()
};

}  // namespace lvq
