#pragma once

// A series beside the prototype that won it, with the stretches that decided marked.
//
//     const auto figure = lvq::plot::series_explanation(model, lvq::explain_series(model, sample));

#include "lvq/analysis/explanation/series.hpp"
#include "lvq/plot/chart.hpp"

namespace lvq::plot {
namespace detail {

template <class T>
List<double> channel_of(const Matrix<T>& series, Index channel) {
  List<double> values;
  for (Index t = 0; t < series.rows(); ++t) values.push_back(series(t, channel));
  return values;
}

/// Steps are drawn from 1, and each covers half a step to either side.
inline void shade_stretches(Svg& svg, const Chart& chart, const std::vector<Stretch>& stretches) {
  for (const Stretch& stretch : stretches) {
    const double left = chart.at(static_cast<double>(stretch.begin) + 0.5, 0).x,
                 right = chart.at(static_cast<double>(stretch.end) + 0.5, 0).x;
    const double top = chart.area.top, bottom = chart.area.bottom();
    svg.area({{left, top}, {right, top}, {right, bottom}, {left, bottom}}, slate, 0.2);
  }
}

template <class T>
Figure draw_series_explanation(const SeriesExplanation<T>& why, const std::string& winner,
                               const std::string& rival, Index winner_class) {
  const Index channels = why.sample.cols(), shown = std::min<Index>(channels, 4);
  const auto steps = [](const Matrix<T>& series) {
    return Axis{{0.5, static_cast<double>(series.rows()) + 0.5}, "step", true};
  };
  Svg svg(full_width);
  const Panels panels = {2, 66, 66, shown > 1 ? 90.0 : 150.0};
  for (Index c = 0; c < shown; ++c) {
    const List<double> sample = channel_of(why.sample, c), prototype = channel_of(why.prototype, c);
    const Axis values = {Range().include(sample).include(prototype).padded()};
    const std::string channel = channels > 1 ? concat(", channel ", c + 1) : "";
    const Chart left(svg, panels(svg, 2 * c), steps(why.sample), values, "The series" + channel);
    shade_stretches(svg, left, why.stretches);
    left.line(counting(sample.size()), sample, {ink, 1.3});
    const Chart right(svg, panels(svg, 2 * c + 1), steps(why.prototype), values,
                      concat("The prototype of ", winner, channel));
    right.line(counting(prototype.size()), prototype, {category(winner_class), 1.3});
  }
  const Chart shares(svg, panels(svg, 2 * shown), steps(why.sample),
                     {Range{0, 0}.include(why.shares).padded()}, "Each step's share in the decision");
  shade_stretches(svg, shares, why.stretches);
  shares.line(counting(why.sample.rows()), why.shares, {slate, 1.5});
  return svg.finish(
      concat("Why ", winner, " and not ", rival),
      concat(why.stretches.empty() ? "No stretch decides by itself: a straight line in place of any leaves "
                                     "the winner's lead as large."
                                   : "The shaded stretches decided: a straight line in their place takes the "
                                     "most from the winner's lead.",
             " The prototype may have the same shapes at other times.",
             shown < channels ? concat(" Only the first ", shown, " of ", channels, " channels are shown.")
                              : ""));
}

}  // namespace detail

/// `why` comes from explain_series() on that model.
template <class T>
Figure series_explanation(const SequenceModel<T>& model, const SeriesExplanation<T>& why) {
  const List<std::string> names = model.class_names();
  const auto name = [&](int label) {
    const Index c = lvq::detail::find_class(model.labels(), label);
    require(c >= 0, "the explanation is not of this model, which has no label ", label);
    return names[c];
  };
  return detail::draw_series_explanation(why, name(why.label), name(why.runner_up_label),
                                         lvq::detail::find_class(model.labels(), why.label));
}

}  // namespace lvq::plot
