#pragma once

// `partial_fit` after its first chunk, which trains the model in place.

#include "lvq/training/fit_call.hpp"

namespace lvq::detail {

/// All that a chunk may change, to be put back unless the chunk succeeds. It is far less than a copy of the
/// model.
template <class T>
class ChunkUndo {
 public:
  /// The optimizer's moments are left out of a single plain step, which cannot fail once they have moved.
  ChunkUndo(Trainable<T>& model, bool with_moments)
      : model_(model),
        parameters_(model.parameters()),
        decision_(model.state.decision),
        provenance_(model.state.provenance),
        progress_(model.state.run),
        steps_(model.state.run.optimizer.steps),
        epochs_(model.state.history.epochs()) {
    if (with_moments) moments_ = model.state.run.optimizer;
    for (const Parameter<T>& p : parameters_) {
      T* const saved = values_.emplace_back(1, p.value->size()).data();
      parallel_for(p.value->size(), 32768, [&](Index begin, Index end) {
        std::copy(p.value->data() + begin, p.value->data() + end, saved + begin);
      });
    }
  }
  ChunkUndo(const ChunkUndo&) = delete;
  ChunkUndo& operator=(const ChunkUndo&) = delete;

  void restore() {
    Fitted<T>& state = model_.state;
    for (Index i = 0; i < values_.size(); ++i)
      std::copy_n(values_[i].data(), parameters_[i].value->size(), parameters_[i].value->data());
    if (moments_) state.run.optimizer = std::move(*moments_);
    if (state.run.optimizer.steps != steps_) state.run.optimizer = {};
    static_cast<RunProgress&>(state.run) = progress_;
    state.decision = std::move(decision_);
    state.provenance = std::move(provenance_);
    state.history.cut_to(epochs_);
    model_.touch();
  }

 private:
  Trainable<T>& model_;
  Parameters<T> parameters_;
  Decision decision_;
  Provenance provenance_;
  RunProgress progress_;
  Index steps_;
  int epochs_;
  List<Buffer<T>> values_;
  std::optional<OptimizerState<T>> moments_;
};

/// Each time the samples seen have grown by half, a chunk renews the probabilities before it is learned.
template <class T>
void renew_probabilities(Trainable<T>& model, const FitCall<T>& call, double seen) {
  Fitted<T>& state = model.state;
  if (!call.wants_probabilities(state)) {
    state.decision = {.unseen = state.decision.unseen};
  } else if (state.decision.unseen.empty() && call.rows().size() >= 30 &&
             seen >= 1.5 * state.run.calibrated_at) {
    state.decision =
        fit_decision(held_out_of(model, call.rows()), call.plain_calibration(state), state.decision);
    state.run.calibrated_at = seen;
  }
}

template <class T>
void learn_chunk(Trainable<T>& model, FitCall<T>& call, std::uint64_t callers_mode) {
  Fitted<T>& state = model.state;
  const FitOptions& options = call.options;
  call.set_up(model);
  const TrainingDefaults defaults = model.training_defaults(call.rows().size());
  const bool plain_step = call.rows().size() <= options.batch_size.value_or(defaults.batch_size) &&
                          options.epochs.value_or(1) == 1 && !options.on_step && !options.on_epoch &&
                          !options.learning_rate && !options.metric_rate && !options.encoder_rate &&
                          state.run.plan.empty();
  ChunkUndo<T> undo(model, !plain_step);
  try {
    Trainer<T> trainer(model, call.rows(), options);
    if (call.validation()) trainer.watch(*call.validation());
    if (!state.run.plan.empty()) state.run.begin_anew();
    Provenance& p = state.provenance;
    p.effects = {};
    const double seen = std::accumulate(p.class_sizes.begin(), p.class_sizes.end(), 0.0);
    renew_probabilities(model, call, seen);
    p.class_sizes.resize(static_cast<std::size_t>(state.labels.size()));
    for (const Index c : trainer.data().classes) ++p.class_sizes.data()[c];
    const auto arrived = std::erase_if(state.decision.unseen, [&](Index c) {
      if (p.class_sizes.data()[c] > 0) model.restart_class(trainer.data(), c, Random(options.seed).fork(0));
      return p.class_sizes.data()[c] > 0;
    });
    p.pull = options.pull.value_or(state.input.is_table() && defaults.tunes ? mild_pull : 0);
    if (p.pull > 0 && (state.run.anchors.empty() || arrived > 0)) trainer.anchor();
    trainer.run(
        {.kind = RunKind::chunk, .pull = p.pull, .samples_before = seen, .callers_mode = callers_mode});
    if (state.run.chunks.insert(call.hash_sum()).second) state.run.digest_sum += call.hash_sum();
    p = {digest_of(state.run.digest_sum), std::move(p.class_sizes), p.positive, p.pull};
    model.touch();
  } catch (...) {
    undo.restore();
    throw;
  }
}

}  // namespace lvq::detail
