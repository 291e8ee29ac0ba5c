// The commands that fit models.

#include <csignal>

#include "cli/command.hpp"
#include "cli/figures.hpp"
#include "cli/table.hpp"
#include "common/progress_bar.hpp"
#include "lvq/catalog.hpp"
#include "lvq/io/model_file.hpp"

namespace cli {
namespace {

using Recipe = lvq::Recipe<float>;
using lvq::detail::concat;

struct TrainFlags {
  std::string out, model = "auto", resume;
  bool keep_state = false;

  void fields(const lvq::Archive& archive) {
    archive("out", out,
            {"out", "The model file, or - for standard output; Ctrl-C saves the model so far beside it"});
    archive.choice("model", model, lvq::model_names(), {"model", "The kind of model"});
    archive("keep_state", keep_state, {"keep-state", "Also saves the optimizer's state, for --resume"});
    archive("resume", resume, {"resume", "Goes on from this saved model; repeat the rest of its command"});
  }
};

struct ValidationFlags {
  std::vector<std::string> models = {"auto"};
  std::string out_of_fold;

  void fields(const lvq::Archive& archive) {
    archive("model", models, {"model", "As for train; several are compared on the same folds"});
    archive("out_of_fold", out_of_fold,
            {"out-of-fold", "Writes each row's held-out prediction to this CSV file"});
  }
};

/// The flags that are a recipe's. Among several models, one that does not take a flag is not given it.
lvq::Settings recipe_settings(const Arguments& arguments, const std::vector<std::string>& taken_by,
                              const std::string& own = {}) {
  const auto takes = [](const std::string& model, const std::string& flag) {
    const std::vector<lvq::OptionInfo> options = Recipe::options(model);
    return std::any_of(options.begin(), options.end(),
                       [&](const lvq::OptionInfo& option) { return option.flag == flag; });
  };
  lvq::Settings settings;
  for (const FlagGroup& group : recipe_flags()) {
    for (const lvq::OptionInfo& option : group.options) {
      if (!arguments.flags.contains(option.flag)) continue;
      const auto taker = [&](const std::string& model) { return takes(model, option.flag); };
      if (taken_by.size() < 2 || taker(own) || std::none_of(taken_by.begin(), taken_by.end(), taker))
        settings[option.flag] = arguments.flags.at(option.flag);
    }
  }
  return settings;
}

volatile std::sig_atomic_t caught = 0;

/// A name beside `out` that no file has: model.lvq gives model.interrupted.lvq, then model.interrupted-2.lvq.
std::filesystem::path beside(std::filesystem::path out) {
  namespace fs = std::filesystem;
  if (lvq::io::is_standard_output(out) || fs::is_other(out) || out.parent_path() == "/dev/fd")
    out = "model.lvq";
  if (out.filename().string().size() > 200) out.replace_filename("model.lvq");
  for (int n = 1;; ++n) {
    fs::path path = out;
    path.replace_extension(concat("interrupted", n > 1 ? concat('-', n) : "", out.extension().string()));
    if (!fs::exists(fs::symlink_status(path))) return path;
  }
}

std::string percent(double share) { return concat(std::round(1000 * share) / 10, " %"); }

void tell_result(const lvq::Trained<float>& trained, const std::string& path) {
  for (lvq::Index i = 0; i < std::min<lvq::Index>(trained.candidates.size(), 4); ++i) {
    const lvq::Candidate& c = trained.candidates[i];
    program::remark(concat(i == 0 ? "chose " : "  over ", c.text(), ": accuracy ", percent(c.accuracy),
                           ", log loss ", std::round(1000 * c.log_loss) / 1000));
  }
  const lvq::History& history = trained.model->history();
  const lvq::Provenance& from = trained.model->provenance();
  std::string line = "saved " + path;
  const auto epoch = static_cast<std::size_t>(history.best_epoch.value_or(history.epochs() - 1));
  if (from.held_out_accuracy) {
    line += concat(": held-out accuracy about ", percent(*from.held_out_accuracy),
                   " on inner folds; cross-validate gives a figure to publish");
  } else if (epoch < history.validation_accuracy.size()) {
    line += ": validation accuracy " + percent(history.validation_accuracy[epoch]);
  } else if (history.epochs() > 0) {
    line += concat(": training accuracy ", percent(history.accuracy[epoch]), ", which flatters the model");
  }
  program::remark(line);
}

int train(const Arguments& arguments) {
  const auto flags = arguments.get<TrainFlags>();
  const Recipe recipe(flags.model, recipe_settings(arguments, {}));
  arguments.check_output(flags.out);
  const Data data = arguments.training_data();
  std::unique_ptr<Model> stopped = flags.resume.empty() ? nullptr : Arguments{flags.resume, {}, {}}.model();
  for (const int number : {SIGINT, SIGTERM}) {
    std::signal(number, [](int own) {
      caught = own;
      std::signal(own, SIG_DFL);  // a second one ends the program at once
    });
  }
  lvq::Trained<float> trained;
  {
    program::ProgressBar bar;
    const lvq::FitOptions watch = bar.watching({}, [] { return caught == 0; });
    trained =
        stopped ? recipe.resume(std::move(stopped), data, lvq::Labels(data), watch) : recipe.fit(data, watch);
  }
  const bool interrupted = trained.model->history().interrupted;
  const std::string path = interrupted ? beside(flags.out).string() : flags.out;
  lvq::io::save_model(path, *trained.model, {.training_state = interrupted || flags.keep_state});
  if (interrupted) {
    program::remark("interrupted: saved the model so far as " + path + "; --resume goes on from it");
    return 128 + caught;
  }
  for (const std::string& line : lvq::io::training_account(*trained.model, data)) program::remark(line);
  tell_result(trained, path == "-" ? "to standard output" : path);
  return 0;
}

std::string out_of_fold_csv(const lvq::CrossValidation& run, const std::string& model, const Data& data,
                            bool header) {
  const lvq::Predictions& p = run.out_of_fold;
  const lvq::Index rows = std::ssize(data.y);
  const auto name = [&](int label) { return data.class_names.at(static_cast<std::size_t>(label)); };
  Table table;
  table.add_text("label", [&](lvq::Index i) { return name(p.predicted[i]); });
  table.add_identifiers(data.identifiers);
  table.add_text("true_label", [&](lvq::Index i) { return name(p.truth[i]); });
  table.add_number("row", [&](lvq::Index i) { return i % rows + 1; });
  table.add_number("fold", [&](lvq::Index i) { return run.fold_of[i] + 1; });
  if (p.size() > rows) table.add_number("repeat", [&](lvq::Index i) { return i / rows + 1; });
  if (!model.empty()) table.add_text("model", [&](lvq::Index /*i*/) { return model; });
  for (int label = 0; label < std::ssize(data.class_names) && p.kept == std::ssize(data.class_names);
       ++label) {
    table.add_number((p.are_probabilities ? "p_" : "score_") + name(label), [&p, label](lvq::Index i) {
      const auto scores = p.scores_of(i);
      const auto found = std::find_if(scores.begin(), scores.end(), [&](const auto& s) {
        return s.label == label && s.value > -lvq::infinity;
      });
      return found != scores.end() ? found->value : (p.are_probabilities ? 0 : -1);
    });
  }
  return (header ? table.header() : "") + table.rows(0, p.size());
}

int cross_validate(const Arguments& arguments) {
  auto flags = arguments.get<ValidationFlags>();
  for (std::string& name : flags.models)
    std::transform(name.begin(), name.end(), name.begin(),
                   [](char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; });
  std::vector<Recipe> recipes;
  for (const std::string& name : flags.models) recipes.emplace_back(name);
  for (Recipe& recipe : recipes)
    recipe = Recipe(recipe.name(), recipe_settings(arguments, flags.models, recipe.name()));
  if (!flags.out_of_fold.empty()) arguments.check_output(flags.out_of_fold, "out-of-fold");
  const Data data = arguments.training_data();
  const lvq::Labels y(data);
  std::vector<lvq::CrossValidation> runs;
  program::Json all;
  std::string csv;
  for (const Recipe& recipe : recipes) {
    program::ProgressBar bar;
    lvq::FitOptions options = recipe.fit_options(y);
    options.on_search = bar.watching({}, [] { return true; }).on_search;
    const lvq::CrossValidation& run = runs.emplace_back(
        lvq::cross_validate(recipe.learner(), data, y, arguments.get<lvq::FoldOptions>(), options));
    program::Json result = {{"model", recipe.name()}};
    if (runs.size() > 1) {
      const lvq::Comparison lead = lvq::compare(run, runs[0]);
      result["difference"] = lead.difference;
      result["difference_interval"] = {lead.interval.low, lead.interval.high};
    }
    if (run.p_value) result["p_value"] = *run.p_value;
    result.update(figures_of(
        run.pooled, [&](int label) { return data.class_names.at(static_cast<std::size_t>(label)); }));
    result["deviation"] = run.accuracy.deviation;
    result["folds"] = run.fold_accuracy;
    all.push_back(std::move(result));
    if (!flags.out_of_fold.empty())
      csv += out_of_fold_csv(run, recipes.size() > 1 ? recipe.name() : "", data, runs.size() == 1);
  }
  if (!flags.out_of_fold.empty()) lvq::io::write_file(flags.out_of_fold, csv);
  for (const std::string& line : data.remarks) program::remark(line);
  std::ostream& out =
      !flags.out_of_fold.empty() && lvq::io::is_standard_output(flags.out_of_fold) ? std::cerr : std::cout;
  const bool json = arguments.get<JsonFlag>().json;
  if (all.size() == 1) {
    program::print(all[0], json, out);
    return 0;
  }
  for (program::Json& result : all) {
    for (const char* detail : {"classes", "confusion", "confusion_cells", "folds"}) {
      if (!json) result.erase(detail);
    }
    if (!json) program::print(result, false, out << (&result == &all.front() ? "" : "\n"));
  }
  if (json) program::print({{"models", all}}, true, out);
  return 0;
}

}  // namespace

std::vector<FlagGroup> recipe_flags() {
  std::map<std::string, std::vector<std::string>> takers;
  std::vector<lvq::OptionInfo> options;
  for (const std::string& model : lvq::model_names()) {
    for (const lvq::OptionInfo& option : Recipe::options(model)) {
      const auto known = std::find_if(options.begin(), options.end(),
                                      [&](const lvq::OptionInfo& o) { return o.flag == option.flag; });
      takers[option.flag].push_back(model);
      known == options.end() ? options.push_back(option) : known->merge(option);
    }
  }
  std::vector<FlagGroup> groups;
  for (const lvq::OptionInfo& option : options) {
    std::string title;
    for (const std::string& model : takers[option.flag]) title += (title.empty() ? "For " : ", ") + model;
    if (takers[option.flag].size() == std::size(lvq::model_catalog)) title = "For every model";
    auto group =
        std::find_if(groups.begin(), groups.end(), [&](const FlagGroup& g) { return g.title == title; });
    if (group == groups.end()) group = groups.insert(group, {title, {}});
    group->options.push_back(option);
  }
  return groups;
}

std::vector<Command> training_commands() {
  std::vector<Command> commands = {
      {"train", "Train a model and save it", Need::no, Need::yes, {flags_of<TrainFlags>()}, {"out"}, train},
      {"cross-validate",
       "Estimate how a model does on new data",
       Need::no,
       Need::yes,
       {flags_of<ValidationFlags>(), flags_of<lvq::FoldOptions>(), flags_of<JsonFlag>()},
       {},
       cross_validate}};
  const std::vector<FlagGroup> groups = recipe_flags();
  for (Command& command : commands) command.groups.insert(command.groups.end(), groups.begin(), groups.end());
  return commands;
}

}  // namespace cli
