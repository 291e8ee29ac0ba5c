#pragma once

// Prototypes over the samples of their class, a panel per class.

#include "lvq/analysis/explanation/relevance.hpp"
#include "lvq/models/reclvq/sequence_model.hpp"
#include "lvq/plot/subject.hpp"

namespace lvq::plot {

/// For tables of up to about 40 features.
template <class T>
Figure prototype_profiles(const Subject<T>& subject) {
  const auto& model = subject.template as<VectorModel<T>>("prototypes among the samples");
  const List<std::string> names = detail::names_of_features(model);
  const Matrix<double> all = detail::features_of(model, subject.some(5000).x());
  const InputMap<double> scaler =
      detail::InputFitter<double>::fit(all, {}, {.scaling = Scaling::per_column, .table = false});
  const Matrix<double> prototypes =
      scaler.scaled(model.geometry() ? model.geometry()->metric->prototypes
                                     : in_double(subject.features_of(model.prototypes())));
  const Index n = names.size(), classes = subject.shown_classes();
  Range range = Range{-2, 2}.include({prototypes.data(), prototypes.data() + prototypes.size()});
  List<Matrix<double>> spreads(classes);  // a row per feature: the 10th and 90th percentile
  for (Index c = 0; c < classes; ++c) {
    const Matrix<double> members =
        scaler.scaled(detail::features_of(model, subject.some_of_class(c, 1000).x()));
    spreads[c].resize(members.rows() > 0 ? n : 0, 2);
    for (Index j = 0; j < spreads[c].rows(); ++j) {
      List<double> values = column(members, j);
      std::sort(values.begin(), values.end());
      spreads[c].row(j) << values[values.size() / 10], values[values.size() - 1 - values.size() / 10];
      range.include(spreads[c](j, 0)).include(spreads[c](j, 1));
    }
  }
  Svg svg(full_width);
  const double room = widest(names, 190), height = std::max(14.0 * static_cast<double>(n), 100.0);
  const Panels panels = {detail::ceil_div(classes, detail::ceil_div(classes, 7)), room + 14, 14, height};
  for (Index c = 0; c < classes; ++c) {
    const Chart chart(svg, panels(svg, c), {range.padded(), "z-score"},
                      {.range = {static_cast<double>(n) + 0.5, 0.5}, .ticks = false}, subject.class_name(c));
    for (Index j = 0; j < n; ++j) {
      const auto row = static_cast<double>(j + 1);
      if (c % panels.columns == 0)
        svg.text({chart.area.left - 6, chart.at(0, row).y}, names[j], {Anchor::end, room});
      if (j < spreads[c].rows()) chart.line({spreads[c](j, 0), spreads[c](j, 1)}, {row, row}, {0xC9CED4, 8});
    }
    for (Index k = 0, drawn = 0; k < prototypes.rows() && drawn < 12; ++k) {
      if (model.prototype_classes()[k] != c) continue;
      chart.line(column(prototypes.row(k).transpose(), 0), counting(n), {blue, 1.8});
      ++drawn;
    }
  }
  return svg.finish(
      "Prototypes",
      "Blue lines are a class's prototypes, at most 12; grey bars hold the middle 80 % of its samples. "
      "A prototype may lie outside them where that separates the classes better." +
          subject.class_limit());
}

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
      draw(panel.prototypes[k], {blue, 2});
  }
  return svg.finish(
      "Prototypes",
      concat(
          "Blue curves are a class's prototypes, at most 8, and grey ones some of its samples.",
          shown < channels ? concat(" Only the first ", shown, " of ", channels, " channels are shown.") : "",
          remark));
}

}  // namespace detail

/// For spectra, where a row is one curve, and for RecLVQ's sequences.
template <class T>
Figure prototype_curves(const Subject<T>& subject) {
  const auto* const recurrent = dynamic_cast<const SequenceModel<T>*>(&subject.model);
  const List<Index>& owners = subject.template as<PrototypeModel<T>>("prototypes").prototype_classes();
  const auto series_of = [&](const Samples<T>& x, Index i) {
    const Matrix<double> steps = in_double(x[i]);
    return subject.x.ragged() ? steps : ConstView<double>(steps).reshaped(1).copy();
  };
  List<detail::CurvePanel> panels;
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
  return detail::curve_panels(panels, subject.x.ragged() ? "step" : "feature",
                              remark + subject.class_limit());
}

}  // namespace lvq::plot
