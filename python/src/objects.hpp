#pragma once

// The two objects that Python holds: data and a fitted model, each in float or in double.

#include <shared_mutex>
#include <utility>

#include "conversions.hpp"
#include "double_models.hpp"
#include "lvq/io/model_data.hpp"

namespace binding {

struct Data {
  std::variant<lvq::Dataset<float>, lvq::Dataset<double>> set;
  bool bare = false;  ///< an array or series of which nothing else is known, so that NaN is no gap
  lvq::Labels y = {};
  List<Index> sources = {};  ///< of a frame: its column for each feature
  nb::ndarray<nb::ro> memory = {};

  template <class T>
  lvq::Samples<T> samples() const {
    const auto& own = std::get<lvq::Dataset<T>>(set);
    if (!bare) return own;
    if (own.stored.rows > 0) return own.stored;
    return own.sequences.size() > 0 ? lvq::Samples<T>(own.sequences)
                                    : lvq::Samples<T>(lvq::ConstView<T>(own.x));
  }

  /// Also makes sure that images are of the model's shape and range.
  template <class T>
  lvq::Samples<T> samples_for(const lvq::Model<T>& model) const {
    lvq::Samples<T> x = samples<T>();
    const lvq::ImageShape &given = std::get<lvq::Dataset<T>>(set).image, &own = model.description().image;
    lvq::require<lvq::DataError>(given.empty() || own.empty() || given == own, "X holds images of ", given,
                                 ", but the model takes ", own);
    if (!given.empty() || !own.empty()) lvq::io::detail::require_same_pixel_range(model.input(), x, "X");
    return x;
  }

  /// The labels in the model's numbering.
  template <class T>
  List<int> labels_for(const lvq::Model<T>& model) const {
    return model.own_labels(y);
  }
};

/// Work on the model runs without the GIL, so a lock keeps partial_fit apart from all other calls.
class Model {
 public:
  template <class T>
  explicit Model(std::unique_ptr<lvq::Model<T>> model) {
    model->description().class_names = model->class_names();  // labels are matched by name
    model_ = std::move(model);
  }

  bool is_double() const { return model_.index() == 1; }

  /// Gives work(model), which must not touch Python.
  template <class Work>
  auto read(const Work& work, int threads = 0) const {
    const nb::gil_scoped_release released;
    const std::shared_lock lock(mutex_);
    const lvq::ThreadLimit limit(threads);
    return std::visit([&](const auto& model) { return work(std::as_const(*model)); }, model_);
  }

  /// The same for work that is compiled for float alone.
  template <class Work>
  auto read_float(const Work& work, int threads = 0) const {
    const nb::gil_scoped_release released;
    const std::shared_lock lock(mutex_);
    const lvq::ThreadLimit limit(threads);
    return work(std::as_const(*std::get<0>(model_)));
  }

  template <class Work>
  void change(const Work& work) {
    const nb::gil_scoped_release released;
    const std::unique_lock lock(mutex_);
    std::visit([&](const auto& model) { work(*model); }, model_);
  }

  /// What Python adds to the model's file.
  lvq::Fields notes;

 private:
  std::variant<std::unique_ptr<lvq::Model<float>>, std::unique_ptr<lvq::Model<double>>> model_;
  mutable std::shared_mutex mutex_;
};

/// Python knows a class by its position.
inline std::vector<int> positions_of(const List<int>& all, std::vector<int> labels) {
  if (all.front() == 0 && all.back() == all.size() - 1) return labels;
  for (int& label : labels) label = static_cast<int>(lvq::detail::find_class(all, label));
  return labels;
}

template <class T>
lvq::Matrix<double> widened(lvq::Matrix<T> values) {
  if constexpr (std::is_same_v<T, double>) return values;
  return values.template cast<double>();
}

void bind_analyses(nb::module_& module);

/// The options of each analysis, by its name.
std::map<std::string, std::vector<lvq::OptionInfo>> analysis_options();

}  // namespace binding
