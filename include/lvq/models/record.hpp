#pragma once

#include "lvq/training/trainable.hpp"

namespace lvq::detail {

/// Saves a model into a Record or loads it from one, in one walk, so that the two cannot drift apart.
/// It knows today's format only; io/migrations.hpp brings older files up to it.
template <class T>
class RecordTransfer {
 public:
  /// One of `target` and `source` is given.
  RecordTransfer(Trainable<T>& model, const Archive& archive, Record<T>* target, const Record<T>* source)
      : model_(model), state_(model.state), archive_(archive), target_(target), source_(source) {}

  [[gnu::cold]] void run(const std::string& kind, FunctionRef<void()> own_fields, bool training_state,
                         FunctionRef<std::string()> optimizer_name) {
    std::string stored_kind = kind;
    archive_("kind", stored_kind);
    require(stored_kind == kind, "the saved model is of kind ", stored_kind, ", not ", kind);
    if (archive_.loading()) state_ = {};
    archive_("labels", state_.labels);
    archive_("features", state_.columns, {.limits = at_least(0)});
    require(state_.labels.size() >= 2 && std::adjacent_find(state_.labels.begin(), state_.labels.end(),
                                                            std::greater_equal()) == state_.labels.end(),
            "the labels must be at least 2 and ascend");
    // A tensor's size vouches for the count of columns.
    state_.input.fields(archive_.within("scaling"),
                        source_ != nullptr ? stored("scaling.fill").size() : state_.input.columns());
    for (const Parameter<T>& p : state_.input.tensors()) tensor(p.name, *p.value, &p);
    state_.input.prepare();
    state_.description.fields(archive_);
    check_description();
    state_.decision.fields(archive_, state_.labels.size());
    state_.provenance.fields(archive_.within("training"), state_.labels.size());
    state_.provenance.ranges.fields(archive_.within("training.ranges"), state_.input.columns());
    state_.provenance.effects.fields(archive_.within("training.effects"), state_.input.columns(),
                                     state_.labels.size() * state_.input.features());
    state_.history.fields(archive_.within("history"));
    own_fields();
    model_.check_options();
    const Parameters<T> parameters = model_.parameters();
    for (const Parameter<T>& p : parameters) tensor(p.name, *p.value, &p);
    if (training_state) run_state(parameters, optimizer_name());
  }

 private:
  void run_state(const Parameters<T>& parameters, const std::string& own_optimizer) {
    RunState<T>& run = state_.run;
    run.fields(archive_.within("run"));
    std::string optimizer = own_optimizer;
    Index slots = run.optimizer.slots.size();
    bool spare = !run.spare.empty(), anchors = !run.anchors.empty();
    archive_("run.optimizer", optimizer);
    archive_("run.slots", slots);
    archive_("run.spare", spare);
    archive_("run.anchors", anchors);
    for (Index i = 0; i < slots; ++i) {
      run.optimizer.slots.resize(std::max(i + 1, run.optimizer.slots.size()));
      tensor(concat("run.slot.", i), run.optimizer.slots[i], nullptr);
    }
    run.spare.resize(spare ? parameters.size() : 0);
    run.anchors.resize(anchors ? parameters.size() : 0);
    for (Index i = 0; i < parameters.size(); ++i) {
      const Parameter<T>& p = parameters[i];
      if (spare) tensor("run.spare." + p.name, run.spare[i], &p);
      if (anchors && p.stiffness > 0) tensor("run.anchor." + p.name, run.anchors[i], &p);
    }
    if (optimizer != own_optimizer) run = {};  // another optimizer's state is of no use
  }

  const Matrix<T>& stored(const std::string& name) const {
    const auto found = source_->tensors.find(name);
    require(found != source_->tensors.end(), "tensor ", name, " is missing");
    return found->second;
  }

  /// It must have the shape of `like`, if that is given.
  void tensor(const std::string& name, Matrix<T>& value, const Parameter<T>* like) {
    if (target_ != nullptr) {
      target_->tensors[name] = value;
      return;
    }
    const Matrix<T>& found = stored(name);
    if (like != nullptr) {
      require(found.rows() == like->rows && found.cols() == like->cols, "tensor ", name, " is ", found.rows(),
              " x ", found.cols(), ", but should be ", like->rows, " x ", like->cols);
    }
    require(first_non_finite(found.data(), found.size()) == found.size(), "tensor ", name,
            " holds NaN or infinity");
    value = found;
  }

  void check_description() const {
    const Description& d = state_.description;
    const Index columns = state_.columns;
    require(d.class_names.empty() || std::ssize(d.class_names) == state_.labels.size(), "there are ",
            d.class_names.size(), " class names for ", state_.labels.size(), " classes");
    require(d.feature_names.empty() || columns == 0 || std::ssize(d.feature_names) == columns, "there are ",
            d.feature_names.size(), " feature names for ", columns, " features");
    require(d.image.empty() || d.image.size() == columns, "images of ", d.image, " do not have ", columns,
            " features");
  }

  Trainable<T>& model_;
  Fitted<T>& state_;
  const Archive& archive_;
  Record<T>* target_;
  const Record<T>* source_;
};

}  // namespace lvq::detail
