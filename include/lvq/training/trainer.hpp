#pragma once

#include "lvq/core/machine.hpp"
#include "lvq/linalg/row_span.hpp"
#include "lvq/training/loop.hpp"

namespace lvq::detail {

/// Each class's factor on its samples' weights.
template <class T>
List<double> class_factors(const LabelledRows<T>& rows, const List<int>& labels, const FitOptions& options) {
  List<double> factors(labels.size(), options.balance_classes ? 0.0 : 1.0);
  if (options.balance_classes) {
    for (Index i = 0; i < rows.size(); ++i) factors[rows.classes[i]] += rows.weight(i);
    for (double& size : factors) size = size > 0 ? 1 / size : 0;
  }
  for (const auto& [label, weight] : options.class_weights) {
    const Index c = find_class(labels, label);
    require(c >= 0, "`class_weights` names the label ", label, ", which is not one of the classes");
    require(weight >= 0, "the weight of class ", label, " must be >= 0 and finite, but is ", weight);
    factors[c] *= weight;
  }
  return factors;
}

/// Applies the class weights on top of the samples' own, and brings their mean to 1. Samples without weight
/// leave, so that they affect nothing, the scaling and the start included.
template <class T>
LabelledRows<T> weighted(LabelledRows<T> rows, const List<int>& labels, const FitOptions& options) {
  if (rows.weights.empty() && options.class_weights.empty() && !options.balance_classes) return rows;
  const List<double> factors = class_factors(rows, labels, options);
  if (rows.weights.empty()) rows.weights = List<double>(rows.size(), 1.0);
  List<Index> kept;
  double total = 0;
  for (Index i = 0; i < rows.size(); ++i) {
    total += rows.weights[i] *= factors[rows.classes[i]];
    if (rows.weights[i] > 0) kept.push_back(i);
  }
  require<DataError>(total > 0, "all samples have weight zero");
  for (double& weight : rows.weights) weight *= static_cast<double>(kept.size()) / total;
  return kept.size() == rows.size() ? rows : rows.select(kept);
}

/// One model on one set of rows, from its start to the end of its last run. It changes the model in place,
/// and owns what only training needs: the mapped rows, and the span in which wide ones train.
template <class T>
class Trainer {
 public:
  /// The model has its labels and its input map. The options must outlive the trainer.
  Trainer(Trainable<T>& model, const LabelledRows<T>& rows, const FitOptions& options)
      : model_(model),
        options_(options),
        data_(weighted(rows, model.state.labels, options), model.state.input) {}

  const TrainingSet<T>& data() const { return data_; }
  bool in_span() const { return span_.has_value(); }

  void watch(const LabelledRows<T>& validation) {
    model_.check_shape(validation.x);
    validation_.emplace(weighted(validation, model_.state.labels, options_), model_.state.input);
  }

  /// Sets every parameter. A class without a sample starts from some of the others'.
  [[gnu::cold]] void start(bool weighs_classes, bool may_use_span) {
    const InputMap<T>& input = model_.state.input;
    const bool wide = may_use_span && input.is_table() && input.features() > data_.size() &&
                      input.features() > 32 && model_.training_defaults(data_.size()).rotates;
    if (!wide || !enter_span()) {
      model_.configure(data_);
      const bool whole_batches =
          input.is_table() && data_.size() <= options_.batch_size.value_or(TrainingDefaults().batch_size);
      if ((!input.plain() || whole_batches) && data_.size() * input.features() < (1 << 26))
        data_.use_features(data_.all_features());
    }
    require_room();
    const Random random = Random(options_.seed).fork(0);
    const List<Index> unseen = model_.state.decision.unseen;
    if (unseen.empty()) {
      model_.start(data_, random, weighs_classes);
    } else {
      List<Index> rows = indices(data_.size());
      for (Index i = 0; i < unseen.size(); ++i) rows.push_back(i % data_.size());
      LabelledRows<T> padded = data_.select(rows);
      std::copy(unseen.begin(), unseen.end(), padded.classes.begin() + data_.size());
      model_.start({std::move(padded), input}, random, false);
    }
    model_.constrain(with_gradients(model_.parameters()));
    SolvedStart<T> solved = model_.take_solved();
    if (solved.features.size() > 0) data_.use_features(std::move(solved.features));
    if (unseen.empty()) held_out_ = std::move(solved.held_out);
  }

  /// Empty unless the start has validated itself.
  const HeldOut& held_out() const { return held_out_; }

  /// Takes the present parameters for the start that the pull leads back to.
  void anchor() { model_.state.run.anchors = anchors_of(model_.parameters()); }

  void run(RunPlan plan) {
    if (span_)
      plan.prototype_step =
          std::sqrt(static_cast<double>(span_->features()) / static_cast<double>(span_->size()));
    TrainingLoop<T>(model_, data_, validation_, options_, plan).run();
  }

  /// The loss on a few hundred of the rows, the same ones each time.
  LossSums probe() {
    const List<Index> rows = spread_rows(data_.size(), std::clamp<Index>(data_.size() / 200, 64, 256));
    const double share = 1 / static_cast<double>(rows.size());
    const LossSums sums = model_.evaluate({data_, rows, share}, nullptr);
    return {sums.loss, sums.right * share};
  }

  /// Readies the model for samples.
  void finish() const {
    if (span_) leave_span(model_, span_->basis());
    model_.touch();
  }

  /// In a span: other rows as features for widened(). After this the trainer cannot finish().
  Matrix<T> stay_in_span(const Samples<T>& x) {
    Matrix<T> coordinates = span_->coordinates(Mapper<T>(model_.state.input, x).all());
    span_->forget_rows();
    return coordinates;
  }

  /// In a span: a copy of the model with one more dimension, which stands for all those outside. It finds the
  /// same distances as the finished model would, for far less.
  std::unique_ptr<Trainable<T>> widened() const {
    std::unique_ptr<Trainable<T>> copy = model_.copy();
    leave_span(*copy, Matrix<T>::Identity(span_->size(), span_->size() + 1));
    copy->touch();
    return copy;
  }

 private:
  static void leave_span(Trainable<T>& model, const Matrix<T>& basis) {
    model.leave_span(basis);
    model.constrain(with_gradients(model.parameters()));
    model.state.run.forget_parameters();
  }

  /// False if the model's options, such as a rank, need more dimensions than the rows span.
  bool enter_span() {
    RowSpan<T> span(data_.all_features());
    if (span.size() < 2) return false;
    try {
      model_.configure({span.coordinates(), data_.classes});
    } catch (const OptionError&) {
      return false;
    }
    data_.use_features(span.coordinates());
    if (validation_)
      validation_->use_features(
          ConstView<T>(span.coordinates(validation_->all_features())).middle_cols(0, span.size()).copy());
    span_ = std::move(span);
    return true;
  }

  /// Each parameter has a gradient, two moments, a packed copy and one in double.
  void require_room() const {
    double entries = 0;
    for (const Parameter<T>& p : model_.parameters())
      entries += static_cast<double>(p.rows) * static_cast<double>(p.cols);
    const double most = std::min(1e9, physical_memory() / (6 * sizeof(T) + 8));
    require(entries <= most, "the model would have ", entries, " parameters, but there is room for at most ",
            most);
  }

  Trainable<T>& model_;
  const FitOptions& options_;
  TrainingSet<T> data_;
  std::optional<TrainingSet<T>> validation_;
  std::optional<RowSpan<T>> span_;
  HeldOut held_out_;
};

}  // namespace lvq::detail
