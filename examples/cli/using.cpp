// The commands that apply a saved model.

#include "cli/command.hpp"
#include "cli/figures.hpp"
#include "cli/table.hpp"
#include "lvq/analysis/robustness/hypothesis_margin.hpp"
#include "lvq/io.hpp"

namespace cli {
namespace {

using lvq::Index;
using Number = std::optional<double>;

struct PredictFlags {
  bool probabilities = false, prototype = false, margin = false, radius = false, reject_all = false;
  Number reject_margin, reject_radius, reject_possibility, reject_gap, reject_rate;

  void fields(const lvq::Archive& archive) {
    const lvq::Limits share = lvq::at_least(0).at_most(1);
    archive("probabilities", probabilities, {"probabilities", "Of each class"});
    archive("prototype", prototype, {"prototype", "The winning prototype, counted from 0"});
    archive("margin", margin, {"margin", "The winner's lead, from 0 to 1"});
    archive("radius", radius, {"radius", "The certified Euclidean radius"});
    archive("reject_margin", reject_margin,
            {"reject-margin", "Adds the column rejected, which is 1 below this margin", share});
    archive("reject_radius", reject_radius, {"reject-radius", "... below this radius", lvq::at_least(0)});
    archive("reject_possibility", reject_possibility,
            {"reject-possibility", "... below this possibility (cbc)", share});
    archive("reject_gap", reject_gap, {"reject-gap", "... below this gap to the runner-up (cbc)", share});
    archive(
        "reject_rate", reject_rate,
        {"reject-rate", "... for this fraction of the rows, those with the least margins", share.below(1)});
    archive("reject_all", reject_all, {"reject-all", "Rejects only where all of these tests fail"});
  }

  std::vector<lvq::RejectionTest> tests(const Model& model, const lvq::Samples<float>& x) const {
    using lvq::Confidence;
    std::vector<lvq::RejectionTest> all;
    for (const auto& [kind, threshold] :
         {std::pair(Confidence::relative_margin, reject_margin), std::pair(Confidence::radius, reject_radius),
          std::pair(Confidence::possibility, reject_possibility), std::pair(Confidence::gap, reject_gap)}) {
      if (threshold) all.push_back({kind, *threshold});
    }
    if (reject_rate)
      all.push_back(
          {Confidence::relative_margin,
           lvq::rejection_threshold(lvq::confidence(model, x, Confidence::relative_margin), *reject_rate)});
    lvq::require(!reject_all || all.size() > 1, "`reject-all` needs at least two other --reject options");
    return all;
  }
};

int predict(const Arguments& arguments) {
  const auto wanted = arguments.get<PredictFlags>();
  const std::unique_ptr<Model> model = arguments.model();
  const auto* const owner = dynamic_cast<const lvq::PrototypeModel<float>*>(model.get());
  const auto* const cbc = dynamic_cast<const lvq::ComponentModel<float>*>(model.get());
  lvq::require(!wanted.prototype || owner != nullptr,
               "`prototype` does not apply to cbc, which has components");
  lvq::require(!wanted.probabilities || model->has_probabilities() || cbc != nullptr,
               "`probabilities` needs a model trained with `calibrate`");
  const Input input = arguments.data_for(*model, false);
  const lvq::Samples<float> x = input.data;
  const lvq::List<int> labels = model->predict(x);
  Table table;
  table.add_text("label", [&](Index i) { return input.names.at(labels[i]); });
  table.add_identifiers(input.data.identifiers);
  if (wanted.prototype)
    table.add_number("prototype", [winners = owner->winners(x)](Index i) { return winners[i]; });
  if (wanted.margin)
    table.add_numbers("margin", lvq::confidence(*model, x, lvq::Confidence::relative_margin));
  if (wanted.radius) table.add_numbers("radius", lvq::confidence(*model, x, lvq::Confidence::radius));
  if (const auto tests = wanted.tests(*model, x); !tests.empty()) {
    const lvq::List<bool> flags = lvq::rejected(
        *model, x, tests, wanted.reject_all ? lvq::RejectIf::all_fail : lvq::RejectIf::any_fails);
    table.add_number("rejected", [flags](Index i) { return flags[i] ? 1 : 0; });
  }
  const Index classes = model->labels().size(), block = std::max<Index>(96, (1 << 19) / classes);
  lvq::Matrix<double> p;  // of the block that is being written
  for (Index c = 0; wanted.probabilities && c < classes; ++c)
    table.add_number("p_" + input.names.at(model->labels()[c]),
                     [&p, block, c](Index i) { return p(i % block, c); });
  std::cout << table.header();
  for (Index first = 0; first < x.size(); first += block) {
    const lvq::Samples<float> part = x.slice(first, std::min(block, x.size() - first));
    if (wanted.probabilities)
      p = model->has_probabilities() ? lvq::class_probabilities(*model, part)
                                     : cbc->probabilities(part).cast<double>();
    std::cout << table.rows(first, first + part.size());
  }
  return 0;
}

int evaluate(const Arguments& arguments) {
  const std::unique_ptr<Model> model = arguments.model();
  const Input input = arguments.data_for(*model, true);
  const lvq::Evaluation evaluation = lvq::evaluate(*model, input.data, input.y);
  const bool json = arguments.get<JsonFlag>().json;
  const char* const warning =
      "these are the model's training data, so the figures flatter it; cross-validate gives honest ones";
  program::Json result = figures_of(evaluation, [&](int label) { return input.names.at(label); });
  if (evaluation.on_training_data && json) program::remark(warning);
  if (evaluation.on_training_data && !json) result["on_training_data"] = warning;
  program::print(result, json);
  return 0;
}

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

std::vector<Command> model_commands() {
  return {{"predict",
           "Print each sample's label as CSV",
           Need::yes,
           Need::yes,
           {flags_of<PredictFlags>("Further columns")},
           {},
           predict},
          {"evaluate",
           "Print the accuracy and the figures of each class",
           Need::yes,
           Need::yes,
           {flags_of<JsonFlag>()},
           {},
           evaluate},
          {"certify",
           "Prove how far each sample may change",
           Need::yes,
           Need::yes,
           {flags_of<CertifyFlags>(), flags_of<JsonFlag>()},
           {"epsilon"},
           certify},
          {"report",
           "Write a page of pictures of the model",
           Need::yes,
           Need::yes,
           {flags_of<ReportFlags>()},
           {"out"},
           report},
          {"export",
           "Write a vector model as one C99 header",
           Need::yes,
           Need::no,
           {flags_of<ExportFlags>()},
           {"out"},
           export_c}};
}

}  // namespace cli
