#pragma once

#include <map>
#include <span>

#include "lvq/analysis/validation/splits.hpp"
#include "lvq/models/vector/vector_model.hpp"
#include "lvq/plot/chart.hpp"

namespace lvq::plot {

namespace detail {
/// Pictures with a panel or a row per class show this many classes.
inline constexpr Index most_classes = 35;
}  // namespace detail

/// What pictures are drawn of: a fitted model and labelled samples, which must outlive it.
template <class T>
struct Subject {
  /// `more_names` is for labels that the model never saw.
  Subject(const Model<T>& fitted, const std::type_identity_t<Samples<T>>& samples, std::vector<int> labels,
          std::map<int, std::string> more_names = {})
      : model(fitted),
        x(samples),
        y(std::move(labels)),
        predicted(model.predict(x)),
        names_(std::move(more_names)) {
    detail::require_labelled(x, y.size());
    const List<std::string> names = model.class_names();
    for (Index c = 0; c < names.size(); ++c) names_[model.labels()[c]] = names[c];
  }

  /// A Dataset's identifiers name its rows.
  Subject(const Model<T>& fitted, const Dataset<T>& data, std::vector<int> labels,
          std::map<int, std::string> more_names = {})
      : Subject(fitted, data.samples(), std::move(labels), std::move(more_names)) {
    identifiers = data.identifiers;
  }
  Subject(const Model<T>& fitted, const Dataset<T>& data)
      : Subject(fitted, data, fitted.own_labels(Labels(data))) {
    for (Index i = 0; i < y.size(); ++i) {
      if (!data.class_names.empty()) names_.try_emplace(y[i], data.class_names.data()[data.y.data()[i]]);
    }
  }

  std::string name(int label) const {
    return names_.contains(label) ? names_.at(label) : detail::concat(label);
  }
  std::string class_name(Index c) const { return name(model.labels()[c]); }
  Index shown_classes() const { return std::min(model.labels().size(), detail::most_classes); }
  /// For a caption.
  std::string class_limit() const {
    return model.labels().size() > detail::most_classes
               ? detail::concat(" Only the first ", detail::most_classes, " of ", model.labels().size(),
                                " classes are shown.")
               : "";
  }

  /// At most `count` samples, and fewer if they are very wide; the same ones each time.
  Subset<T> some(Index count) const { return some_of(detail::indices(x.size()), count); }
  Subset<T> some_of_class(Index c, Index count) const {
    List<Index> rows = detail::indices(x.size());
    std::erase_if(rows, [&](Index i) { return y[i] != model.labels()[c]; });
    return some_of(rows, count);
  }

  /// A few samples of different classes to show one by one: right ones, and then an error if there is one.
  List<Index> examples(Index count) const {
    List<Index> rows;
    Index error = -1;
    for (Index i = 0; i < x.size(); ++i) {
      if (error < 0 && predicted[i] != y[i]) error = i;
      const bool fresh = std::none_of(rows.begin(), rows.end(), [&](Index row) { return y[row] == y[i]; });
      if (fresh && predicted[i] == y[i] && rows.size() + 1 < count) rows.push_back(i);
    }
    if (error >= 0) rows.push_back(error);
    return rows;
  }
  std::string verdict(Index i) const {
    return predicted[i] == y[i] ? name(y[i]) : name(y[i]) + " taken for " + name(predicted[i]);
  }

  /// Rows in the user's columns that the model itself gave, such as its prototypes.
  Samples<T> own_rows(const Matrix<T>& rows) const { return {rows, &own_facts_}; }
  Matrix<T> features_of(const Matrix<T>& rows) const {
    return detail::Mapper<T>(model.input(), own_rows(rows)).all();
  }

  /// The model as one of its interfaces; `what` names the picture that needs it.
  template <class Interface>
  const Interface& as(const char* what) const {
    const auto* const found = dynamic_cast<const Interface*>(&model);
    if (found == nullptr) detail::fail("a model of kind ", model.kind(), " has no ", what);
    return *found;
  }

  const Model<T>& model;
  Samples<T> x;
  List<int> y, predicted;
  std::span<const Identifier> identifiers;

 private:
  Subset<T> some_of(const List<Index>& rows, Index count) const {
    const Index affordable = std::max<Index>(100, (1 << 23) / x.cols());
    List<Index> chosen = select_rows(rows, detail::spread_rows(rows.size(), std::min(count, affordable)));
    Random(0).shuffle(chosen);
    return {x, y, chosen};
  }

  std::map<int, std::string> names_;
  DataFacts own_facts_ = model.input().facts();
};

namespace detail {

template <class T>
Matrix<double> in_double(ConstView<T> rows) {
  Matrix<double> values(rows.rows, rows.cols);
  for (Index i = 0; i < rows.rows; ++i) std::copy_n(rows.row(i), rows.cols, values.data() + i * rows.cols);
  return values;
}

template <class T>
Matrix<double> in_double(const Matrix<T>& rows) {
  return in_double(ConstView<T>(rows));
}

template <class T>
Matrix<double> in_double(const Samples<T>& x) {
  return in_double(detail::to_matrix(x));
}

inline List<double> column(const Matrix<double>& values, Index j) {
  List<double> entries(values.rows());
  for (Index i = 0; i < values.rows(); ++i) entries[i] = values(i, j);
  return entries;
}

/// A label's colour; grey if the model does not know it.
template <class T>
Color color_of(const Subject<T>& subject, int label) {
  const Index c = find_class(subject.model.labels(), label);
  return c < 0 ? grey : category(c);
}

template <class T>
void class_legend(Svg& svg, const Subject<T>& subject) {
  List<LegendEntry> entries;
  for (Index c = 0; c < subject.shown_classes(); ++c) entries.push_back({subject.class_name(c), c});
  legend(svg, entries);
}

}  // namespace detail
}  // namespace lvq::plot
