#pragma once

// All of RecLVQ that does not depend on its dissimilarity, squashing and optimizer, so it is compiled once
// for an encoder. Prediction and files are here; start.hpp and training.hpp have the rest.

#include "lvq/layers/series_encoder.hpp"
#include "lvq/models/competition.hpp"
#include "lvq/models/reclvq/sequence_model.hpp"
#include "lvq/models/reclvq/shard.hpp"
#include "lvq/training/starts.hpp"

namespace lvq::detail {

template <class T, class Encoder>
class EncodedModel : public SequenceModel<T> {
 public:
  Sequences<T> prototypes() const final;
  Matrix<T> embed(const Samples<T>& x) const final;
  Sequences<T> as_sequences(const Samples<T>& x) const final;
  const Matrix<T>& latent_prototypes() const final {
    this->require_fitted();
    return codebook_.points;
  }
  /// The encoder's options, with all that the fit has settled.
  const typename Encoder::Options& encoder() const {
    this->require_fitted();
    return architecture_;
  }

  Parameters<T> parameters() final;

 protected:
  using PrototypeModel<T>::codebook_;

  /// The options that do not depend on the policies.
  struct Plan {
    Index per_class;
    const std::map<int, int>& counts;
    const std::vector<Index>& lengths;
    Start start;
    const typename Encoder::Options& encoder;
    std::optional<Index> channels;
    bool standardise, gaps;
  };

  virtual Plan plan() const = 0;
  virtual std::unique_ptr<Metric<T>> make_metric() const = 0;
  virtual LossSums compete(const Round<T>& round) const = 0;

  /// From the optimizer's.
  TrainingDefaults own_defaults(TrainingDefaults defaults, Index samples) const;
  void own_fields(const Archive& archive);

 private:
  using Shard = SequenceShard<T, Encoder>;
  struct Encoding {
    List<Shard> shards;
    Buffer<T> latent, features;
  };

  // In start.hpp.
  void fit_input(const LabelledRows<T>& rows, const InputOptions& options) final;
  void configure(const TrainingSet<T>& data) final;
  void start(const TrainingSet<T>& data, Random random, bool weighs_classes) final;
  void start_fixed(const TrainingSet<T>& data, const Sequences<T>& series, Random random);
  void restart_class(const TrainingSet<T>& data, Index c, Random random) final;
  SolvedStart<T> take_solved() final { return std::exchange(solved_, {}); }

  // In training.hpp.
  View<T> encode(const Batch<T>& batch, bool remember, Encoding& encoding);
  LossSums accumulate(const Batch<T>& batch, GradientViews<T> gradients) final;
  void finish() final;

  void check_shape(const Samples<T>& x) const final;
  void for_each_block(const Samples<T>& x, typename PrototypeModel<T>::VisitBlock visit) const final;

  bool takes_series() const final { return true; }
  void prepare() final { encoder_.prepare(); }
  void project(const Parameters<T>& all) final { codebook_.project(all); }
  double penalty(GradientViews<T> gradients) const final {
    return codebook_.metric->penalty(gradients.from(first_metric_));
  }
  void compute_gradient(const Samples<T>& /*x*/, ChooseWeights<T> /*choose*/,
                        View<T> /*gradient*/) const final {
    fail("RecLVQ gives no gradients by its input");
  }

  /// Whether encoder options are of that kind; another policy's never are.
  static bool is_kind(const typename Encoder::Options& options, EncoderKind kind) {
    if constexpr (std::is_same_v<Encoder, FilterEncoder<T>>) return kind == EncoderKind::filters;
    if constexpr (requires { options.chosen_kind(); }) return options.chosen_kind() == kind;
    return false;
  }
  /// Null unless the prototypes are latent vectors, which the series only show.
  FilterEncoder<T>* fixed() {
    if constexpr (requires { encoder_.fixed(); }) return encoder_.fixed();
    return nullptr;
  }
  void lay_out(const List<Index>& classes, Cloned<Metric<T>> metric) {
    encoder_.configure(architecture_, channels_, this->labels().size());
    codebook_.configure(std::move(metric), {encoder_.latent_size(), classes}, this->labels().size());
  }
  SeriesReader<T> reader() const { return {this->input(), channels_, plan().gaps, plan().standardise}; }
  template <class Entry>
  View<Entry> steps_of(View<Entry> all, Index k) const {
    return all.middle_rows(offsets_[k], offsets_[k + 1] - offsets_[k]);
  }
  void set_prototypes(const Sequences<T>& series) {
    prototypes_ = series.steps().copy();
    offsets_ = series.offsets();
  }

  typename Encoder::Options architecture_;  // the encoder's options, resolved for the data
  SeriesAugmentation augmentation_;         // where a fit leaves it open
  Index channels_ = 1;
  Matrix<T> prototypes_;  // scaled steps, end to end
  List<Index> offsets_ = {0};
  Encoder encoder_;
  Index first_metric_ = 0;  // in parameters()
  SolvedStart<T> solved_;   // from a start until its trainer takes it
};

template <class T, class Encoder>
Sequences<T> EncodedModel<T, Encoder>::prototypes() const {
  this->require_fitted();
  Sequences<T> all;
  for (Index k = 0; k < codebook_.size(); ++k)
    all.push_back(this->input().unscaled(steps_of(ConstView<T>(prototypes_), k).copy()));
  return all;
}

template <class T, class Encoder>
Matrix<T> EncodedModel<T, Encoder>::embed(const Samples<T>& x) const {
  this->check(x);
  Matrix<T> latent(x.size(), encoder_.latent_size());
  for_each_block(x, [&](Index first, const Block<T>& block) {
    block.samples.copy_to(View<T>(latent).middle_rows(first, block.samples.rows));
  });
  return latent;
}

template <class T, class Encoder>
Sequences<T> EncodedModel<T, Encoder>::as_sequences(const Samples<T>& x) const {
  this->check(x);
  return reader().all(x, false);
}

template <class T, class Encoder>
Parameters<T> EncodedModel<T, Encoder>::parameters() {
  Parameters<T> all;
  if (fixed() != nullptr) {
    all.push_back({.name = "latent_prototypes",
                   .value = &codebook_.points,
                   .rows = codebook_.size(),
                   .cols = codebook_.features(),
                   .role = Role::prototypes,
                   .entry_step = 0.1,
                   .gradient_step = 0.1});
  }
  all.push_back({.name = "prototypes",
                 .value = &prototypes_,
                 .rows = offsets_.back(),
                 .cols = channels_,
                 .role = Role::prototypes,
                 .entry_step = is_kind(architecture_, EncoderKind::convolution) ? 0.05 : 0.5,
                 .gradient_step = static_cast<double>(channels_),
                 .constant = fixed() != nullptr});
  encoder_.add_parameters(all);
  first_metric_ = all.size();
  if (codebook_.size() > 0) codebook_.metric->add_parameters(all);
  return all;
}

template <class T, class Encoder>
void EncodedModel<T, Encoder>::own_fields(const Archive& archive) {
  if (archive.loading()) codebook_.metric = {make_metric()};
  codebook_.metric->fields(archive.within("options.dissimilarity"));
  architecture_.fields(archive.within("encoder"));
  augmentation_.fields(archive.within("augmentation"));
  List<Index> classes = codebook_.classes();
  archive("prototype_classes", classes);
  archive("prototype_offsets", offsets_);
  if (!archive.loading()) return;
  require(offsets_.size() == classes.size() + 1 && offsets_[0] == 0 &&
              std::adjacent_find(offsets_.begin(), offsets_.end(), std::greater_equal()) == offsets_.end(),
          "prototype_offsets must ascend from 0, with an entry for each prototype and the end");
  require(this->input().plain(), "a series holds numbers only");
  channels_ = this->input().features();
  lay_out(classes, std::move(codebook_.metric));
}

template <class T, class Encoder>
void EncodedModel<T, Encoder>::check_shape(const Samples<T>& x) const {
  if (x.ragged()) {
    require<DataError>(x.cols() == channels_, "the sequences have ", x.cols(),
                       " channels, but the model has ", channels_);
  } else {
    require<DataError>(x.cols() > 0 && x.cols() % channels_ == 0, "rows of ", x.cols(),
                       " entries cannot be cut into steps of ", channels_, " channels");
  }
}

/// Encodes a few sequences at a time.
template <class T, class Encoder>
void EncodedModel<T, Encoder>::for_each_block(const Samples<T>& x,
                                              typename PrototypeModel<T>::VisitBlock visit) const {
  const SeriesReader<T> read = reader();
  const auto length = [&](Index i) { return read.length(x, i); };
  const auto load = [&](Index i, Buffer<T>& buffer) { return ConstView<T>(read.steps(x, i, true, buffer)); };
  const Index rows = std::min(ceil_div(15 * encoder_.least_shard(), 8), PrototypeModel<T>::most_block_rows);
  parallel_for(x.size(), rows, [&](Index begin, Index end) {
    Shard shard;
    Buffer<T> latent(end - begin, encoder_.latent_size()), memory;
    shard.forward(encoder_, Shard::by_length(begin, end, length), channels_, length, load, false,
                  latent.view(), begin);
    visit(begin, codebook_.block(latent.view(), memory));
  });
}

#ifdef LVQ_COMPILED
extern template class EncodedModel<float, SeriesEncoder<float>>;
#endif

}  // namespace lvq::detail
