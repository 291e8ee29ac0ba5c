#pragma once

// The steps of `fit`, `resume` and a first `partial_fit`, for every model: inner folds, the run itself, and
// the decision.

#include "lvq/training/chunk.hpp"
#include "lvq/training/column_ranges.hpp"
#include "lvq/training/doubt.hpp"
#include "lvq/training/stakes.hpp"

namespace lvq::detail {

/// How inner folds are used.
struct SearchPlan {
  List<double> pulls = searched_pulls();  ///< tried in turn, where the data allow a choice
  bool compares = false;                  ///< the held-out score is wanted, whatever the options
};

template <class T>
class Fit {
 public:
  /// Checks the arguments, and changes nothing.
  Fit(const Trainable<T>& model, const Samples<T>& x, const Labels& y, const Validation<T>* validation,
      const FitOptions& options, RunKind kind)
      : limit_(options.threads), call_(model, x, y, validation, options, kind) {}

  /// Works on a copy, which takes the model's place only if nothing throws. `tuned` stands in for the search.
  void run(Trainable<T>& model, const Tuning* tuned = nullptr) {
    if (call_.kind == RunKind::chunk && !call_.fresh) return learn_chunk(model, call_, mode_.outer());
    const std::unique_ptr<Trainable<T>> next = model.copy();
    call_.set_up(*next);
    train(*next, tuned);
    model.become(std::move(*next));
    if (call_.kind != RunKind::chunk) ScratchMemory::trim();
  }

  /// The inner folds alone. They depend on the rows and the seed only, so models can be compared on them.
  Tuning try_out(const Trainable<T>& model, const SearchPlan& plan, SearchWatch& watch) {
    const std::unique_ptr<Trainable<T>> trial = model.copy();
    call_.set_up(*trial);
    return tune(*trial, plan, watch);
  }

 private:
  /// What inner folds say, where they are wanted and possible.
  [[gnu::cold]] Tuning tune(const Trainable<T>& model, const SearchPlan& plan, SearchWatch& watch) {
    const Fitted<T>& state = model.state;
    const FitOptions& options = call_.options;
    const LabelledRows<T>& rows = call_.rows();
    const TrainingDefaults defaults = model.training_defaults(rows.size());
    const bool table = state.input.is_table(), tunes = table && defaults.tunes,
               large = rows.size() > most_searched_rows;
    const bool search =
        tunes && defaults.searches && call_.fresh && !options.pull && !large && options.epochs != 0;
    const bool calibrates = call_.wants_probabilities(state);
    Tuning tuning = {.pull = options.pull.value_or(tunes ? mild_pull : 0)};
    if (call_.kind == RunKind::chunk || (!search && !calibrates && !plan.compares)) return tuning;
    const double fraction = std::min(0.2, 8000.0 / static_cast<double>(rows.size()));
    const InnerSplits inner(rows.classes, call_.grouping().of_row, state.labels.size(),
                            table && !large ? std::nullopt : std::optional(fraction),
                            Random(options.seed).fork(3));
    if (inner.splits.empty()) return tuning;
    const bool weighs = tunes && inner.informative && calibrates;
    // A warm start that has seen these rows cannot be judged on them.
    const bool warm = !call_.fresh && call_.kind == RunKind::fresh &&
                      state.provenance.digest != digest_of(call_.hash_sum());
    InnerFits<T> fits(model, rows, inner.splits, options, warm ? std::nullopt : std::optional(call_.input),
                      weighs, watch);
    const bool walks = search && inner.informative;
    const Calibration kind =
        table && inner.informative ? Calibration::weighted : call_.plain_calibration(state);
    const double first_share = table ? (walks || large ? 0.35 : 0.6) : 1;
    tuning = walk(fits, walks ? plan.pulls : List<double>{tuning.pull}, first_share,
                  weighs ? Calibration::free : kind, watch, !plan.compares);
    return tuning;
  }

  void train(Trainable<T>& model, const Tuning* tuned) {
    Fitted<T>& state = model.state;
    const FitOptions& options = call_.options;
    const bool resumed = call_.kind == RunKind::resumed, calibrated = call_.wants_probabilities(state);
    const bool decides = calibrated && (!resumed || !state.decision.sharpness);
    Trainer<T> trainer(model, call_.rows(), options);
    if (call_.validation()) trainer.watch(*call_.validation());
    SearchWatch watch(options, mode_.outer());
    // One epoch at the usual rates leaves such a start's own validation true.
    const bool validated = call_.solved && call_.fresh && options.epochs.value_or(1) <= 1 &&
                           !options.learning_rate && !options.metric_rate && !options.encoder_rate;
    Tuning tuning = tuned != nullptr                     ? *tuned
                    : validated || (resumed && !decides) ? Tuning{.pull = options.pull.value_or(0)}
                                                         : tune(model, {}, watch);
    if (resumed) tuning.pull = options.pull.value_or(state.provenance.pull);
    if (call_.fresh) trainer.start(tuning.weighs_classes, call_.kind == RunKind::fresh);
    if (validated && !trainer.held_out().classes.empty()) {
      tuning.held_out = trainer.held_out();
      if (decides) tuning.decision = fit_decision(tuning.held_out, call_.plain_calibration(state));
    }
    if (!resumed) begin_run(model, trainer, tuning.pull);
    const bool judged = call_.fresh && call_.kind == RunKind::fresh && options.epochs != 0;
    const LossSums before = judged ? trainer.probe() : LossSums{};
    trainer.run({.kind = call_.kind,
                 .pull = tuning.pull,
                 .share = tuning.interrupted ? 0.0 : 1.0,
                 .callers_mode = mode_.outer()});
    state.history.interrupted = state.history.interrupted || tuning.interrupted;
    if (judged && !state.history.interrupted) require_progress(before, trainer.probe(), model);
    trainer.finish();
    state.run.repeats = call_.fresh && (tuning.interrupted || trainer.in_span() || call_.solved);
    if (call_.kind != RunKind::chunk) state.run.data_digest = call_.ordered_digest();
    if (decides && !tuning.interrupted) decide(model, tuning);
    if (call_.kind == RunKind::chunk || tuning.interrupted) return;
    if (state.input.is_table()) note_columns(model);
    if (resumed && !decides && calibrated) return;
    const Doubt own = doubt_from(
        held_out_of(model, call_.rows().select(spread_rows(call_.rows().size(), 400))), state.decision);
    Doubt doubt =
        tuning.held_out.classes.empty() || !calibrated ? own : doubt_from(tuning.held_out, state.decision);
    doubt.far_distance =
        std::max(doubt.far_distance, own.far_distance);  // the folds' metrics may have another scale
    state.provenance.doubt = doubt;
  }

  /// It may take a prediction for every four samples that the run has trained on.
  void note_columns(Trainable<T>& model) const {
    Fitted<T>& state = model.state;
    const Samples<T>& x = call_.rows().x;
    state.provenance.ranges = ranges_of(state.input, x);
    state.provenance.effects =
        model.column_effects(x, std::min<Index>(state.history.epochs() * x.size() / 4, 1 << 16));
  }

  void begin_run(Trainable<T>& model, Trainer<T>& trainer, double pull) {
    Fitted<T>& state = model.state;
    const FitOptions& options = call_.options;
    state.run = {};
    state.history.best_epoch.reset();
    state.decision = {.unseen = call_.fresh ? state.decision.unseen : std::vector<Index>()};
    if (pull > 0) trainer.anchor();
    state.run.digest_sum = call_.hash_sum();
    state.run.chunks = {state.run.digest_sum};
    Provenance& p = state.provenance = {digest_of(state.run.digest_sum),
                                        class_sizes(call_.rows().classes, state.labels.size())};
    p.pull = pull;
    p.positive = positive_label(state.labels, p.class_sizes, options);
    p.grouping = call_.grouping_summary();
    if (const DataFacts* const facts = call_.rows().x.facts(); facts != nullptr && !facts->groups.empty())
      p.grouped_by = facts->grouped_by;
    const bool repeatable = call_.fresh && call_.kind == RunKind::fresh && !call_.has_given_validation() &&
                            options.sample_weights.empty() && options.frozen.empty() &&
                            options.schedule.index() == 0 && model.training_defaults(1).searches;
    if (!repeatable) return;
    p.recipe = options;
    p.recipe->on_epoch = {};
    p.recipe->on_step = {};
    p.recipe->on_search = {};
  }

  /// A loss that ends well above its start, or that has not fallen while the accuracy has collapsed. The
  /// probe is small, so at usual rates the accuracy must confirm it, and a short run has not settled.
  void require_progress(const LossSums& before, const LossSums& after, const Trainable<T>& model) const {
    const FitOptions& options = call_.options;
    const double rate = std::max({options.learning_rate.value_or(0), options.metric_rate.value_or(0),
                                  options.encoder_rate.value_or(0)});
    const double rise = after.loss - before.loss, drop = before.right - after.right;
    if (rate <= 5 * model.training_defaults(1).rate && (model.state.run.steps < 200 || drop < 0.15)) return;
    require<DivergenceError>(rise <= 0.5 * std::abs(before.loss) + 0.01 && (rise <= 0 || drop < 0.25),
                             "training diverged: the loss rose from ", before.loss, " to ", after.loss,
                             "; lower `learning_rate`");
  }

  /// Without inner folds, the training rows must do, and the nearest prototype keeps winning.
  [[gnu::cold]] void decide(Trainable<T>& model, Tuning& tuning) {
    Fitted<T>& state = model.state;
    const bool honest = !tuning.held_out.classes.empty();
    if (!honest) {
      tuning.held_out = held_out_of(model, call_.rows());
      tuning.decision = fit_decision(tuning.held_out, call_.plain_calibration(state), state.decision);
    }
    state.decision =
        tuning.weighs_classes ? carried_over(tuning, held_out_of(model, call_.rows())) : tuning.decision;
    const List<double> usual = tuning.weighs_classes
                                   ? class_factors(call_.rows(), state.labels, call_.options)
                                   : stakes_of_nearest(state.decision);
    state.decision.stakes = stakes_for(state, call_.options, usual, tuning.held_out);
    model.touch();
    if (!honest) return;
    const HeldOutScore scored = score(tuning.held_out, state.decision);
    state.provenance.held_out_accuracy = scored.accuracy;
    state.provenance.held_out_log_loss = scored.log_loss;
  }

  ThreadLimit limit_;
  FloatMode mode_;
  FitCall<T> call_;
};

}  // namespace lvq::detail
