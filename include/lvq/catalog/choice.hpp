#pragma once

// The choice among models by their log loss on the same inner folds. Candidates come in ladders of growing
// size, and a ladder is left once a rung brings no gain. Of those within a standard error of the best,
// the smallest wins.

#include "lvq/catalog/series_candidates.hpp"
#include "lvq/catalog/small_models.hpp"

namespace lvq::detail {

template <class T>
class Choice {
 public:
  Choice(const std::string& name, const Settings& own, const SearchOptions& search, const Samples<T>& x,
         const Labels& y, const FitOptions& options)
      : limit_(options.threads),
        search_(search),
        x_(x),
        y_(y),
        options_(options),
        own_(own),
        watch_(options, FloatMode().outer()),
        ladders_(search.max_model_bytes
                     ? SmallModels<T>(*search.max_model_bytes, x, y, own, options).ladders()
                     : ladders_for(name, search, profile_of(x, y, own))) {}

  /// The fitted model. `scored` receives the candidates that were compared, the chosen one first.
  std::unique_ptr<Model<T>> run(List<Candidate>& scored) {
    const Candidate first = ladders_[0].rungs[0];
    if (first.model == "reclvq" && search_.prototypes.empty())
      return SeriesChoice<T>(own_, x_, y_, options_, watch_).run(search_.budget, scored);
    if (ladders_.size() > 1 || ladders_[0].rungs.size() > 1) climb();
    if (tried_.empty() || watch_.stopped()) {
      const Tuning interrupted = {.interrupted = true};
      return fit(first, watch_.stopped() ? &interrupted : nullptr);
    }
    const Index chosen = choose();
    List<Index> order = indices(tried_.size());
    sort_by(order, [&](Index a, Index b) { return b != chosen && (a == chosen || loss(a) < loss(b)); });
    for (const Index i : order) scored.push_back(tried_[i].candidate);
    return fit(tried_[chosen].candidate, &tried_[chosen].tuning);
  }

 private:
  struct Trial {
    Candidate candidate;
    Tuning tuning = {};
    Index ladder = 0;
  };

  std::unique_ptr<Model<T>> make(const Candidate& candidate) const {
    Settings settings = own_;
    settings.insert(candidate.settings.begin(), candidate.settings.end());
    return lvq::make_model<T>(candidate.model, settings,
                              x_.facts() != nullptr ? x_.facts()->image : ImageShape{});
  }

  std::unique_ptr<Model<T>> fit(const Candidate& candidate, const Tuning* tuning) const {
    std::unique_ptr<Model<T>> model = make(candidate);
    Fit<T>(trainable(*model), x_, y_, nullptr, options_, RunKind::fresh).run(trainable(*model), tuning);
    if (search_.max_model_bytes) require_fits(*model, *search_.max_model_bytes);
    return model;
  }

  double loss(Index trial) const { return tried_[trial].tuning.score.log_loss; }

  /// The first candidate runs whatever the budget, and a quarter of that is left for the final fit.
  void climb() {
    const auto start = std::chrono::steady_clock::now();
    Index rungs = 0;
    for (const Ladder& ladder : ladders_) rungs += ladder.rungs.size();
    const auto note_progress = [&] {
      Index left = 0;
      for (const Ladder& ladder : ladders_) left += ladder.rungs.size();
      watch_.done = 1 - static_cast<double>(left) / static_cast<double>(rungs);
    };
    try_next({0});
    for (Index l = 1; l < ladders_.size(); ++l) ladders_[l].last_loss = ladders_[0].last_loss;
    if (search_.budget) {
      watch_.deadline = start + std::chrono::microseconds(static_cast<long long>(0.75e6 * *search_.budget));
    }
    while (!tried_.empty() && watch_.go_on()) {
      note_progress();
      List<Index> open = indices(ladders_.size());
      std::erase_if(open, [&](Index l) { return ladders_[l].rungs.empty(); });
      if (open.empty()) return;
      try_next(open);
    }
  }

  /// The next rung of each of those ladders, side by side.
  void try_next(const List<Index>& open) {
    List<Trial> trials;
    for (const Index l : open) {
      trials.push_back({.candidate = ladders_[l].rungs[0], .ladder = l});
      ladders_[l].rungs.erase(ladders_[l].rungs.begin());
    }
    // A candidate has four inner folds or more, but on a large table only one.
    parallel_tasks(trials.size(), x_.size() > most_searched_rows ? 1 : 4, [&](Index t) {
      if (!watch_.go_on()) return;
      const std::unique_ptr<Model<T>> model = make(trials[t].candidate);
      trials[t].tuning = Fit<T>(trainable(*model), x_, y_, nullptr, options_, RunKind::fresh)
                             .try_out(trainable(*model), {ladders_[trials[t].ladder].pulls, true}, watch_);
    });
    const Index first = tried_.size();
    for (Trial& trial : trials) {
      if (trial.tuning.held_out.classes.empty()) continue;
      trial.candidate.pull = trial.tuning.pull;
      trial.candidate.accuracy = trial.tuning.score.accuracy;
      trial.candidate.log_loss = trial.tuning.score.log_loss;
      tried_.push_back(std::move(trial));
    }
    for (Index t = first; t < tried_.size(); ++t)
      ladders_[tried_[t].ladder].note(tried_[t].candidate, loss(best()));
  }

  Index best() const {
    Index found = 0;
    for (Index t = 0; t < tried_.size(); ++t) found = loss(t) < loss(found) ? t : found;
    return found;
  }

  /// The standard error of the difference of two trials' log losses, over the same samples.
  double standard_error(Index a, Index b) const {
    const List<double>&first = tried_[a].tuning.score.losses, &second = tried_[b].tuning.score.losses;
    const auto n = static_cast<double>(first.size());
    const double gap = loss(a) - loss(b);
    const double variance =
        kernel::squared_distance(first.data(), second.data(), first.size()) / n - gap * gap;
    return std::sqrt(std::max(variance, 0.0) / std::min(n, static_cast<double>(x_.size())));
  }

  Index choose() const {
    const Index lowest = best();
    if (search_.max_model_bytes) return lowest;  // the user has said what size is small enough
    Index chosen = lowest;
    for (Index t = 0; t < tried_.size(); ++t) {
      if (loss(t) > loss(lowest) + standard_error(t, lowest)) continue;
      const auto rank = [&](Index i) { return std::pair(tried_[i].candidate.size, loss(i)); };
      if (rank(t) < rank(chosen)) chosen = t;
    }
    return chosen;
  }

  ThreadLimit limit_;
  const SearchOptions& search_;
  const Samples<T>& x_;
  const Labels& y_;
  const FitOptions& options_;
  const Settings& own_;
  SearchWatch watch_;
  List<Ladder> ladders_;
  List<Trial> tried_;
};

}  // namespace lvq::detail
