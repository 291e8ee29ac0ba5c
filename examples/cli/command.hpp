#pragma once

// What a command of the program is. Its flags are options of the library's, or its own, declared in the same
// way.

#include <functional>

#include "lvq/catalog/catalog.hpp"
#include "lvq/io/model_data.hpp"

namespace cli {

using Model = lvq::Model<float>;
using Data = lvq::Dataset<float>;
using Input = lvq::io::ModelInput<float>;

/// What the command line said.
struct Arguments {
  std::string model_file, data_file;
  lvq::Settings flags;

  template <class Options>
  Options get() const {
    Options options;
    lvq::Settings unused;
    options.fields(lvq::Archive::setting(flags, unused));
    return options;
  }

  std::unique_ptr<Model> model() const;
  Data training_data() const;
  /// Says on standard error what is unusual about the samples.
  Input data_for(const Model& model, bool needs_labels) const;
  /// Before any long work: the output can be written, and is none of the inputs.
  void check_output(const std::string& path, const char* flag = "out") const;
};

struct FlagGroup {
  std::string title;
  std::vector<lvq::OptionInfo> options;
};

template <class Options>
FlagGroup flags_of(const char* title = "Options") {
  FlagGroup group = {title, {}};
  Options().fields(lvq::Archive::listing(group.options));
  return group;
}

enum class Need { no, perhaps, yes };

struct Command {
  std::string name, help;
  Need model, data;
  std::vector<FlagGroup> groups;
  std::vector<std::string> required;         ///< flags
  std::function<int(const Arguments&)> run;  ///< returns the exit status
};

struct JsonFlag {
  bool json = false;
  void fields(const lvq::Archive& archive) { archive("json", json, {"json", "Prints JSON"}); }
};

/// The flags of every recipe, each under the models that take it.
std::vector<FlagGroup> recipe_flags();

std::vector<Command> training_commands();
std::vector<Command> model_commands();
std::vector<Command> explaining_commands();
std::vector<Command> robustness_commands();
std::vector<Command> export_commands();

}  // namespace cli
