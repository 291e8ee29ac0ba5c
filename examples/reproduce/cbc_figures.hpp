#pragma once

// What the experiments report of a CBC beside its accuracy: its probability gaps, and how its components
// look.

#include "lvq/io/file.hpp"
#include "lvq/plot/chart.hpp"
#include "lvq/plot/grids.hpp"
#include "reproduce/task.hpp"

namespace reproduce {

namespace drawing = lvq::plot::detail;
using AnyCbc = lvq::ComponentModel<float>;

inline void save_picture(const Context& context, const std::string& name, const drawing::Svg& svg) {
  if (!context.pictures.empty())
    lvq::io::write_file(context.pictures / (name + ".svg"), svg.finish(name, "").svg);
}

/// The highest possibility of each of some samples, and its lead over the second.
struct Confidences {
  lvq::List<double> highest, gap;

  void add(const AnyCbc& model, const lvq::Samples<float>& x) {
    const lvq::Matrix<float> p = model.possibilities(x);
    for (lvq::Index i = 0; i < p.rows(); ++i) highest.push_back(p.row(i).maxCoeff());
    for (const float lead : model.gaps(x)) gap.push_back(lead);
  }
};

using NamedConfidences = lvq::List<std::pair<std::string, Confidences>>;

inline NamedConfidences right_and_wrong(const AnyCbc& model, const Data& test) {
  const lvq::List<int> predicted = model.predict(test.samples());
  lvq::List<lvq::Index> rows[2];
  for (lvq::Index i = 0; i < predicted.size(); ++i)
    rows[predicted[i] == test.y.data()[i] ? 0 : 1].push_back(i);
  NamedConfidences found = {{"right", {}}, {"wrong", {}}};
  for (const lvq::Index k : {0, 1}) found[k].second.add(model, test.samples().select(rows[k]));
  return found;
}

/// Histograms of both figures, each group's as shares of that group.
inline drawing::Svg histograms(const NamedConfidences& groups) {
  using namespace drawing;
  constexpr lvq::Index bins = 20;
  Svg svg(full_width);
  lvq::List<LegendEntry> key;
  for (const auto& [name, group] : groups)
    key.push_back({lvq::detail::concat(group.gap.size(), ' ', name), key.size()});
  for (const bool gaps : {true, false}) {
    lvq::Matrix<double> shares = lvq::Matrix<double>::Zero(groups.size(), bins);
    for (lvq::Index g = 0; g < groups.size(); ++g) {
      const lvq::List<double>& values = gaps ? groups[g].second.gap : groups[g].second.highest;
      for (const double value : values)
        shares(g, std::min(static_cast<lvq::Index>(value * bins), bins - 1)) +=
            1 / static_cast<double>(values.size());
    }
    const Chart chart(svg, Panels{2, 64, 76, 220}(svg, gaps ? 0 : 1),
                      {{0, 1}, gaps ? "probability gap" : "highest possibility"},
                      {{0, 1.05 * shares.maxCoeff()}, "share of its group"});
    const double width = 1 / static_cast<double>(shares.size());
    for (lvq::Index bar = 0; bar < shares.size(); ++bar) {
      const lvq::Index g = bar % groups.size();
      const Point corner = chart.at(width * static_cast<double>(bar), shares(g, bar / groups.size()));
      svg.rect({corner.x, corner.y, width * chart.area.width - 0.5, chart.area.bottom() - corner.y},
               category(g));
    }
  }
  legend(svg, key);
  return svg;
}

/// The mean over the components of each one's correlation with the most similar class mean: 0 for noise.
inline double likeness(const AnyCbc& model, const Data& data) {
  lvq::Matrix<float> components = model.components(),
                     means = lvq::Matrix<float>::Zero(model.labels().size(), components.cols());
  for (lvq::Index i = 0; i < data.x.rows(); ++i) means.row(data.y.data()[i]) += data.x.row(i);
  for (lvq::Matrix<float>* images : {&components, &means}) {
    for (lvq::Index i = 0; i < images->rows(); ++i)
      lvq::detail::standardise_entries(&(*images)(i, 0), images->cols());
  }
  const lvq::Matrix<float> sums = lvq::kernel::product<float>(components, lvq::kernel::transposed(means));
  return sums.rowwise().maxCoeff().mean() / static_cast<double>(means.cols());
}

inline drawing::Svg component_gallery(const AnyCbc& model) {
  const lvq::Matrix<double> components = model.components().cast<double>();
  drawing::Gallery gallery;
  for (lvq::Index k = 0; k < components.rows(); ++k) {
    if (k % 11 == 0) gallery.tiles.emplace_back();
    gallery.tiles.back().push_back(drawing::photograph(components.row(k), model.shapes().component));
  }
  drawing::Svg svg(drawing::full_width);
  draw_gallery(svg, gallery);
  return svg;
}

/// For a fitted CBC with full-size components. The gap is the mean over the samples that it gets right.
inline Json describe(const Context& context, const std::string& name, const Task& task,
                     const lvq::Model<float>& fitted) {
  const auto& model = dynamic_cast<const AnyCbc&>(fitted);
  const NamedConfidences groups = right_and_wrong(model, task.test);
  const lvq::List<double>& gaps = groups[0].second.gap;
  save_picture(context, name + "-components", component_gallery(model));
  save_picture(context, name + "-gaps", histograms(groups));
  return {{"accuracy", static_cast<double>(gaps.size()) / static_cast<double>(task.test.y.size())},
          {"gap", lvq::detail::spread_of(gaps).mean},
          {"likeness", likeness(model, task.train)}};
}

inline Json fit_and_describe(const Context& context, const std::string& name, const Task& task,
                             const Recipe& recipe) {
  return describe(context, name, task, *recipe.fitted_to(task));
}

}  // namespace reproduce
