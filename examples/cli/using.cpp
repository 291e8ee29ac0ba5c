// The commands that apply a saved model.

#include "cli/figures.hpp"
#include "cli/files.hpp"
#include "lvq/io.hpp"

namespace cli {
namespace {

/// CSV, built column by column.
class Table {
 public:
  explicit Table(lvq::Index rows) : lines_(rows + 1) {}

  void add(const std::string& name, lvq::FunctionRef<std::string(lvq::Index)> cell) {
    const char* const comma = lines_[0].empty() ? "" : ",";
    lines_[0] += comma + lvq::io::csv_field(name);
    for (lvq::Index i = 1; i < lines_.size(); ++i) lines_[i] += comma + cell(i - 1);
  }

  /// With all their digits, so that no radius is rounded up.
  void add_numbers(const std::string& name, const lvq::List<double>& values) {
    add(name, [&](lvq::Index i) {
      char text[32];
      return std::string(text, std::to_chars(text, text + sizeof(text), values[i]).ptr);
    });
  }

  void print() const {
    for (const std::string& line : lines_) std::cout << line << '\n';
  }

 private:
  lvq::List<std::string> lines_;
};

std::vector<lvq::RejectionTest> rejection_tests(const PredictSettings& p, const lvq::Model<float>& model,
                                                const lvq::Samples<float>& x) {
  using enum lvq::Confidence;
  std::vector<lvq::RejectionTest> tests;
  for (const auto& [kind, threshold] :
       {std::pair(relative_margin, p.reject_margin), std::pair(radius, p.reject_radius),
        std::pair(possibility, p.reject_possibility), std::pair(gap, p.reject_gap)}) {
    if (threshold) tests.push_back({kind, *threshold});
  }
  if (p.reject_rate)
    tests.push_back({relative_margin,
                     lvq::rejection_threshold(lvq::confidence(model, x, relative_margin), *p.reject_rate)});
  lvq::require(!p.reject_all || tests.size() > 1, "--reject-all needs at least two other --reject options");
  return tests;
}

}  // namespace

int predict(const Settings& settings) {
  const lvq::ThreadLimit limit(settings.threads);
  const PredictSettings& wanted = settings.predict;
  const ModelPointer model = open_model(settings.model_file);
  const auto input = lvq::io::read_for(*model, settings.data.path, read_options(settings.data), false);
  const lvq::Samples<float> x = input.data.samples();
  const lvq::List<int> labels = model->predict(x);
  Table table(x.size());
  table.add("label", [&](lvq::Index i) { return lvq::io::csv_field(input.names.at(labels[i])); });
  if (wanted.prototype) {
    const auto* const owner = dynamic_cast<const lvq::PrototypeModel<float>*>(model.get());
    if (owner == nullptr) lvq::detail::fail("--prototype does not apply to cbc, which has components");
    const lvq::List<lvq::Index> winners = owner->winners(x);
    table.add("prototype", [&](lvq::Index i) { return std::to_string(winners[i]); });
  }
  if (wanted.margin)
    table.add_numbers("margin", lvq::confidence(*model, x, lvq::Confidence::relative_margin));
  if (wanted.radius) table.add_numbers("radius", lvq::confidence(*model, x, lvq::Confidence::radius));
  if (const auto tests = rejection_tests(wanted, *model, x); !tests.empty()) {
    const lvq::List<bool> flags = lvq::rejected(
        *model, x, tests, wanted.reject_all ? lvq::RejectIf::all_fail : lvq::RejectIf::any_fails);
    table.add("rejected", [&](lvq::Index i) { return std::string(flags[i] ? "1" : "0"); });
  }
  if (wanted.probabilities) {
    const auto* const cbc = dynamic_cast<const lvq::ComponentModel<float>*>(model.get());
    const bool calibrated = model->description().sharpness.has_value();
    if (!calibrated && cbc == nullptr)
      lvq::detail::fail("--probabilities needs a model trained with --calibrate");
    const lvq::Matrix<double> p =
        calibrated ? lvq::class_probabilities(*model, x) : cbc->probabilities(x).cast<double>();
    for (lvq::Index c = 0; c < p.cols(); ++c)
      table.add_numbers("p_" + input.names.at(model->labels()[c]), lvq::plot::column(p, c));
  }
  table.print();
  return 0;
}

int evaluate(const Settings& settings) {
  const lvq::ThreadLimit limit(settings.threads);
  const ModelPointer model = open_model(settings.model_file);
  const auto input = read_labelled(*model, settings.data);
  const lvq::Evaluation evaluation = lvq::evaluate(*model, input.data.samples(), input.y);
  program::Json result = {{"accuracy", evaluation.accuracy}};
  add_figures(result, evaluation, [&](int label) { return input.names.at(label); });
  program::print(result, settings.json);
  return 0;
}

int certify(const Settings& settings) {
  const lvq::ThreadLimit limit(settings.threads);
  const CertifySettings& c = settings.certify;
  lvq::require(c.epsilon >= 0 && lvq::detail::is_finite(c.epsilon), "--epsilon must be >= 0 and finite");
  const ModelPointer model = open_model(settings.model_file);
  const lvq::Geometry geometry = lvq::geometry_of(*model, "certificate");
  const auto input = read_labelled(*model, settings.data);
  lvq::CertifyOptions options = {.norm = c.norm == "2" ? lvq::Norm::euclidean : lvq::Norm::maximum};
  if (!c.box.empty()) options.box = {c.box.at(0), c.box.at(1)};
  const lvq::Certificates proved = lvq::certify(*model, input.data.samples(), input.y, options);
  std::optional<lvq::HypothesisMargins> margins;
  if (lvq::has_one_norm(geometry)) margins = lvq::hypothesis_margins(*model, input.data.samples(), input.y);
  lvq::require(!c.margin || margins, "--margin does not apply to local matrices, which share no norm");
  lvq::require(c.margin.value_or(0) >= 0, "--margin must be >= 0");
  if (c.each) {
    Table table(std::ssize(input.y));
    table.add_numbers("radius", proved.radius);
    table.add("exact", [&](lvq::Index i) {
      return std::string(proved.exact[static_cast<std::size_t>(i)] ? "1" : "0");
    });
    table.add("certified",
              [&](lvq::Index i) { return std::string(proved.radius.data()[i] > c.epsilon ? "1" : "0"); });
    if (margins) table.add_numbers("hypothesis_margin_" + margins->norm, margins->margins);
    table.print();
    return 0;
  }
  program::Json result = {
      {"accuracy", proved.accuracy},
      {"certified_accuracy", proved.certified_accuracy(c.epsilon)},
      {"median_radius", proved.median_radius()},
      {"epsilon", c.epsilon},
      {"norm", c.norm},
      {"method", proved.method},
      {"exact", std::find(proved.exact.begin(), proved.exact.end(), false) == proved.exact.end()}};
  if (margins) {
    program::Json& own = result["hypothesis_margin"];
    own = {{"norm", margins->norm}, {"median", lvq::median(margins->margins)}};
    if (c.margin || margins->norm == (c.norm == "2" ? "euclidean" : "maximum"))
      own["margin_error"] = margins->error(c.margin.value_or(c.epsilon));
  }
  program::print(result, settings.json);
  return 0;
}

int report(const Settings& settings) {
  const lvq::ThreadLimit limit(settings.threads);
  check_output(settings);
  const ModelPointer model = open_model(settings.model_file);
  const auto input = read_labelled(*model, settings.data);
  const lvq::plot::Subject<float> subject(*model, input.data.samples(), input.y, input.names);
  lvq::io::write_file(
      settings.out,
      lvq::plot::report(subject, std::filesystem::path(settings.data.path).filename().string()));
  return 0;
}

int export_c(const Settings& settings) {
  check_output(settings);
  lvq::io::write_file(settings.out, lvq::io::c_header(*open_model(settings.model_file), settings.prefix));
  return 0;
}

}  // namespace cli
