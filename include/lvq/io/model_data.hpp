#pragma once

// Between a file's names and a model's: reading new files for a fitted model, and saying what was made of
// them.

#include "lvq/input/account.hpp"
#include "lvq/io/dataset.hpp"
#include "lvq/models/model.hpp"

namespace lvq::io {

/// Gives a model that was fitted on `data.x` and `data.y` their names and image shape. `fit(data)` does that
/// itself.
template <class T>
void describe(Model<T>& model, const Dataset<T>& data) {
  Description& description = model.description();
  description.class_names.clear();
  for (const int label : model.labels())
    description.class_names.push_back(data.class_names.at(static_cast<std::size_t>(label)));
  description.feature_names = data.feature_names;
  description.label_column = data.label_column;
  if (!data.image.empty()) description.image = data.image;
}

/// Samples for a fitted model, with `y` in the model's own labels.
template <class T>
struct ModelInput {
  Dataset<T> data;
  std::vector<int> y = {};                ///< empty if the file has no labels
  std::map<int, std::string> names = {};  ///< by label, also for classes that the model never saw
};

namespace detail {

/// Only 8-bit images are divided by 255 as they are read, so the same pixels can arrive in two units.
template <class T>
void require_same_pixel_range(const InputMap<T>& input, const Samples<T>& x, const std::string& name) {
  if (input.scaling() == Scaling::none || x.size() == 0) return;
  const T trained = input.center().cwiseAbs().maxCoeff() + input.scale().maxCoeff();
  const T found = to_matrix(x.select(spread_rows(x.size(), 256))).maxCoeff();
  require<DataError>(
      !(trained <= 2 && found >= 32) && !(trained >= 32 && found > 0 && found <= 1), name,
      " has pixels up to ", found, ", but the model was trained on pixels ",
      trained <= 2 ? "up to about 1" : "far above 1",
      "; only images of 8-bit integers are divided by 255, so save both files in the same type and shape");
}

}  // namespace detail

/// Matches columns, levels and classes by name. Throws as read_dataset() does, and DataError if the file does
/// not suit the model.
template <class T>
ModelInput<T> read_for(const Model<T>& model, const std::filesystem::path& path,
                       const ReadOptions& options = {}, bool read_labels = true) {
  require(model.fitted(), "the model is not fitted: call fit first");
  const Description& description = model.description();
  const bool series = model.kind().starts_with("reclvq/");
  Schema schema = {description.feature_names,
                   model.class_names(),
                   description.label_column,
                   model.features() > 0 ? model.features() : model.input().columns(),
                   read_labels,
                   {},
                   description.image,
                   model.provenance().grouped_by.value_or("")};
  schema.levels.resize(static_cast<std::size_t>(model.features()));
  for (Index j = 0; j < model.features() && !series; ++j) {
    std::erase(schema.levels.data()[j] = model.input().code(j).levels, "");
  }
  ModelInput<T> input = {read_dataset<T>(path, schema, options)};
  const ImageShape& image = input.data.image;
  const std::string name = detail::input_name(path);
  require<DataError>(image.empty() || description.image.empty() || image == description.image, name,
                     " holds images of ", image, ", but the model takes ", description.image);
  require<DataError>(model.features() > 0 || input.data.sequences.size() > 0, name,
                     " holds no sequences, which the model was trained on");
  if (!image.empty() || !description.image.empty())
    detail::require_same_pixel_range(model.input(), input.data.samples(), name);
  List<int> labels = model.labels();
  for (int spare = 0; labels.size() < std::ssize(input.data.class_names); ++spare) {
    if (detail::find_class(model.labels(), spare) < 0) labels.push_back(spare);
  }
  for (Index c = 0; c < labels.size(); ++c) input.names[labels[c]] = input.data.class_names.data()[c];
  for (const int c : input.data.y) input.y.push_back(labels[c]);
  return input;
}

/// A few lines on the data that a model was just fitted on: rows, label and classes, and what was left out,
/// grouped, coded, filled or clipped.
template <class T>
std::vector<std::string> training_account(const Model<T>& model, const Dataset<T>& data) {
  const Samples<T> x = data;
  const List<std::string> classes = model.class_names();
  List<Index> sizes(classes.size(), 0);
  for (const int label : model.own_labels(Labels(data)))
    ++sizes[std::max<Index>(detail::find_class(model.labels(), label), 0)];
  std::string first = detail::concat(
      "read ", x.size(), x.ragged() ? " series of " : (data.image.empty() ? " rows of " : " images of "));
  first += data.image.empty() ? detail::concat(x.cols(), x.ragged() ? " channels" : " features")
                              : data.image.text();
  first += detail::concat("; ", classes.size(), " classes",
                          data.label_column.empty() ? "" : " from column " + detail::shown(data.label_column),
                          ':');
  for (Index c = 0; c < std::min<Index>(classes.size(), 10); ++c)
    first += detail::concat(c > 0 ? ", " : " ", classes[c].substr(0, 30), " (", sizes[c], ')');
  std::vector<std::string> lines = {first + (classes.size() > 10 ? ", ..." : "")};
  lines.insert(lines.end(), data.remarks.begin(), data.remarks.end());
  if (!model.provenance().grouping.empty()) lines.push_back(model.provenance().grouping);
  const std::vector<std::string> names =
      model.input().columns() == model.features() ? model.feature_names() : std::vector<std::string>();
  for (std::string& line : detail::InputAccount<T>(model.input(), x, names).of_training())
    lines.push_back(std::move(line));
  return lines;
}

/// What is unusual about new samples for this model: new levels, gaps where training had none, and wild
/// values.
template <class T>
std::vector<std::string> input_remarks(const Model<T>& model, const std::type_identity_t<Samples<T>>& x) {
  const std::vector<std::string> names =
      model.input().columns() == model.features() ? model.feature_names() : std::vector<std::string>();
  return detail::InputAccount<T>(model.input(), x, names).of_prediction();
}

}  // namespace lvq::io
