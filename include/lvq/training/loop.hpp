#pragma once

#include "lvq/training/pull.hpp"
#include "lvq/training/trainable.hpp"

namespace lvq::detail {

enum class RunKind {
  fresh,
  resumed,  ///< goes on where RunState stands
  chunk,    ///< one of many short runs on different data that share the optimizer's state
};

struct RunPlan {
  RunKind kind = RunKind::fresh;
  double pull = 0;
  double share = 1;                ///< of a whole fit's epochs
  double samples_before = 0;       ///< in earlier chunks; they dilute the pull too
  double prototype_step = 1;       ///< a factor on their steps, for coordinates that are not of unit size
  std::uint64_t callers_mode = 0;  ///< of floating-point arithmetic, for the callbacks
};

/// The one training loop, for every model and optimizer. An epoch's order and a sample's augmentation depend
/// only on the seed and the step, so a run can stop and go on anywhere.
template <class T>
class TrainingLoop {
 public:
  TrainingLoop(Trainable<T>& model, const TrainingSet<T>& data,
               const std::optional<TrainingSet<T>>& validation, const FitOptions& options, const RunPlan& run)
      : model_(model),
        data_(data),
        validation_(validation),
        options_(options),
        run_(run),
        kind_(run.kind),
        state_(model.state.run),
        history_(model.state.history),
        defaults_(model.training_defaults(data.size())),
        parameters_(model.parameters()) {
    augmentation_.series.complete(defaults_.augmentation);
    plan();
    make_gradients();
    set_rates();
  }

  void run() {
    if (state_.holds_best) swap_spare();
    history_.interrupted = false;
    if (kind_ == RunKind::chunk) state_.optimizer.converged = false;
    const Index first_step = kind_ == RunKind::chunk ? state_.steps : 0;
    while (state_.steps - first_step < steps_ && !history_.interrupted && !state_.optimizer.converged &&
           !(options_.patience && state_.epochs_since_lowest >= *options_.patience)) {
      run_epoch(first_step);
    }
    if (history_.interrupted) require_finite_parameters();
    if (options_.patience && !state_.spare.empty()) swap_spare();
    state_.gradients.resize(kind_ == RunKind::chunk ? parameters_.size() : 0);
    for (Index i = 0; i < state_.gradients.size(); ++i) state_.gradients[i].swap(parameters_[i].gradient);
  }

 private:
  void plan() {
    const Index samples = data_.size();
    if (defaults_.full_batch) {
      require(!options_.batch_size && !options_.clip_norm && options_.schedule.index() == 0,
              "a full-batch optimizer takes no `batch_size`, `clip_norm` or schedule");
      defaults_.clip_norm.reset();
    }
    batch_size_ =
        defaults_.full_batch ? samples : std::min(samples, options_.batch_size.value_or(usual_batch_size()));
    steps_per_epoch_ = ceil_div(samples, batch_size_);
    const auto enough =
        std::max(defaults_.epochs, static_cast<int>(ceil_div(defaults_.steps, steps_per_epoch_)));
    epochs_ = options_.epochs.value_or(kind_ == RunKind::chunk ? 1 : enough);
    steps_ = static_cast<Index>(std::ceil(run_.share * static_cast<double>(epochs_ * steps_per_epoch_)));
    if (kind_ != RunKind::resumed) state_.epoch = {};
    if (kind_ == RunKind::chunk) return;
    const std::string plan =
        concat(samples, " samples, batches of ", batch_size_, " and seed ", options_.seed);
    require(kind_ != RunKind::resumed || state_.plan == plan, "the run had ", state_.plan,
            ", so it cannot be resumed with ", plan);
    state_.plan = plan;
  }

  /// Larger batches can be shared out. They are as good where the usual epochs still have about 1,000 steps
  /// each.
  Index usual_batch_size() const {
    Index size = defaults_.batch_size;
    if (options_.epochs || kind_ == RunKind::chunk) return size;
    while (2 * size <= defaults_.largest_batch && data_.size() >= 900 * 2 * size) size *= 2;
    return size;
  }

  void make_gradients() {
    for (Index i = 0; i < parameters_.size(); ++i) {
      Parameter<T>& p = parameters_[i];
      if (p.constant || std::count(options_.frozen.begin(), options_.frozen.end(),
                                   p.role == Role::statistic ? Role::encoder : p.role) > 0)
        continue;
      if (i < state_.gradients.size()) p.gradient.swap(state_.gradients[i]);
      p.gradient.resize(p.rows, p.cols);
    }
  }

  void set_rates() {
    const double rate = options_.learning_rate.value_or(defaults_.rate);
    const auto moves = [&](Role role) {
      return std::any_of(parameters_.begin(), parameters_.end(),
                         [&](const auto& p) { return p.role == role && !p.frozen(); });
    };
    require(!options_.metric_rate || moves(Role::metric),
            "`metric_rate` is set, but the model has no metric to train");
    require(!options_.encoder_rate || moves(Role::encoder),
            "`encoder_rate` is set, but the model has no encoder to train");
    require(moves(Role::prototypes) || moves(Role::metric) || moves(Role::encoder),
            "all parameters are frozen");
    for (Parameter<T>& p : parameters_) {
      p.rate = rate;
      if (p.role == Role::prototypes) p.entry_step *= run_.prototype_step;
      if (p.role == Role::metric) p.rate = options_.metric_rate.value_or(rate);
      if (p.role == Role::encoder) p.rate = options_.encoder_rate.value_or(rate);
    }
  }

  void run_epoch(Index first_step) {
    const Index samples = data_.size(), begun = (state_.steps - first_step) % steps_per_epoch_;
    const Random random = Random(options_.seed).fork(1).fork(state_.steps - begun);
    List<Index> order = indices(samples);
    if (batch_size_ < samples) random.fork(-1).shuffle(order);
    double factor = 1;
    for (Index b = begun; b < steps_per_epoch_; ++b) {
      if (state_.steps - first_step == steps_) return;
      const Index first = b * batch_size_, size = std::min(batch_size_, samples - first),
                  done = state_.steps - first_step;
      factor = schedule(static_cast<double>(done) / static_cast<double>(steps_));
      const LossSums sums = take_step({data_,
                                       {order.data() + first, static_cast<std::size_t>(size)},
                                       1 / static_cast<double>(size),
                                       augmentation_,
                                       random,
                                       true},
                                      factor);
      state_.epoch += {sums.loss * static_cast<double>(size), sums.right};
      ++state_.steps;
      const auto seen = static_cast<double>(first + size);
      notify(options_.on_step, Progress{static_cast<int>(done / steps_per_epoch_), epochs_, done + 1, steps_,
                                        state_.epoch.loss / seen, state_.epoch.right / seen});
      if (history_.interrupted && b + 1 < steps_per_epoch_) return;
    }
    finish_epoch(factor);
  }

  LossSums take_step(const Batch<T>& batch, double factor) {
    std::optional<LossSums> first;
    const auto evaluate = [&] {
      const LossSums sums = model_.evaluate(batch, &parameters_);
      if (!first) {  // later calls are a line search's trials, which may overshoot
        require<DivergenceError>(is_finite(sums.loss), "training diverged at step ", state_.steps,
                                 ": the loss is ", sums.loss, "; lower `learning_rate`");
        first = sums;
      }
      follow_statistics();
      const double strength =
          run_.pull * defaults_.loss_scale / (run_.samples_before + static_cast<double>(data_.size()));
      const double pull = strength > 0 ? pull_towards(parameters_, state_.anchors, strength) : 0;
      clip_gradients();
      return sums.loss + pull;
    };
    model_.step(state_.optimizer, {parameters_, factor, evaluate, [&] { model_.constrain(parameters_); }});
    return first.value_or(LossSums{});
  }

  /// A statistic's last column gathered the weight of what the others summed. With no gradient left, the
  /// optimizer does not move it.
  void follow_statistics() {
    for (Parameter<T>& p : parameters_) {
      for (Index i = 0; p.role == Role::statistic && !p.frozen() && i < p.rows; ++i) {
        T *value = &(*p.value)(i, 0), *sums = &p.gradient(i, 0);
        const Index n = p.cols - 1;
        if (sums[n] > 0) {
          value[n] = std::min<T>(value[n] + 1, 10);  // the mean of the first batches, and then a decay of 0.1
          kernel::scale(sums, 1 / sums[n], sums, n);
          kernel::add_difference(value, 1 / value[n], sums, value, n);
        }
        std::fill_n(sums, p.cols, T{0});
      }
    }
  }

  double schedule(double progress) const {
    if (const auto* function = std::get_if<std::function<double(double)>>(&options_.schedule)) {
      const double factor = (*function)(progress);
      require(factor >= 0 && is_finite(factor), "the schedule must give factors >= 0, but gave ", factor);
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
    const LossSums epoch = std::exchange(state_.epoch, {});
    const auto samples = static_cast<double>(data_.size());
    history_.loss.push_back(epoch.loss / samples);
    history_.accuracy.push_back(epoch.right / samples);
    history_.rate_factor.push_back(factor);
    if (validation_) {
      const double share = 1 / static_cast<double>(validation_->size());
      const LossSums sums = model_.evaluate({*validation_, indices(validation_->size()), share}, nullptr);
      require<DivergenceError>(is_finite(sums.loss), "training diverged: the validation loss is ", sums.loss,
                               "; lower `learning_rate`");
      history_.validation_loss.push_back(sums.loss);
      history_.validation_accuracy.push_back(sums.right * share);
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
      parallel_for(p.value->size(), 65536, [&](Index begin, Index end) {
        require<DivergenceError>(is_finite(kernel::squared_norm(p.value->data() + begin, end - begin)),
                                 "training diverged by step ", state_.steps, ": the ", p.name,
                                 " are no longer finite; lower `learning_rate`");
      });
    }
  }

  template <class Report>
  void notify(const std::function<bool(const Report&)>& callback, const Report& report) {
    if (!callback) return;
    model_.touch();
    const FloatMode mode(run_.callers_mode);
    if (!callback(report)) history_.interrupted = true;
  }

  Trainable<T>& model_;
  const TrainingSet<T>& data_;
  const std::optional<TrainingSet<T>>& validation_;
  const FitOptions& options_;
  Augmentation augmentation_ = options_.augmentation;
  RunPlan run_;
  RunKind kind_;
  RunState<T>& state_;
  History& history_;
  TrainingDefaults defaults_;
  Parameters<T> parameters_;
  Index batch_size_ = 0, steps_per_epoch_ = 0, steps_ = 0;
  int epochs_ = 0;
};

}  // namespace lvq::detail
