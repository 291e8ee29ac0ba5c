#pragma once

// Fitting a model, applying it, and what it holds.

#include "data.hpp"
#include "lvq/analysis/explanation/summary.hpp"
#include "lvq/analysis/validation/calibration.hpp"
#include "lvq/linalg/symmetric_eigen.hpp"
#include "watch.hpp"

namespace binding {

struct FitCall {
  std::string name;
  Settings settings;
  lvq::FitOptions base;
};

/// Gives the model, and what the reader remarked on the data.
template <class T>
std::pair<std::unique_ptr<Model>, std::vector<std::string>> fit(const FitCall& call, const Data& data,
                                                                bool chunk) {
  const nb::gil_scoped_release released;
  const lvq::ThreadLimit limit(call.base.threads);
  const lvq::Recipe<T> recipe(call.name, call.settings);
  const lvq::Samples<T> x = data.samples<T>();
  std::unique_ptr<lvq::Model<T>> model =
      chunk ? recipe.make(x, data.y) : recipe.fit(x, data.y, call.base).model;
  if (chunk) model->partial_fit(x, data.y, recipe.fit_options(data.y, call.base));
  return {std::make_unique<Model>(std::move(model)), std::get<lvq::Dataset<T>>(data.set).remarks};
}

/// CBC has probabilities of its own, where none were fitted.
template <class T>
lvq::Matrix<double> probabilities(const lvq::Model<T>& model, const lvq::Samples<T>& x) {
  const auto* const cbc = dynamic_cast<const lvq::ComponentModel<T>*>(&model);
  return model.has_probabilities() || cbc == nullptr ? lvq::class_probabilities(model, x)
                                                     : widened(cbc->probabilities(x));
}

/// Highest for the predicted class. scikit-learn wants them to rank samples as the probabilities do, so where
/// there are any, these are the logarithms of what the decision compares: probability times stake.
template <class T>
lvq::Matrix<double> scores(const lvq::Model<T>& model, const lvq::Samples<T>& x) {
  if (!model.has_probabilities()) return lvq::class_scores(model, x);
  const List<double> stakes = model.decision().stakes;
  const double highest = stakes.empty() ? 1 : *std::max_element(stakes.begin(), stakes.end());
  lvq::Matrix<double> all(x.size(), model.labels().size());
  lvq::detail::visit_scores(model, x, true, [&](Index i, const double* p, Index predicted) {
    double* const row = &all(i, 0);
    for (Index c = 0; c < all.cols(); ++c)
      row[c] = -std::log(p[c]) - (stakes.empty() ? 0 : std::log(stakes[c] / highest));
    lvq::detail::keep_least(row, all.cols(), predicted);
    for (Index c = 0; c < all.cols(); ++c) row[c] = -row[c];
  });
  return all;
}

/// The samples where the model compares them: a series' latent vector, or the features under the metric's one
/// linear map, turned so that the most relevant direction comes first.
template <class T>
lvq::Matrix<double> projected(const lvq::Model<T>& model, const lvq::Samples<T>& x) {
  using lvq::kernel::product, lvq::kernel::transposed;
  if (const auto* const series = dynamic_cast<const lvq::SequenceModel<T>*>(&model))
    return widened(series->embed(x));
  const lvq::detail::Geometry geometry = lvq::detail::geometry_of(model, "projection");
  const lvq::detail::PlainMetric& metric = *geometry.metric;
  lvq::require(metric.shape.has_map() && metric.shape.has_one_map(), "a model of kind ", model.kind(),
               " has no projection");
  lvq::Matrix<double> axes, all(x.size(), metric.width());
  for (const lvq::Matrix<double>& q : metric.shape.matrices)
    axes = lvq::detail::symmetric_eigen(product<double>(q, transposed(q))).vectors;
  for (Index first = 0; first < x.size(); first += 1024) {
    const lvq::Matrix<double> z =
        lvq::detail::features_of(model, x.slice(first, std::min<Index>(1024, x.size() - first)));
    lvq::detail::Buffer<double> scratch(z.rows(), metric.scratch_size());
    const lvq::ConstView<double> mapped = metric.map<lvq::detail::BlockProducts>(z, 0, scratch.data());
    const lvq::View<double> out = lvq::View<double>(all).middle_rows(first, z.rows());
    axes.size() > 0 ? lvq::detail::BlockProducts::project(mapped, axes, out) : mapped.copy_to(out);
  }
  return all;
}

/// All that Python asks of a model again and again. A chunk changes none of it.
struct Facts {
  std::string chosen_by, grouped_by;
  List<std::string> classes, feature_names;
  List<List<std::string>> levels;
  List<Index> image;
  Index features = 0, channels = 0, projected = 0;
  bool series = false;

  template <class T>
  explicit Facts(const lvq::Model<T>& model)
      : chosen_by(model.provenance().chosen_by),
        grouped_by(model.provenance().grouped_by.value_or("")),
        classes(model.class_names()),
        feature_names(model.description().feature_names),
        image(sides_of(model.description().image)),
        features(model.features()),
        channels(model.input().columns()),
        series(trainable(model).takes_series()) {
    for (Index j = 0; j < channels && !model.input().plain(); ++j)
      levels.emplace_back(model.input().code(j).levels);
    if (const auto geometry = model.geometry()) projected = geometry->metric->width();
    if (series) projected = dynamic_cast<const lvq::SequenceModel<T>&>(model).latent_prototypes().cols();
  }
};

/// Matrices and their classes: one with a row per prototype or component, or one for each series.
template <class T>
std::pair<List<lvq::Matrix<double>>, std::vector<int>> prototypes_of(const lvq::Model<T>& model) {
  List<lvq::Matrix<double>> all;
  if (const auto* const cbc = dynamic_cast<const lvq::ComponentModel<T>*>(&model))
    all = {widened(cbc->components())};
  if (const auto* const plain = dynamic_cast<const lvq::VectorModel<T>*>(&model))
    all = {widened(plain->prototypes())};
  if (const auto* const series = dynamic_cast<const lvq::SequenceModel<T>*>(&model)) {
    const lvq::Sequences<T> steps = series->prototypes();
    for (Index k = 0; k < steps.size(); ++k) all.push_back(widened(steps.steps(k).copy()));
  }
  const auto* const owner = dynamic_cast<const lvq::PrototypeModel<T>*>(&model);
  return {all,
          owner != nullptr ? positions_of(model.labels(), owner->prototype_labels()) : std::vector<int>()};
}

inline lvq::FitOptions base_options(const std::optional<Vector<double>>& weights, int threads) {
  return {.threads = threads, .sample_weights = weights ? copy_of(*weights) : std::vector<double>()};
}

/// Binds a method that takes data and a limit on the threads, and gives an array.
template <class Work>
void bind_method(nb::class_<Model>& type, const char* name, Work work) {
  type.def(name, [work](const Model& model, const Data& data, int threads) {
    return array_of(model.read([&](const auto& own) { return work(own, data.samples_for(own)); }, threads));
  });
}

inline void bind_training(nb::module_& module, nb::class_<Model>& type) {
  module.def(
      "fit",
      [](const std::string& name, const Settings& settings, const Data& data,
         const std::optional<Vector<double>>& weights, bool chunk, int threads, nb::handle show) {
        Watch watch(show);
        FitCall call = {name, settings, watch.on(base_options(weights, threads))};
        const List<Index> all = lvq::detail::indices(chunk ? std::ssize(data.y.names) : 0);
        if (chunk) call.base.classes = {std::vector<int>(all.begin(), all.end()), data.y.names};
        auto [model, remarks] = (data.set.index() == 1 ? fit<double> : fit<float>)(call, data, chunk);
        nb::list lines;
        for (const std::string& line : remarks) lines.append(respelled(line));
        return std::pair(std::move(model), lines);
      },
      nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg().none());
  type.def(
      "learn",
      [](Model& model, const Settings& settings, const Data& data,
         const std::optional<Vector<double>>& weights, int threads, nb::handle show) {
        Watch watch(show);
        // A step that may be stopped needs a copy of the optimizer's state, which a small chunk is spared.
        const bool long_run = data.y.size() > 1024 || settings.contains("epochs") || !show.is_none();
        lvq::FitOptions options = watch.on(base_options(weights, threads), long_run);
        Settings unused;
        options.fields(lvq::Archive::setting(settings, unused));
        options_from<lvq::detail::ClassOptions>(settings).apply(data.y, options);
        model.change([&](auto& own) { own.partial_fit(data.samples_for(own), data.y, options); });
      },
      nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg().none());
}

inline void bind_model(nb::module_& module, nb::class_<Model>& type) {
  bind_training(module, type);
  bind_method(type, "predict",
              [](const auto& own, const auto& x) { return positions_of(own.labels(), own.predict(x)); });
  bind_method(type, "probabilities", [](const auto& own, const auto& x) { return probabilities(own, x); });
  bind_method(type, "scores", [](const auto& own, const auto& x) { return scores(own, x); });
  bind_method(type, "projected", [](const auto& own, const auto& x) { return projected(own, x); });

  nb::class_<Facts>(module, "Facts")
      .def_ro("chosen_by", &Facts::chosen_by)
      .def_ro("grouped_by", &Facts::grouped_by)
      .def_ro("classes", &Facts::classes)
      .def_ro("feature_names", &Facts::feature_names)
      .def_ro("levels", &Facts::levels)
      .def_ro("image", &Facts::image)
      .def_ro("features", &Facts::features)
      .def_ro("channels", &Facts::channels)
      .def_ro("projected", &Facts::projected)
      .def_ro("series", &Facts::series);
  type.def_prop_ro("is_double", &Model::is_double)
      .def("facts", [](const Model& model) { return model.read([](const auto& own) { return Facts(own); }); })
      .def("has_probabilities",
           [](const Model& model) {
             return model.read(
                 [](const auto& own) { return own.has_probabilities() || own.kind().starts_with("cbc/"); });
           })
      .def("history",
           [](const Model& model) {
             lvq::Fields fields;
             model.read([](const auto& own) { return own.history(); }).fields(lvq::Archive::writing(fields));
             return fields;
           })
      .def("shares",
           [](const Model& model) {
             return array_of<double>(
                 model.read([](const auto& own) { return lvq::column_relevances(own).shares; }));
           })
      .def("prototypes", [](const Model& model) {
        auto [all, classes] = model.read([](const auto& own) { return prototypes_of(own); });
        nb::list arrays;
        for (lvq::Matrix<double>& matrix : all) arrays.append(array_of(std::move(matrix)));
        return std::pair(arrays, classes);
      });
  module.def("levels_of", [](const Vector<double>& cells) {
    std::vector<Index> levels;
    for (const double cell : copy_of(cells)) levels.push_back(lvq::level_of(cell));
    return levels;
  });
}

}  // namespace binding
