#pragma once

// Prototypes that are curves, over the samples of their class, a panel per class.

#include "lvq/models/reclvq/sequence_model.hpp"
#include "lvq/plot/subject.hpp"

namespace lvq::plot {

namespace detail {

/// One class's series, each with a row per step and a column per channel.
struct CurvePanel {
  std::string title;
  List<Matrix<double>> samples = {}, prototypes = {};
};

inline Figure curve_panels(const List<CurvePanel>& classes, const std::string& step_name,
                           const std::string& remark) {
  const Index channels = classes[0].prototypes[0].cols(),
              shown = std::min<Index>(channels, classes.size() > 12 ? 2 : 4);
  List<Range> ranges(shown);
  Index longest = 1;
  for (const CurvePanel& panel : classes) {
    for (const auto* group : {&panel.samples, &panel.prototypes}) {
      for (const Matrix<double>& series : *group) {
        longest = std::max(longest, series.rows());
        for (Index j = 0; j < shown; ++j) ranges[j].include(column(series, j));
      }
    }
  }
  Svg svg(full_width);
  const Index columns = shown > 2 ? shown : (classes.size() * shown > 4 ? 4 : classes.size() * shown);
  const Panels panels = {columns, 56, 52, columns > 2 ? 110.0 : 220.0};
  for (Index i = 0; i < classes.size() * shown; ++i) {
    const CurvePanel& panel = classes[i / shown];
    const Chart chart(svg, panels(svg, i),
                      {Range{1, static_cast<double>(longest)}.padded(0.01), step_name, true},
                      {ranges[i % shown].padded()},
                      channels > 1 ? concat(panel.title, ", channel ", i % shown + 1) : panel.title);
    const auto draw = [&](const Matrix<double>& series, const Stroke& stroke) {
      List<double> steps, values;
      for (Index t = 0; t < series.rows(); t += ceil_div(series.rows(), 250)) {
        steps.push_back(static_cast<double>(t + 1));
        values.push_back(series(t, i % shown));
      }
      chart.line(steps, values, stroke);
    };
    for (const Matrix<double>& series : panel.samples) draw(series, {0x888888, 1, 0.4});
    for (Index k = 0; k < std::min<Index>(panel.prototypes.size(), 8); ++k)
      draw(panel.prototypes[k], {category(i / shown), 2});
  }
  return svg.finish(
      "Prototypes",
      concat(
          "Coloured curves are a class's prototypes, at most 8, and grey ones some of its samples.",
          shown < channels ? concat(" Only the first ", shown, " of ", channels, " channels are shown.") : "",
          remark));
}

}  // namespace detail

/// For spectra, where a row is one curve, and for RecLVQ's sequences.
template <class T>
Figure prototype_curves(const Subject<T>& subject) {
  using namespace detail;
  const auto* const recurrent = dynamic_cast<const SequenceModel<T>*>(&subject.model);
  const List<Index>& owners = subject.template as<PrototypeModel<T>>("prototypes").prototype_classes();
  const auto series_of = [&](const Samples<T>& x, Index i) {
    const Matrix<double> steps = in_double(x[i]);
    return subject.x.ragged() ? steps : ConstView<double>(steps).reshaped(1).copy();
  };
  List<CurvePanel> panels;
  for (Index c = 0; c < subject.shown_classes(); ++c) {
    panels.push_back({subject.class_name(c)});
    const Subset<T> members = subject.some_of_class(c, subject.shown_classes() > 4 ? 10 : 25);
    const Sequences<T> sequences =
        recurrent != nullptr ? recurrent->as_sequences(members.x()) : Sequences<T>();
    for (Index i = 0; i < members.x().size(); ++i)
      panels[c].samples.push_back(series_of(recurrent != nullptr ? Samples<T>(sequences) : members.x(), i));
  }
  const auto add = [&](const Samples<T>& prototypes) {
    for (Index k = 0; k < owners.size() && owners[k] < panels.size(); ++k)
      panels[owners[k]].prototypes.push_back(series_of(prototypes, k));
  };
  recurrent != nullptr
      ? add(recurrent->prototypes())
      : add(subject.template as<VectorModel<T>>("prototypes among the samples").prototypes());
  const char* const remark =
      recurrent != nullptr ? " A prototype need only resemble its class in what the encoder attends to." : "";
  return curve_panels(panels, subject.x.ragged() ? "step" : "feature", remark + subject.class_limit());
}

}  // namespace lvq::plot
