// The files that a command reads and writes.

#include "cli/command.hpp"
#include "common/program.hpp"
#include "lvq/io/open_model.hpp"

namespace cli {
namespace {

lvq::io::ReadOptions read_options(const Arguments& arguments) {
  auto options = arguments.get<lvq::io::ReadOptions>();
  options.compact = true;
  return options;
}

}  // namespace

std::unique_ptr<Model> Arguments::model() const {
  bool converted = false;
  std::unique_ptr<Model> opened = lvq::io::open_model(model_file, &converted);
  if (converted)
    program::remark("the model is in double; the results are those of the model rounded to float");
  return opened;
}

Data Arguments::training_data() const { return lvq::io::read_dataset<float>(data_file, read_options(*this)); }

Input Arguments::data_for(const Model& model, bool needs_labels) const {
  Input input = lvq::io::read_for(model, data_file, read_options(*this), needs_labels);
  lvq::require<lvq::DataError>(!needs_labels || !input.y.empty(), data_file,
                               " holds no labels; give them with `label-column` or `labels`");
  for (const std::string& line : input.data.remarks) program::remark(line);
  for (const std::string& line : lvq::io::input_remarks(model, input.data)) program::remark(line);
  return input;
}

void Arguments::check_output(const std::string& path, const char* flag) const {
  std::error_code absent;
  for (const std::filesystem::path& input :
       {std::filesystem::path(data_file), read_options(*this).labels, std::filesystem::path(model_file)}) {
    lvq::require(path == "-" || !std::filesystem::is_regular_file(input, absent) ||
                     !std::filesystem::equivalent(input, path, absent),
                 '`', flag, "` would overwrite the input ", input.string());
  }
  lvq::io::check_writable(path);
}

}  // namespace cli
