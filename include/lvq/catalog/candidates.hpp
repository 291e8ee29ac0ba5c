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
  std::optional<Index> max_model_bytes;
  std::vector<Index> prototypes;
  std::optional<double> budget, robust;

  void fields(const Archive& archive, std::string_view model) {
    if (model != "reclvq") {
      archive("robust", robust,
              {"robust",
               "Trains for this certified radius, in the data's units; a box is then that of the samples",
               above(0)});
    }
    if (model == "auto") {
      archive("budget", budget,
              {"budget", "Seconds, after which the best model so far is taken", above(0).at_most(1e8)});
      archive("max_model_bytes", max_model_bytes,
              {"max-model-bytes", "Looks for the best model whose C export at 8 bits fits",
               at_least(1).at_most(1e12)});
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
  if (x.ragged() || own.contains("channels")) return profile;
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
  double last_loss = infinity;  ///< before its first rung, that of the very first candidate

  /// After a rung was tried. It goes on while it gains, and could reach the `best` loss of any ladder at that
  /// pace.
  void note(const Candidate& tried, double best) {
    const double gain = last_loss - tried.log_loss;
    last_loss = tried.log_loss;
    if (!climbs_all && (gain < 0.01 * last_loss || last_loss - 3 * gain > best)) rungs.clear();
  }
};

/// A model whose classes have up to `count` prototypes, as far as they have two samples for each.
inline Candidate sized(const std::string& model, Index count, const DataProfile& data,
                       Settings settings = {}) {
  double prototypes = 0;
  for (const double size : data.class_sizes)
    prototypes += std::min(static_cast<double>(count), std::ceil(size / 2));
  const auto n = static_cast<double>(std::min(data.features, data.rows));  // wide rows train in their span
  if (count > 1) settings["prototypes"] = static_cast<double>(count);
  if (prototypes < static_cast<double>(count * data.class_sizes.size()))
    settings["samples-per-prototype"] = 2.0;
  const double metric =
      model == "local-gmlvq" ? prototypes * n * (n <= 64 ? n : 32) : (model == "grlvq" ? n : n * n);
  return {model, std::move(settings), prototypes * n + metric};
}

/// One matrix, a weight per feature and local matrices, each with more and more prototypes; the likelihood
/// for a loss; and so many prototypes that near neighbours decide. A step's work is about a candidate's size,
/// which is therefore limited.
inline List<Ladder> table_ladders(const DataProfile& data) {
  const Settings likelihood = {{"margin", "likelihood"}};
  const auto classes = static_cast<double>(data.class_sizes.size());
  const auto affordable =
      static_cast<Index>(std::min(1500.0, 5e4 / static_cast<double>(data.features)) / classes);
  List<Ladder> ladders = {
      {{sized("gmlvq", 1, data), sized("gmlvq", 4, data), sized("gmlvq", 16, data)}},
      {{sized("grlvq", 1, data)}},
      {{sized("local-gmlvq", 1, data), sized("local-gmlvq", 3, data), sized("local-gmlvq", 9, data)}},
      {{sized("gmlvq", 1, data, likelihood), sized("local-gmlvq", 1, data, likelihood)}}};
  if (affordable >= 32 && data.rows >= 4 * data.features)
    ladders.push_back({{sized("gmlvq", std::min<Index>(affordable, 200), data)}, false, {16, 4, 1, 0.25}});
  const double most = std::max(3e5, 1.5 * ladders[0].rungs[0].size);
  for (Ladder& ladder : ladders)
    std::erase_if(ladder.rungs, [&](const Candidate& c) { return c.size > most; });
  return ladders;
}

/// GTLVQ with a prototype for every few hundred images of a class.
inline Candidate for_images(const DataProfile& data, bool robust) {
  const double each = static_cast<double>(data.rows) / static_cast<double>(data.class_sizes.size());
  Candidate chosen = {"gtlvq", {{"prototypes", std::clamp(std::floor(each / 600), 1.0, 10.0)}}};
  if (robust && each >= 1000 && data.features >= 200) chosen.settings["tangents"] = 32.0;
  return chosen;
}

/// series_candidates.hpp has its rivals.
inline Candidate series_prior() { return {"reclvq", {{"encoder", "filters"}}}; }

inline List<Ladder> ladders_for(const std::string& name, const SearchOptions& search,
                                const DataProfile& data) {
  if (name != "auto") {
    Ladder counts = {{}, true};
    for (const Index count : search.prototypes)
      counts.rungs.push_back(
          {name, {{"prototypes", static_cast<double>(count)}}, static_cast<double>(count)});
    return {counts};
  }
  require(!search.robust || data.kind != DataProfile::Kind::series,
          "`robust` needs a model that has a certificate, and series have none");
  if (data.kind == DataProfile::Kind::series) return {{{series_prior()}}};
  if (data.kind == DataProfile::Kind::images) return {{{for_images(data, search.robust.has_value())}}};
  // A learned metric tends to rest on narrow directions, so it is no help against changes in the user's
  // units.
  if (search.robust) return {{{sized("glvq", 1, data), sized("glvq", 4, data), sized("glvq", 16, data)}}};
  return table_ladders(data);
}

}  // namespace detail
}  // namespace lvq
