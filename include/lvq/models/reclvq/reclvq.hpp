#pragma once

// LVQ for series, after the recurrent LVQ of Ravichandran, Kaden and Villmann (2021). Samples and prototypes
// are sequences of any lengths. Both pass through the same encoder, which learns from both, and GLVQ's
// competition under D takes place among the latent vectors. The encoder is a dilated convolution, an LSTM or
// GRU, or fixed random filters. What it can do, and what it throws, is in Model, PrototypeModel and
// SequenceModel.
//
//     lvq::RecLvq<lvq::SquaredEuclidean<float>> model({.encoder = {.kind = lvq::EncoderKind::filters}});
//     model.fit(sequences, y);

#include "lvq/margin/relative_difference.hpp"
#include "lvq/models/configured.hpp"
#include "lvq/models/reclvq/options.hpp"
#include "lvq/models/reclvq/start.hpp"
#include "lvq/models/reclvq/training.hpp"
#include "lvq/optimizer/adam.hpp"
#include "lvq/squashing/softplus.hpp"

namespace lvq {

template <Dissimilarity D, Squashing S = Softplus, Optimizer O = Adam,
          class Encoder = SeriesEncoder<typename D::Scalar>>
class RecLvq final
    : public detail::Configured<RecLvq<D, S, O, Encoder>, detail::EncodedModel<typename D::Scalar, Encoder>,
                                RecLvqOptions<D, S, O, Encoder>, D::smooth> {
  using T = typename D::Scalar;
  using Base = typename RecLvq::Configured;
  using Base::options_;

 public:
  using Options = RecLvqOptions<D, S, O, Encoder>;

  RecLvq();
  /// The options are checked by fit, which throws OptionError.
  explicit RecLvq(const Options& options);
  RecLvq(const RecLvq&) = default;
  RecLvq(RecLvq&&) noexcept = default;
  RecLvq& operator=(const RecLvq&) = default;
  RecLvq& operator=(RecLvq&&) noexcept = default;
  ~RecLvq() override;

  const D& dissimilarity() const {
    this->require_fitted();
    return detail::MetricOf<D>::in(*this->codebook_.metric);
  }

  std::string kind() const override { return detail::concat("reclvq/", D::name); }

 private:
  detail::InputOptions input_options() const override {
    return {options_.scaling, Scaling::per_column, Scaling::per_column, options_.image, options_.gaps};
  }

  detail::TrainingDefaults training_defaults(Index samples) const override {
    return this->own_defaults(Base::training_defaults(samples), samples);
  }

  typename detail::EncodedModel<T, Encoder>::Plan plan() const override {
    return {options_.prototypes_per_class,
            options_.prototype_counts,
            options_.prototype_lengths,
            options_.start,
            options_.encoder,
            options_.channels,
            options_.standardise,
            options_.gaps};
  }

  std::unique_ptr<detail::Metric<T>> make_metric() const override {
    return std::make_unique<detail::MetricOf<D>>(options_.dissimilarity);
  }

  detail::LossSums compete(const detail::Round<T>& round) const override {
    return detail::Competition<T>::run(round, options_.squashing, RelativeDifference{});
  }

  void fields(const Archive& archive) override {
    options_.fields(archive.within("options"));
    this->own_fields(archive);
  }
};

// Outside the class, so that lvq::compiled can stand in for them.
template <Dissimilarity D, Squashing S, Optimizer O, class Encoder>
RecLvq<D, S, O, Encoder>::RecLvq() : RecLvq(Options{}) {}
template <Dissimilarity D, Squashing S, Optimizer O, class Encoder>
RecLvq<D, S, O, Encoder>::RecLvq(const Options& options) : Base(options) {}
template <Dissimilarity D, Squashing S, Optimizer O, class Encoder>
RecLvq<D, S, O, Encoder>::~RecLvq() = default;

}  // namespace lvq
