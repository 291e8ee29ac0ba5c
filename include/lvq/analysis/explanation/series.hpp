#pragma once

// Why a series got its label: the prototype that won, and the steps that decided. It works for every encoder,
// by occlusion: a stretch of the series is replaced by a straight line, as a gap would be, and is credited
// with what that takes from the lead (d_rival - d_winner) / (d_rival + d_winner). Stretches of several
// lengths slide along the series, which takes about 300 predictions at any length.
//
//     const lvq::SeriesExplanation<float> why = lvq::explain_series(model, lvq::Samples<float>(x)[7]);
//     for (const lvq::Stretch& s : why.stretches) std::cout << s.begin << " to " << s.end << '\n';

#include "lvq/input/series.hpp"
#include "lvq/models/reclvq/sequence_model.hpp"

namespace lvq {

/// The steps from `begin` up to `end`, and the sum of their shares.
struct Stretch {
  Index begin = 0, end = 0;
  double share = 0;
};

template <class T>
struct SeriesExplanation {
  Index winner = 0;     ///< the prototype that decides
  Index runner_up = 0;  ///< the nearest of any other class
  int label = 0, runner_up_label = 0;
  double distance = 0, runner_up_distance = 0;
  /// A row per step, as in SequenceModel::as_sequences() and prototypes().
  Matrix<T> sample = {}, prototype = {};
  /// Of each step. Positive ones speak for the winner and sum to 1, if there are any; negative ones speak
  /// against it.
  std::vector<double> shares = {};
  /// The few that count the most, the greatest first. None if no step speaks for the winner.
  std::vector<Stretch> stretches = {};
};

namespace detail {

/// Windows of one width, a quarter of it apart. They slide in and out, so each step is in as many as any
/// other.
inline List<Stretch> sliding_windows(Index steps, Index width) {
  List<Stretch> windows;
  const Index pace = ceil_div(width, 4);
  for (Index begin = pace - width; begin < steps; begin += pace)
    windows.push_back({std::max<Index>(begin, 0), std::min(begin + width, steps)});
  return windows;
}

/// Sets each window's share to what its occlusion takes from the winner's lead.
template <class T>
void occlude(const SequenceModel<T>& model, const SeriesExplanation<T>& why, List<Stretch>& windows) {
  const auto lead = [](double near, double far) { return (far - near) / std::max(far + near, 1e-300); };
  const Index batch = std::clamp<Index>((1 << 22) / why.sample.size(), 1, 256);
  for (Index first = 0; first < windows.size(); first += batch) {
    Sequences<T> changed;
    for (Index w = first; w < std::min(first + batch, windows.size()); ++w) {
      Matrix<T> steps = why.sample;
      View<T>(steps).middle_rows(windows[w].begin, windows[w].end - windows[w].begin).fill(gap<T>());
      for (Index c = 0; c < steps.cols(); ++c) bridge_gaps(View<T>(steps), c, model.input().fill(c));
      changed.push_back(ConstView<T>(steps));
    }
    const Matrix<T> d = model.distances(changed);
    for (Index i = 0; i < d.rows(); ++i)
      windows[first + i].share =
          lead(why.distance, why.runner_up_distance) - lead(d(i, why.winner), d(i, why.runner_up));
  }
}

/// Runs of steps that have at least a third of the greatest share. A run counts if it has a quarter of the
/// first's sum.
inline std::vector<Stretch> deciding_stretches(const List<double>& shares) {
  const double least = *std::max_element(shares.begin(), shares.end()) / 3;
  std::vector<Stretch> runs;
  for (Index t = 0; t < shares.size() && least > 0; ++t) {
    if (shares[t] < least) continue;
    if (runs.empty() || runs.back().end < t) runs.push_back({t});
    runs.back().end = t + 1;
    runs.back().share += shares[t];
  }
  std::stable_sort(runs.begin(), runs.end(),
                   [](const Stretch& a, const Stretch& b) { return a.share > b.share; });
  while (runs.size() > 5 || (runs.size() > 1 && 4 * runs.back().share < runs[0].share)) runs.pop_back();
  return runs;
}

}  // namespace detail

/// Throws OptionError unless it is given one sample, and otherwise as predict() does.
template <class T>
SeriesExplanation<T> explain_series(const SequenceModel<T>& model,
                                    const std::type_identity_t<Samples<T>>& sample) {
  require(sample.size() == 1, "explain_series takes one sample, not ", sample.size());
  const Matrix<T> d = model.distances(sample);
  const List<Index>& classes = model.prototype_classes();
  const Index winner = model.winners(sample)[0];
  Index other = -1;
  for (Index k = 0; k < d.cols(); ++k) {
    if (classes[k] != classes[winner] && (other < 0 || d(k) < d(other))) other = k;
  }
  SeriesExplanation<T> why = {winner,
                              other,
                              model.labels()[classes[winner]],
                              model.labels()[classes[other]],
                              d(winner),
                              d(other),
                              model.as_sequences(sample).steps().copy(),
                              model.prototypes().steps(winner).copy()};
  const Index steps = why.sample.rows();
  List<double> shares(steps, 0.0);
  for (const Index parts : {8, 20, 48}) {
    const Index width = detail::ceil_div(steps, parts);
    List<Stretch> windows = detail::sliding_windows(steps, width);
    detail::occlude(model, why, windows);
    List<double> sums(steps, 0.0), counts(steps, 0.0);
    for (const Stretch& window : windows) {
      for (Index t = window.begin; t < window.end; ++t) {
        sums[t] += window.share / static_cast<double>(width);
        ++counts[t];
      }
    }
    for (Index t = 0; t < steps; ++t) shares[t] += sums[t] / counts[t];
  }
  double total = 0;
  for (const double share : shares) total += std::max(share, 0.0);
  for (double& share : shares) share /= total > 0 ? total : 1;
  why.stretches = detail::deciding_stretches(shares);
  why.shares = std::move(shares);
  return why;
}

}  // namespace lvq
