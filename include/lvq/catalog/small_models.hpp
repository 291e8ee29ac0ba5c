#pragma once

// The candidates of `auto` under `max-model-bytes`: for each family, a ladder up to the most prototypes whose
// C export at 8 bits fits. One matrix competes with the prototypes for the bytes, so it gets several ranks.

#include "lvq/catalog/candidates.hpp"
#include "lvq/export/c_export.hpp"
#include "lvq/export/size.hpp"

namespace lvq::detail {

template <class T>
class SmallModels {
 public:
  SmallModels(Index most_bytes, const Samples<T>& x, const Labels& y, const Settings& own,
              const FitOptions& options)
      : most_bytes_(most_bytes), x_(x), y_(y), own_(own), options_(options) {}

  /// Throws OptionError if no model fits.
  [[gnu::cold]] List<Ladder> ladders() {
    require(!x_.ragged(),
            "`max-model-bytes` is about the export in integers, which a model of series does not have");
    add_one_matrix();
    add_local_matrices();
    add_subspaces();
    measure_input("glvq", false);
    add({"glvq"}, {}, 8, ladders_.empty() ? all_rungs : 1);
    require(!ladders_.empty(), "`max-model-bytes` is ", most_bytes_,
            ", but the smallest model of these data takes ", smallest_);
    return ladders_;
  }

 private:
  static constexpr Index all_rungs = 5;
  enum Matrices { none, one, per_class, per_prototype };

  /// All but the count of prototypes.
  struct Family {
    Matrices matrices = Matrices::none;
    Index rank = 0, tangents = 0;
  };

  void add_one_matrix() {
    measure_input("gmlvq", true);
    const Index room = most_bytes_ - input_bytes_;
    std::set<Index> ranks = {0};
    for (const Index fifths : {3, 4, 2, 1}) {
      const Index rank = greatest(most_rank(64), [&](Index r) {
        return 5 * c_export::Rows::entries(r, features_, true) <= fifths * room;
      });
      if (!ranks.insert(rank).second) continue;
      add({"gmlvq", {{"rank", static_cast<double>(rank)}}}, {one, rank}, 8, ladders_.empty() ? all_rungs : 1);
    }
  }

  /// A local matrix of low rank is blind in most directions, so that is not worth a trial.
  void add_local_matrices() {
    const Index rank = greatest(most_rank(32), [&](Index r) { return fits({per_prototype, r}, 1); });
    if (rank < std::min<Index>(features_, 8)) return;
    const Settings settings = {{"rank", static_cast<double>(rank)}};
    add({"local-gmlvq", settings}, {per_prototype, rank}, 16);
    Candidate shared = {"local-gmlvq", settings};
    shared.settings["per-class"] = 1.0;
    add(shared, {per_class, rank}, 8, 1);
  }

  void add_subspaces() {
    measure_input("gtlvq", false);
    const Index tangents = greatest(std::min<Index>(features_ / 3, most_rank(12)), [&](Index t) {
      return fits({none, 0, t}, 1);
    });
    if (tangents > 0) add({"gtlvq", {{"tangents", static_cast<double>(tangents)}}}, {none, 0, tangents}, 16);
  }

  /// The most prototypes per class that fit and have `rows` rows each, and below that rung a quarter each
  /// time.
  void add(Candidate candidate, const Family& family, Index rows, Index rungs = all_rungs) {
    Ladder ladder = {{}, true};  // one prototype per class says little of what many can do
    const Index most = std::max<Index>(1, x_.size() / classes_ / rows);
    for (Index count = greatest(most, [&](Index c) { return fits(family, c); });
         count > 0 && ladder.rungs.size() < rungs; count = count == 1 ? 0 : (count + 2) / 4) {
      candidate.settings["prototypes"] = static_cast<double>(count);
      candidate.size = static_cast<double>(bytes(family, count));
      ladder.rungs.insert(ladder.rungs.begin(), candidate);
    }
    if (!ladder.rungs.empty()) ladders_.push_back(std::move(ladder));
  }

  /// By the input map that a fit of this family would learn.
  void measure_input(const std::string& name, bool has_matrices) {
    const std::unique_ptr<Model<T>> model =
        lvq::make_model<T>(name, own_, x_.facts() != nullptr ? x_.facts()->image : ImageShape{});
    FitCall<T>(trainable(*model), x_, y_, nullptr, options_, RunKind::fresh).set_up(trainable(*model));
    features_ = model->input().features();
    classes_ = model->labels().size();
    input_bytes_ =
        c_export::most_input_bytes({model->input(), !model->description().image.empty()}, has_matrices);
  }

  Index bytes(const Family& family, Index per_class_count) const {
    const Index prototypes = classes_ * per_class_count;
    const Index matrices =
        std::array<Index, 4>{0, 1, classes_, prototypes}[static_cast<std::size_t>(family.matrices)];
    return input_bytes_ + c_export::most_metric_bytes(
                              {features_, classes_, prototypes, matrices, family.rank, family.tangents});
  }

  bool fits(const Family& family, Index per_class_count) {
    smallest_ = std::min(smallest_, bytes(family, per_class_count));
    return bytes(family, per_class_count) <= most_bytes_;
  }

  /// The rows of an inner fold must span it.
  Index most_rank(Index usual) const {
    return std::min({usual, features_, std::max<Index>(1, x_.size() / 2)});
  }

  /// The greatest number up to `most` that passes, or 0. A tiny table has 16 bits, so bytes are not monotone.
  static Index greatest(Index most, FunctionRef<bool(Index)> passes) {
    while (most > 0 && !passes(most)) --most;
    return most;
  }

  Index most_bytes_;
  const Samples<T>& x_;
  const Labels& y_;
  const Settings& own_;
  const FitOptions& options_;
  Index features_ = 0, classes_ = 0, input_bytes_ = 0, smallest_ = std::numeric_limits<Index>::max();
  List<Ladder> ladders_;
};

/// The candidates were sized before training; this is the promise itself.
template <class T>
void require_fits(const Model<T>& model, Index most_bytes) {
  const Index bytes = CExport<T>(model, {.precision = Precision::int8}).size().bytes;
  require(bytes <= most_bytes, "with these options the model takes ", bytes,
          " bytes, but `max-model-bytes` is ", most_bytes);
}

}  // namespace lvq::detail
