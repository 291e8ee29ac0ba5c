#pragma once

#include "lvq/analysis/validation/evaluation.hpp"
#include "lvq/analysis/validation/predictions.hpp"

namespace lvq::detail {

/// `grouping` is that of the rows, which the predictions go through once in each repeat.
inline Sampling sampling_of(const Grouping& grouping, Index rows, Index repeats, double inflation) {
  Sampling sampling = {List<Index>(rows * repeats), grouping.of_row.empty() ? rows : grouping.groups, repeats,
                       inflation};
  for (Index i = 0; i < rows * repeats; ++i)
    sampling.group_of[i] = grouping.of_row.empty() ? i % rows : grouping.of_row[i % rows];
  return sampling;
}

/// From Predictions to an Evaluation, in time and memory that follow their size.
class Evaluator {
 public:
  /// `labels` are listed even if they do not occur.
  static Evaluation run(const Predictions& predictions, const Sampling& sampling, std::vector<int> labels,
                        std::optional<int> positive) {
    labels.insert(labels.end(), predictions.truth.begin(), predictions.truth.end());
    Evaluator self(predictions, sampling, distinct_labels(labels));
    self.count();
    self.rates(positive);
    self.areas();
    self.log_loss();
    return std::move(self.result_);
  }

 private:
  Evaluator(const Predictions& predictions, const Sampling& sampling, List<int> labels)
      : p_(predictions),
        sampling_(sampling),
        labels_(std::move(labels)),
        n_(static_cast<double>(p_.size())),
        repeats_(static_cast<double>(sampling.repeats)),
        truth_(classes_of(labels_, p_.truth, "sample")),
        predicted_(classes_of(labels_, p_.predicted, "prediction")),
        members_(group_by_class(truth_, labels_.size())) {}

  double size_of(Index c) const { return static_cast<double>(members_[c].size()); }
  double groups_among(const List<Index>& predictions) const {
    List<Index> groups = select_rows(sampling_.group_of, predictions);
    std::sort(groups.begin(), groups.end());
    return static_cast<double>(std::unique(groups.begin(), groups.end()) - groups.begin());
  }

  void count() {
    const Index classes = labels_.size(), rows = result_.samples = p_.size() / sampling_.repeats;
    std::map<std::pair<Index, Index>, Index> cells;
    for (Index i = 0; i < rows; ++i) ++cells[{truth_[i], predicted_[i]}];
    if (classes <= 1000) result_.confusion.setZero(classes, classes);
    for (const auto& [place, count] : cells) {
      result_.confusion_cells.push_back({place.first, place.second, count});
      if (classes <= 1000) result_.confusion(place.first, place.second) = count;
    }
    List<double> hits(classes, 0.0), calls(classes, 0.0);
    for (Index i = 0; i < p_.size(); ++i) {
      ++calls[predicted_[i]];
      hits[truth_[i]] += truth_[i] == predicted_[i] ? 1 : 0;
    }
    const auto share = [](double part, double whole) {
      return whole > 0 ? std::optional(part / whole) : std::nullopt;
    };
    for (Index c = 0; c < classes; ++c) {
      const double others = n_ - size_of(c);
      result_.classes.push_back({labels_[c], members_[c].size() / sampling_.repeats, share(hits[c], calls[c]),
                                 share(hits[c], size_of(c)), share(others - (calls[c] - hits[c]), others)});
      result_.baseline_accuracy = std::max(result_.baseline_accuracy, size_of(c) / n_);
    }
    result_.accuracy = std::accumulate(hits.begin(), hits.end(), 0.0) / n_;
    Influence influence(sampling_);
    for (Index i = 0; i < p_.size(); ++i)
      influence.add(i, ((truth_[i] == predicted_[i] ? 1 : 0) - result_.accuracy) / n_);
    result_.accuracy_interval =
        influence.of_share(result_.accuracy, n_ / repeats_, static_cast<double>(sampling_.groups));
  }

  /// The mean recall of these classes, which all occur.
  std::pair<double, Interval> mean_recall(const List<Index>& classes) const {
    const auto count = static_cast<double>(classes.size());
    Influence influence(sampling_);
    double mean = 0, inverse_trials = 0, inverse_groups = 0;
    for (const Index c : classes) {
      const double recall = result_.classes[c].recall.value_or(0);
      for (const Index i : members_[c])
        influence.add(i, ((predicted_[i] == c ? 1 : 0) - recall) / (size_of(c) * count));
      mean += recall / count;
      inverse_trials += repeats_ / (size_of(c) * count * count);
      inverse_groups += 1 / (groups_among(members_[c]) * count * count);
    }
    mean = std::min(mean, 1.0);
    return {mean, influence.of_share(mean, 1 / inverse_trials,
                                     std::min(1 / inverse_groups, static_cast<double>(sampling_.groups)))};
  }

  void rates(std::optional<int> positive) {
    List<Index> present = indices(labels_.size());
    std::erase_if(present, [&](Index c) { return members_[c].empty(); });
    std::tie(result_.balanced_accuracy, result_.balanced_accuracy_interval) = mean_recall(present);
    if (labels_.size() == 2) {
      const Index c =
          positive ? std::max<Index>(find_class(labels_, *positive), 0) : (size_of(0) < size_of(1) ? 0 : 1);
      result_.positive = labels_[c];
      if (!members_[c].empty())
        std::tie(result_.sensitivity, result_.sensitivity_interval) = mean_recall({c});
      if (!members_[1 - c].empty())
        std::tie(result_.specificity, result_.specificity_interval) = mean_recall({1 - c});
      return;
    }
    result_.sensitivity = result_.balanced_accuracy;
    result_.sensitivity_interval = result_.balanced_accuracy_interval;
    if (present.size() < 2) return;
    // Each error lowers the specificity of the class that was predicted.
    List<double> alarms(p_.size(), 0.0);
    for (Index i = 0; i < p_.size(); ++i) {
      if (truth_[i] != predicted_[i] && !members_[predicted_[i]].empty())
        alarms[i] = 1 / ((n_ - size_of(predicted_[i])) * static_cast<double>(present.size()));
    }
    const double total = std::accumulate(alarms.begin(), alarms.end(), 0.0),
                 others = static_cast<double>(present.size() - 1);
    Influence influence(sampling_);
    for (Index i = 0; i < p_.size(); ++i) influence.add(i, alarms[i] - total / n_);
    result_.specificity = 1 - total;
    result_.specificity_interval =
        influence.of_share(1 - total, others * n_ / repeats_, static_cast<double>(sampling_.groups));
  }

  /// A sample's influence is its placement: the share of the other side that it is ranked rightly against
  /// (DeLong et al. 1988). Samples whose score for a class was not kept tie for its last place.
  void areas() {
    List<List<std::pair<double, Index>>> ranked(labels_.size());
    for (Index i = 0; i < p_.size(); ++i) {
      for (const Predictions::Score& score : p_.scores_of(i)) {
        if (is_finite(score.value)) ranked[find_class(labels_, score.label)].emplace_back(-score.value, i);
      }
    }
    parallel_each(ranked.size(), p_.size(), [&](Index c) { std::sort(ranked[c].begin(), ranked[c].end()); });
    List<double> placements(p_.size(), 0.0), for_members(labels_.size(), 0.0);
    double total = 0, weights = 0, for_all = 0, fewest = n_;
    for (Index c = 0; c < labels_.size(); ++c) {
      const double positives = size_of(c), negatives = n_ - positives;
      if (positives == 0 || negatives == 0) continue;
      const double area = trace_curve(c, ranked[c], placements, for_members[c], for_all);
      result_.classes[c].auc = std::min(area, 1.0);
      total += positives * area;
      weights += positives;
      fewest = std::min(fewest, groups_among(members_[c]));
    }
    if (weights == 0) return;
    result_.auc = std::min(total / weights, 1.0);
    Influence influence(sampling_);
    for (Index i = 0; i < p_.size(); ++i)
      influence.add(i, (placements[i] + for_members[truth_[i]] + for_all) / weights);
    const double sides =
        std::max(fewest, static_cast<double>(sampling_.groups) * (1 - result_.baseline_accuracy));
    result_.auc_interval = influence.of_share(*result_.auc, 3 * n_ / repeats_, sides);
  }

  /// Returns the area. Adds each sample's influence, times the class's size, in three parts that sum to it.
  double trace_curve(Index c, const List<std::pair<double, Index>>& ranked, List<double>& own,
                     double& for_members, double& for_all) {
    const double positives = size_of(c), negatives = n_ - positives;
    Curve& curve = result_.classes[c].roc = {{0}, {0}};
    List<double> placement(ranked.size());
    double hits = 0, alarms = 0, area = 0;
    const auto advance = [&](double more_hits, double more_alarms) {
      area += more_alarms / negatives * (hits + more_hits / 2) / positives;
      const std::pair found(1 - (alarms + more_alarms / 2) / negatives, (hits + more_hits / 2) / positives);
      hits += more_hits;
      alarms += more_alarms;
      if (more_hits + more_alarms == 0) return found;
      const std::size_t last = curve.x.size() - 1;  // a straight run needs no point in its middle
      if (last > 0 && (more_hits == 0 ? curve.y[last] == curve.y[last - 1]
                                      : more_alarms == 0 && curve.x[last] == curve.x[last - 1])) {
        curve.x.pop_back();
        curve.y.pop_back();
      }
      curve.x.push_back(alarms / negatives);
      curve.y.push_back(hits / positives);
      return found;
    };
    for (Index first = 0, end = 0; first < ranked.size(); first = end) {
      double tied = 0;
      for (; end < ranked.size() && ranked[end].first == ranked[first].first; ++end)
        tied += truth_[ranked[end].second] == c ? 1 : 0;
      const auto [of_positive, of_negative] = advance(tied, static_cast<double>(end - first) - tied);
      for (Index r = first; r < end; ++r)
        placement[r] = truth_[ranked[r].second] == c ? of_positive : of_negative;
    }
    const auto [last_positive, last_negative] = advance(positives - hits, negatives - alarms);
    const double ratio = positives / negatives;
    for_all += ratio * (last_negative - area);
    for_members = (last_positive - area) - ratio * (last_negative - area);
    for (Index r = 0; r < ranked.size(); ++r)
      own[ranked[r].second] += truth_[ranked[r].second] == c ? placement[r] - last_positive
                                                             : ratio * (placement[r] - last_negative);
    return area;
  }

  void log_loss() {
    if (!p_.are_probabilities || first_non_finite(p_.own_scores.data(), p_.size()) < p_.size()) return;
    List<double> losses;
    for (const double chance : p_.own_scores) losses.push_back(-std::log(std::max(chance, 1e-15)));
    const double mean = std::accumulate(losses.begin(), losses.end(), 0.0) / n_;
    Influence influence(sampling_);
    for (Index i = 0; i < p_.size(); ++i) influence.add(i, (losses[i] - mean) / n_);
    result_.log_loss = mean;
    result_.log_loss_interval = influence.of_positive_mean(mean);
  }

  const Predictions& p_;
  const Sampling& sampling_;
  List<int> labels_;
  double n_, repeats_;
  List<Index> truth_, predicted_;
  List<List<Index>> members_;
  Evaluation result_;
};

}  // namespace lvq::detail
