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
  List<int> labels = model.labels();
  for (int spare = 0; labels.size() < std::ssize(input.data.class_names); ++spare) {
    if (find_class(model.labels(), spare) < 0) labels.push_back(spare);
  }
  for (Index c = 0; c < labels.size(); ++c) input.names[labels[c]] = input.data.class_names.data()[c];
  for (const int c : input.data.y) input.y.push_back(labels[c]);
  return input;
}

}  // namespace lvq::io
