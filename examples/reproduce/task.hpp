#pragma once

// An experiment's data, and the one way in which a model is trained and scored on them.

#include "common/models.hpp"
#include "common/progress_bar.hpp"
#include "lvq/analysis/metrics.hpp"
#include "lvq/analysis/statistics.hpp"
#include "lvq/analysis/validation/splits.hpp"
#include "lvq/io/dataset.hpp"
#include "reproduce/experiment.hpp"

namespace reproduce {

using Data = lvq::io::Dataset<float>;
using program::Json;

inline constexpr lvq::ImageShape digit = {28, 28, 1};

inline Data part_of(const Data& all, const lvq::List<lvq::Index>& rows) {
  Data part;
  if (all.sequences.size() > 0) {
    part.sequences = lvq::select_rows(all.sequences, rows);
  } else {
    part.x = lvq::select_rows(all.x, rows);
  }
  part.y = lvq::select_rows(all.y, rows);
  part.image = all.image;
  return part;
}

/// A twelfth or a fifth; a group of rows stays together.
inline lvq::Split validation_split(const Data& data) {
  return lvq::stratified_split(data.y, data.y.size() > 20'000 ? 1.0 / 12 : 0.2, 1,
                               data.groups.empty() ? lvq::Grouping{} : lvq::group_rows(data.samples()));
}

/// The recipe's options, with any epochs from the command line and a progress bar.
inline lvq::FitOptions adapted(lvq::FitOptions options, std::optional<int> epochs) {
  if (epochs) options.epochs = epochs;
  options.on_step = [bar = std::make_shared<program::ProgressBar>()](const lvq::Progress& progress) {
    bar->update(progress);
    return true;
  };
  return options;
}

class Task {
 public:
  Task(const Context& context, Data training, Data testing)
      : train(std::move(training)), test(std::move(testing)), epochs_(context.epochs) {
    if (!context.validate) return;
    const lvq::Split split = validation_split(train);
    test = part_of(train, split.held_out);
    train = part_of(train, split.training);
  }

  lvq::FitOptions adapted(lvq::FitOptions options) const {
    return reproduce::adapted(std::move(options), epochs_);
  }

  double score(const lvq::Model<float>& model) const {
    return lvq::accuracy(model.predict(test.samples()), test.y);
  }

  double fit_and_score(lvq::Model<float>& model, const lvq::FitOptions& options) const {
    model.fit(train.samples(), train.y, adapted(options));
    return score(model);
  }

  Data train, test;

 private:
  std::optional<int> epochs_;
};

inline std::filesystem::path file(const Context& context, const std::string& name) {
  lvq::require(!context.data.empty(), "this experiment needs --data, a folder that holds ", name);
  return context.data / name;
}

/// Paths are relative to the data folder. Label files are for arrays.
inline std::pair<Data, Data> read_both(const Context& context, const std::string& train_name,
                                       const std::string& test_name, const std::string& train_labels = {},
                                       const std::string& test_labels = {},
                                       lvq::io::ReadOptions options = {}) {
  const auto with_labels = [&](const std::string& name) {
    options.labels = name.empty() ? "" : file(context, name);
    return options;
  };
  Data train = lvq::io::read_dataset<float>(file(context, train_name), with_labels(train_labels));
  const lvq::io::Schema schema = {.feature_names = train.feature_names,
                                  .class_names = train.class_names,
                                  .label_column = train.label_column,
                                  .features = train.samples().cols(),
                                  .image = train.image};
  return {std::move(train),
          lvq::io::read_dataset<float>(file(context, test_name), schema, with_labels(test_labels))};
}

inline Task from_files(const Context& context, const std::string& train_name, const std::string& test_name,
                       const std::string& train_labels = {}, const std::string& test_labels = {}) {
  auto [train, test] = read_both(context, train_name, test_name, train_labels, test_labels);
  return {context, std::move(train), std::move(test)};
}

inline Task mnist(const Context& context) {
  return from_files(context, "mnist/train-images-idx3-ubyte.gz", "mnist/t10k-images-idx3-ubyte.gz",
                    "mnist/train-labels-idx1-ubyte.gz", "mnist/t10k-labels-idx1-ubyte.gz");
}

/// A model with the options to fit it.
struct Recipe {
  template <class M>
  Recipe(M unfitted, lvq::FitOptions fit)
      : model(std::make_shared<const M>(std::move(unfitted))), options(std::move(fit)) {}

  std::unique_ptr<lvq::Model<float>> fitted_to(const Task& task) const {
    std::unique_ptr<lvq::Model<float>> fitted = model->clone();
    fitted->fit(task.train.samples(), task.train.y, task.adapted(options));
    return fitted;
  }

  std::shared_ptr<const lvq::Model<float>> model;
  lvq::FitOptions options;
};

inline Experiment on_mnist(std::string name, std::optional<double> published, const Recipe& recipe) {
  return {std::move(name), published, [recipe](const Context& context) {
            return Json{{"accuracy", mnist(context).fit_and_score(*recipe.model->clone(), recipe.options)}};
          }};
}

/// The mean accuracy over the seeds from 0, and each one.
inline Json over_seeds(std::uint64_t count, lvq::FunctionRef<double(std::uint64_t)> run) {
  std::vector<double> runs;
  for (std::uint64_t seed = 0; seed < count; ++seed) runs.push_back(run(seed));
  return {{"accuracy", lvq::detail::spread_of(runs).mean}, {"runs", runs}};
}

}  // namespace reproduce
