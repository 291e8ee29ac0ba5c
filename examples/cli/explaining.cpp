// The commands that show what a model does.

#include "cli/command.hpp"
#include "cli/table.hpp"
#include "common/program.hpp"
#include "lvq/analysis/explanation/irma.hpp"
#include "lvq/analysis/explanation/rows.hpp"
#include "lvq/catalog.hpp"
#include "lvq/io/file.hpp"
#include "lvq/plot/report.hpp"

namespace cli {
namespace {

using lvq::Index;
using lvq::detail::concat;
using lvq::detail::percent_text;
using program::Json;

/// Repeats the search that chose the model, if one did.
lvq::Learner<float> chooser_of(const Model& model) {
  const std::optional<lvq::Recipe<float>> recipe = lvq::Recipe<float>::that_chose(model);
  return recipe ? recipe->learner() : lvq::Learner<float>();
}

/// An entry for each of those columns. Adding them by key would search the earlier ones each time.
Json by_column(const lvq::List<std::string>& names, const lvq::List<Index>& order,
               lvq::FunctionRef<Json(Index)> value) {
  Json::object_t entries;
  for (const Index j : order) entries.emplace_back(names[j], value(j));
  return entries;
}

struct TopFlag {
  std::optional<Index> top;
  void fields(const lvq::Archive& archive) {
    archive("top", top, {"top", "Shows this many columns; by default 40, and in JSON all", lvq::at_least(1)});
  }

  Index lines() const { return top.value_or(40); }
  lvq::List<Index> of(lvq::List<Index> order) const {
    order.resize(std::min(order.size(), top.value_or(order.size())));
    return order;
  }
};

struct RelevanceFlags {
  std::optional<Index> folds;
  std::optional<std::uint64_t> seed;
  bool irma = false;

  void fields(const lvq::Archive& archive) {
    archive(
        "folds", folds,
        {"folds", "Adds the spread over this many folds, each trained as the model was", lvq::at_least(2)});
    archive(
        "irma", irma,
        {"irma", "Retrains without the directions already found, to show all that tell the classes apart"});
    archive("seed", seed, {"seed", "Of the folds and of IRMA's split"});
  }
};

Json relevances_json(const lvq::ColumnRelevances& found, const lvq::List<std::string>& classes,
                     const lvq::List<Index>& order) {
  const char* const sources[] = {"samples", "training", "prototypes"};
  Json result = {{"relevances", by_column(found.columns, order, [&](Index j) { return found.shares[j]; })},
                 {"source", sources[static_cast<int>(found.source)]}};
  result["favours"] = by_column(classes, lvq::detail::indices(classes.size()), [&](Index c) {
    return by_column(found.columns, order, [&](Index j) {
      return found.favours[c][j].empty() ? Json() : Json(found.favours[c][j]);
    });
  });
  if (found.spreads.empty()) return result;
  result["spread"] = by_column(found.columns, order, [&](Index j) {
    return Json{{"mean", found.spreads[j].mean},
                {"deviation", found.spreads[j].deviation},
                {"ranks", found.ranks[j]}};
  });
  return result;
}

void add_irma(const lvq::Irma& irma, const lvq::List<std::string>& columns, const TopFlag& top, Json& json,
              std::string& text) {
  text +=
      "\nIRMA: each round's held-out balanced accuracy, and the columns of the direction that it then "
      "removes.\n"
      "A round whose accuracy is at chance has found nothing.\n";
  for (Index round = 0; round < irma.shares.rows(); ++round) {
    const lvq::List<double> shares =
        std::vector(irma.shares.row(round).begin(), irma.shares.row(round).end());
    const lvq::List<Index> order = top.of(lvq::detail::by_falling(shares));
    json["irma"].push_back({{"balanced_accuracy", irma.balanced_accuracy.data()[round]},
                            {"relevances", by_column(columns, order, [&](Index j) { return shares[j]; })}});
    text += concat(round + 1, "  ", percent_text(irma.balanced_accuracy.data()[round]));
    for (Index place = 0; place < std::min<Index>(order.size(), 5); ++place)
      text += concat(place == 0 ? "  " : ", ", program::printable(columns[order[place]]), ' ',
                     percent_text(shares[order[place]], shares[order[0]]));
    text += '\n';
  }
}

int relevances(const Arguments& arguments) {
  const auto flags = arguments.get<RelevanceFlags>();
  const auto top = arguments.get<TopFlag>();
  const bool retrains = flags.folds || flags.irma, has_data = !arguments.data_file.empty();
  lvq::require(has_data || !retrains, "`folds` and `irma` need DATA, with labels");
  lvq::require(retrains || !flags.seed, "`seed` needs `folds` or `irma`");
  lvq::require(flags.irma ||
                   (!arguments.flags.contains("irma-rounds") && !arguments.flags.contains("irma-directions")),
               "`irma-rounds` and `irma-directions` need `irma`");
  const std::unique_ptr<Model> model = arguments.model();
  const Input input = has_data ? arguments.data_for(*model, retrains) : Input{};
  const lvq::ColumnRelevances found =
      flags.folds ? lvq::column_relevances(*model, input.data, input.y,
                                           {.folds = *flags.folds, .seed = flags.seed.value_or(0)},
                                           chooser_of(*model))
      : has_data  ? lvq::column_relevances(*model, input.data)
                  : lvq::column_relevances(*model);
  if (found.source == lvq::ColumnRelevances::Source::prototypes)
    program::remark(
        "the model holds no figures of its training rows, so these are estimated around its prototypes; DATA "
        "gives better ones");
  const bool as_json = arguments.get<JsonFlag>().json;
  Json json = as_json ? relevances_json(found, model->class_names(), top.of(found.order)) : Json();
  std::string text = lvq::relevances_text(found, model->class_names(), top.lines());
  if (flags.irma) {
    auto options = arguments.get<lvq::IrmaOptions>();
    options.matrices = false;
    lvq::FitOptions fit = model->provenance().recipe.value_or(lvq::FitOptions{});
    fit.seed = flags.seed.value_or(fit.seed);
    add_irma(lvq::irma(*model, input.data, input.y, options, fit), found.columns, top, json, text);
  }
  as_json ? program::print(json, true) : void(std::cout << text);
  return 0;
}

int explain(const Arguments& arguments) {
  const auto options = arguments.get<lvq::ExplainOptions>();
  const std::unique_ptr<Model> model = arguments.model();
  const Input input = arguments.data_for(*model, false);
  const lvq::Samples<float> x = input.data;
  const std::vector<std::string> columns = model->feature_names();
  const Index block = std::clamp<Index>((1 << 22) / x.cols(), 128, 16384);
  lvq::List<lvq::RowExplanation> rows;  // of the block that is being written
  const bool series = dynamic_cast<const lvq::SequenceModel<float>*>(model.get()) != nullptr;
  Table table;
  const auto add = [&](const std::string& name, const auto& text) {
    table.add(name, [&, text](Index i, std::string& line) {
      if (const std::string cell = text(rows[i % block]); !cell.empty()) line += lvq::io::csv_field(cell);
    });
  };
  using Row = const lvq::RowExplanation&;
  add("label", [&](Row row) { return input.names.at(row.label); });
  table.add_identifiers(input.data.identifiers);
  if (model->has_probabilities())
    table.add_number("probability", [&](Index i) { return rows[i % block].probability.value_or(0); });
  add("runner_up", [&](Row row) { return input.names.at(row.runner_up); });
  add("margin", [](Row row) { return concat(row.margin); });
  if (dynamic_cast<const lvq::PrototypeModel<float>*>(model.get()) != nullptr)
    add("prototype", [](Row row) { return concat(row.prototype.value_or(0)); });
  for (Index r = 0; r < std::min<Index>(options.reasons, series ? 5 : x.cols()); ++r)
    add(concat("reason_", r + 1), [&, r](Row row) { return lvq::reason_text(row, r, columns); });
  if (options.changes && !series) {
    add("change", [&](Row row) { return row.change ? lvq::change_text<float>(*row.change, columns) : ""; });
    add("changed_label", [&](Row row) { return row.change ? input.names.at(row.change->label) : ""; });
  }
  if (model->provenance().doubt && !series) {
    add("close_call", [](Row row) { return row.close == true ? "1" : "0"; });
    add("far", [](Row row) { return row.far == true ? "1" : "0"; });
    add("far_column", [&](Row row) { return row.far_column ? columns.data()[*row.far_column] : ""; });
  } else if (!series) {
    program::remark(
        "the model holds no figures of its training rows, so none of these can be flagged as close or far");
  }
  for (Index first = 0; first == 0 || first < x.size(); first += block) {
    rows = lvq::explain_rows(*model, x.slice(first, std::min(block, x.size() - first)), options);
    std::cout << (first == 0 ? table.header() : "") << table.rows(first, first + rows.size());
  }
  return 0;
}

Json summary_json(const lvq::ModelSummary& summary, const TopFlag& top) {
  const lvq::List<Index> order =
      top.top ? top.of(summary.order) : lvq::detail::indices(summary.columns.size());
  Json result = {{"columns", Json::array()}, {"prototypes", Json::array()}};
  lvq::List<std::string> names;
  for (const lvq::ColumnDescription& column : summary.columns) names.push_back(column.name);
  for (const Index j : order) {
    const lvq::ColumnDescription& column = summary.columns[j];
    Json entry = {{"name", column.name}, {"type", column.levels.empty() ? "number" : "category"}};
    if (!column.levels.empty()) entry["levels"] = column.levels;
    if (column.range) entry["range"] = *column.range;
    if (column.relevance) entry["relevance"] = *column.relevance;
    result["columns"].push_back(std::move(entry));
  }
  lvq::List<Index> categories = order;
  std::erase_if(categories, [&](Index j) { return summary.columns[j].levels.empty(); });
  for (const lvq::PrototypeSummary& p : summary.prototypes) {
    const auto value = [&](Index j) {
      return p.levels[j] < 0 ? Json(p.values[j]) : Json(summary.columns[j].levels.data()[p.levels[j]]);
    };
    result["prototypes"].push_back({{"label", p.label}, {"values", by_column(names, order, value)}});
    if (!categories.empty())
      result["prototypes"].back()["level_weights"] =
          by_column(names, categories, [&](Index j) { return p.values[j]; });
  }
  return result;
}

int describe(const Arguments& arguments) {
  const auto top = arguments.get<TopFlag>();
  const std::unique_ptr<Model> model = arguments.model();
  const lvq::ModelSummary summary = lvq::summarise(*model);
  if (!arguments.get<JsonFlag>().json) {
    std::cout << lvq::summary_text(summary, top.lines());
    return 0;
  }
  Json result = {
      {"model", lvq::model_name(summary.kind)}, {"kind", summary.kind}, {"classes", summary.classes}};
  if (!summary.class_sizes.empty()) result["class_sizes"] = summary.class_sizes;
  if (summary.held_out_accuracy) result["held_out_accuracy"] = *summary.held_out_accuracy;
  if (!summary.image.empty())
    result["image"] = {summary.image.height, summary.image.width, summary.image.channels};
  result.update(summary_json(summary, top));
  for (Index k = 0; k < summary.series.size(); ++k) {
    for (const auto& step : summary.series[k].rowwise())
      result["prototypes"][static_cast<std::size_t>(k)]["steps"].push_back(
          std::vector(step.begin(), step.end()));
  }
  program::print(result, true);
  return 0;
}

struct ReportFlags {
  std::string out;
  void fields(const lvq::Archive& archive) { archive("out", out, {"out", "The HTML file"}); }
};

int report(const Arguments& arguments) {
  const auto flags = arguments.get<ReportFlags>();
  arguments.check_output(flags.out);
  const std::unique_ptr<Model> model = arguments.model();
  const Input input = arguments.data_for(*model, true);
  const lvq::plot::Subject<float> subject(*model, input.data, input.y, input.names);
  const lvq::Assessment found =
      lvq::assess(*model, input.data, input.y, arguments.get<lvq::AssessOptions>(), chooser_of(*model));
  lvq::io::write_file(
      flags.out,
      lvq::plot::report(subject, std::filesystem::path(arguments.data_file).filename().string(), found));
  if (!found.figures) program::remark(found.remark);
  if (const std::optional<lvq::Evaluation>& e = found.figures) {
    program::remark(
        concat(found.on_training_data ? "these are the training data, so " : "",
               found.folds > 0 ? concat("by ", found.folds, "-fold cross-validation: ") : "", "accuracy ",
               percent_text(e->accuracy), " (", percent_text(e->accuracy_interval.low), " to ",
               percent_text(e->accuracy_interval.high), "), baseline ", percent_text(e->baseline_accuracy)));
  }
  return 0;
}

}  // namespace

std::vector<Command> explaining_commands() {
  return {
      {"relevances",
       "Rank the columns by what they do to the decisions",
       Need::yes,
       Need::perhaps,
       {flags_of<RelevanceFlags>(), flags_of<lvq::IrmaOptions>(), flags_of<TopFlag>(), flags_of<JsonFlag>()},
       {},
       relevances},
      {"explain",
       "Print each row's reasons, and the smallest change that alters its class, as CSV",
       Need::yes,
       Need::yes,
       {flags_of<lvq::ExplainOptions>()},
       {},
       explain},
      {"describe",
       "Print what the model is, and its prototypes as a table",
       Need::yes,
       Need::no,
       {flags_of<TopFlag>(), flags_of<JsonFlag>()},
       {},
       describe},
      {"report",
       "Write a page on how good the model is, what it relies on and where it fails",
       Need::yes,
       Need::yes,
       {flags_of<ReportFlags>(), flags_of<lvq::AssessOptions>("Cross-validation")},
       {"out"},
       report}};
}

}  // namespace cli
