#pragma once

// Learning vector quantisation. A sample gets the label of its nearest prototype under the dissimilarity D,
// and the optimizer O minimises the mean of S(M(distances)), for a squashing S and a margin M. By default
// that is
//
//     softplus((d+ - d-) / (d+ + d-))     with d+ and d- the distances to the nearest right and wrong
//     prototype
//
// The six vector models are aliases of this. What they can do is in Model, PrototypeModel and VectorModel.
//
//     lvq::Classifier<lvq::Minkowski<float>> model({.prototypes_per_class = 4, .dissimilarity = {.p = 1}});
//     model.fit(x, y);

#include "lvq/margin/relative_difference.hpp"
#include "lvq/models/configured.hpp"
#include "lvq/models/vector/options.hpp"
#include "lvq/models/vector/vector_model.hpp"
#include "lvq/optimizer/adam.hpp"
#include "lvq/squashing/softplus.hpp"

namespace lvq {

template <Dissimilarity D, Squashing S = Softplus, Optimizer O = Adam, Margin M = RelativeDifference>
class Classifier final : public detail::Configured<Classifier<D, S, O, M>, VectorModel<typename D::Scalar>,
                                                   ClassifierOptions<D, S, O, M>, D::smooth> {
  using T = typename D::Scalar;
  using Base = typename Classifier::Configured;
  using Base::options_;

  static_assert(
      D::quadratic_form || !detail::ProbingMargin<M>,
      "BoundaryDistance needs a dissimilarity that is a quadratic form: use HypothesisMargin with this one.");

 public:
  using Options = ClassifierOptions<D, S, O, M>;

  Classifier();
  /// The options are checked by fit, which throws OptionError.
  explicit Classifier(const Options& options);
  Classifier(const Classifier&) = default;
  Classifier(Classifier&&) noexcept = default;
  Classifier& operator=(const Classifier&) = default;
  Classifier& operator=(Classifier&&) noexcept = default;
  ~Classifier() override;

  /// The fitted metric, with its relevances, matrices or bases.
  const D& dissimilarity() const {
    this->require_fitted();
    return detail::MetricOf<D>::in(*this->codebook_.metric);
  }

  std::string kind() const override { return detail::concat("lvq/", D::name); }

 private:
  template <class Test>
  bool margin_is(const Test& test) const {
    return detail::with_policy(options_.margin, test);
  }
  bool probes() const {
    return margin_is([]<class Chosen>(const Chosen&) { return detail::ProbingMargin<Chosen>; });
  }
  bool is_loss() const {
    return margin_is([]<class Chosen>(const Chosen&) {
      return requires { Chosen::is_loss; };
    });
  }

  void check_options() const override {
    Base::check_options();
    require(D::quadratic_form || !probes(),
            "the boundary margin needs a dissimilarity that is a quadratic form, which ", D::name, " is not");
    require(!is_loss() || options_.squashing(-0.1).value == Softplus{}(-0.1).value, "the ",
            detail::policy_name(options_.margin),
            " is a loss as it is, so leave `squashing` and its options out");
  }

  detail::TrainingDefaults training_defaults(Index samples) const override {
    detail::TrainingDefaults defaults = Base::training_defaults(samples);
    defaults.tunes = !margin_is([]<class Chosen>(const Chosen&) {
      return requires { Chosen::as_published; };
    });
    defaults.searches = !plan().is_given();
    defaults.rotates = D::rotates && defaults.searches && !options_.box && !probes();
    if (D::settles_quickly && this->input().is_table() &&
        this->input().features() > std::max<Index>(samples, 1000))
      defaults.steps /= 5;
    if (this->input().is_table()) defaults.largest_batch = 1024;
    if (is_loss()) defaults.loss_scale = 1;
    return defaults;
  }

  detail::InputOptions input_options() const override {
    const Scaling own = D::keeps_origin ? Scaling::spread : Scaling::per_column;
    return {options_.scaling, D::learns_scales ? own : Scaling::common, own, options_.image, options_.gaps};
  }

  typename VectorModel<T>::Plan plan() const override {
    return {options_.prototypes_per_class, options_.prototype_counts, options_.start,
            options_.initial_prototypes,   options_.initial_labels,   options_.box,
            options_.samples_per_prototype};
  }

  std::unique_ptr<detail::Metric<T>> make_metric() const override {
    return std::make_unique<detail::MetricOf<D>>(options_.dissimilarity);
  }

  detail::LossSums compete(const detail::Round<T>& round) const override {
    return detail::Competition<T>::run(round, options_.squashing, options_.margin);
  }

  std::vector<double> start_margin(FunctionRef<MarginStart()> from) const override {
    return detail::with_policy(options_.margin, [&](const auto& margin) -> std::vector<double> {
      if constexpr (requires { margin.start(from()); }) return margin.start(from());
      return {};
    });
  }

  void fields(const Archive& archive) override {
    options_.fields(archive.within("options"));
    this->codebook_fields(archive);
  }
};

// Outside the class, so that lvq::compiled can stand in for them.
template <Dissimilarity D, Squashing S, Optimizer O, Margin M>
Classifier<D, S, O, M>::Classifier() : Classifier(Options{}) {}
template <Dissimilarity D, Squashing S, Optimizer O, Margin M>
Classifier<D, S, O, M>::Classifier(const Options& options) : Base(options) {}
template <Dissimilarity D, Squashing S, Optimizer O, Margin M>
Classifier<D, S, O, M>::~Classifier() = default;

}  // namespace lvq
