#pragma once

// One HTML page, without scripts or outside files, that answers in turn: how good is the model, can its
// probabilities be believed, what does it rely on, what are its prototypes, and where does it fail. Its
// figures never come from samples that the model is known to have trained on; see assess(). Link lvq::io.
//
//     lvq::io::write_file("report.html", lvq::plot::report(lvq::plot::Subject(model, data), "the visits of
//     May"));

#include "lvq/plot/report_figures.hpp"
#include "lvq/plot/report_model.hpp"

namespace lvq::plot {

/// `data_name` goes into the heading. Throws OptionError if the assessment is of other samples.
template <class T>
std::string report(const Subject<T>& subject, const std::string& data_name, const Assessment& assessment) {
  using namespace detail;
  const Model<T>& model = subject.model;
  const std::optional<Evaluation>& figures = assessment.figures;
  require(!figures || assessment.predictions.truth == subject.y,
          "the assessment is of other samples than the subject");
  const std::optional<ColumnRelevances> found = relevances_for(subject);
  Page page(model_title(model.kind()) + (data_name.empty() ? "" : " on " + data_name));
  page.notice(assessment.remark);

  page.heading("How good is it?");
  figures ? write_quality(page, subject, *figures)
          : page.paragraph("That is not known from these data; see above.");
  if (figures) page.heading("Can its probabilities be believed?");
  if (figures) write_trust(page, subject, assessment, *figures);

  page.heading("What does it rely on?");
  if (figures && ranks_by_chance(*figures))
    page.notice("The model has not been shown to beat chance, so what it relies on may be noise.");
  if (assessment.on_training_data)
    page.paragraph(
        "This is the model that was trained on all samples, so their classes lie farther apart here than new "
        "ones will.");
  write_reliance(page, subject, found);

  page.heading("What is each class's prototype?");
  write_prototypes(page, subject, found);

  if (figures) page.heading("Where does it fail?");
  if (figures) write_failures(page, subject, assessment, *figures, found ? found->order : List<Index>());

  List<Figure> details = metric_figures(subject);
  if (model.history().epochs() > 0) details.push_back(learning_curves(model.history()));
  if (!details.empty()) page.heading("How was it trained?");
  page.figures(details);
  return page.finish();
}

/// With the default assess().
template <class T>
std::string report(const Subject<T>& subject, const std::string& data_name = {}) {
  return report(subject, data_name, assess(subject.model, subject.x, subject.y));
}

}  // namespace lvq::plot
