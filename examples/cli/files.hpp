#pragma once

// The files that a command reads and writes.

#include <unistd.h>

#include <filesystem>

#include "cli/factory.hpp"
#include "lvq/io/model_data.hpp"

namespace cli {

inline lvq::io::ReadOptions read_options(const DataSettings& data) {
  // An empty string's first character is 0, which leaves the choice to the file.
  return {data.labels, data.label_column, data.ignore,
          data.header, data.decimal[0],   data.separator == "tab" ? '\t' : data.separator[0]};
}

inline lvq::io::ModelInput<float> read_labelled(const lvq::Model<float>& model, const DataSettings& data) {
  auto input = lvq::io::read_for(model, data.path, read_options(data));
  lvq::require(!input.y.empty(), data.path, " holds no labels; give them with --label-column or --labels");
  return input;
}

/// Before any long work: the output can be written, and is none of the inputs.
inline void check_output(const Settings& settings) {
  namespace fs = std::filesystem;
  std::error_code absent;
  for (const std::string& input : {settings.data.path, settings.data.labels, settings.model_file}) {
    lvq::require(!fs::equivalent(input, settings.out, absent), "--out would overwrite the input ", input);
  }
  lvq::require(!settings.out.empty() && !fs::is_directory(settings.out, absent),
               "--out needs the name of a file, not of a folder");
  const fs::path tested = fs::exists(settings.out, absent) ? fs::path(settings.out)
                                                           : fs::absolute(settings.out).parent_path() / ".";
  lvq::io::files::check(::access(tested.c_str(), W_OK) == 0, "write", settings.out);
}

}  // namespace cli
