#pragma once

// What a model relies on, and why it decides as it does. Tables are dictionaries of columns.

#include "lvq/analysis/explanation/rows.hpp"
#include "lvq/analysis/explanation/tables.hpp"
#include "objects.hpp"
#include "watch.hpp"

namespace binding {

/// Repeats the search that chose the model, if one did.
inline lvq::Learner<float> chooser_of(const lvq::Model<float>& model, Watch& watch) {
  const std::optional<lvq::Recipe<float>> recipe = lvq::Recipe<float>::that_chose(model);
  return recipe ? watch.folds(recipe->learner()) : lvq::Learner<float>();
}

/// With `flags`, there are folds, and the data have labels.
inline nb::tuple relevances(const Model& model, const Data* data, const Settings& flags, int threads) {
  const auto folds = options_from<lvq::FoldOptions>(flags);
  Watch watch;
  const lvq::ColumnRelevances found = model.read_float(
      [&](const lvq::Model<float>& own) {
        if (data == nullptr) return lvq::column_relevances(own);
        if (flags.empty()) return lvq::column_relevances(own, data->samples_for(own));
        return lvq::column_relevances(own, data->samples_for(own), data->labels_for(own), folds,
                                      chooser_of(own, watch));
      },
      threads);
  nb::list spreads;
  for (Index j = 0; j < found.spreads.size(); ++j)
    spreads.append(nb::make_tuple(found.spreads[j].mean, found.spreads[j].deviation, found.ranks[j].first,
                                  found.ranks[j].second));
  return nb::make_tuple(found.columns, found.shares, found.order, found.favours, spreads);
}

/// The columns of `lvq explain`, with classes by their positions, and -1 for none.
inline nb::dict explain(const Model& model, const Data& data, const Settings& flags, int threads) {
  const auto options = options_from<lvq::ExplainOptions>(flags);
  List<std::string> columns;
  List<int> labels;
  bool series = false;
  const List<lvq::RowExplanation> rows = model.read_float(
      [&](const lvq::Model<float>& own) {
        columns = own.feature_names();
        labels = own.labels();
        series = trainable(own).takes_series();
        return lvq::explain_rows(own, data.samples_for(own), options);
      },
      threads);
  using Row = const lvq::RowExplanation&;
  nb::dict table;
  const auto add = [&](const std::string& name, lvq::FunctionRef<nb::object(Row)> cell) {
    nb::list cells;
    for (Row row : rows) cells.append(cell(row));
    table[name.c_str()] = cells;
  };
  const auto position = [&](int label) { return nb::cast(lvq::detail::find_class(labels, label)); };
  add("label", [&](Row row) { return position(row.label); });
  if (rows[0].probability) add("probability", [](Row row) { return nb::cast(row.probability); });
  add("runner_up", [&](Row row) { return position(row.runner_up); });
  add("margin", [](Row row) { return nb::cast(row.margin); });
  if (rows[0].prototype) add("prototype", [](Row row) { return nb::cast(row.prototype); });
  if (series) {
    add("stretches", [](Row row) {
      nb::list all;
      for (const lvq::Stretch& s : row.stretches) all.append(nb::make_tuple(s.begin, s.end, s.share));
      return nb::borrow(all);
    });
    return table;
  }
  for (Index r = 0; r < std::min(options.reasons, columns.size()); ++r) {
    add(lvq::detail::concat("reason_", r + 1),
        [&](Row row) { return text_of(lvq::reason_text(row, r, columns)); });
  }
  if (options.changes) {
    add("change",
        [&](Row row) { return text_of(row.change ? lvq::change_text<float>(*row.change, columns) : ""); });
    add("changed_label", [&](Row row) { return row.change ? position(row.change->label) : nb::cast(-1); });
  }
  if (!rows[0].close) return table;
  add("close_call", [](Row row) { return nb::cast(row.close); });
  add("far", [](Row row) { return nb::cast(row.far); });
  add("far_column", [&](Row row) { return text_of(row.far_column ? columns[*row.far_column] : ""); });
  return table;
}

inline void bind_explanation(nb::module_& module) {
  module.def("relevances", relevances, nb::arg(), nb::arg().none(), nb::arg(), nb::arg());
  module.def("explain", explain);
  module.def("describe", [](const Model& model) {
    return text_of(model.read_float([](const auto& own) { return lvq::summary_text(lvq::summarise(own)); }));
  });
}

}  // namespace binding
