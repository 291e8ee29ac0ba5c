// The functions on a model: figures, certificates, explanations, pictures, the report and the C export.

#include "explanation.hpp"
#include "lvq/export/c_export.hpp"
#include "lvq/plot/report.hpp"
#include "validation.hpp"

namespace binding {
namespace {

namespace plot = lvq::plot;
using Subject = plot::Subject<float>;

Subject subject_of(const lvq::Model<float>& model, const Data& data) {
  Subject subject(model, data.samples_for(model), data.labels_for(model), names_of(model, data));
  subject.identifiers = std::get<0>(data.set).identifiers;
  return subject;
}

plot::Figure prototypes_picture(const Subject& s) {
  if (dynamic_cast<const lvq::ComponentModel<float>*>(&s.model) != nullptr)
    return plot::components_and_reasoning(s);
  if (!s.model.description().image.empty()) return plot::prototype_images(s);
  const bool curves = !lvq::detail::has_columns(s.model) || plot::detail::looks_like_curves(s);
  return curves ? plot::prototype_curves(s) : plot::prototype_profiles(s);
}

plot::Figure relevances_picture(const Subject& s) {
  const lvq::ColumnRelevances found = plot::detail::relevances_for(s).value_or(lvq::ColumnRelevances());
  lvq::require(!found.shares.empty(),
               "there are no relevances for a model of series, or for samples that are all alike");
  return s.model.description().image.empty() ? plot::ranked_relevances(found, s.model.class_names())
                                             : plot::relevance_map(s, found);
}

const std::map<std::string, plot::Figure (*)(const Subject&)>& pictures() {
  static const std::map<std::string, plot::Figure (*)(const Subject&)> all = {
      {"projection",
       [](const Subject& s) {
         return lvq::detail::has_columns(s.model) ? plot::projection(s) : plot::latent_space(s);
       }},
      {"prototypes", prototypes_picture},
      {"relevances", relevances_picture},
      {"regions", plot::decision_regions<float>},
      {"margins", plot::margin_histogram<float>},
      {"rejection", plot::rejection_curve<float>},
      {"confusion",
       [](const Subject& s) { return plot::confusion_matrix(s, lvq::evaluate(s.model, s.x, s.y)); }},
      {"roc", [](const Subject& s) { return plot::roc_curves(s, lvq::evaluate(s.model, s.x, s.y)); }},
      {"learning", [](const Subject& s) { return plot::learning_curves(s.model.history()); }}};
  return all;
}

nb::tuple picture(const Model& model, const Data& data, std::string kind, int threads) {
  std::vector<std::string> kinds;
  for (const auto& entry : pictures()) kinds.push_back(entry.first);
  lvq::Archive::checking().choice("kind", kind, kinds, {"kind"});
  const plot::Figure figure =
      model.read_float([&](const auto& own) { return pictures().at(kind)(subject_of(own, data)); }, threads);
  return nb::make_tuple(text_of(figure.title), text_of(figure.caption), text_of(figure.svg));
}

nb::object report(const Model& model, const Data& data, const std::string& title, const Settings& flags,
                  int threads) {
  const auto options = options_from<lvq::AssessOptions>(flags);
  Watch watch;
  return text_of(model.read_float(
      [&](const lvq::Model<float>& own) {
        const Subject subject = subject_of(own, data);
        return plot::report(subject, title,
                            lvq::assess(own, subject.x, subject.y, options, chooser_of(own, watch)));
      },
      threads));
}

nb::dict export_c(const Model& model, const Data* data, const Settings& flags, int threads) {
  const auto options = options_from<lvq::ExportOptions>(flags);
  std::optional<lvq::ExportCheck> check;
  const auto [header, size] = model.read_float(
      [&](const lvq::Model<float>& own) {
        const lvq::CExport<float> device(own, options);
        if (data != nullptr) check = device.check(data->samples_for(own), data->labels_for(own));
        return std::pair(device.header(), device.size());
      },
      threads);
  nb::dict all;
  all["header"] = text_of(header);
  all["bytes"] = size.bytes;
  all["all_bytes"] = size.all_bytes;
  all["stack_bytes"] = size.stack_bytes;
  all["state_bytes"] = size.state_bytes;
  if (!check) return all;
  all["agreement"] = check->agreement;
  all["accuracy"] = check->accuracy;
  all["model_accuracy"] = check->model_accuracy;
  all["out_of_range"] = check->out_of_range;
  return all;
}

}  // namespace

std::map<std::string, std::vector<lvq::OptionInfo>> analysis_options() {
  return {{"cross_validate", listing_of<lvq::FoldOptions>()}, {"certify", listing_of<CertifyFlags>()},
          {"attack", listing_of<lvq::AuditOptions>()},        {"explain", listing_of<lvq::ExplainOptions>()},
          {"report", listing_of<lvq::AssessOptions>()},       {"export", listing_of<lvq::ExportOptions>()}};
}

void bind_analyses(nb::module_& module) {
  bind_validation(module);
  bind_explanation(module);
  module.def("picture", picture);
  module.def("report", report);
  module.def("export", export_c, nb::arg(), nb::arg().none(), nb::arg(), nb::arg());
}

}  // namespace binding
