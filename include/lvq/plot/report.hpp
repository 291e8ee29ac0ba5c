#pragma once

#include "lvq/plot/components.hpp"
#include "lvq/plot/maps.hpp"
#include "lvq/plot/performance.hpp"
#include "lvq/plot/profiles.hpp"

namespace lvq::plot {
namespace detail {

template <class T>
void add_vector_figures(List<Figure>& figures, const Subject<T>& subject,
                        const std::optional<Geometry>& geometry) {
  const MetricShape none;
  const MetricShape& shape = geometry ? geometry->shape() : none;
  const bool images = !subject.model.description().image.empty();
  const Index n = subject.model.features();
  if (n != 2 || !subject.model.input().plain())
    figures.push_back(images ? prototype_images(subject)
                             : (n <= 40 || !subject.model.input().plain() ? prototype_profiles(subject)
                                                                          : prototype_curves(subject)));
  if (images && shape.has_sets()) {
    figures.push_back(drawn_points(subject));
    figures.push_back(best_approximations(subject));
  }
  // A relevance matrix has n^2 entries, and its decomposition takes n^3 steps.
  if (!shape.has_map() || n > 1600 || shape.matrices.size() * n * n > 50'000'000 || subject.x.size() < 2) {
    if (n > 2 && !images) figures.push_back(principal_projection(subject));
    return;
  }
  const List<Relevance> all = relevances(subject.model, subject.some(10'000).x());
  figures.push_back(images ? relevance_images(subject, all) : ranked_relevances(all));
  if (all.size() > 1) {
    if (!images) figures.push_back(local_relevances(subject, all));
    figures.push_back(local_projections(subject, all));
    return;
  }
  figures.push_back(projection(subject, all[0]));
  if (!shape.matrices.empty() && !images) figures.push_back(relevance_matrix(all[0]));
}

/// The pictures of what the model learned that suit it and its data.
template <class T>
List<Figure> model_figures(const Subject<T>& subject, const std::optional<Geometry>& geometry) {
  const Model<T>& model = subject.model;
  const bool images = !model.description().image.empty();
  List<Figure> figures;
  if (model.features() == 2 && !subject.x.ragged() && model.input().plain())
    figures.push_back(decision_regions(subject));
  if (dynamic_cast<const VectorModel<T>*>(&model) != nullptr) add_vector_figures(figures, subject, geometry);
  if (dynamic_cast<const SequenceModel<T>*>(&model) != nullptr) {
    figures.push_back(images ? prototype_images(subject) : prototype_curves(subject));
    figures.push_back(latent_space(subject));
  }
  if (const auto* const cbc = dynamic_cast<const ComponentModel<T>*>(&model)) {
    figures.push_back(components_and_reasoning(subject));
    figures.push_back(detection_heatmaps(subject));
    if (images && cbc->shapes().image == model.description().image) {
      figures.push_back(class_evidence(subject));
      figures.push_back(sample_evidence(subject));
    }
  }
  return figures;
}

inline std::string model_title(const std::string& kind) {
  const std::map<std::string, std::string> titles = {{"lvq/squared-euclidean", "GLVQ"},
                                                     {"lvq/minkowski", "GLVQ in a Minkowski norm"},
                                                     {"lvq/diagonal", "GRLVQ"},
                                                     {"lvq/quadratic", "GMLVQ"},
                                                     {"lvq/local-quadratic", "Local GMLVQ"},
                                                     {"lvq/tangent", "GTLVQ"},
                                                     {"lvq/restricted-tangent", "Restricted GTLVQ"}};
  if (titles.contains(kind)) return titles.at(kind);
  return (kind.starts_with("cbc/")      ? "CBC"
          : kind.starts_with("reclvq/") ? "RecLVQ"
                                        : "LVQ") +
         (" (" + kind.substr(kind.find('/') + 1) + ')');
}

inline std::string section(const char* heading, const List<Figure>& figures) {
  std::string html = concat("<h2>", heading, "</h2>\n<section>\n");
  for (const Figure& figure : figures) {
    html += concat("<figure><h3>", escaped(figure.title), "</h3>\n", figure.svg, "<figcaption>",
                   escaped(figure.caption), "</figcaption></figure>\n");
  }
  return html + "</section>\n";
}

inline constexpr std::string_view page_start = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"/><meta name="viewport" content="width=device-width, initial-scale=1"/>
<style>
body { font: 15px/1.45 Helvetica, Arial, sans-serif; color: #222; background: #fff; max-width: 920px; margin: 2em auto; padding: 0 1em }
h1 { overflow-wrap: anywhere } h2 { border-bottom: 1px solid #ccc; margin-top: 1.6em } h3 { margin: 0 0 .3em }
dl, section { display: flex; flex-wrap: wrap; gap: 26px 20px }
dl div { background: #f1f4f7; padding: .5em 1em } dd { font-size: 1.5em; margin: 0 }
figure { margin: 0; max-width: 100%; break-inside: avoid } svg { display: block; max-width: 100%; height: auto }
figcaption { color: #555; font-size: 14px; width: 0; min-width: 100% }
</style>
)";

}  // namespace detail

/// One HTML page, without scripts or outside files, on a model and how it does on the subject's samples.
/// `data_name` goes into the heading.
template <class T>
std::string report(const Subject<T>& subject, const std::string& data_name = {}) {
  const Model<T>& model = subject.model;
  const Evaluation evaluation = evaluate(model, subject.x, subject.y);
  const std::optional<detail::Geometry> geometry = model.geometry();
  List<std::pair<std::string, std::string>> headlines = {
      {"Accuracy", percent(evaluation.accuracy)},
      {"Balanced accuracy", percent(evaluation.balanced_accuracy)},
      {"Samples", detail::concat(subject.x.size())},
      {"Classes", detail::concat(model.labels().size())}};
  if (const auto* const cbc = dynamic_cast<const ComponentModel<T>*>(&model)) {
    headlines.emplace_back("Components", detail::concat(cbc->shapes().components));
  } else {
    headlines.emplace_back(
        "Prototypes",
        detail::concat(subject.template as<PrototypeModel<T>>("prototypes").prototype_classes().size()));
  }
  if (evaluation.log_loss) headlines.emplace_back("Log loss", number(*evaluation.log_loss));
  List<Figure> performance = {confusion_matrix(subject, evaluation), roc_curves(subject, evaluation),
                              margin_histogram(subject), rejection_curve(subject)};
  // Otherwise a radius would mix units.
  if (geometry && (model.input().has_common_unit() || !model.description().image.empty())) {
    const Subset<T> some = subject.some(1000);
    const Norm norm = detail::is_finite(geometry->shape().p) ? Norm::euclidean : Norm::maximum;
    const Certificates certificates = certify(model, some.x(), some.y, {.norm = norm});
    headlines.emplace_back("Median certified radius", number(certificates.median_radius()));
    performance.push_back(certified_accuracy_curve(certificates, norm));
  }
  if (model.history().epochs() > 0) performance.push_back(learning_curves(model.history()));

  const std::string title =
      escaped(detail::model_title(model.kind()) + (data_name.empty() ? "" : " on " + data_name));
  std::string html = detail::concat(detail::page_start, "<title>", title, "</title></head>\n<body>\n<h1>",
                                    title, "</h1>\n<dl>\n");
  for (const auto& [name, value] : headlines)
    html += detail::concat("<div><dt>", name, "</dt><dd>", value, "</dd></div>\n");
  html +=
      "</dl>\n<p>These figures describe new data only if the model was not trained on these samples.</p>\n";
  return html + detail::section("What the model learned", detail::model_figures(subject, geometry)) +
         detail::section("How well it does", performance) + "</body></html>\n";
}

}  // namespace lvq::plot
