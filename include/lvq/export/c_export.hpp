#pragma once

// A model as one C99 header for a microcontroller, in floating point or in integers alone.
//
//     const lvq::CExport<float> device(model, {.prefix = "flower", .precision = lvq::Precision::int8});
//     std::ofstream("flower.h") << device.header();
//     const double share = device.check(x, y).agreement;     // by the header's own arithmetic
//
// It takes a vector model whose dissimilarity has a shape(), a CBC without an extractor, and in floating
// point a RecLVQ with a recurrent encoder of one direction. For any other it throws OptionError, with the
// cause. It needs none of lvq::io's libraries. docs/embedded.md describes the header.

#include "lvq/export/header.hpp"
#include "lvq/training/doubt.hpp"
#include "lvq/training/tuning.hpp"

namespace lvq {

/// How a header does on some samples.
struct ExportCheck {
  Index samples = 0;
  double agreement = 0;  ///< the share on which it gives the model's class
  std::optional<double> accuracy = {}, model_accuracy = {};  ///< if there were labels
  Index out_of_range = 0;  ///< samples with a value that the header clips, and the model does not
};

template <class T>
class CExport {
 public:
  /// Keeps a copy of the model.
  explicit CExport(const Model<T>& model, ExportOptions options = {});

  const std::string& header() const { return header_; }
  const ExportSize& size() const { return size_; }

  /// What PREFIX_predict gives: a position in the model's labels(), or -1. In integers it is the same bit for
  /// bit, and in floating point but for rounding. Throws DataError for samples that the model refuses.
  std::vector<int> predict(const Samples<T>& x) const {
    std::atomic<Index> clipped = 0;
    return run(x, clipped);
  }

  /// The labels may be left out.
  ExportCheck check(const Samples<T>& x, const Labels& y = {}) const;

 private:
  static detail::c_export::Plan checked_plan(const Model<T>& model, ExportOptions& options) {
    detail::c_export::check_prefix(options.prefix);
    options.fields(Archive::checking());
    return detail::c_export::plan_of(model, options);
  }
  List<int> run(const Samples<T>& x, std::atomic<Index>& clipped_samples) const;

  detail::c_export::Plan plan_;
  std::shared_ptr<const Model<T>> model_;
  std::string header_;
  ExportSize size_;
};

template <class T>
CExport<T>::CExport(const Model<T>& model, ExportOptions options)
    : plan_(checked_plan(model, options)), model_(model.clone()) {
  List<std::string> names = model.description().feature_names;
  if (plan_.recurrence) names.clear();  // a row's columns are not a step's channels
  detail::c_export::HeaderWriter writer(plan_, options, model.class_names(), names);
  header_ = std::move(writer.text());
  size_ = writer.size;
}

template <class T>
List<int> CExport<T>::run(const Samples<T>& x, std::atomic<Index>& clipped_samples) const {
  List<int> classes(x.size());
  detail::c_export::for_each_input<T>(
      *model_, plan_.inputs.columns, x, [&](Index i, ConstView<float> sample) {
        Index clipped = 0;
        const List<double> features = plan_.features(sample, clipped);
        classes[i] = clipped < 0 ? -1 : static_cast<int>(plan_.head->decide(features.data()));
        if (clipped > 0) ++clipped_samples;
      });
  return classes;
}

template <class T>
ExportCheck CExport<T>::check(const Samples<T>& x, const Labels& y) const {
  detail::require_labelled(x, y.size() > 0 ? y.size() : x.size());
  std::atomic<Index> clipped = 0;
  const List<int> expected = model_->predict(x), classes = run(x, clipped), truth = model_->own_labels(y);
  const auto share = [&](FunctionRef<bool(Index)> holds) {
    const List<Index> all = detail::indices(x.size());
    return static_cast<double>(std::count_if(all.begin(), all.end(), holds)) / static_cast<double>(x.size());
  };
  const auto gives = [&](Index i, int label) {
    return classes[i] >= 0 && model_->labels()[classes[i]] == label;
  };
  ExportCheck found = {x.size(), share([&](Index i) { return gives(i, expected[i]); })};
  found.out_of_range = plan_.inputs.columns.clips() ? 0 : clipped.load();
  if (truth.empty()) return found;
  found.accuracy = share([&](Index i) { return gives(i, truth[i]); });
  found.model_accuracy = share([&](Index i) { return expected[i] == truth[i]; });
  return found;
}

/// Thresholds for ExportOptions::doubt, by training's rule, from labelled samples that the model was best not
/// trained on. A model from partial_fit or from a file of format 1 has none of its own.
template <class T>
Doubt doubt_on(const Model<T>& model, const std::type_identity_t<Samples<T>>& x, const Labels& y) {
  require(model.fitted(), "the model is not fitted: call fit first");
  detail::require_labelled(x, y.size());
  const detail::LabelledRows<T> rows = {x, detail::classes_of(model.labels(), model.own_labels(y), "sample")};
  return detail::doubt_from(detail::held_out_of(trainable(model), rows), model.decision());
}

#ifdef LVQ_COMPILED
extern template class CExport<float>;
#endif

}  // namespace lvq
