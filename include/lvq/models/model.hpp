#pragma once

#include <memory>

#include "lvq/models/description.hpp"
#include "lvq/models/geometry.hpp"
#include "lvq/training/loop.hpp"

namespace lvq {

/// Given a sample's number and its costs, sets a weight for each class; they start at zero.
/// It may be called from several threads at once.
template <class T>
using ChooseWeights = FunctionRef<void(Index sample, const T* costs, T* weights)>;

/// What all models share: training, labels, scaling and saving. Analyses and programs work on this alone.
/// Whatever throws leaves the model as it was. Const methods are safe to call from several threads.
template <class T>
class Model : public Trainable<T> {
 public:
  using Scalar = T;

  History fit(const Samples<T>& x, const std::vector<int>& y, const FitOptions& options = {}) {
    return train(x, y, std::nullopt, options, RunKind::fresh);
  }

  History fit(const Samples<T>& x, const std::vector<int>& y, const Samples<T>& validation_x,
              const std::vector<int>& validation_y, const FitOptions& options = {}) {
    return train(x, y, Validation{validation_x, validation_y}, options, RunKind::fresh);
  }

  /// Trains on one chunk of the data, by default for one epoch. The first fixes the classes and the scaling.
  History partial_fit(const Samples<T>& x, const std::vector<int>& y, const FitOptions& options = {}) {
    return train(x, y, std::nullopt, options, RunKind::chunk);
  }

  /// Goes on with a stopped run. Given the same data and options, it ends bit for bit where that would have.
  History resume(const Samples<T>& x, const std::vector<int>& y, const FitOptions& options = {}) {
    return train(x, y, std::nullopt, options, RunKind::resumed);
  }

  History resume(const Samples<T>& x, const std::vector<int>& y, const Samples<T>& validation_x,
                 const std::vector<int>& validation_y, const FitOptions& options = {}) {
    return train(x, y, Validation{validation_x, validation_y}, options, RunKind::resumed);
  }

  /// `threads` is a limit; 0 is all cores.
  std::vector<int> predict(const Samples<T>& x, int threads = 0) const {
    const ThreadLimit limit(threads);
    check(x);
    std::vector<int> predicted;
    predicted.reserve(static_cast<std::size_t>(x.size()));
    for (const Index c : decide(x)) predicted.push_back(labels_[c]);
    return predicted;
  }

  /// A column per class, non-negative, and lowest for the winner: the distance to the class's nearest
  /// prototype, or for CBC one minus its possibility.
  Matrix<T> costs(const Samples<T>& x) const {
    check(x);
    Matrix<T> result(x.size(), labels_.size());
    compute_costs(x, result, nullptr, {});
    return result;
  }

  /// For each sample, the gradient of sum_c weight_c cost_c by the sample, in the user's units.
  Matrix<T> cost_gradient(const Samples<T>& x, ChooseWeights<T> choose) const {
    check(x);
    Matrix<T> result(x.size(), labels_.size()), gradient = Matrix<T>::Zero(x.size(), x.cols());
    compute_costs(x, result, &choose, gradient);
    return gradient;
  }

  /// The mean training loss at the present parameters(). Fills `gradients`, from
  /// with_gradients(parameters()).
  double loss(const Samples<T>& x, const std::vector<int>& y, Parameters<T>* gradients = nullptr) {
    check(x);
    require_labelled(x, y);
    const detail::FloatMode mode;
    const LabelledData<T> data = {x, classes_of(labels_, y, "sample"), {}, detail::indices(x.size())};
    const double value = this->evaluate({data, data.rows, 1 / static_cast<double>(x.size())}, gradients).loss;
    refresh();
    return value;
  }

  /// Call this after changing values through parameters().
  void refresh() {
    const detail::FloatMode mode;
    this->prepare();
    finish();
  }

  bool fitted() const { return !labels_.empty(); }
  /// The classes' labels, ascending.
  const List<int>& labels() const { return labels_; }
  /// The columns of the matrix that it was trained on; 0 after training on Sequences.
  Index features() const { return features_; }
  const Scaler<T>& scaler() const { return scaler_; }
  const History& history() const { return history_; }
  Description& description() { return description_; }
  const Description& description() const { return description_; }
  /// The description's, or else the labels as text.
  std::vector<std::string> class_names() const {
    std::vector<std::string> names = description_.class_names;
    for (Index c = std::ssize(names); c < labels_.size(); ++c) names.push_back(detail::concat(labels_[c]));
    return names;
  }
  /// The description's, or else the numbers from 1.
  std::vector<std::string> feature_names() const {
    std::vector<std::string> names = description_.feature_names;
    for (Index j = std::ssize(names); j < features_; ++j) names.push_back(detail::concat(j + 1));
    return names;
  }

  /// The family and the comparison, such as "lvq/tangent", "cbc/cosine" or "reclvq/quadratic".
  virtual std::string kind() const = 0;
  virtual std::unique_ptr<Model> clone() const = 0;
  /// Only vector models with a Describable dissimilarity have one.
  virtual std::optional<Geometry> geometry() const { return std::nullopt; }

  /// With `training_state`, a model made from the record can resume().
  Record<T> to_record(bool training_state = false) const {
    require_fitted();
    Record<T> record;
    const auto copy = clone();
    copy->transfer(Archive::writing(record.fields), training_state,
                   [&](const Parameter<T>& p) { record.tensors[p.name] = *p.value; });
    return record;
  }

  void from_record(const Record<T>& record) {
    const auto next = clone();
    const Archive archive = Archive::reading(record.fields);
    next->transfer(archive, archive.has("run.plan"), [&](const Parameter<T>& p) {
      const auto found = record.tensors.find(p.name);
      require(found != record.tensors.end(), "tensor ", p.name, " is missing");
      const Matrix<T>& value = found->second;
      require(p.rows < 0 || (value.rows() == p.rows && value.cols() == p.cols), "tensor ", p.name, " is ",
              value.rows(), " x ", value.cols(), ", but should be ", p.rows, " x ", p.cols);
      require(detail::first_non_finite(value.data(), value.size()) == value.size(), "tensor ", p.name,
              " holds NaN or infinity");
      *p.value = value;
    });
    next->scaler_.prepare();
    next->refresh();
    assign(std::move(*next));
  }

 protected:
  virtual void assign(Model&& same_type) = 0;
  /// Refuses policies and options that cannot work, before any training.
  virtual void check_options() const = 0;
  /// Fits the scaler and sets every parameter. labels_ and features_ are set.
  virtual void start(const LabelledData<T>& data, Random random) = 0;
  /// Saves or loads the options and sizes, checks them, and sizes parameters() without allocating those.
  virtual void fields(const Archive& archive) = 0;
  virtual std::string optimizer_name() const = 0;
  /// Readies the prepared model for prediction, and frees what only training needs.
  virtual void finish() = 0;
  /// Fills `costs`; with `choose`, also adds to `gradient`.
  virtual void compute_costs(const Samples<T>& x, View<T> costs, const ChooseWeights<T>* choose,
                             View<T> gradient) const = 0;

  virtual void check_shape(const Samples<T>& x) const {
    require(!x.ragged(), "this model takes a matrix; sequences need RecLvq");
    require(x.cols() == features_, "the samples have ", x.cols(), " features, but the model has ", features_);
  }

  /// Each sample's class.
  virtual List<Index> decide(const Samples<T>& x) const {
    const Matrix<T> all = costs(x);
    List<Index> classes(x.size());
    for (Index i = 0; i < x.size(); ++i) classes[i] = kernel::argmin(&all(i, 0), all.cols());
    return classes;
  }

  void require_fitted() const { require(fitted(), "the model is not fitted: call fit first"); }
  void check(const Samples<T>& x) const {
    require_fitted();
    if (x.size() > 0) check_shape(x);
  }

  /// Applies a change to a copy, which takes the model's place only if nothing throws.
  void atomically(FunctionRef<void(Model&)> change) {
    const detail::FloatMode mode;
    const auto next = clone();
    change(*next);
    next->refresh();
    assign(std::move(*next));
  }

  List<int> labels_;
  Index features_ = 0;
  Scaler<T> scaler_;
  RunState<T> run_;

 private:
  struct Validation {
    const Samples<T>& x;
    const std::vector<int>& y;
  };

  History train(const Samples<T>& x, const std::vector<int>& y, const std::optional<Validation>& validation,
                const FitOptions& options, RunKind kind) {
    const ThreadLimit limit(options.threads);
    const detail::FloatMode mode;
    options.check();
    check_options();
    require_labelled(x, y);
    require(!x.ragged() || !options.augmentation.active(), "augmentation needs images, not sequences");
    options.augmentation.check(x.cols());
    require(!(validation && options.validation_fraction),
            "give validation data or a validation_fraction, not both");
    require(kind != RunKind::chunk || !options.patience, "partial_fit cannot stop early");
    if (kind == RunKind::resumed || options.warm_start) require_fitted();
    require_finite(x);
    atomically([&](Model& next) { next.train_in_place(x, y, validation, options, kind, mode.outer()); });
    return history_;
  }

  void train_in_place(const Samples<T>& x, const std::vector<int>& y, const std::optional<Validation>& given,
                      const FitOptions& options, RunKind kind, std::uint64_t callers_mode) {
    const bool restart = !fitted() || (kind == RunKind::fresh && !options.warm_start);
    if (restart) {
      labels_ = distinct_labels(y);
      require(labels_.size() >= 2, "training needs at least 2 classes, but every label is ", labels_[0]);
      features_ = x.ragged() ? 0 : x.cols();
      description_ = {};
      history_ = {};
    }
    if (kind == RunKind::fresh || (kind == RunKind::chunk && !run_.plan.empty())) {
      run_ = {};
      history_.best_epoch.reset();
    }
    description_.sharpness.reset();

    LabelledData<T> data = {x, classes_of(labels_, y, "sample"), options.sample_weights,
                            detail::indices(x.size())};
    require(data.weights.empty() || data.weights.size() == x.size(), "there are ", x.size(), " samples but ",
            data.weights.size(), " sample weights");
    for (Index i = 0; i < data.weights.size(); ++i) {
      require(data.weights[i] >= 0 && detail::is_finite(data.weights[i]), "the weight of sample ", i,
              " must be >= 0 and finite, but is ", data.weights[i]);
    }
    const std::optional<LabelledData<T>> validation = hold_out(data, given, options);
    weigh(data, labels_, options);

    if (restart) {
      const List<List<Index>> groups = group_by_class(data.rows, data.classes, labels_.size());
      for (Index c = 0; c < groups.size(); ++c)
        require(!groups[c].empty(), "class ", labels_[c], " has no sample with a positive weight");
      start(data, Random(options.seed).fork(0));
      this->constrain(with_gradients(this->parameters()));
    }
    check_shape(x);
    if (validation) check_shape(validation->x);
    TrainingLoop<T>(*this, data, validation, options, kind, run_, history_).run(callers_mode);
  }

  std::optional<LabelledData<T>> hold_out(LabelledData<T>& data, const std::optional<Validation>& given,
                                          const FitOptions& options) const {
    std::optional<LabelledData<T>> held;
    if (given) {
      require_labelled(given->x, given->y);
      require_finite(given->x);
      held = LabelledData<T>{
          given->x, classes_of(labels_, given->y, "validation sample"), {}, detail::indices(given->x.size())};
    } else if (options.validation_fraction) {
      Split split = split_groups(group_by_class(data.rows, data.classes, labels_.size()),
                                 *options.validation_fraction, Random(options.seed).fork(2));
      held = LabelledData<T>{data.x, data.classes, data.weights, std::move(split.held_out)};
      data.rows = std::move(split.training);
    }
    if (held) weigh(*held, labels_, options);
    return held;
  }

  /// Saves or loads everything. A tensor with negative `rows` may have any shape.
  void transfer(const Archive& archive, bool training_state, FunctionRef<void(const Parameter<T>&)> tensor) {
    std::string stored_kind = kind();
    archive("kind", stored_kind);
    require(stored_kind == kind(), "the saved model is of kind ", stored_kind, ", not ", kind());
    archive("labels", labels_);
    archive("features", features_);
    require(labels_.size() >= 2 && labels_ == distinct_labels(labels_),
            "the labels must be at least 2 and ascend");
    Index columns = scaler_.features();
    Scaling scaling = scaler_.scaling();
    archive("scaling.columns", columns);
    archive("scaling.kind", scaling);
    require(features_ >= 0 && columns >= 1, "the model has no features");
    scaler_.configure(columns, scaling);
    for (const Parameter<T>& p : scaler_.tensors()) tensor(p);  // first: its size vouches for `columns`
    description_.fields(archive);
    history_.fields(archive.within("history"));
    check_description();
    fields(archive);
    check_options();
    const Parameters<T> parameters = this->parameters();
    for (const Parameter<T>& p : parameters) tensor(p);

    if (archive.loading()) run_ = {};
    if (!training_state) return;
    run_.fields(archive.within("run"));
    std::string optimizer = optimizer_name();
    Index slots = run_.optimizer.slots.size();
    bool spare = !run_.spare.empty();
    archive("run.optimizer", optimizer);
    archive("run.slots", slots);
    archive("run.spare", spare);
    for (Index i = 0; i < slots; ++i) {
      run_.optimizer.slots.resize(std::max(i + 1, run_.optimizer.slots.size()));
      tensor({.name = detail::concat("run.slot.", i), .value = &run_.optimizer.slots[i], .rows = -1});
    }
    run_.spare.resize(spare ? parameters.size() : 0);
    for (Index i = 0; i < run_.spare.size(); ++i) {
      tensor({.name = "run.spare." + parameters[i].name,
              .value = &run_.spare[i],
              .rows = parameters[i].rows,
              .cols = parameters[i].cols});
    }
    if (optimizer != optimizer_name()) run_ = {};  // another optimizer's state is of no use
  }

  void check_description() const {
    const Description& d = description_;
    require(d.class_names.empty() || std::ssize(d.class_names) == labels_.size(), "there are ",
            d.class_names.size(), " class names for ", labels_.size(), " classes");
    require(d.feature_names.empty() || features_ == 0 || std::ssize(d.feature_names) == features_,
            "there are ", d.feature_names.size(), " feature names for ", features_, " features");
    require(d.image.empty() || d.image.size() == features_, "images of ", d.image, " do not have ", features_,
            " features");
  }

  Description description_;
  History history_;
};

}  // namespace lvq
