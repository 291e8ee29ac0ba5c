#pragma once

#include <memory>

#include "lvq/input/fit_input.hpp"
#include "lvq/training/fit_decision.hpp"
#include "lvq/training/fitted.hpp"

namespace lvq::detail {

/// What training does where FitOptions is silent.
struct TrainingDefaults {
  double rate = 0;
  bool full_batch = false;
  Index batch_size = 128;
  Index largest_batch = 0;  ///< up to which that grows with very many samples
  Index steps = 1500;       ///< at least
  int epochs = 10;          ///< at least
  std::optional<double> clip_norm = {};
  bool tunes = true;        ///< on tables it gets a pull and class weights
  bool searches = true;     ///< the pull's strength may be searched: the start is not given
  bool rotates = false;     ///< wide tables may train in the span of their rows
  double loss_scale = 0.1;  ///< the loss's size beside a log-likelihood, which the pull follows
  SeriesAugmentation augmentation = {};
  bool solved = false;  ///< the start is a fit in closed form, which validates itself: see SolvedStart
};

/// What a start in closed form hands to its run. Either part may be empty.
template <class T>
struct SolvedStart {
  Matrix<T> features = {};  ///< of the training rows; they never change, so they stand in for those
  HeldOut held_out = {};    ///< of some rows, each as if the start had not seen it or its group
};

/// A model as training sees it. The calls come once per batch at most, so they can be virtual.
template <class T>
class Trainable {
 public:
  virtual ~Trainable() = default;

  virtual std::unique_ptr<Trainable> copy() const = 0;
  virtual void become(Trainable&& same_type) = 0;
  /// Refuses policies and options that cannot work.
  virtual void check_options() const = 0;
  virtual TrainingDefaults training_defaults(Index samples) const = 0;
  virtual InputOptions input_options() const = 0;
  virtual bool takes_series() const { return false; }
  /// To other models, sequences of one length are rows.
  Samples<T> shaped(const Samples<T>& x) const { return x.ragged() && !takes_series() ? x.as_rows() : x; }
  /// Throws unless the fitted model takes samples of this shape.
  virtual void check_shape(const Samples<T>& x) const {
    require<DataError>(!x.ragged(), "this call takes a matrix, or Samples::as_rows() of sequences");
    require<DataError>(x.cols() == state.columns, "the samples have ", x.cols(),
                       " features, but the model has ", state.columns);
  }

  // A fresh start, in this order. The labels and the columns are set.

  virtual void fit_input(const LabelledRows<T>& rows, const InputOptions& options) {
    check_shape(rows.x);
    state.input = InputFitter<T>::fit(rows.x, rows.classes, options);
  }
  /// Sizes parameters() without allocating those.
  virtual void configure(const TrainingSet<T>& data) = 0;
  /// Sets every parameter.
  virtual void start(const TrainingSet<T>& data, Random random, bool weighs_classes) = 0;
  /// Hands over what that start has found.
  virtual SolvedStart<T> take_solved() { return {}; }
  /// Starts a class's prototypes again, now that its first samples have come.
  virtual void restart_class(const TrainingSet<T>& /*data*/, Index /*c*/, Random /*random*/) {}
  /// After training on the coordinates along these orthonormal rows, turns to the features themselves.
  virtual void leave_span(ConstView<T> /*span*/) {}

  /// Every trainable matrix, in scaled units.
  virtual Parameters<T> parameters() = 0;
  /// Takes note of new parameter values before any batch.
  virtual void prepare() = 0;
  /// The loss's terms that depend on no sample; adds their gradients.
  virtual double penalty(GradientViews<T> /*gradients*/) const { return 0; }
  /// The batch's weighted loss; adds its gradients.
  virtual LossSums accumulate(const Batch<T>& batch, GradientViews<T> gradients) = 0;
  /// Restores those constraints that Parameter::unit_block does not state. A frozen role may be skipped.
  virtual void project(const Parameters<T>& parameters) = 0;
  virtual void step(OptimizerState<T>& optimizer, const Objective<T>& objective) const = 0;

  /// Says that the parameters or the decision have changed, so that the next prediction readies the model.
  virtual void touch() = 0;
  /// Each sample's least distance to each class, in scaled units and before the decision's weights.
  virtual void class_distances(const Samples<T>& x, View<double> out) const = 0;
  /// What each column of a table does to the decisions, from about that many predictions at most.
  virtual ColumnEffects column_effects(const Samples<T>& x, Index predictions) const = 0;

  bool fitted() const { return !state.labels.empty(); }

  /// The loss of a batch of any size, in pieces that bound the memory; sets the gradients, if any are given.
  LossSums evaluate(const Batch<T>& batch, Parameters<T>* wanted) {
    constexpr Index piece = 1024;
    const GradientList<T> list = wanted != nullptr ? gradients_of(*wanted) : GradientList<T>();
    const GradientViews<T> gradients = wanted != nullptr ? GradientViews<T>(list) : GradientViews<T>();
    for (const auto& entry : list) {
      parallel_for(entry.gradient.rows * entry.gradient.cols, 32768, [&](Index begin, Index end) {
        std::fill(entry.gradient.data + begin, entry.gradient.data + end, T{0});
      });
    }
    prepare();
    LossSums sums = {.loss = penalty(gradients)};
    for (Index first = 0; first < batch.size(); first += piece)
      sums += accumulate(batch.part(first, piece), gradients);
    return sums;
  }

  /// Restores all constraints.
  void constrain(const Parameters<T>& all) {
    project(all);
    for (const Parameter<T>& p : all) {
      if (p.unit_block == 0 || p.frozen()) continue;
      const Index block = p.unit_block * p.cols;
      parallel_each(p.rows / p.unit_block, block,
                    [&](Index b) { normalise(p.value->data() + b * block, block); });
    }
  }

  Fitted<T> state;

 protected:
  Trainable() = default;
  Trainable(const Trainable&) = default;
  Trainable(Trainable&&) noexcept = default;
  Trainable& operator=(const Trainable&) = default;
  Trainable& operator=(Trainable&&) noexcept = default;

 private:
  static void normalise(T* entries, Index count) {
    constexpr Index stretch = 32768;
    Buffer<double> sums(1, ceil_div(count, stretch));
    parallel_for(count, stretch, [&](Index begin, Index end) {
      sums.data()[begin / stretch] = kernel::squared_norm(entries + begin, end - begin);
    });
    const double length = std::sqrt(std::accumulate(sums.data(), sums.data() + sums.view().cols, 0.0));
    require<DivergenceError>(is_finite(length),
                             "training diverged: a matrix is no longer finite; lower `learning_rate`");
    if (length == 0) return;
    parallel_for(count, stretch, [&](Index begin, Index end) {
      kernel::scale(entries + begin, static_cast<T>(1 / length), entries + begin, end - begin);
    });
  }
};

}  // namespace lvq::detail
