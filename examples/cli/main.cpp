// The `lvq` program: from a file of measurements to a validated, saved and exported model.

#include <CLI/CLI.hpp>

#include "cli/settings.hpp"
#include "common/program.hpp"

namespace cli {
namespace {

CLI::Validator one_of(const std::vector<std::string>& names) {
  return CLI::IsMember(names, CLI::ignore_case);
}

void add_data(CLI::App& command, DataSettings& data) {
  command.add_option("DATA", data.path, "A CSV, IDX, .npy, .ts or FASTA file, gzipped or not")->required();
  command.option_defaults()->group("Reading the data");
  command.add_option("--labels", data.labels, "An IDX or .npy file with the labels");
  command.add_option("--label-column", data.label_column,
                     "Name or number; by default label, class or target, else the last");
  command.add_option("--ignore", data.ignore, "Columns to leave out: names or numbers, separated by commas")
      ->delimiter(',')
      ->allow_extra_args(false);
  command.add_option("--header", data.header, "yes or no, if the file leaves it open")->type_name("yes|no");
  command.add_option("--decimal", data.decimal, "The decimal mark, if the file leaves it open")
      ->check(CLI::IsMember({".", ","}));
  command.add_option("--separator", data.separator, "The separator, if the file leaves it open")
      ->check(CLI::IsMember({",", ";", "tab"}));
  command.option_defaults()->group("Options");
}

void add_model(CLI::App& command, ModelSettings& m) {
  command.add_option("--model", m.name, "The kind of model")
      ->required()
      ->transform(
          one_of({"glvq", "grlvq", "gmlvq", "local-gmlvq", "gtlvq", "restricted-gtlvq", "cbc", "reclvq"}));
  command.option_defaults()->group("The model");
  command.add_option("--prototypes", m.prototypes, "Per class (1)");
  command.add_option("--rank", m.rank, "Of the matrices of gmlvq and local-gmlvq (full, for few features)");
  command.add_option("--regularization", m.regularization, "Keeps those matrices from collapsing (0)");
  command.add_option("--tangents", m.tangents, "Of each set-prototype (a third of the features, at most 12)");
  command.add_option("--minkowski", m.minkowski, "Gives glvq this p-norm; inf is the maximum norm");
  command.add_option("--squashing", m.squashing, "(softplus; hinge for cbc)")
      ->transform(one_of({"softplus", "identity", "sigmoid", "swish", "hinge", "elu"}));
  command.add_option("--slope", m.slope, "Of softplus, sigmoid or swish");
  command.add_option("--hinge", m.hinge,
                     "Trains under a hinge with this margin (cbc: 0.1 for tables, 0.3 for images)");
  command
      .add_option("--margin", m.margin,
                  "What is squashed (relative); boundary with --hinge trains for a certified radius")
      ->transform(one_of({"relative", "hypothesis", "boundary", "lvq1", "lvq2.1"}));
  command.add_option("--optimizer", m.optimizer, "(adam)")->transform(one_of({"adam", "sgd", "lbfgs"}));
  command.add_option("--scaling", m.scaling, "(per-column for tables, the model's own choice for images)")
      ->transform(one_of({"none", "common", "per-column", "peak"}));
  command.option_defaults()->group("cbc");
  command.add_option("--components", m.components, "(one per class)");
  command.add_option("--detection", m.detection, "(gaussian for tables, cosine for images)")
      ->transform(one_of({"cosine", "gaussian"}));
  command.add_option("--patch", m.patch, "Side of the components, in pixels (the whole image)");
  command.add_option("--pool", m.pool, "Max pooling over the detections of patches (1)");
  command.add_option("--reasonings", m.reasonings, "Per class (1)");
  command.add_flag("--cnn", m.cnn, "Compares images through a Siamese CNN of four layers");
  command.option_defaults()->group("reclvq");
  command.add_option("--cell", m.cell, "(lstm)")->transform(one_of({"lstm", "gru"}));
  command.add_option("--units", m.units, "Per direction (32)");
  command.add_option("--layers", m.layers, "(1)");
  command.add_option("--readout", m.readout, "(chosen from the lengths)")
      ->transform(one_of({"last-state", "last-outputs", "mean", "max"}));
  command.add_option("--latent", m.latent, "Adds a dense layer of this size");
  command.add_option("--dissimilarity", m.dissimilarity, "In the latent space (euclidean)")
      ->transform(one_of({"euclidean", "quadratic", "tangent"}));
  command.add_option("--channels", m.channels,
                     "Reads a table's row as steps of this many values (1; an image's width)");
  command.add_flag("--standardise", m.standardise, "Z-scores each sequence or spectrum by itself");
  command.option_defaults()->group("Options");
}

void add_fit(CLI::App& command, FitSettings& f) {
  command.option_defaults()->group("Training");
  command.add_option("--epochs", f.epochs, "(about 1,500 steps, and at least 10 epochs)");
  command.add_option("--batch-size", f.batch_size, "(128)");
  command.add_option("--seed", f.seed, "The same seed gives the same model (0)");
  command.add_option("--rate", f.rate, "Learning rate, relative to the data's spread (0.02 for adam)");
  command.add_option("--metric-rate", f.metric_rate, "For matrices, tangents and reasoning (the same)");
  command.add_option("--encoder-rate", f.encoder_rate, "For the layers of cbc and reclvq (the same)");
  command.add_option("--validation", f.validation, "Holds out this fraction to watch the training");
  command.add_option("--patience", f.patience,
                     "Stops after this many epochs without a better validation loss");
  command.add_flag("--balance", f.balance, "Gives all classes the same weight");
  command.add_option("--shift", f.shift, "Shifts training images at random by up to this many pixels");
  command.add_option("--degrees", f.degrees, "Turns them by up to this angle");
  command
      .add_option("--search-prototypes", f.search_prototypes,
                  "Cross-validates these counts, such as 1,2,4, and takes the best")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->excludes("--prototypes");
  command.option_defaults()->group("Options");
}

void add_columns(CLI::App& command, PredictSettings& p) {
  command.option_defaults()->group("Further columns");
  command.add_flag("--probabilities", p.probabilities,
                   "Of each class; needs cbc, or a model trained with --calibrate");
  command.add_flag("--prototype", p.prototype, "The winning prototype, counted from 0");
  command.add_flag("--margin", p.margin, "The winner's lead, from 0 to 1");
  command.add_flag("--radius", p.radius, "The certified Euclidean radius");
  command.add_option("--reject-margin", p.reject_margin, "Adds `rejected`, which is 1 below this margin");
  command.add_option("--reject-radius", p.reject_radius, "... below this radius");
  command.add_option("--reject-possibility", p.reject_possibility, "... below this possibility (cbc)");
  command.add_option("--reject-gap", p.reject_gap, "... below this gap to the runner-up (cbc)");
  command.add_option("--reject-rate", p.reject_rate,
                     "... for this fraction of the rows, those with the least margins");
  command.add_flag("--reject-all", p.reject_all, "Rejects only where all of these tests fail");
}

int run(int argc, char** argv) {
  CLI::App app("Prototype classifiers that people can read, and whose robustness can be proved.", "lvq");
  app.set_version_flag("--version", LVQ_VERSION);
  app.require_subcommand(0, 1)->footer(
      "Each command has its own --help. For a start:\n"
      "  lvq train data.csv --model gmlvq --out data.lvq\n  lvq report data.lvq data.csv --out data.html");
  Settings s;
  int status = -1;
  const auto command = [&](const char* name, const char* help, int (*action)(const Settings&),
                           bool takes_model) -> CLI::App& {
    CLI::App& sub = *app.add_subcommand(name, help)->callback([&, action] { status = action(s); });
    if (takes_model) sub.add_option("MODEL", s.model_file, "A saved model")->required();
    if (action == export_c) return sub;
    add_data(sub, s.data);
    sub.add_option("--threads", s.threads, "At most this many (all cores)");
    return sub;
  };
  const auto add_json = [&](CLI::App& sub) { return sub.add_flag("--json", s.json, "Prints JSON"); };

  CLI::App& training = command("train", "Train a model and save it", train, false);
  training.add_option("--out", s.out, "The model file; Ctrl-C saves the model so far beside it")->required();
  training.add_flag("--calibrate", s.calibrate, "Also fits class probabilities, on held-out rows");
  training.add_flag("--keep-state", s.keep_state, "Also saves the optimizer's state, for --resume");
  add_model(training, s.model);
  add_fit(training, s.fit);
  training.add_option("--resume", s.resume, "Goes on from this saved model; repeat the rest of its command")
      ->excludes("--search-prototypes");

  add_columns(command("predict", "Print each sample's label as CSV", predict, true), s.predict);
  add_json(command("evaluate", "Print the accuracy and the figures of each class", evaluate, true));

  CLI::App& folds = command("cross-validate", "Estimate the accuracy on new data", cross_validate, false);
  folds.add_option("--folds", s.fit.folds, "(5)");
  folds.add_option("--repeats", s.fit.repeats, "Each with other folds (1)");
  add_json(folds);
  add_model(folds, s.model);
  add_fit(folds, s.fit);

  CLI::App& proof = command("certify", "Prove how far each sample may change", certify, true);
  proof.add_option("--epsilon", s.certify.epsilon, "The size of change to certify, in the data's units")
      ->required();
  proof.add_option("--norm", s.certify.norm, "(2)")->transform(one_of({"2", "inf"}));
  proof.add_option("--box", s.certify.box, "LOW HIGH: changed samples stay inside it")
      ->expected(2)
      ->allow_extra_args(false);
  proof.add_option("--margin", s.certify.margin,
                   "Of the margin error, in the model's own norm (epsilon, if that is the same norm)");
  proof.add_flag("--each", s.certify.each, "Prints each sample's radius as CSV")
      ->excludes(add_json(proof), "--margin");

  command("report", "Write a page of pictures of the model", report, true)
      .add_option("--out", s.out, "The HTML file")
      ->required();

  CLI::App& code = command("export", "Write a vector model as one C99 header", export_c, true);
  code.add_option("--out", s.out, "The header")->required();
  code.add_option("--name", s.prefix, "The prefix of PREFIX_predict and PREFIX_labels (model)");

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    return app.exit(help);
  }
  lvq::require(
      status >= 0,
      "name a command: train, predict, evaluate, cross-validate, certify, report or export; see --help");
  return status;
}

}  // namespace
}  // namespace cli

int main(int argc, char** argv) {
  return program::run("lvq", [&] { return cli::run(argc, argv); });
}
