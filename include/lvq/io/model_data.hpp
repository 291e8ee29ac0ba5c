#pragma once

// Between a file's names and a model's labels.

#include "lvq/io/dataset.hpp"
#include "lvq/models/model.hpp"

namespace lvq::io {

/// Gives a model that was just fitted on the data their names and image shape.
template <class T>
void describe(Model<T>& model, const Dataset<T>& data) {
  Description& description = model.description();
  description.class_names.clear();
  for (const int label : model.labels())
    description.class_names.push_back(data.class_names.at(static_cast<std::size_t>(label)));
  description.feature_names = data.feature_names;
  description.label_column = data.label_column;
  description.image = data.image;
}

/// Samples for a fitted model, with `y` in the model's own labels.
template <class T>
struct ModelInput {
  Dataset<T> data;
  std::vector<int> y = {};                ///< empty if the file has no labels
  std::map<int, std::string> names = {};  ///< by label, also for classes that the model never saw
};

/// Only 8-bit images are divided by 255 as they are read, so the same pixels can arrive in two units.
template <class T>
void require_same_pixel_range(const Scaler<T>& scaler, const Matrix<T>& x, const std::string& name) {
  if (scaler.scaling() == Scaling::none || x.size() == 0) return;
  const T trained = scaler.center().cwiseAbs().maxCoeff() + scaler.scale().maxCoeff(), found = x.maxCoeff();
  require(
      !(trained <= 2 && found >= 32) && !(trained >= 32 && found > 0 && found <= 1), name,
      " has pixels up to ", found, ", but the model was trained on pixels ",
      trained <= 2 ? "up to about 1" : "far above 1",
      "; only images of 8-bit integers are divided by 255, so save both files in the same type and shape");
}

template <class T>
ModelInput<T> read_for(const Model<T>& model, const std::filesystem::path& path,
                       const ReadOptions& options = {}, bool read_labels = true) {
  const Description& description = model.description();
  const Index width = model.features() > 0 ? model.features() : model.scaler().features();
  ModelInput<T> input = {read_dataset<T>(
      path,
      Schema{description.feature_names, model.class_names(), description.label_column, width, read_labels},
      options)};
  const ImageShape& image = input.data.image;
  require(image.empty() || description.image.empty() || image == description.image, path.string(),
          " holds images of ", image, ", but the model takes ", description.image);
  require(model.features() > 0 || input.data.sequences.size() > 0, path.string(),
          " holds no sequences, which the model was trained on");
  if (!image.empty() || !description.image.empty())
    require_same_pixel_range(model.scaler(), input.data.x, path.string());
  List<int> labels = model.labels();
  for (int spare = 0; labels.size() < std::ssize(input.data.class_names); ++spare) {
    if (find_class(model.labels(), spare) < 0) labels.push_back(spare);
  }
  for (Index c = 0; c < labels.size(); ++c) input.names[labels[c]] = input.data.class_names.data()[c];
  for (const int c : input.data.y) input.y.push_back(labels[c]);
  return input;
}

}  // namespace lvq::io
