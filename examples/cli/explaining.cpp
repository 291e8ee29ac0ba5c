// The commands that show what a model does.

#include "cli/command.hpp"
#include "lvq/io.hpp"

namespace cli {
namespace {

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
  lvq::io::write_file(
      flags.out, lvq::plot::report(subject, std::filesystem::path(arguments.data_file).filename().string()));
  return 0;
}

}  // namespace

std::vector<Command> explaining_commands() {
  return {{"report",
           "Write a page of pictures of the model",
           Need::yes,
           Need::yes,
           {flags_of<ReportFlags>()},
           {"out"},
           report}};
}

}  // namespace cli
