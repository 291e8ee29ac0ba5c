#pragma once

// What training leaves in every model, beside its parameters.

#include "lvq/input/input_map.hpp"
#include "lvq/training/column_notes.hpp"
#include "lvq/training/decision.hpp"
#include "lvq/training/fit_options.hpp"
#include "lvq/training/run_state.hpp"

namespace lvq {

/// The names of a model's data. They are saved with it and never change a predicted label. A fresh fit takes
/// them from its Dataset, or clears them, so fill them in afterwards.
struct Description {
  std::vector<std::string> class_names = {};  ///< in the order of Model::labels()
  std::vector<std::string> feature_names = {};
  std::string label_column = {};
  ImageShape image = {};

  void fields(const Archive& archive) {
    archive("class_names", class_names);
    archive("feature_names", feature_names);
    archive("label_column", label_column);
    archive("image", image);
  }
};

/// How a model came about. Nothing in it tells of a single row.
struct Provenance {
  std::optional<double> digest = {};  ///< of the training samples, in any order
  std::vector<double> class_sizes = {};
  std::optional<int> positive = {};  ///< of two classes, the label that sensitivity refers to
  double pull = 0;
  /// From the inner folds, if there were any.
  std::optional<double> held_out_accuracy = {}, held_out_log_loss = {};
  std::string grouping = {};  ///< what those kept together
  /// The columns that gave the data's groups, if they had any, as in DataFacts.
  std::optional<std::string> grouped_by = {};
  /// The options of the fit, if they and the model's own are all that is needed to repeat it.
  std::optional<FitOptions> recipe = {};
  /// If the catalog chose the model among several: the name and the settings of that Recipe.
  std::string chosen_by = {};
  Fields chosen_with = {};
  std::optional<Doubt> doubt = {};  ///< after a whole fit
  /// After a whole fit on a table. partial_fit and keep_prototypes drop the effects, which they would
  /// outdate.
  detail::ColumnRanges ranges = {};
  detail::ColumnEffects effects = {};

  void fields(const Archive& archive, Index classes) {
    archive("digest", digest);
    archive("class_sizes", class_sizes, {.limits = at_least(0)});
    require<FileError>(class_sizes.empty() || std::ssize(class_sizes) == classes,
                       "the class sizes do not match the classes");
    archive("positive", positive);
    archive("pull", pull);
    archive("held_out_accuracy", held_out_accuracy);
    archive("held_out_log_loss", held_out_log_loss);
    archive("grouping", grouping);
    archive("grouped_by", grouped_by);
    archive("chosen_by", chosen_by);
    archive.within("chosen_with").all(chosen_with);
    if (archive.loading()) doubt = archive.has("doubt.far_distance") ? std::optional(Doubt{}) : std::nullopt;
    if (doubt) doubt->fields(archive.within("doubt"));
    if (archive.loading()) recipe = archive.has("fit.seed") ? std::optional(FitOptions{}) : std::nullopt;
    if (recipe) recipe->fields(archive.within("fit"));
  }
};

namespace detail {

template <class T>
struct Fitted {
  List<int> labels;
  Index columns = 0;  ///< of the matrix that it was trained on; 0 after training on Sequences
  InputMap<T> input;
  Decision decision;
  Description description;
  Provenance provenance;
  History history;
  RunState<T> run;

  /// The description's, or else the labels as text.
  std::vector<std::string> class_names() const {
    std::vector<std::string> names = description.class_names;
    for (Index c = std::ssize(names); c < labels.size(); ++c) names.push_back(concat(labels[c]));
    return names;
  }

  /// Columns go by position, so a table whose names show another order is a mistake.
  void check_names(const DataFacts& facts) const {
    const std::vector<std::string>&own = description.feature_names, &given = facts.feature_names;
    for (std::size_t j = 0; j < std::min(own.size(), given.size()); ++j) {
      require<DataError>(own[j] == given[j] || std::find(own.begin(), own.end(), given[j]) == own.end(),
                         "column ", j, " is '", given[j], "', but the model has '", own[j],
                         "' there; io::read_for() matches columns by name");
    }
  }

  /// Labels in the model's own numbering: texts are matched by name, and those it never saw get spare
  /// numbers.
  List<int> own_labels(const Labels& y) const {
    if (y.names.empty() || description.class_names.empty()) return y.values;
    std::map<std::string_view, int> known;
    for (Index c = 0; c < labels.size() && c < std::ssize(description.class_names); ++c)
      known[description.class_names.data()[c]] = labels[c];
    List<int> own, values = y.values;
    int spare = 0;
    for (const std::string& name : y.names) {
      while (!known.contains(name) && find_class(labels, spare) >= 0) ++spare;
      own.push_back(known.contains(name) ? known[name] : spare++);
    }
    for (int& value : values) value = own[value];
    return values;
  }
};

}  // namespace detail
}  // namespace lvq
