#pragma once

#include "lvq/training/tuning.hpp"

namespace lvq::detail {

template <class T>
struct Validation {
  const Samples<T>& x;
  const Labels& y;
};

inline List<double> class_sizes(const List<Index>& classes, Index count) {
  List<double> sizes(count, 0.0);
  for (const Index c : classes) ++sizes[c];
  return sizes;
}

/// The arguments of one `fit`, `partial_fit` or `resume`, checked, and the rows that it trains on.
template <class T>
class FitCall {
 public:
  /// Changes nothing.
  FitCall(const Trainable<T>& model, const Samples<T>& x, const Labels& y, const Validation<T>* held,
          FitOptions given_options, RunKind asked)
      : options(std::move(given_options)),
        kind(asked),
        input(model.input_options()),
        x_(model.shaped(x)),
        y_(y),
        given_(held) {
    check(model);
    solved = model.training_defaults(x.size()).solved;
    fresh = !model.fitted() || (kind == RunKind::fresh && !options.warm_start);
    if (!fresh) model.check_shape(x_);
    hashes_ = row_hashes(x_, input.gaps);
    if (kind != RunKind::resumed) return;
    check_resumable(model.state);
    if (!model.state.run.repeats) return;
    fresh = true;
    kind = RunKind::fresh;
  }

  /// Sets rows(). A fresh model gets its labels and its input map.
  void set_up(Trainable<T>& model) {
    if (fresh) model.state = blank_state();
    label_rows(model.state);
    if (validation_) validation_->x = model.shaped(validation_->x);
    if (fresh) fit_input(model);
  }

  const LabelledRows<T>& rows() const { return *rows_; }
  const std::optional<LabelledRows<T>>& validation() const { return validation_; }
  bool has_given_validation() const { return given_ != nullptr; }

  /// Of rows().
  const Grouping& grouping() {
    if (!grouping_)
      grouping_ =
          grouping_of(rows_->x, kept_.empty() ? hashes_ : List<std::uint64_t>(select_rows(hashes_, kept_)));
    return *grouping_;
  }
  /// Empty unless a split has asked for the groups.
  std::string grouping_summary() const { return grouping_ ? grouping_->summary : std::string(); }

  std::uint64_t hash_sum() const { return sum_of(hashes_); }

  double ordered_digest() const {
    std::uint64_t chain = 0;
    for (Index i = 0; i < hashes_.size(); ++i)
      chain = (chain ^ hashes_[i]) * 0x9E3779B97F4A7C15U + static_cast<unsigned>(y_.values[i]);
    return digest_of(chain);
  }

  bool wants_probabilities(const Fitted<T>& state) const {
    return options.calibrate.value_or((state.input.is_table() && options.epochs != 0) || solved ||
                                      options.moves_decision());
  }

  /// The kind that leaves the nearest prototype the winner.
  Calibration plain_calibration(const Fitted<T>& state) const {
    return state.input.is_table() || options.moves_decision() ? Calibration::same_rule
                                                              : Calibration::relative;
  }

  FitOptions options;
  RunKind kind;
  InputOptions input;
  bool fresh = true;    ///< the model starts anew
  bool solved = false;  ///< its start validates itself

 private:
  [[gnu::cold]] void check(const Trainable<T>& model) {
    options.fields(Archive::checking());
    check_schedule(options.schedule);
    model.check_options();
    require_labelled(x_, y_.size());
    if (input.image.empty() && x_.facts() != nullptr) input.image = x_.facts()->image;
    if (input.image.empty() && !x_.ragged()) input.image = options.augmentation.image;
    if (options.augmentation.image.empty()) options.augmentation.image = input.image;
    options.augmentation.check(x_.cols(), x_.ragged());
    require(!options.augmentation.series.given() || model.takes_series(),
            "`stretch`, `slide` and `gain` need a model of series");
    require(input.image.empty() || input.image.size() == x_.cols(), "images of ", input.image, " have ",
            input.image.size(), " features, but the samples have ", x_.cols());
    require(!(given_ && options.validation_fraction),
            "give validation data or `validation_fraction`, not both");
    require(!options.patience || given_ || options.validation_fraction,
            "`patience` needs validation data, or `validation_fraction` to hold some out");
    const bool chunk = kind == RunKind::chunk;
    require(!chunk || !options.patience, "partial_fit cannot stop early");
    require(!chunk || !options.moves_decision(),
            "partial_fit takes no `costs`, `threshold` or `sensitivity`: call calibrate() afterwards");
    require(chunk || options.classes.size() == 0, "`classes` is for partial_fit");
    require(options.calibrate.value_or(true) || !options.moves_decision(),
            "`costs`, `threshold` and `sensitivity` need probabilities, so leave `calibrate` on");
    require(model.fitted() || (kind != RunKind::resumed && !options.warm_start),
            "the model is not fitted: call fit first");
    const List<double> weights = options.sample_weights;
    require<DataError>(weights.empty() || weights.size() == x_.size(), "there are ", x_.size(),
                       " samples but ", weights.size(), " sample weights");
    for (Index i = 0; i < weights.size(); ++i) {
      require<DataError>(weights[i] >= 0 && is_finite(weights[i]), "the weight of sample ", i,
                         " must be >= 0 and finite, but is ", weights[i]);
    }
  }

  void check_resumable(const Fitted<T>& state) const {
    require(!state.run.plan.empty(),
            "there is no run to resume: the model was saved without its training state, ",
            "or comes from partial_fit");
    require<DataError>(state.run.data_digest.value_or(ordered_digest()) == ordered_digest(),
                       "the run cannot be resumed: the samples, their labels or their order have changed");
  }

  Fitted<T> blank_state() const {
    Fitted<T> state;
    const Labels& all = options.classes.size() > 0 ? options.classes : y_;
    state.labels = distinct_labels(all.values);
    for (Index c = 0; c < state.labels.size() && !all.names.empty(); ++c)
      state.description.class_names.push_back(all.names.data()[state.labels[c]]);
    require<DataError>(state.labels.size() >= 2,
                       "training needs at least 2 classes, but every sample is of one class, ",
                       state.class_names()[0], kind == RunKind::chunk ? "; list them all in `classes`" : "");
    state.columns = x_.ragged() ? 0 : x_.cols();
    state.description.image = input.image;
    if (x_.facts() == nullptr) return state;
    state.description.feature_names = x_.facts()->feature_names;
    state.description.label_column = x_.facts()->label_column;
    return state;
  }

  [[gnu::cold]] void fit_input(Trainable<T>& model) {
    Fitted<T>& state = model.state;
    const bool chunk = kind == RunKind::chunk;
    const LabelledRows<T> counted = weighted(*rows_, state.labels, options);
    const List<double> sizes = class_sizes(counted.classes, state.labels.size());
    for (Index c = 0; c < sizes.size(); ++c) {
      if (sizes[c] > 0) continue;
      require<DataError>(chunk, "class ", state.class_names().data()[c],
                         " has no sample with a positive weight");
      state.decision.unseen.push_back(c);
    }
    input.may_clip = !chunk;
    model.fit_input(counted, input);
    require<DataError>(chunk || std::count(hashes_.begin(), hashes_.end(), hashes_[0]) < hashes_.size(),
                       "no column varies: all ", x_.size(), " samples are the same");
    input.table = state.input.is_table();  // the inner folds follow these choices
    input.for_pixels = input.for_tables = state.input.scaling();
  }

  void label_rows(const Fitted<T>& state) {
    require(options.classes.size() == 0 || distinct_labels(state.own_labels(options.classes)) == state.labels,
            "`classes` differs from the classes that the first chunk fixed");
    rows_ = {x_, classes_of(state.labels, state.own_labels(y_), "sample"), options.sample_weights};
    if (std::count(rows_->weights.begin(), rows_->weights.end(), 0.0) > 0) {
      List<Index> counted = indices(x_.size());
      std::erase_if(counted, [&](Index i) { return rows_->weights[i] == 0; });
      require<DataError>(!counted.empty(), "all samples have weight zero");
      narrow(counted);
    }
    if (given_) {
      require_labelled(given_->x, given_->y.size());
      validation_ = {given_->x, classes_of(state.labels, state.own_labels(given_->y), "validation sample")};
    } else if (options.validation_fraction) {
      const Split split = hold_out(rows_->classes, grouping().of_row, *options.validation_fraction,
                                   Random(options.seed).fork(2));
      require<DataError>(!split.held_out.empty(),
                         "there are too few samples or groups to hold out a fraction of ",
                         *options.validation_fraction);
      validation_ = rows_->select(split.held_out);
      narrow(split.training);
    }
  }

  void narrow(const List<Index>& rows) {
    rows_ = rows_->select(rows);
    kept_ = kept_.empty() ? rows : List<Index>(select_rows(kept_, rows));
    grouping_.reset();
  }

  Samples<T> x_;
  const Labels& y_;
  const Validation<T>* given_;
  List<std::uint64_t> hashes_;
  List<Index> kept_;  // the rows of x that are in rows_; empty if all are
  std::optional<LabelledRows<T>> rows_, validation_;
  std::optional<Grouping> grouping_;
};

}  // namespace lvq::detail
