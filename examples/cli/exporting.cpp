// The command that writes a model as C.

#include "cli/command.hpp"
#include "lvq/io/c_export.hpp"
#include "lvq/io/file.hpp"

namespace cli {
namespace {

struct ExportFlags {
  std::string out, name = "model";
  void fields(const lvq::Archive& archive) {
    archive("out", out, {"out", "The header"});
    archive("name", name, {"name", "The prefix of PREFIX_predict and PREFIX_labels"});
  }
};

int export_c(const Arguments& arguments) {
  const auto flags = arguments.get<ExportFlags>();
  arguments.check_output(flags.out);
  lvq::io::write_file(flags.out, lvq::io::c_header(*arguments.model(), flags.name));
  return 0;
}

}  // namespace

std::vector<Command> export_commands() {
  return {{"export",
           "Write a vector model as one C99 header",
           Need::yes,
           Need::no,
           {flags_of<ExportFlags>()},
           {"out"},
           export_c}};
}

}  // namespace cli
