#pragma once

#include "lvq/training/run_state.hpp"
#include "lvq/training/trainable.hpp"

namespace lvq {

enum class RunKind {
  fresh,
  resumed,  ///< goes on where RunState stands
  chunk,    ///< one of many short runs on different data that share the optimizer's state
};

/// The one training loop, for every model and optimizer. An epoch's order and a sample's augmentation depend
/// only on the seed and the step, so a run can stop and go on anywhere.
template <class T>
class TrainingLoop {
 public:
  TrainingLoop(Trainable<T>& model, const LabelledData<T>& data,
               const std::optional<LabelledData<T>>& validation, const FitOptions& options, RunKind kind,
               RunState<T>& state, History& history)
      : model_(model),
        data_(data),
        validation_(validation),
        options_(options),
        kind_(kind),
        state_(state),
        history_(history),
        defaults_(model.training_defaults(data.rows.size())),
        parameters_(with_gradients(model.parameters(), options.frozen)) {
    require(!options.patience || validation, "early stopping needs validation data or a validation_fraction");
    plan();
    set_rates();
  }

  /// Callbacks run in `callers_mode` of floating-point arithmetic.
  void run(std::uint64_t callers_mode) {
    callers_mode_ = callers_mode;
    if (state_.holds_best) swap_spare();
    history_.interrupted = false;
    if (kind_ == RunKind::chunk) state_.optimizer.converged = false;
    const Index first_step = kind_ == RunKind::chunk ? state_.steps : 0;
    while (state_.steps - first_step < steps_ && !history_.interrupted && !state_.optimizer.converged &&
           !(options_.patience && state_.epochs_since_lowest >= *options_.patience)) {
      run_epoch(first_step);
    }
    require_finite_parameters();
    if (options_.patience && !state_.spare.empty()) swap_spare();
  }

 private:
  void plan() {
    const Index samples = data_.rows.size();
    if (defaults_.full_batch) {
      require(!options_.batch_size && !options_.clip_norm && options_.schedule.index() == 0,
              "a full-batch optimizer takes no batch_size, clip_norm or schedule");
      defaults_.clip_norm.reset();
    }
    batch_size_ = defaults_.full_batch
                      ? samples
                      : std::min(samples, options_.batch_size.value_or(defaults_.batch_size));
    steps_per_epoch_ = detail::ceil_div(samples, batch_size_);
    const auto enough =
        std::max(defaults_.epochs, static_cast<int>(detail::ceil_div(defaults_.steps, steps_per_epoch_)));
    epochs_ = options_.epochs.value_or(kind_ == RunKind::chunk ? 1 : enough);
    steps_ = epochs_ * steps_per_epoch_;

    const std::string plan =
        detail::concat(samples, " samples, batches of ", batch_size_, " and seed ", options_.seed);
    if (kind_ == RunKind::resumed) {
      require(!state_.plan.empty(),
              "there is no run to resume: the model was saved without its training state, or comes from "
              "partial_fit");
      require(state_.plan == plan, "the run had ", state_.plan, ", so it cannot be resumed with ", plan);
    } else {
      state_.epoch = {};
    }
    state_.plan = kind_ == RunKind::chunk ? "" : plan;
  }

  void set_rates() {
    const double rate = options_.learning_rate.value_or(defaults_.rate);
    const auto moves = [&](Role role) {
      return std::any_of(parameters_.begin(), parameters_.end(),
                         [&](const auto& p) { return p.role == role && !p.frozen(); });
    };
    require(!options_.metric_rate || moves(Role::metric),
            "metric_rate is set, but the model has no metric to train");
    require(!options_.encoder_rate || moves(Role::encoder),
            "encoder_rate is set, but the model has no encoder to train");
    require(moves(Role::prototypes) || moves(Role::metric) || moves(Role::encoder),
            "all parameters are frozen");
    for (Parameter<T>& p : parameters_) {
      p.rate = rate;
      if (p.role == Role::metric) p.rate = options_.metric_rate.value_or(rate);
      if (p.role == Role::encoder) p.rate = options_.encoder_rate.value_or(rate);
    }
  }

  void run_epoch(Index first_step) {
    const Index samples = data_.rows.size(), begun = (state_.steps - first_step) % steps_per_epoch_;
    const Random random = Random(options_.seed).fork(1).fork(state_.steps - begun);
    List<Index> order = data_.rows;
    if (batch_size_ < samples) random.fork(-1).shuffle(order);
    double factor = 1;
    for (Index b = begun; b < steps_per_epoch_; ++b) {
      const Index first = b * batch_size_, size = std::min(batch_size_, samples - first),
                  done = state_.steps - first_step;
      factor = schedule(static_cast<double>(done) / static_cast<double>(steps_));
      const Tally tally = take_step({data_,
                                     {order.data() + first, static_cast<std::size_t>(size)},
                                     1 / static_cast<double>(size),
                                     options_.augmentation,
                                     random},
                                    factor);
      state_.epoch += {tally.loss * static_cast<double>(size), tally.right};
      ++state_.steps;
      const auto seen = static_cast<double>(first + size);
      notify(options_.on_step, Progress{static_cast<int>(done / steps_per_epoch_), epochs_, done + 1, steps_,
                                        state_.epoch.loss / seen, state_.epoch.right / seen});
      if (history_.interrupted && b + 1 < steps_per_epoch_) return;
    }
    finish_epoch(factor);
  }

  Tally take_step(const Batch<T>& batch, double factor) {
    std::optional<Tally> first;
    const auto evaluate = [&] {
      const Tally tally = model_.evaluate(batch, &parameters_);
      if (!first) {  // later calls are a line search's trials, which may overshoot
        require(detail::is_finite(tally.loss), "training diverged at step ", state_.steps, ": the loss is ",
                tally.loss, "; lower the learning rate");
        first = tally;
      }
      clip_gradients();
      return tally.loss;
    };
    model_.step(state_.optimizer, {parameters_, factor, evaluate, [&] { model_.constrain(parameters_); }});
    return first.value_or(Tally{});
  }

  double schedule(double progress) const {
    if (const auto* function = std::get_if<std::function<double(double)>>(&options_.schedule)) {
      const double factor = (*function)(progress);
      require(factor >= 0 && detail::is_finite(factor), "the schedule must give factors >= 0, but gave ",
              factor);
      return factor;
    }
    if (!std::holds_alternative<AutomaticRate>(options_.schedule) || defaults_.full_batch)
      return state_.plateau_factor;
    return kind_ == RunKind::chunk ? 1 / std::sqrt(1 + static_cast<double>(state_.steps) / 100)
                                   : CosineDecay{}(progress);
  }

  void clip_gradients() {
    const std::optional<double> limit = options_.clip_norm ? options_.clip_norm : defaults_.clip_norm;
    if (!limit) return;
    double squares = 0;
    for (const Parameter<T>& p : parameters_)
      squares += kernel::squared_norm(p.gradient.data(), p.gradient.size());
    if (squares <= *limit * *limit) return;
    const auto factor = static_cast<T>(*limit / std::sqrt(squares));
    for (Parameter<T>& p : parameters_)
      kernel::scale(p.gradient.data(), factor, p.gradient.data(), p.gradient.size());
  }

  void finish_epoch(double factor) {
    require_finite_parameters();
    const Tally sums = std::exchange(state_.epoch, {});
    const auto samples = static_cast<double>(data_.rows.size());
    history_.loss.push_back(sums.loss / samples);
    history_.accuracy.push_back(sums.right / samples);
    history_.rate_factor.push_back(factor);
    if (validation_) {
      const double share = 1 / static_cast<double>(validation_->rows.size());
      const Tally tally = model_.evaluate({*validation_, validation_->rows, share}, nullptr);
      require(detail::is_finite(tally.loss), "training diverged: the validation loss is ", tally.loss,
              "; lower the learning rate");
      history_.validation_loss.push_back(tally.loss);
      history_.validation_accuracy.push_back(tally.right * share);
    }
    watch(validation_ ? history_.validation_loss.back() : history_.loss.back());
    notify(options_.on_epoch, history_);
  }

  /// Early stopping and the plateau schedule.
  void watch(double loss) {
    if (!state_.lowest_loss || loss < *state_.lowest_loss) {
      state_.lowest_loss = loss;
      state_.epochs_since_lowest = state_.epochs_on_plateau = 0;
      if (!options_.patience) return;
      history_.best_epoch = history_.epochs() - 1;
      state_.spare.resize(parameters_.size());
      for (Index i = 0; i < parameters_.size(); ++i) state_.spare[i] = *parameters_[i].value;
      return;
    }
    ++state_.epochs_since_lowest;
    const auto* plateau = std::get_if<Plateau>(&options_.schedule);
    if (plateau != nullptr && ++state_.epochs_on_plateau >= plateau->patience) {
      state_.plateau_factor *= plateau->factor;
      state_.epochs_on_plateau = 0;
    }
  }

  void swap_spare() {
    for (Index i = 0; i < state_.spare.size(); ++i) state_.spare[i].swap(*parameters_[i].value);
    state_.holds_best = !state_.holds_best;
  }

  void require_finite_parameters() const {
    for (const Parameter<T>& p : parameters_) {
      require(detail::is_finite(kernel::squared_norm(p.value->data(), p.value->size())),
              "training diverged by step ", state_.steps, ": the ", p.name,
              " are no longer finite; lower the learning rate");
    }
  }

  template <class Report>
  void notify(const std::function<bool(const Report&)>& callback, const Report& report) {
    if (!callback) return;
    const detail::FloatMode mode(callers_mode_);
    if (!callback(report)) history_.interrupted = true;
  }

  Trainable<T>& model_;
  const LabelledData<T>& data_;
  const std::optional<LabelledData<T>>& validation_;
  const FitOptions& options_;
  RunKind kind_;
  RunState<T>& state_;
  History& history_;
  TrainingDefaults defaults_;
  Parameters<T> parameters_;
  Index batch_size_ = 0, steps_per_epoch_ = 0, steps_ = 0;
  int epochs_ = 0;
  std::uint64_t callers_mode_ = 0;
};

}  // namespace lvq
