#pragma once

// The stages of an exported header, taken from a model.

#include "lvq/core/random.hpp"
#include "lvq/export/assessment.hpp"
#include "lvq/export/component_head.hpp"
#include "lvq/export/inputs.hpp"
#include "lvq/export/prototype_head.hpp"
#include "lvq/export/recurrent.hpp"
#include "lvq/models/cbc/component_model.hpp"
#include "lvq/models/reclvq/sequence_model.hpp"

namespace lvq::detail::c_export {

/// inputs -> recurrence, if there is one -> head
struct Plan {
  Arithmetic arithmetic;
  Inputs inputs;
  std::optional<Recurrence> recurrence = {};
  std::shared_ptr<const Head> head = {};
  Assessment assessment = {};

  /// The head's features for a row, or the steps of a series, as the caller passes those. `clipped` receives
  /// the number of values that were, or -1 if the header refuses the sample.
  List<double> features(ConstView<float> sample, Index& clipped) const {
    Matrix<double> z(sample.rows, inputs.columns.features());
    clipped = 0;
    for (Index t = 0; t < z.rows() && clipped >= 0; ++t) {
      const Index here = inputs.features(sample.row(t), &z(t, 0));
      clipped = here < 0 ? here : clipped + here;
    }
    if (clipped < 0) return {};
    return recurrence ? recurrence->encode(z) : entries_of(z);
  }
};

template <class T>
class Planner {
 public:
  Planner(const Model<T>& model, const Arithmetic& arithmetic, bool adapts)
      : model_(model),
        arithmetic_(arithmetic),
        adapts_(adapts),
        columns_(model.input(), !model.description().image.empty()) {}

  Plan plan() {
    if (const std::optional<Geometry> geometry = model_.geometry())
      return of_vectors(with_one_unit(*geometry));
    record_ = model_.to_record();
    if (const auto* const cbc = dynamic_cast<const ComponentModel<T>*>(&model_)) return of_components(*cbc);
    const auto* const series = dynamic_cast<const SequenceModel<T>*>(&model_);
    const std::optional<Geometry> latent = series != nullptr ? series->latent_geometry() : std::nullopt;
    require(latent.has_value(), "a model of kind ", model_.kind(),
            " has no C export: its dissimilarity has no shape()");
    return of_series(*latent);
  }

 private:
  /// Moves the pixels' own scales into the matrices.
  Geometry with_one_unit(Geometry geometry) {
    const bool can = !geometry.shape().matrices.empty() && !geometry.shape().angular;
    const List<double> ratios = can ? columns_.share_one_unit() : List<double>();
    if (ratios.empty()) return geometry;
    MetricShape shape = geometry.shape();
    Matrix<double> prototypes = geometry.metric->prototypes;
    for (Matrix<double>& q : shape.matrices) {
      for (Index i = 0; i < q.rows(); ++i)
        kernel::multiply_entries(&q(i, 0), &q(i, 0), ratios.data(), q.cols());
    }
    for (Index i = 0; i < prototypes.size(); ++i) prototypes.data()[i] /= ratios[i % ratios.size()];
    geometry.metric =
        std::make_shared<const PlainMetric>(std::move(shape), geometry.metric->degree, std::move(prototypes));
    return geometry;
  }

  Plan of_vectors(const Geometry& geometry) const {
    const PlainMetric& metric = *geometry.metric;
    FeatureUse use = {metric.prototypes, gains_of(metric.shape), metric.shape.angular};
    if (const std::optional<Doubt>& doubt = model_.provenance().doubt; doubt && !metric.shape.angular) {
      // A learned map has trace 1, so it shortens a usual difference by the root of the features.
      use.far_length = std::pow(doubt->far_distance, 1.0 / metric.degree) *
                       (metric.shape.has_map() ? std::sqrt(static_cast<double>(metric.features())) : 1);
    }
    Plan plan = {arithmetic_, {columns_, use, arithmetic_}};
    plan.head = std::make_shared<PrototypeHead>(geometry, place(plan, use), arithmetic_, adapts_);
    return plan;
  }

  Plan of_components(const ComponentModel<T>& cbc) const {
    require(!adapts_, "`adapt` needs prototypes, and a CBC has components");
    require(!has_tensor("extractor.") && number("options.extractor.layers") == 0,
            "a CBC with an extractor has no C export");
    ComponentParts parts = {cbc.shapes(), tensor("components")};
    if (model_.kind() == "cbc/gaussian") {
      parts.sigma = std::exp(tensor("log_sigma")(0));
    } else {
      require(model_.kind() == "cbc/cosine", "a model of kind ", model_.kind(),
              " has no C export: only the cosine and the Gaussian have");
      Archive::reading(record_.fields)("options.detection.form", parts.form);
      parts.lift = std::sqrt(tensor("cosine_lift")(0));
    }
    const ReasoningTables<T> tables = cbc.reasoning();
    parts.weights.resize(tables.positive.rows(), tables.positive.cols());
    parts.biases.resize(parts.weights.rows());
    for (Index row = 0; row < parts.weights.rows(); ++row) {
      for (Index i = 0; i < parts.weights.cols(); ++i) {
        const double alpha = tables.pixel_probabilities(row, i / parts.shapes.components);
        parts.weights(row, i) =
            alpha * (tables.effective_positive(row, i) - tables.effective_negative(row, i));
        parts.biases[row] += alpha * tables.effective_negative(row, i);
      }
    }
    parts.rule = model_.decision().rule(model_.labels().size());
    const FeatureUse use = {.points = parts.components,
                            .keeps_origin = !parts.sigma || !(parts.shapes.component == parts.shapes.image),
                            .constant = parts.lift};
    Plan plan = {arithmetic_, {columns_, use, arithmetic_}};
    plan.head = std::make_shared<ComponentHead>(parts, place(plan, use), arithmetic_);
    plan.assessment.possibilities = true;
    return plan;
  }

  Plan of_series(const Geometry& geometry) {
    require(!arithmetic_.integer(), "a RecLVQ is exported in floating point only; leave `precision` out");
    require(has_tensor("encoder.0.forward.") && !has_tensor("encoder.convolution."),
            "of RecLVQ's encoders, only the recurrent one has a C export, and only with no convolution "
            "before it");
    require(!has_tensor("encoder.0.reverse."),
            "a RecLVQ that reads in both directions cannot take a step at a time; ",
            "train it with `bidirectional` off");
    require(number("options.standardise") == 0,
            "`standardise` needs a whole series, so such a RecLVQ cannot take a step at a time");
    RecurrentParts parts;
    for (std::string layer; has_tensor(layer = concat("encoder.", parts.states.size(), ".forward."));) {
      parts.inputs.push_back(tensor(layer + "input_weights"));
      parts.states.push_back(tensor(layer + "state_weights"));
      for (const double bias : entries_of(tensor(layer + "bias"))) parts.biases.push_back(bias);
    }
    require(parts.inputs[0].cols() == columns_.size(),
            "this RecLVQ has no C export: its cells do not read the channels themselves");
    parts.lstm = parts.states[0].rows() == 4 * parts.states[0].cols();
    Archive::reading(record_.fields)("encoder.readout", parts.readout);
    if (parts.readout == Readout::last_outputs)
      parts.kept_steps = static_cast<Index>(number("encoder.last_steps"));
    if (has_tensor("encoder.dense.")) {
      parts.dense = tensor("encoder.dense.0.weights");
      parts.dense_biases = entries_of(tensor("encoder.dense.0.bias"));
    }
    parts.latent_gains = gains_of(geometry.shape());
    Placed placed = {geometry.metric->prototypes, List<double>(geometry.metric->features(), 1.0)};
    for (Index k = 0; !parts.latent_gains.empty() && k < placed.points.rows(); ++k)
      kernel::multiply_entries(&placed.points(k, 0), &placed.points(k, 0), parts.latent_gains.data(),
                               placed.points.cols());
    columns_.fills = false;  // the library bridges a gap from both sides
    return {arithmetic_,
            {columns_, {.keeps_origin = true, .far_length = 8}, arithmetic_},
            Recurrence(parts, arithmetic_),
            std::make_shared<PrototypeHead>(geometry, placed, arithmetic_, adapts_)};
  }

  static Placed place(const Plan& plan, const FeatureUse& use) {
    const FeatureRange& range = plan.inputs.range;
    return {range.place(use.points), range.bounds, range.unit};
  }

  bool has_tensor(const std::string& start) const {
    const auto found = record_.tensors.lower_bound(start);
    return found != record_.tensors.end() && found->first.starts_with(start);
  }

  Matrix<double> tensor(const std::string& name) const {
    require(record_.tensors.contains(name), "this ", model_.kind(), " has no C export: it lacks ", name);
    return unstack(record_.tensors.at(name), 1)[0];
  }

  /// 0 if there is no such field.
  double number(const std::string& name) const {
    const auto found = record_.fields.find(name);
    return found != record_.fields.end() && found->second.index() == 0 ? std::get<double>(found->second) : 0;
  }

  const Model<T>& model_;
  Arithmetic arithmetic_;
  bool adapts_;
  Columns columns_;
  Record<T> record_;
};

/// Calls visit(i, sample i as the header's caller passes it), perhaps from several threads.
template <class T>
void for_each_input(const Model<T>& model, const Columns& columns, const Samples<T>& x,
                    FunctionRef<void(Index, ConstView<float>)> visit) {
  if (x.size() > 0) trainable(model).check_shape(x);
  const auto* const series = dynamic_cast<const SequenceModel<T>*>(&model);
  const Mapper<T> mapper(model.input(), x);
  parallel_for(x.size(), 32, [&](Index begin, Index end) {
    Buffer<T> scratch(2, std::max(x.cols(), columns.features()));
    Buffer<float> passed;
    for (Index i = begin; i < end; ++i) {
      const Sequences<T> whole = series != nullptr ? series->as_sequences(x[i]) : Sequences<T>();
      if (series == nullptr) mapper(i, scratch.view().row(1), i);  // refuses what the model would
      const ConstView<T> cells = series != nullptr ? whole.steps() : row_of(x, i, scratch.data());
      const View<float> out = passed.shape(cells.rows, cells.cols);
      for (Index at = 0; at < cells.rows * cells.cols; ++at) {
        const T cell = cells.data[at];
        const Column& column = columns.all[at % cells.cols];
        const Index level = column.code.is_category() ? mapper.level_at(i, at, cell) : -1;
        out.data[at] =
            !column.code.is_category()
                ? (is_finite(cell) ? static_cast<float>(std::clamp<double>(cell, -3e38, 3e38)) : Inputs::gap)
                : static_cast<float>(level < 0 ? other_level : column.level_codes[level]);
      }
      visit(i, out);
    }
  });
}

/// A CBC's and a RecLVQ's parts are read from its record, which does not show what a user's own extractor or
/// encoder does with them. So the plan must give the model's distances on a few random samples.
template <class T>
void require_same_distances(const Model<T>& model) {
  const Plan plan = Planner<T>(model, {Precision::floating, true}, false).plan();
  const InputMap<T>& input = model.input();
  const Matrix<T> rows =
      input.unscaled(Random(0).uniform<T>(plan.recurrence ? 40 : 4, input.features(), 0, 1));
  const DataFacts facts = input.facts();
  Sequences<T> series;
  if (plan.recurrence) series.push_back(rows);
  const Samples<T> x = plan.recurrence ? Samples<T>(series) : Samples<T>(ConstView<T>(rows), &facts);
  Matrix<double> own(x.size(), model.labels().size());
  for_each_input<T>(model, plan.inputs.columns, x, [&](Index i, ConstView<float> sample) {
    Index clipped = 0;
    plan.head->distances(plan.features(sample, clipped).data(), &own(i, 0));
  });
  model.visit_distances(x, [&](Index i, const T* distances, Index /*predicted*/) {
    for (Index c = 0; c < own.cols(); ++c) {
      require(std::abs(own(i, c) - distances[c]) <= 2e-3 * largest_size(&own(i, 0), own.cols()) + 1e-5,
              "this ", model.kind(),
              " has no C export: it has layers beyond a plain detection or a plain recurrent encoder");
    }
  });
}

template <class T>
Plan plan_of(const Model<T>& model, const ExportOptions& options) {
  require(model.fitted(), "the model is not fitted: call fit first");
  const InputMap<T>& input = model.input();
  for (Index f = 0; sizeof(T) > 4 && f < input.features(); ++f) {
    require(
        std::abs(input.center()(f)) <= 1e5 * input.scale()(f),
        "the header takes float, which would blur these data: a feature's centre is over 100,000 times its "
        "spread; subtract the offset before training");
  }
  Plan plan = Planner<T>(model, {options.precision, sizeof(T) > 4}, options.adapt).plan();
  if (!model.geometry()) require_same_distances(model);
  plan.assessment = {model.decision(), options.doubt ? options.doubt : model.provenance().doubt,
                     model.labels().size(), plan.assessment.possibilities, plan.inputs.columns.clips()};
  return plan;
}

}  // namespace lvq::detail::c_export
