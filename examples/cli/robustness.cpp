// The commands on how far a sample may change.

#include "cli/command.hpp"
#include "cli/table.hpp"
#include "common/program.hpp"
#include "lvq/analysis/robustness/audit.hpp"
#include "lvq/analysis/robustness/hypothesis_margin.hpp"

namespace cli {
namespace {

using lvq::Index;
using Number = std::optional<double>;

struct CertifyFlags {
  Number epsilon, margin;
  std::string norm = "2";
  std::optional<lvq::Box> box;
  bool each = false;

  void fields(const lvq::Archive& archive) {
    archive("epsilon", epsilon,
            {"epsilon", "The size of change to certify, in the data's units", lvq::at_least(0)});
    archive.choice("norm", norm, {"2", "inf"}, {"norm", "In which a change is measured"});
    archive("box", box, {"box", "Changed samples stay inside it"});
    archive("margin", margin,
            {"margin",
             "Of the margin error, in the model's own norm; by default epsilon, if that is the same norm",
             lvq::at_least(0)});
    archive("each", each, {"each", "Prints each sample's radius as CSV"});
  }
};

int certify(const Arguments& arguments) {
  const auto flags = arguments.get<CertifyFlags>();
  const bool json = arguments.get<JsonFlag>().json;
  const double epsilon = flags.epsilon.value_or(0);
  lvq::require(!flags.each || (!json && !flags.margin), "`each` goes with neither `json` nor `margin`");
  const std::unique_ptr<Model> model = arguments.model();
  lvq::require(!flags.margin || lvq::has_one_norm(*model),
               "`margin` does not apply to a model whose prototypes share no norm");
  const Input input = arguments.data_for(*model, true);
  const lvq::Certificates proved =
      lvq::certify(*model, input.data, input.y,
                   {.norm = flags.norm == "2" ? lvq::Norm::euclidean : lvq::Norm::maximum, .box = flags.box});
  std::optional<lvq::HypothesisMargins> margins;
  if (lvq::has_one_norm(*model)) margins = lvq::hypothesis_margins(*model, input.data, input.y);
  if (proved.holds_fixed)
    program::remark("only numbers may change: the radii hold categories and gaps fixed");
  if (flags.each) {
    Table table;
    table.add_numbers("radius", proved.radius);
    table.add_number("exact", [&](Index i) { return proved.exact[static_cast<std::size_t>(i)] ? 1 : 0; });
    table.add_number("certified", [&](Index i) { return proved.radius.data()[i] > epsilon ? 1 : 0; });
    if (margins) table.add_numbers("hypothesis_margin_" + margins->norm, margins->margins);
    table.add_identifiers(input.data.identifiers);
    std::cout << table.header() << table.rows(0, std::ssize(input.y));
    return 0;
  }
  program::Json result = {
      {"accuracy", proved.accuracy},
      {"certified_accuracy", proved.certified_accuracy(epsilon)},
      {"median_radius", proved.median_radius()},
      {"epsilon", epsilon},
      {"norm", flags.norm},
      {"method", proved.method},
      {"exact", std::find(proved.exact.begin(), proved.exact.end(), false) == proved.exact.end()}};
  if (proved.holds_fixed) result["held_fixed"] = "categories and gaps";
  if (margins) {
    program::Json& own = result["hypothesis_margin"];
    own = {{"norm", margins->norm}, {"median", lvq::detail::median(margins->margins)}};
    if (flags.margin || margins->norm == (flags.norm == "2" ? "euclidean" : "maximum"))
      own["margin_error"] = margins->error(flags.margin.value_or(epsilon));
  }
  program::print(result, json);
  return 0;
}

struct AttackFlags {
  Number epsilon;
  bool each = false;

  void fields(const lvq::Archive& archive) {
    archive("epsilon", epsilon,
            {"epsilon", "Adds the accuracy that is left under changes up to this size", lvq::at_least(0)});
    archive("each", each, {"each", "Prints each sample's distances as CSV"});
  }
};

int attack(const Arguments& arguments) {
  const auto flags = arguments.get<AttackFlags>();
  const auto options = arguments.get<lvq::AuditOptions>();
  const bool json = arguments.get<JsonFlag>().json;
  lvq::require(!flags.each || (!json && !flags.epsilon), "`each` goes with neither `json` nor `epsilon`");
  const std::unique_ptr<Model> model = arguments.model();
  const Input input = arguments.data_for(*model, true);
  const lvq::Audit<float> found = lvq::audit(*model, input.data, input.y, options);
  Table table;
  program::Json result = {{"accuracy", found.worst.threshold_accuracy(0)},
                          {"norm", names_of(options.norm)[static_cast<std::size_t>(options.norm)]}};
  if (flags.epsilon) result["epsilon"] = *flags.epsilon;
  const auto add = [&](const std::string& name, const std::vector<double>& distances) {
    table.add_numbers(name, distances);
    program::Json row = {{"by", name}, {"median", lvq::detail::median(distances)}};
    if (flags.epsilon) row["accuracy_left"] = lvq::detail::fraction_above(distances, *flags.epsilon);
    result["bounds"].push_back(row);
  };
  for (const auto& [name, own] : found.attacks) add(name, own.distance);
  add("worst-case", found.worst.distance);
  if (found.proved) add("certificate", found.proved->radius);
  if (found.proved) result["certificates_beaten"] = found.beaten();
  table.add_identifiers(input.data.identifiers);
  if (flags.each) std::cout << table.header() << table.rows(0, std::ssize(input.y));
  if (!flags.each) program::print(result, json);
  return 0;
}

}  // namespace

std::vector<Command> robustness_commands() {
  return {{"certify",
           "Prove how far each sample may change",
           Need::yes,
           Need::yes,
           {flags_of<CertifyFlags>(), flags_of<JsonFlag>()},
           {"epsilon"},
           certify},
          {"attack",
           "Search for the smallest changes that fool the model",
           Need::yes,
           Need::yes,
           {flags_of<lvq::AuditOptions>(), flags_of<AttackFlags>(), flags_of<JsonFlag>()},
           {},
           attack}};
}

}  // namespace cli
