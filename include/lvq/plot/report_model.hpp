#pragma once

// The parts of the report that show the model itself: what it relies on, its prototypes, and its metric.

#include "lvq/analysis/explanation/tables.hpp"
#include "lvq/plot/components.hpp"
#include "lvq/plot/curves.hpp"
#include "lvq/plot/page.hpp"
#include "lvq/plot/profiles.hpp"
#include "lvq/plot/regions.hpp"
#include "lvq/plot/series.hpp"

namespace lvq::plot::detail {

/// Those of training if the model has noted them, so that the report agrees with `lvq relevances`. There are
/// none for series, nor if the samples are all the same.
template <class T>
std::optional<ColumnRelevances> relevances_for(const Subject<T>& subject) {
  if (!has_columns(subject.model)) return std::nullopt;
  if (!subject.model.provenance().effects.empty()) return column_relevances(subject.model);
  try {
    return column_relevances(subject.model, subject.x);
  } catch (const DataError&) {
    return std::nullopt;
  }
}

/// Whether a row is a curve, such as a spectrum: many numbers, each much like its neighbour.
template <class T>
bool looks_like_curves(const Subject<T>& subject) {
  if (subject.model.features() <= 40 || !subject.model.input().plain()) return false;
  const Matrix<double> z = features_of(subject.model, subject.some(100).x());
  const Matrix<double> u = centred_on(z, mean_row(z).data());
  return kernel::dot(u.data(), u.data() + 1, u.size() - 1) > 0.85 * kernel::squared_norm(u.data(), u.size());
}

template <class T>
void write_reliance(Page& page, const Subject<T>& subject, const std::optional<ColumnRelevances>& found) {
  const Model<T>& model = subject.model;
  List<Figure> figures;
  if (found)
    figures.push_back(model.description().image.empty() ? ranked_relevances(*found, model.class_names())
                                                        : relevance_map(subject, *found));
  if (model.features() == 2 && !subject.x.ragged() && model.input().plain()) {
    figures.push_back(decision_regions(subject));
  } else if (has_columns(model) && model.input().features() > 1) {
    figures.push_back(projection(subject));
  }
  if (const auto* const series = dynamic_cast<const SequenceModel<T>*>(&model)) {
    figures.push_back(latent_space(subject));
    for (const Index i : model.description().image.empty() ? subject.examples(3) : List<Index>()) {
      figures.push_back(series_explanation(*series, explain_series(*series, subject.x[i])));
      figures.back().title = concat("What decided sample ", i + 1, " (", subject.verdict(i), ")");
    }
  }
  page.figures(figures);
}

template <class T>
void write_prototype_table(Page& page, const Subject<T>& subject, const ColumnRelevances& found) {
  constexpr Index most_rows = 25, most_prototypes = 6;
  ModelSummary summary = summarise(subject.model);
  if (summary.prototypes.size() > most_prototypes)
    return page.paragraph(concat("The command lvq describe prints the values of all ",
                                 summary.prototypes.size(),
                                 summary.components ? " components." : " prototypes."));
  summary.order = found.order;
  for (Index j = 0; j < summary.columns.size(); ++j) summary.columns[j].relevance = found.shares[j];
  List<List<Page::Cell>> table;
  for (const List<std::string>& texts : prototype_table(summary, most_rows, most_prototypes)) {
    table.emplace_back();
    for (const std::string& text : texts) table.back().push_back({text});
  }
  const List<Index> owners = FeatureSpace<T>(subject.model, "prototypes").owners;
  for (Index k = 0; k < owners.size(); ++k)
    table[0][table[0].size() - owners.size() + k].swatch = category(owners[k]);
  const bool levels = std::find(found.numbers.begin(), found.numbers.end(), false) != found.numbers.end();
  page.table(
      "Their values", table,
      concat("In each column's own units.",
             levels ? " For a category, the strongest level and its weight from 0 to 1." : "",
             summary.columns.size() > most_rows ? concat(" These are the ", most_rows, " most relevant of ",
                                                         summary.columns.size(), " columns.")
                                                : ""));
}

template <class T>
void write_prototypes(Page& page, const Subject<T>& subject, const std::optional<ColumnRelevances>& found) {
  const Model<T>& model = subject.model;
  const bool images = !model.description().image.empty();
  const auto* const cbc = dynamic_cast<const ComponentModel<T>*>(&model);
  List<Figure> figures;
  if (cbc == nullptr && images) figures.push_back(prototype_images(subject));
  if (cbc == nullptr && !images && (!has_columns(model) || looks_like_curves(subject)))
    figures.push_back(prototype_curves(subject));
  const bool whole = cbc == nullptr || cbc->shapes().component == cbc->shapes().image;
  const bool by_column =
      !images && found && whole && (figures.empty() || !model.description().feature_names.empty());
  if (by_column) figures.push_back(profiles_of(subject, found->order));
  if (by_column && figures.size() > 1) figures.back().title = "Prototypes in the most relevant columns";
  if (const std::optional<Geometry> geometry = model.geometry();
      images && geometry && geometry->shape().has_sets())
    figures.insert(figures.end(), {drawn_points(subject), best_approximations(subject)});
  if (cbc != nullptr)
    figures.insert(figures.end(), {components_and_reasoning(subject), detection_heatmaps(subject)});
  if (cbc != nullptr && images && cbc->shapes().image == model.description().image)
    figures.insert(figures.end(), {class_evidence(subject), sample_evidence(subject)});
  page.figures(figures);
  if (by_column) write_prototype_table(page, subject, *found);
}

/// Only while every feature can be named.
template <class T>
List<Figure> metric_figures(const Subject<T>& subject) {
  const std::optional<Geometry> geometry = subject.model.geometry();
  if (!geometry || geometry->shape().matrices.empty() || geometry->shape().matrices.size() > most_classes ||
      subject.model.input().features() > 48 || subject.x.size() < 2 ||
      !subject.model.description().image.empty())
    return {};
  const List<Relevance> all = relevances(subject.model, subject.some(5000).x());
  if (all.size() == 1) return {relevance_matrix(all[0])};
  return {local_relevances(subject, all), local_projections(subject, all)};
}

}  // namespace lvq::plot::detail
