#pragma once

// The user's columns, ranked by what they do to the decisions of a vector model or a CBC: each one's share in
// the rise of the log loss that the model itself expects if that column is shuffled. A category is one
// column.
//
//     const lvq::ColumnRelevances found = lvq::column_relevances(model);
//     for (const lvq::Index j : found.order) std::cout << found.columns[j] << ' ' << found.shares[j] << '\n';
//
// These throw OptionError for RecLVQ, and DataError for samples that the model cannot take.

#include "lvq/analysis/explanation/cell_text.hpp"
#include "lvq/analysis/explanation/feature_space.hpp"
#include "lvq/analysis/explanation/refit.hpp"

namespace lvq {

struct ColumnRelevances {
  enum class Source {
    samples,     ///< those that were given
    training,    ///< the training rows, measured at the end of the fit
    prototypes,  ///< made-up rows around the prototypes, which is rougher
  };

  List<std::string> columns;  ///< their names, or their numbers from 1
  List<double> shares;        ///< they sum to 1
  List<Index> order;          ///< the columns, by falling share
  /// A row per class, from -1 to 1: whether high values of a column favour the class, or low ones. Where
  /// `favours` names a level, it is how clearly that does.
  Matrix<double> directions;
  /// By class and column: "high", "low", a level, "missing" or "not missing"; empty if no direction is clear.
  List<List<std::string>> favours;
  List<bool> numbers;  ///< by column: it holds numbers, and no category
  Source source = Source::samples;

  /// From cross-validation only: each share over the folds' models, and the best and worst rank from 1.
  List<Spread> spreads = {};
  List<std::pair<Index, Index>> ranks = {};
};

/// Without data. A model that was fitted on a table has noted the answer.
template <class T>
ColumnRelevances column_relevances(const Model<T>& model);

/// On up to 4,096 of these samples, which need no labels.
template <class T>
ColumnRelevances column_relevances(const Model<T>& model, const std::type_identity_t<Samples<T>>& x);

/// With the spread over the folds of a cross-validation, each of which repeats the model's training. If the
/// catalog chose the model, `chooser` is the learner() of Recipe::that_chose(model).
template <class T>
ColumnRelevances column_relevances(const Model<T>& model, const std::type_identity_t<Samples<T>>& x,
                                   const Labels& y, const FoldOptions& folds,
                                   const std::type_identity_t<Learner<T>>& chooser = {});

namespace detail {

/// What speaks for a class in one column, given the directions of the class's features.
template <class T>
std::pair<double, std::string> direction_of(const InputMap<T>& input, Index column,
                                            const double* directions) {
  constexpr double clear = 0.25;
  const ColumnCode& code = input.code(column);
  const bool two_sided = !code.is_category() || code.levels.size() == 2;
  Index best = code.first;
  const auto strength = [&](Index f) { return two_sided ? std::abs(directions[f]) : directions[f]; };
  for (Index f = code.first; f < code.first + code.features(); ++f)
    best = strength(f) > strength(best) ? f : best;
  const double value = input.is_number(best) ? directions[best] : strength(best);
  if (strength(best) < clear) return {value, ""};
  if (input.is_number(best)) return {value, value > 0 ? "high" : "low"};
  if (directions[best] > 0) return {value, marked_level(input, best)};
  return {value, code.is_category() ? level_text(code.levels[0]) : concat("not ", gap_text)};
}

template <class T>
ColumnRelevances relevances_from(const Model<T>& model, const ColumnEffects& effects,
                                 ColumnRelevances::Source source) {
  const InputMap<T>& input = model.input();
  const Index classes = model.labels().size();
  ColumnRelevances found = {model.feature_names(),
                            effects.shares,
                            by_falling(effects.shares),
                            Matrix<double>(classes, input.columns()),
                            List<List<std::string>>(classes),
                            {},
                            source};
  for (Index j = 0; j < input.columns(); ++j) found.numbers.push_back(!input.code(j).is_category());
  const double total = std::accumulate(found.shares.begin(), found.shares.end(), 0.0);
  for (double& share : found.shares)
    share = total > 0 ? share / total : 1 / static_cast<double>(input.columns());
  for (Index c = 0; c < classes; ++c) {
    found.favours[c].resize(input.columns());
    for (Index j = 0; j < input.columns(); ++j)
      std::tie(found.directions(c, j), found.favours[c][j]) =
          direction_of(input, j, &effects.directions[c * input.features()]);
  }
  return found;
}

/// As many predictions as take about a second.
template <class T>
Index affordable_predictions(const Model<T>& model) {
  if (!model.input().is_table()) return 1 << 13;
  Index work = 8 * model.input().features();
  for (const Parameter<T>& p : parameters_of(model)) work += p.rows * p.cols;
  return std::clamp<Index>((Index{1} << 32) / work, 1 << 12, 1 << 20);
}

/// Normal noise around the prototypes or components, of the size that scaling leaves within a class.
template <class T>
Matrix<T> made_up_rows(const FeatureSpace<T>& space) {
  const InputMap<T>& input = space.input;
  const Matrix<T>& centres = space.landmarks;
  require(centres.size() > 0, "the relevances of a CBC with patches need data");
  const Index count = std::min<Index>(EffectMeter<T>::most_rows(space.model), 2048);
  Random random(0);
  Matrix<T> rows = random.normal<T>(count, centres.cols());
  List<double> between(centres.cols());
  for (Index f = 0; f < centres.cols(); ++f) {
    ColumnSummary summary;
    for (Index k = 0; k < centres.rows(); ++k) summary.add(centres(k, f));
    between[f] = summary.deviation() * summary.deviation();
  }
  const double mean = spread_of(between).mean;
  const bool unit = input.scaling() != Scaling::none && input.scaling() != Scaling::peak;
  for (Index i = 0; i < count; ++i) {
    const Index k = centres.rows() <= count ? i % centres.rows() : random.below(centres.rows());
    for (Index f = 0; f < centres.cols(); ++f) {
      const double within = !unit ? mean : std::max(1 - (input.has_common_unit() ? mean : between[f]), 0.25);
      rows(i, f) = centres(k, f) + rows(i, f) * static_cast<T>(std::sqrt(within));
    }
  }
  return rows;
}

}  // namespace detail

template <class T>
ColumnRelevances column_relevances(const Model<T>& model) {
  using enum ColumnRelevances::Source;
  if (!model.provenance().effects.empty())
    return detail::relevances_from(model, model.provenance().effects, training);
  const Matrix<T> rows = detail::made_up_rows(detail::FeatureSpace<T>(model, "relevances of columns"));
  return detail::relevances_from(
      model, detail::EffectMeter<T>::of_features(model, rows, detail::affordable_predictions(model)),
      prototypes);
}

template <class T>
ColumnRelevances column_relevances(const Model<T>& model, const std::type_identity_t<Samples<T>>& x) {
  const detail::FeatureSpace<T> space(model, "relevances of columns");
  require<DataError>(x.size() >= 2, "relevances need at least 2 samples, or none");
  space.check(x);
  const detail::ColumnEffects effects =
      trainable(model).column_effects(x, detail::affordable_predictions(model));
  require<DataError>(kernel::largest(effects.shares.data(), effects.shares.size()) > 0,
                     "no column changes the model's scores among these samples; leave them out for the "
                     "relevances of training");
  return detail::relevances_from(model, effects, ColumnRelevances::Source::samples);
}

template <class T>
ColumnRelevances column_relevances(const Model<T>& model, const std::type_identity_t<Samples<T>>& x,
                                   const Labels& y, const FoldOptions& folds,
                                   const std::type_identity_t<Learner<T>>& chooser) {
  ColumnRelevances found = column_relevances(model, x);
  List<std::vector<double>> shares(found.columns.size());
  found.ranks = {shares.size(), {shares.size(), 1}};
  detail::Refit<T>(model, x, y, chooser).run(folds, [&](const Model<T>& fitted, const Samples<T>& training) {
    const ColumnRelevances own =
        fitted.input().is_table() ? column_relevances(fitted) : column_relevances(fitted, training);
    for (Index rank = 1; rank <= shares.size(); ++rank) {
      const Index j = own.order[rank - 1];
      shares[j].push_back(own.shares[j]);
      found.ranks[j] = {std::min(found.ranks[j].first, rank), std::max(found.ranks[j].second, rank)};
    }
  });
  for (const std::vector<double>& column : shares) found.spreads.push_back(detail::spread_of(column));
  return found;
}

#ifdef LVQ_COMPILED
extern template ColumnRelevances column_relevances(const Model<float>&);
extern template ColumnRelevances column_relevances(const Model<float>&, const Samples<float>&);
extern template ColumnRelevances column_relevances(const Model<float>&, const Samples<float>&, const Labels&,
                                                   const FoldOptions&, const Learner<float>&);
#endif

}  // namespace lvq
