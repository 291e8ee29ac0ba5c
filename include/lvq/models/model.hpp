#pragma once

// What every model is: something that can be fitted, that gives each sample a cost for each class and
// predicts the least, and that can be saved. Analyses and programs work on this interface alone.
//
// Whatever throws leaves the model as it was. Const methods are safe to call from several threads, and from
// inside another model's callback or policy. Before a fit they throw OptionError; for samples of the wrong
// shape or with unusable cells, DataError.

#include <mutex>

#include "lvq/models/column_effects.hpp"
#include "lvq/models/geometry.hpp"
#include "lvq/models/record.hpp"
#include "lvq/training/fit.hpp"

namespace lvq {

/// Given a sample's number and its costs, sets a weight for each class; they start at zero.
/// It may be called from several threads at once.
template <class T>
using ChooseWeights = FunctionRef<void(Index sample, const T* costs, T* weights)>;

/// One sample's least distance to each class, in scaled units and without the decision's weights, and the
/// position in labels() of the class that is predicted. It may be called from several threads at once.
template <class T>
using VisitDistances = FunctionRef<void(Index sample, const T* distances, Index predicted)>;

template <class T>
class Model : protected detail::Trainable<T> {
 public:
  using Scalar = T;

  /// Starts anew. On a table it also chooses the pull and fits probabilities, on inner folds.
  /// Throws DivergenceError if the loss runs away or ends well above its start.
  History fit(const Samples<T>& x, const Labels& y, const FitOptions& options = {}) {
    return train(x, y, nullptr, options, detail::RunKind::fresh);
  }
  History fit(const Dataset<T>& data, const FitOptions& options = {}) {
    return fit(data, Labels(data), options);
  }
  History fit(const Samples<T>& x, const Labels& y, const Samples<T>& validation_x,
              const Labels& validation_y, const FitOptions& options = {}) {
    const detail::Validation<T> validation = {validation_x, validation_y};
    return train(x, y, &validation, options, detail::RunKind::fresh);
  }

  /// Trains on one chunk of the data, by default for one epoch. The first fixes the input map and the
  /// classes, which FitOptions::classes may list.
  const History& partial_fit(const Samples<T>& x, const Labels& y, const FitOptions& options = {}) {
    return train(x, y, nullptr, options, detail::RunKind::chunk);
  }

  /// Goes on with a stopped run, and refuses other data. With the same options it ends bit for bit where that
  /// would have.
  History resume(const Samples<T>& x, const Labels& y, const FitOptions& options = {}) {
    return train(x, y, nullptr, options, detail::RunKind::resumed);
  }
  History resume(const Samples<T>& x, const Labels& y, const Samples<T>& validation_x,
                 const Labels& validation_y, const FitOptions& options = {}) {
    const detail::Validation<T> validation = {validation_x, validation_y};
    return train(x, y, &validation, options, detail::RunKind::resumed);
  }

  /// `threads` is a limit; 0 is all cores.
  std::vector<int> predict(const Samples<T>& x, int threads = 0) const;
  /// The same as class_names().
  std::vector<std::string> predict_names(const Samples<T>& x) const;

  /// A column per class, non-negative, and lowest for the predicted one: the distance to the class's nearest
  /// prototype, or for CBC one minus its possibility, under the weights of the decision().
  Matrix<T> costs(const Samples<T>& x) const;
  /// What those come from, a sample at a time, so that many classes take no memory.
  void visit_distances(const Samples<T>& x, VisitDistances<T> visit) const {
    const Samples<T> own = this->shaped(x);
    check(own);
    compute_class_distances(own, visit);
  }
  /// For each sample, the gradient of sum_c weight_c cost_c by the sample, in the user's columns and units.
  Matrix<T> cost_gradient(const Samples<T>& x, ChooseWeights<T> choose) const;

  /// Every trainable matrix, in scaled units. Call refresh() after changing one.
  Parameters<T> parameters() override = 0;
  void refresh() { touch(); }
  /// The mean training loss at the present parameters(), without the pull. Fills `gradients`, which come from
  /// with_gradients(parameters()).
  double loss(const Samples<T>& x, const Labels& y, Parameters<T>* gradients = nullptr);

  using detail::Trainable<T>::fitted;
  /// The classes' labels, ascending.
  const List<int>& labels() const { return this->state.labels; }
  /// Given labels in that numbering: texts are matched to the class_names(), and others get spare numbers.
  List<int> own_labels(const Labels& y) const { return this->state.own_labels(y); }
  /// The columns of the matrix that it was trained on; 0 after training on Sequences.
  Index features() const { return this->state.columns; }
  const InputMap<T>& input() const { return this->state.input; }
  const Decision& decision() const { return this->state.decision; }
  bool has_probabilities() const { return decision().sharpness.has_value(); }
  const History& history() const { return this->state.history; }
  const Provenance& provenance() const { return this->state.provenance; }
  Description& description() { return this->state.description; }
  const Description& description() const { return this->state.description; }
  /// The description's, or else the labels as text.
  std::vector<std::string> class_names() const { return this->state.class_names(); }
  /// The description's, or else the numbers from 1.
  std::vector<std::string> feature_names() const {
    std::vector<std::string> names = description().feature_names;
    for (Index j = std::ssize(names); j < features(); ++j) names.push_back(detail::concat(j + 1));
    return names;
  }

  /// The family and the comparison, such as "lvq/tangent", "cbc/cosine" or "reclvq/quadratic".
  virtual std::string kind() const = 0;
  virtual std::unique_ptr<Model> clone() const = 0;
  /// Lists or checks the options, or sets them by flag before a fit.
  virtual void option_fields(const Archive& archive) = 0;
  /// Only vector models whose dissimilarity has a shape() have one.
  virtual std::optional<detail::Geometry> geometry() const { return std::nullopt; }
  /// A model without a geometry may have this for certificates: given a sample's features and its predicted
  /// class, a Euclidean radius around them in which that stays. What is returned serves one thread.
  virtual std::function<double(const double*, Index)> safe_radius() const { return {}; }

  /// With `training_state`, a model made from the record can resume().
  Record<T> to_record(bool training_state = false) const;
  /// Throws FileError if the record is not whole, or of another kind.
  void from_record(const Record<T>& record);

  /// For the library's own training code.
  friend detail::Trainable<T>& trainable(Model& model) { return model; }
  friend const detail::Trainable<T>& trainable(const Model& model) { return model; }

 protected:
  /// Saves or loads the options and sizes, and sizes parameters() without allocating those.
  virtual void fields(const Archive& archive) = 0;
  virtual std::string optimizer_name() const = 0;
  virtual void assign(Model&& same_type) = 0;
  /// After prepare(): readies the model for prediction.
  virtual void finish() = 0;
  virtual void compute_class_distances(const Samples<T>& x, VisitDistances<T> visit) const = 0;
  /// Adds to `gradient`. Here `choose` sees and weighs the distances that visit_distances() gives.
  virtual void compute_gradient(const Samples<T>& x, ChooseWeights<T> choose, View<T> gradient) const = 0;
  /// The user's size of a distance of 1 in scaled units.
  virtual double distance_unit() const { return 1; }

  virtual void compute_classes(const Samples<T>& x, int* out) const {
    compute_class_distances(x,
                            [&](Index i, const T* /*distances*/, Index c) { out[i] = static_cast<int>(c); });
  }

  /// Also readies the model, the first time after a change.
  void require_fitted() const {
    require(fitted(), "the model is not fitted: call fit first");
    if (!readiness_.ready.load(std::memory_order_acquire)) get_ready();
  }

  void check(const Samples<T>& x) const {
    require_fitted();
    if (x.size() > 0 && !x.are_features()) this->check_shape(x);
    if (x.facts() != nullptr) this->state.check_names(*x.facts());
  }

  const Decision::Rule& rule() const { return rule_; }

  /// Applies a change to a copy, which takes the model's place only if nothing throws.
  void atomically(FunctionRef<void(Model&)> change) {
    const detail::FloatMode mode;
    const auto next = clone();
    change(*next);
    next->touch();
    next->require_fitted();
    this->assign(std::move(*next));
  }

  /// Keeps other threads from readying the model while it is copied.
  std::unique_lock<std::mutex> hold_still() const { return std::unique_lock(readiness_.mutex); }

 private:
  struct Readiness {
    Readiness() = default;
    Readiness(const Readiness& other) noexcept : ready(other.ready.load()) {}
    Readiness& operator=(const Readiness& other) noexcept {
      ready = other.ready.load();
      return *this;
    }
    ~Readiness() = default;

    std::atomic<bool> ready = false;
    std::mutex mutex;
  };

  const History& train(const Samples<T>& x, const Labels& y, const detail::Validation<T>* validation,
                       const FitOptions& options, detail::RunKind kind);
  void get_ready() const;

  std::unique_ptr<detail::Trainable<T>> copy() const final {
    return std::unique_ptr<detail::Trainable<T>>(static_cast<detail::Trainable<T>*>(clone().release()));
  }
  void become(detail::Trainable<T>&& same_type) final { assign(static_cast<Model&&>(same_type)); }
  void touch() final { readiness_.ready = false; }
  void class_distances(const Samples<T>& x, View<double> out) const final {
    visit_distances(
        x, [&](Index i, const T* distances, Index /*c*/) { std::copy_n(distances, out.cols, out.row(i)); });
  }
  detail::ColumnEffects column_effects(const Samples<T>& x, Index predictions) const final {
    return detail::EffectMeter<T>::of_rows(*this, x, predictions);
  }
  void weigh(const T* distances, T* costs) const {
    const double unit = distance_unit();
    for (Index c = 0; c < labels().size(); ++c) costs[c] = static_cast<T>(unit * rule_.cost(c, distances[c]));
  }

  mutable Readiness readiness_;
  Decision::Rule rule_;
};

// Outside the class, so that lvq::compiled can stand in for them.

template <class T>
const History& Model<T>::train(const Samples<T>& x, const Labels& y, const detail::Validation<T>* validation,
                               const FitOptions& options, detail::RunKind kind) {
  detail::Fit<T>(*this, x, y, validation, options, kind).run(*this);
  const ThreadLimit limit(options.threads);
  if (kind != detail::RunKind::chunk) require_fitted();
  return history();
}

template <class T>
void Model<T>::get_ready() const {
  const std::lock_guard lock(readiness_.mutex);
  if (readiness_.ready) return;
  const detail::FloatMode mode;
  auto& self = const_cast<Model&>(*this);  // only a call that changes the model can have left it unready
  self.rule_ = decision().rule(labels().size());
  self.prepare();
  self.finish();
  readiness_.ready.store(true, std::memory_order_release);
}

template <class T>
std::vector<int> Model<T>::predict(const Samples<T>& x, int threads) const {
  const ThreadLimit limit(threads);
  const Samples<T> own = this->shaped(x);
  check(own);
  List<int> predicted(x.size());
  compute_classes(own, predicted.data());
  for (int& c : predicted) c = labels()[c];
  return predicted;
}

template <class T>
std::vector<std::string> Model<T>::predict_names(const Samples<T>& x) const {
  const List<std::string> names = class_names();
  std::vector<std::string> predicted;
  for (const int label : predict(x)) predicted.push_back(names[detail::find_class(labels(), label)]);
  return predicted;
}

template <class T>
Matrix<T> Model<T>::costs(const Samples<T>& x) const {
  Matrix<T> result(x.size(), labels().size());
  visit_distances(x, [&](Index i, const T* distances, Index predicted) {
    weigh(distances, &result(i, 0));
    detail::keep_least(&result(i, 0), result.cols(), predicted);
  });
  return result;
}

template <class T>
Matrix<T> Model<T>::cost_gradient(const Samples<T>& x, ChooseWeights<T> choose) const {
  check(x);
  Matrix<T> gradient(x.size(), x.cols());
  std::fill_n(gradient.data(), gradient.size(), T{0});
  const double unit = distance_unit();
  const auto choose_by_costs = [&](Index i, const T* distances, T* weights) {
    detail::Buffer<T> costs(1, labels().size());
    weigh(distances, costs.data());
    choose(i, costs.data(), weights);
    for (Index c = 0; c < labels().size(); ++c) weights[c] *= static_cast<T>(unit * rule_.factor(c));
  };
  compute_gradient(x, choose_by_costs, gradient);
  return gradient;
}

template <class T>
double Model<T>::loss(const Samples<T>& x, const Labels& y, Parameters<T>* gradients) {
  require(fitted(), "the model is not fitted: call fit first");
  detail::require_labelled(x, y.size());
  this->check_shape(x);
  const detail::FloatMode mode;
  const detail::TrainingSet<T> data({x, detail::classes_of(labels(), own_labels(y), "sample")}, input());
  touch();
  const List<Index> rows = detail::indices(x.size());
  return this
      ->evaluate({.data = data, .rows = rows, .share = 1 / static_cast<double>(x.size()), .training = true},
                 gradients)
      .loss;
}

template <class T>
Record<T> Model<T>::to_record(bool training_state) const {
  require_fitted();
  Record<T> record;
  const auto copy = clone();
  const Archive archive = Archive::writing(record.fields);
  detail::RecordTransfer<T>(*copy, archive, &record, nullptr)
      .run(
          kind(), [&] { copy->fields(archive); }, training_state, [&] { return optimizer_name(); });
  return record;
}

template <class T>
void Model<T>::from_record(const Record<T>& record) try {
  atomically([&](Model& next) {
    const Archive archive = Archive::reading(record.fields);
    detail::RecordTransfer<T>(next, archive, nullptr, &record)
        .run(
            kind(), [&] { next.fields(archive); }, archive.has("run.plan"),
            [&] { return next.optimizer_name(); });
  });
} catch (const Error& error) {
  throw FileError(error.what());
}

#ifdef LVQ_COMPILED
extern template class Model<float>;
#endif

}  // namespace lvq
