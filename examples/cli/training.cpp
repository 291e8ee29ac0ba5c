// The commands that fit models.

#include <csignal>

#include "cli/figures.hpp"
#include "cli/files.hpp"
#include "common/progress_bar.hpp"
#include "lvq/analysis/cross_validation.hpp"
#include "lvq/io/model_file.hpp"

namespace cli {
namespace {

using Data = lvq::io::Dataset<float>;

volatile std::sig_atomic_t interrupted = 0;

lvq::FitOptions fit_options(const Settings& settings, const Data& data, program::ProgressBar& bar) {
  const FitSettings& f = settings.fit;
  lvq::require(!data.image.empty() || (f.shift == 0 && f.degrees == 0), "--shift and --degrees need images");
  lvq::require(!f.patience || f.validation, "--patience needs --validation");
  return {.epochs = f.epochs,
          .batch_size = f.batch_size,
          .seed = f.seed,
          .learning_rate = f.rate,
          .metric_rate = f.metric_rate,
          .encoder_rate = f.encoder_rate,
          .validation_fraction = f.validation,
          .patience = f.patience,
          .balance_classes = f.balance,
          .augmentation = {data.image, f.shift, f.degrees},
          .on_step = [&bar](const lvq::Progress& progress) {
            bar.update(progress);
            return interrupted == 0;
          }};
}

lvq::FoldOptions fold_options(const FitSettings& f) { return {f.folds, f.repeats, f.seed}; }

ModelPointer with_prototypes(ModelSettings settings, Count count, const Data& data) {
  lvq::require(data.sequences.size() == 0 || settings.name == "reclvq", "sequences need --model reclvq");
  lvq::require(!count || settings.name != "cbc", "--search-prototypes does not apply to --model cbc");
  if (count) settings.prototypes = count;
  return make_model(settings, data);
}

lvq::PrototypeSearch search(const Settings& settings, const Data& data) {
  program::ProgressBar bar;
  return lvq::search_prototype_counts(
      [&](lvq::Index count) { return with_prototypes(settings.model, count, data); },
      settings.fit.search_prototypes, data.samples(), data.y, fold_options(settings.fit),
      fit_options(settings, data, bar));
}

ModelPointer stopped_model(const Settings& settings, const Data& data) {
  ModelPointer model = open_model(settings.resume);
  const lvq::Description& saved = model->description();
  lvq::require(saved.class_names == data.class_names && saved.feature_names == data.feature_names,
               settings.resume, " was trained on other classes or columns");
  // The same command starts the same model, so any difference in its options shows.
  const ModelPointer asked = with_prototypes(settings.model, {}, data);
  asked->fit(data.samples(), data.y, {.epochs = 0});
  const lvq::Fields had = model->to_record().fields;
  for (const auto& [name, value] : asked->to_record().fields) {
    const bool same = had.contains(name) && had.at(name) == value;
    lvq::require(same || (name != "kind" && !name.starts_with("options.")), settings.resume,
                 " differs from this command in ", name);
  }
  return model;
}

/// A name beside `out` that no file has: model.lvq gives model.interrupted.lvq, then model.interrupted-2.lvq.
std::filesystem::path beside(const std::filesystem::path& out) {
  for (int n = 1;; ++n) {
    std::filesystem::path path = out;
    path.replace_extension(lvq::detail::concat("interrupted", n > 1 ? lvq::detail::concat('-', n) : "",
                                               out.extension().string()));
    if (!std::filesystem::exists(std::filesystem::symlink_status(path))) return path;
  }
}

}  // namespace

int train(const Settings& settings) {
  const lvq::ThreadLimit limit(settings.threads);
  check_output(settings);
  const Data data = lvq::io::read_dataset<float>(settings.data.path, read_options(settings.data));
  Count count;
  if (!settings.fit.search_prototypes.empty()) {
    count = search(settings, data).best;
    std::cerr << "chose " << *count << " prototypes per class\n";
  }
  const bool resumed = !settings.resume.empty();
  const ModelPointer model =
      resumed ? stopped_model(settings, data) : with_prototypes(settings.model, count, data);
  std::signal(SIGINT, [](int) {
    interrupted = 1;
    std::signal(SIGINT, SIG_DFL);  // a second Ctrl-C ends the program at once
  });
  bool stopped = false;
  {
    program::ProgressBar bar;
    const lvq::FitOptions options = fit_options(settings, data, bar);
    stopped = (resumed ? model->resume(data.samples(), data.y, options)
                       : model->fit(data.samples(), data.y, options))
                  .interrupted;
    if (settings.calibrate && !stopped) {
      model->description().sharpness = lvq::held_out_sharpness(*model, data.samples(), data.y, options);
      stopped = !model->description().sharpness;
    }
  }
  lvq::io::describe(*model, data);
  const std::filesystem::path path = stopped ? beside(settings.out) : std::filesystem::path(settings.out);
  lvq::io::save_model(path, *model, {.training_state = stopped || settings.keep_state});
  if (stopped) {
    std::cerr << "interrupted: saved the model so far as " << path.string() << "; --resume goes on from it\n";
    return 128 + SIGINT;
  }
  const lvq::History& history = model->history();
  std::cerr << "saved " << path.string() << ": " << data.y.size() << " samples, " << data.samples().cols()
            << (data.samples().ragged() ? " channels, " : " features, ") << data.class_names.size()
            << " classes";
  if (!data.label_column.empty()) std::cerr << " from column " << lvq::io::detail::shown(data.label_column);
  if (history.epochs() > 0) {
    const auto epoch = static_cast<std::size_t>(history.best_epoch.value_or(history.epochs() - 1));
    std::cerr << ", training accuracy " << history.accuracy[epoch];
    if (epoch < history.validation_accuracy.size())
      std::cerr << ", validation accuracy " << history.validation_accuracy[epoch];
  }
  std::cerr << '\n';
  return 0;
}

int cross_validate(const Settings& settings) {
  const lvq::ThreadLimit limit(settings.threads);
  const Data data = lvq::io::read_dataset<float>(settings.data.path, read_options(settings.data));
  const lvq::List<lvq::Index> counts = settings.fit.search_prototypes;
  program::Json result = {{"accuracy", 0}};
  lvq::CrossValidation found;
  if (counts.empty()) {
    program::ProgressBar bar;
    found = lvq::cross_validate(*with_prototypes(settings.model, {}, data), data.samples(), data.y,
                                fold_options(settings.fit), fit_options(settings, data, bar));
  } else {
    const lvq::PrototypeSearch tried = search(settings, data);
    result["prototypes"] = tried.best;
    for (std::size_t i = 0; i < tried.results.size(); ++i) {
      result["search"].push_back(
          {{"prototypes", counts.at(i)}, {"accuracy", tried.results[i].accuracy.mean}});
      if (counts.at(i) == tried.best) found = tried.results[i];
    }
  }
  result["accuracy"] = found.accuracy.mean;
  result["deviation"] = found.accuracy.deviation;
  result["folds"] = found.fold_accuracy;
  add_figures(result, found.pooled,
              [&](int label) { return data.class_names.at(static_cast<std::size_t>(label)); });
  program::print(result, settings.json);
  return 0;
}

}  // namespace cli
