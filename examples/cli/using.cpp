// The commands that apply a saved model.

#include "cli/command.hpp"
#include "cli/figures.hpp"
#include "cli/table.hpp"
#include "lvq/analysis/robustness/rejection.hpp"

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

struct EvaluateFlags {
  std::optional<Index> top;
  void fields(const lvq::Archive& archive) {
    archive("top", top,
            {"top", "Adds how often the true class is among this many best ones", lvq::at_least(1)});
  }
};

int evaluate(const Arguments& arguments) {
  const auto flags = arguments.get<EvaluateFlags>();
  const std::unique_ptr<Model> model = arguments.model();
  const Input input = arguments.data_for(*model, true);
  const lvq::Evaluation evaluation = lvq::evaluate(*model, input.data, input.y);
  const bool json = arguments.get<JsonFlag>().json;
  const char* const warning =
      "these are the model's training data, so the figures flatter it; cross-validate gives honest ones";
  program::Json result = figures_of(evaluation, [&](int label) { return input.names.at(label); });
  if (flags.top)
    result[lvq::detail::concat("top_", *flags.top, "_accuracy")] =
        lvq::top_k_accuracy(*model, input.data, input.y, *flags.top);
  if (evaluation.on_training_data && json) program::remark(warning);
  if (evaluation.on_training_data && !json) result["on_training_data"] = warning;
  program::print(result, json);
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
           {flags_of<EvaluateFlags>(), flags_of<JsonFlag>()},
           {},
           evaluate}};
}

}  // namespace cli
