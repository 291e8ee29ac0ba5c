// The `lvq` program: from a file of measurements to a validated, saved and exported model.
// This file turns the commands' declared options into flags.

#include <CLI/CLI.hpp>

#include "cli/command.hpp"
#include "common/program.hpp"
#include "lvq/catalog.hpp"

namespace cli {
namespace {

using lvq::OptionType;

struct ThreadsFlag {
  int threads = 0;
  void fields(const lvq::Archive& archive) {
    archive("threads", threads, {"threads", "At most this many; 0 is all cores", lvq::at_least(0)});
  }
};

double to_number(const std::string& text, const std::string& flag) {
  char* end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  lvq::require(!text.empty() && *end == 0, '`', flag, "` needs a number, but has '", text, '\'');
  return value;
}

lvq::Field to_field(const lvq::OptionInfo& option, std::vector<std::string> words) {
  for (std::string& word : words) word = option.choices.empty() ? word : CLI::detail::to_lower(word);
  if (option.type == OptionType::text) return words[0];
  if (option.type == OptionType::texts) return words;
  std::vector<double> numbers;
  numbers.reserve(words.size());
  for (const std::string& word : words) numbers.push_back(to_number(word, option.flag));
  if (option.type == OptionType::whole && numbers[0] > 0x1p53) return words[0];
  return option.type == OptionType::whole || option.type == OptionType::number ? lvq::Field(numbers[0])
                                                                               : numbers;
}

CLI::Option* add_flag(CLI::App& command, const lvq::OptionInfo& option, lvq::Settings& given) {
  const std::string flag = "--" + option.flag, usual = option.usual_text(),
                    help = option.help + (usual.empty() ? "" : " (" + usual + ')');
  const auto set_truth = [&given, option](bool value) { given[option.flag] = value ? 1.0 : 0.0; };
  if (option.flag == "header")
    return command.add_option_function<bool>(flag, set_truth, help)->type_name("yes|no");
  if (option.type == OptionType::truth) {
    const bool off = option.usual == lvq::Field(0.0);
    return command.add_flag_function(
        off ? flag : flag + ",!--no-" + option.flag,
        [set_truth](std::int64_t count) { set_truth(count > 0); }, off ? option.help : help);
  }
  const auto set = [&given, option](const std::vector<std::string>& words) {
    given[option.flag] = to_field(option, words);
  };
  CLI::Option* const added =
      command.add_option_function<std::vector<std::string>>(flag, set, help)->allow_extra_args(false);
  if (option.flag == "box") return added->expected(2)->delimiter(',')->type_name("LOW HIGH");
  const bool list = option.type >= OptionType::wholes;
  const bool wordy = option.type == OptionType::text || option.type == OptionType::texts;
  added->type_name(option.choices.empty() ? (wordy ? "TEXT" : "NUMBER")
                                          : CLI::detail::join(option.choices, "|"));
  return list ? added->delimiter(',')
              : added->expected(1)->multi_option_policy(CLI::MultiOptionPolicy::Throw);
}

/// docs/options.md
int print_options(const Arguments& /*arguments*/) {
  std::vector<FlagGroup> groups = recipe_flags();
  groups.push_back(flags_of<lvq::FoldOptions>("Cross-validation"));
  groups.push_back(flags_of<lvq::io::ReadOptions>("Reading the data"));
  std::cout << "# Options\n\n`lvq options` prints this page. A flag `--batch-size` is the setting "
               "`batch-size` of the C++ catalog and the keyword\n"
               "`batch_size` in Python; the last column is the member of the C++ struct.\n";
  for (const FlagGroup& group : groups) {
    std::cout << "\n## " << group.title
              << "\n\n| Flag | Values | Default | Meaning | In C++ |\n| --- | --- | --- | --- | --- |\n";
    for (const lvq::OptionInfo& o : group.options)
      std::cout << "| `--" << o.flag << "` | " << o.values_text() << " | " << o.usual_text() << " | "
                << o.help << " | `" << o.name << "` |\n";
  }
  return 0;
}

int run(int argc, char** argv) {
  CLI::App app("Prototype classifiers that people can read, and whose robustness can be proved.", "lvq");
  app.set_version_flag("--version", LVQ_VERSION);
  app.require_subcommand(0, 1)->footer(
      "Each command has its own --help. For a start:\n  lvq train data.csv --out data.lvq\n  lvq report "
      "data.lvq data.csv --out data.html");
  std::vector<Command> commands = training_commands();
  for (const auto more : {model_commands, explaining_commands, robustness_commands, export_commands}) {
    for (Command& command : more()) commands.push_back(std::move(command));
  }
  commands.push_back(
      {"options", "Print all options as a Markdown table", Need::no, Need::no, {}, {}, print_options});

  Arguments arguments;
  std::vector<std::string> names;
  for (Command& command : commands) {
    names.push_back(command.name);
    CLI::App& sub = *app.add_subcommand(command.name, command.help);
    if (command.model != Need::no) sub.add_option("MODEL", arguments.model_file, "A saved model")->required();
    if (command.data != Need::no) {
      sub.add_option("DATA", arguments.data_file,
                     "A table, an array, series, a folder of images, or - for standard input")
          ->required(command.data == Need::yes);
      command.groups.push_back(flags_of<lvq::io::ReadOptions>("Reading the data"));
    }
    command.groups.push_back(flags_of<ThreadsFlag>());
    if (std::find(argv + 1, argv + argc, command.name) == argv + argc) continue;
    for (const FlagGroup& group : command.groups) {
      for (const lvq::OptionInfo& option : group.options) {
        if (sub.get_option_no_throw("--" + option.flag) != nullptr) continue;
        add_flag(sub, option, arguments.flags)
            ->group(group.title)
            ->required(std::count(command.required.begin(), command.required.end(), option.flag) > 0);
      }
    }
  }
  const auto chosen = [&] {
    return std::find_if(commands.begin(), commands.end(),
                        [&](const Command& c) { return app.got_subcommand(c.name); });
  };
  program::spelled = [&](const std::string& message) {
    std::vector<FlagGroup> groups = chosen() != commands.end() ? chosen()->groups : std::vector<FlagGroup>();
    // A message may advise on training.
    groups.insert(groups.end(), commands[0].groups.begin(), commands[0].groups.end());
    std::vector<lvq::OptionInfo> options;
    for (const FlagGroup& group : groups)
      options.insert(options.end(), group.options.begin(), group.options.end());
    return lvq::respell(message, options, [](const std::string& flag) { return "--" + flag; });
  };
  try {
    app.parse(argc, argv);
    lvq::require(chosen() != commands.end(), "name a command: ", CLI::detail::join(names, ", "),
                 "; see --help");
    const lvq::ThreadLimit limit(arguments.get<ThreadsFlag>().threads);
    return chosen()->run(arguments);
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const lvq::Error& error) {
    throw lvq::Error(program::spelled(error.what()));
  }
}

}  // namespace
}  // namespace cli

int main(int argc, char** argv) {
  return program::run("lvq", [&] { return cli::run(argc, argv); });
}
