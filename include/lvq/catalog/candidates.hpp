#pragma once

// The models that `auto` and `search-prototypes` compare.

#include "lvq/catalog/catalog.hpp"

namespace lvq {

struct Candidate {
  std::string model;
  Settings settings = {};
  double size = 0;  ///< about how many numbers it learns
  /// From the inner folds.
  double pull = 0, accuracy = 0, log_loss = 0;

  /// Such as "gmlvq, prototypes 4".
  std::string text() const {
    std::string all = model;
    for (const auto& [flag, value] : settings) {
      const auto* const number = std::get_if<double>(&value);
      all += detail::concat(", ", flag, ' ',
                            number != nullptr ? detail::concat(*number) : std::get<std::string>(value));
    }
    return all;
  }
};

namespace detail {

struct SearchOptions {
  std::vector<Index> prototypes;
  std::optional<double> budget;

  void fields(const Archive& archive, std::string_view model) {
    if (model == "auto") {
      archive("budget", budget,
              {"budget", "Seconds, after which the best model so far is taken", above(0).at_most(1e8)});
    } else if (model != "cbc") {
      archive("search_prototypes", prototypes,
              {"search-prototypes", "Chooses among these counts per class on inner folds", at_least(1)});
    }
  }
};

/// What the candidates depend on.
struct DataProfile {
  enum class Kind { table, images, series };

  Kind kind = Kind::table;
  Index rows = 0, features = 0;
  List<double> class_sizes = {};
};

template <class T>
DataProfile profile_of(const Samples<T>& x, const Labels& y, const Settings& own) {
  require_labelled(x, y.size());
  const List<int> labels = distinct_labels(y.values);
  const List<Index> classes = classes_of(labels, y.values, "sample");
  DataProfile profile = {DataProfile::Kind::series, x.size(), 0, class_sizes(classes, labels.size())};
  if (x.ragged()) return profile;
  const bool images = own.contains("image") || (x.facts() != nullptr && !x.facts()->image.empty());
  profile.kind = DataProfile::Kind::images;
  profile.features = x.cols();
  if (images) return profile;
  const List<Index> some = spread_rows(x.size(), 4096);
  const InputMap<T> map = InputFitter<T>::fit(x.select(some), select_rows(classes, some), {.gaps = true});
  if (map.is_table()) profile.kind = DataProfile::Kind::table;
  profile.features = map.features();
  return profile;
}

/// Candidates of one family, of growing size.
struct Ladder {
  List<Candidate> rungs;
  bool climbs_all = false;
  List<double> pulls = searched_pulls();
  double last_loss = infinity;

  /// After a rung was tried. `best` is the least loss on any ladder.
  void note(const Candidate& tried, double best) {
    const double gain = last_loss - tried.log_loss;
    last_loss = tried.log_loss;
    if (!climbs_all && (gain < 0.01 * last_loss || last_loss - 3 * gain > best)) rungs.clear();
  }
};

inline List<Ladder> ladders_for(const std::string& name, const SearchOptions& search,
                                const DataProfile& data) {
  if (name != "auto") {
    Ladder counts = {{}, true};
    for (const Index count : search.prototypes)
      counts.rungs.push_back(
          {name, {{"prototypes", static_cast<double>(count)}}, static_cast<double>(count)});
    return {counts};
  }
  if (data.kind == DataProfile::Kind::series) return {{{{"reclvq"}}}};
  if (data.kind == DataProfile::Kind::images) return {{{{"gtlvq"}}}};
  return {{{{"gmlvq"}}}};
}

}  // namespace detail
}  // namespace lvq
