// The command that writes a model as C.

#include "cli/command.hpp"
#include "common/program.hpp"
#include "lvq/export/c_export.hpp"
#include "lvq/io/file.hpp"

namespace cli {
namespace {

struct ExportFlags {
  std::string out, check, doubt;

  void fields(const lvq::Archive& archive) {
    archive("out", out, {"out", "The header, or - for standard output"});
    archive("check", check, {"check", "Runs the header's arithmetic on these data, beside the model"});
    archive("doubt", doubt,
            {"doubt-from", "Takes the thresholds of `close` and `unlike` from these labelled data"});
  }
};

int export_c(const Arguments& arguments) {
  const auto flags = arguments.get<ExportFlags>();
  auto options = arguments.get<lvq::ExportOptions>();
  const Arguments checked = {arguments.model_file, flags.check, arguments.flags},
                  doubted = {arguments.model_file, flags.doubt, arguments.flags};
  checked.check_output(flags.out);
  doubted.check_output(flags.out);
  for (const lvq::OptionInfo& option : flags_of<lvq::io::ReadOptions>().options) {
    lvq::require(!arguments.flags.contains(option.flag) || !flags.check.empty() || !flags.doubt.empty(), '`',
                 option.flag, "` is for reading the data of `check`");
  }
  const std::unique_ptr<Model> model = arguments.model();
  if (!flags.doubt.empty()) {
    const Input input = doubted.data_for(*model, true);
    options.doubt = lvq::doubt_on(*model, input.data, input.y);
  } else if (!model->provenance().doubt) {
    program::remark(
        "the model holds no thresholds, so the header has no flags close and unlike; --doubt-from DATA adds "
        "them");
  }
  const lvq::CExport<float> device(*model, options);
  const lvq::ExportSize& size = device.size();
  program::Json result = {
      {"bytes", size.bytes}, {"all_bytes", size.all_bytes}, {"stack_bytes", size.stack_bytes}};
  if (size.state_bytes > 0) result["state_bytes"] = size.state_bytes;
  if (!flags.check.empty()) {
    const Input input = lvq::io::read_for(*model, flags.check, arguments.get<lvq::io::ReadOptions>());
    const lvq::ExportCheck check = device.check(input.data, input.y);
    result["samples"] = check.samples;
    result["agreement"] = check.agreement;
    if (check.accuracy) result["accuracy"] = *check.accuracy;
    if (check.model_accuracy) result["model_accuracy"] = *check.model_accuracy;
    result["out_of_range"] = check.out_of_range;
  }
  lvq::io::write_file(flags.out, device.header());
  program::print(result, arguments.get<JsonFlag>().json,
                 lvq::io::is_standard_output(flags.out) ? std::cerr : std::cout);
  return 0;
}

}  // namespace

std::vector<Command> export_commands() {
  return {{"export",
           "Write a model as one C99 header, for a microcontroller",
           Need::yes,
           Need::no,
           {flags_of<ExportFlags>(), flags_of<lvq::ExportOptions>(), flags_of<JsonFlag>(),
            flags_of<lvq::io::ReadOptions>("Reading the data")},
           {"out"},
           export_c}};
}

}  // namespace cli
