#pragma once

// What a fitted model is, as a table: its columns, and its prototypes in the user's units.
//
//     const lvq::ModelSummary summary = lvq::summarise(model);
//     summary.cell(prototype, column)

#include "lvq/analysis/explanation/columns.hpp"
#include "lvq/models/reclvq/sequence_model.hpp"

namespace lvq {

struct ColumnDescription {
  std::string name;
  std::vector<std::string> levels = {};  ///< of a category; a gap is the level "missing"
  std::optional<double> relevance = {};  ///< its share in column_relevances()
  /// Of numbers: where nearly all training values lay, rounded outwards.
  std::optional<std::pair<double, double>> range = {};
};

struct PrototypeSummary {
  /// Its class. A CBC's component has that which the model predicts for it.
  std::string label;
  /// For each column, the number, rounded; for a category, the weight from 0 to 1 of the strongest level.
  List<double> values = {};
  List<Index> levels = {};  ///< for each column, the position of that level; -1 for numbers
};

struct ModelSummary {
  std::string kind;   ///< Model::kind()
  std::string title;  ///< such as "GMLVQ"
  std::vector<std::string> classes;
  std::vector<double> class_sizes;               ///< in training; empty if that is not known
  std::optional<double> held_out_accuracy = {};  ///< on the fit's inner folds
  ImageShape image = {};
  /// RecLVQ has no columns, and a CBC of patches no prototypes.
  List<ColumnDescription> columns = {};
  List<PrototypeSummary> prototypes = {};
  List<Matrix<double>> series = {};  ///< RecLVQ's prototypes, with a row per step and a column per channel
  List<Index> order = {};            ///< the columns by falling relevance
  bool components = false;           ///< the prototypes are a CBC's components

  /// Such as "31.2", or "severe (0.62)".
  std::string cell(Index prototype, Index column) const {
    const PrototypeSummary& p = prototypes[prototype];
    const std::string number = detail::exact_text(p.values[column]);
    return p.levels[column] < 0 ? number
                                : columns[column].levels.data()[p.levels[column]] + " (" + number + ')';
  }
};

/// Throws OptionError unless the model is fitted.
template <class T>
ModelSummary summarise(const Model<T>& model);

#ifdef LVQ_COMPILED
extern template ModelSummary summarise(const Model<float>&);
#endif

namespace detail {

inline std::string model_title(const std::string& kind) {
  const std::map<std::string, std::string> titles = {
      {"lvq/squared-euclidean", "GLVQ"}, {"lvq/minkowski", "GLVQ in a Minkowski norm"},
      {"lvq/diagonal", "GRLVQ"},         {"lvq/quadratic", "GMLVQ"},
      {"lvq/angle", "Angle GMLVQ"},      {"lvq/local-quadratic", "Local GMLVQ"},
      {"lvq/tangent", "GTLVQ"},          {"lvq/restricted-tangent", "Restricted GTLVQ"}};
  if (titles.contains(kind)) return titles.at(kind);
  const char* const family =
      kind.starts_with("cbc/") ? "CBC" : (kind.starts_with("reclvq/") ? "RecLVQ" : "LVQ");
  return concat(family, " (", kind.substr(kind.find('/') + 1), ')');
}

/// The weight of a category's level in a row of features: 1 for a row that has it, and 0 for one that has
/// another.
template <class T>
double level_weight(const InputMap<T>& input, const T* z, Index column, Index level) {
  const ColumnCode& code = input.code(column);
  const Index f = code.first + (code.levels.size() == 2 ? 0 : level);
  const double weight = input.unscaled(z[f], f);
  return code.levels.size() == 2 && level == 0 ? 1 - weight : weight;
}

template <class T>
PrototypeSummary summary_of_point(const InputMap<T>& input, const T* z, std::string label) {
  PrototypeSummary summary = {std::move(label)};
  for (Index j = 0; j < input.columns(); ++j) {
    const ColumnCode& code = input.code(j);
    Index best = code.is_category() ? 0 : -1;
    for (Index level = 1; level < std::ssize(code.levels); ++level)
      best = level_weight(input, z, j, level) > level_weight(input, z, j, best) ? level : best;
    summary.levels.push_back(best);
    if (best >= 0)
      summary.values.push_back(std::round(100 * std::clamp(level_weight(input, z, j, best), 0.0, 1.0)) / 100);
    if (best >= 0) continue;
    // Under a common scale, the spread may be far more than this column's own.
    const double value = input.unscaled(z[code.first], code.first), spread = input.scale()(code.first);
    const double step = decade_of(input.has_common_unit()
                                      ? std::min(spread / 10, std::max(std::abs(value) / 100, spread / 1000))
                                      : spread / 30);
    summary.values.push_back(times_step(std::round(value / step), step) + 0.0);
  }
  return summary;
}

}  // namespace detail

template <class T>
ModelSummary summarise(const Model<T>& model) {
  require(model.fitted(), "the model is not fitted: call fit first");
  const List<std::string> classes = model.class_names();
  ModelSummary summary = {model.kind(),
                          detail::model_title(model.kind()),
                          classes,
                          model.provenance().class_sizes,
                          model.provenance().held_out_accuracy,
                          model.description().image};
  if (const auto* const recurrent = dynamic_cast<const SequenceModel<T>*>(&model)) {
    const Sequences<T> series = recurrent->prototypes();
    for (Index k = 0; k < series.size(); ++k) {
      summary.prototypes.push_back({classes[recurrent->prototype_classes()[k]]});
      summary.series.push_back(series[k].template cast<double>());
    }
  }
  if (!detail::has_columns(model)) return summary;
  const detail::FeatureSpace<T> space(model, "summary");
  const InputMap<T>& input = model.input();
  const detail::ColumnRanges& ranges = model.provenance().ranges;
  const Matrix<T>& points = space.landmarks;
  for (const std::string& name : model.feature_names()) {
    const Index j = summary.columns.size();
    ColumnDescription& column = summary.columns.emplace_back(ColumnDescription{name});
    for (const std::string& level : input.code(j).levels) column.levels.push_back(detail::level_text(level));
    if (!ranges.empty() && ranges.step[j] > 0 && column.levels.empty())
      column.range = {ranges.low[j], ranges.high[j]};
  }
  summary.order = detail::indices(input.columns());
  summary.components = !space.has_prototypes();
  if (points.size() == 0) return summary;
  const ColumnRelevances relevances = column_relevances(model);
  summary.order = relevances.order;
  for (Index j = 0; j < input.columns(); ++j) summary.columns[j].relevance = relevances.shares[j];
  for (Index k = 0; k < points.rows(); ++k)
    summary.prototypes.push_back(detail::summary_of_point(input, &points(k, 0), classes[space.owners[k]]));
  return summary;
}

}  // namespace lvq
