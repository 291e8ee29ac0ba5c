#pragma once

// Iterated relevance matrix analysis (arXiv 2401.12842). A model settles on a few directions that suffice.
// This retrains it on the samples with those already found projected out, to show all that carry information
// on the class. The direction of a round is the one that decides most, which is where GMLVQ's matrix would
// collapse to without a pull.

#include "lvq/analysis/explanation/plane.hpp"
#include "lvq/analysis/explanation/relevance.hpp"

namespace lvq {

struct IrmaOptions {
  Index rounds = 5;      ///< or until the features run out
  Index directions = 1;  ///< that each round removes
  double held_out = 0.25;
  std::optional<bool> matrices =
      {};  ///< fills Irma::relevances; by default for a metric of up to 1,024 features

  void fields(const Archive& archive) {
    archive("rounds", rounds,
            {"irma-rounds", "At most; fewer if the features run out", at_least(1).at_most(1000)});
    archive("directions", directions,
            {"irma-directions", "That each round removes", at_least(1).at_most(256)});
    archive("held_out", held_out, {.limits = above(0).below(1)});
  }
};

struct Irma {
  Matrix<double> directions;              ///< orthonormal, in scaled features, in the order found
  std::vector<double> balanced_accuracy;  ///< of each round, on held-out samples; at chance, nothing is left
  List<Relevance> relevances;             ///< of each round
  /// A row per round with each column's share in that round's directions.
  Matrix<double> shares = {};
};

/// Fits copies of a vector model, usually a GMLVQ, whose own fit plays no part. Throws OptionError for other
/// models, and for one with given prototypes.
template <class T>
Irma irma(const Model<T>& gmlvq, const std::type_identity_t<Samples<T>>& x, const Labels& y,
          const IrmaOptions& options = {}, const FitOptions& fit = {});

#ifdef LVQ_COMPILED
extern template Irma irma(const Model<float>&, const Samples<float>&, const Labels&, const IrmaOptions&,
                          const FitOptions&);
#endif

namespace detail {

/// Appends the leading directions of the model's decision functions to the orthonormal rows of `found`.
template <class T>
void add_decisive_directions(const Model<T>& model, const Samples<T>& x, Index count, Matrix<double>& found) {
  const FeatureSpace<T> space(model, "IRMA");
  Matrix<double> functions = decision_functions(space, space.features(x.select(spread_rows(x.size(), 256))));
  for (Index k = 0; k < functions.rows(); ++k) {
    project_out(&functions(k, 0), found);
    functions.row(k).normalize();
  }
  Random random(0);
  const Matrix<double> leading = principal_directions(functions, count, random);
  for (Index r = 0; r < count; ++r) {
    found.conservativeResize(found.rows() + 1, leading.cols());
    found.row(found.rows() - 1) =
        (leading.row(r).maxCoeff() < -leading.row(r).minCoeff() ? -1 : 1) * leading.row(r);
  }
  gram_schmidt<double>(found, random);
}

}  // namespace detail

template <class T>
Irma irma(const Model<T>& gmlvq, const std::type_identity_t<Samples<T>>& x, const Labels& y,
          const IrmaOptions& options, const FitOptions& fit) {
  detail::require_labelled(x, y.size());
  IrmaOptions(options).fields(Archive::checking());
  require(dynamic_cast<const VectorModel<T>*>(&gmlvq) != nullptr &&
              trainable(gmlvq).training_defaults(1).searches,
          "IRMA needs a vector model, such as gmlvq, without given prototypes");
  const Split split = stratified_split(y, options.held_out, fit.seed, group_rows(x));
  const std::vector<int> own = select_rows(y.values, split.training),
                         held = select_rows(y.values, split.held_out);
  FitOptions settings = detail::narrowed(fit, split.training, own);
  // Or else weak evidence would always lose to the larger class, and the balanced accuracy would not show it.
  if (settings.class_weights.empty() && !settings.moves_decision()) settings.balance_classes = true;
  std::unique_ptr<Model<T>> model = gmlvq.clone();
  model->fit(x.select(split.training), own, settings);
  // Later rounds see the first one's features, under one scale so that a direction stays what it is.
  const InputMap<T> input = model->input();
  const Index n = input.features();
  const std::vector<std::string> names = detail::names_of_features(*model);
  Matrix<T> z = detail::Mapper<T>(input, x).all();
  DataFacts facts = x.facts() != nullptr ? *x.facts() : DataFacts{};
  facts.feature_names = names;
  facts.levels.clear();
  for (Index i = 0; i < x.size() && !facts.groups.empty(); ++i)
    facts.groups.data()[i] = x.facts()->groups.data()[x.source(i)];
  Irma result = {Matrix<double>(0, n), {}, {}};
  for (Index round = 0; round < options.rounds && result.directions.rows() < n; ++round) {
    const Samples<T> rows = round == 0 ? x : Samples<T>(z, &facts);
    if (round > 0) {
      const Fields common = {{"scaling", "common"}};
      Fields unused;
      model->option_fields(Archive::setting(common, unused));
      model->fit(rows.select(split.training), own, settings);
    }
    result.balanced_accuracy.push_back(evaluate(*model, rows.select(split.held_out), held).balanced_accuracy);
    const std::optional<detail::Geometry> geometry = model->geometry();
    if (options.matrices.value_or(n <= 1024 && geometry && geometry->shape().has_map())) {
      Matrix<double> q = detail::relevance_factors(detail::geometry_of(*model, "relevances").shape())[0];
      for (Index r = 0; r < q.rows(); ++r) detail::project_out(&q(r, 0), result.directions);
      result.relevances.push_back(detail::relevance_of(q, names));
    }
    const Index before = result.directions.rows(), count = std::min(options.directions, n - before);
    detail::add_decisive_directions(*model, rows.select(split.training), count, result.directions);
    const Matrix<T> fresh = result.directions.bottomRows(count).template cast<T>();
    for (Index i = 0; i < z.rows(); ++i) detail::project_out(&z(i, 0), fresh);
    result.shares.conservativeResize(round + 1, input.columns());
    result.shares.row(round).setZero();
    for (Index i = 0; i < fresh.size(); ++i)
      result.shares(round, input.column_of(i % n)) +=
          std::pow(fresh.data()[i], 2) / static_cast<double>(count);
    if (kernel::largest(z.data(), z.size()) < 1e-4) break;  // the samples span no more
  }
  return result;
}

}  // namespace lvq
