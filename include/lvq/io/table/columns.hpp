#pragma once

#include "lvq/io/table/header.hpp"
#include "lvq/io/table/labels.hpp"

namespace lvq::io::detail {

/// What each of a table's columns is used for.
class Columns {
 public:
  /// In the order of the result.
  List<Index> features;
  /// Left out for being nameless and empty so far; they must stay so.
  List<Index> blank;
  Index label = -1;
  /// Whether the label column was chosen merely for being the last.
  bool label_by_default = false;

  /// `body` holds the first rows of data.
  Columns(const Header& header, const List<Row>& body, const ReadOptions& options, const Schema* schema)
      : header_(header), taken_(header.size(), 0) {
    for (const std::string& name : options.ignore) {
      for (const Index j : header.resolve(name, "to ignore")) taken_[j] = 1;
    }
    if (!options.label_column.empty()) {
      label = header.only(header.resolve(options.label_column, "for the labels"));
      require<DataError>(taken_[label] == 0, header.place(), ": the label column ",
                         shown(options.label_column), " is also ignored");
      taken_[label] = 1;
    }
    const bool by_name = schema != nullptr && !schema->feature_names.empty() && header.present();
    if (by_name) match_names(*schema);
    if (label < 0) find_named_label(schema);
    if (label >= 0 && !options.labels.empty()) {
      fail<DataError>(header.place(), ": labels come both from column ", label + 1, " and from ",
                      options.labels.string(), "; ignore the column or leave out the file");
    }
    if (by_name) return;

    take_the_rest(body);
    if (label < 0 && options.labels.empty() && !features.empty()) {
      label_by_default = schema == nullptr;
      label = label_by_default ? features.back() : find_label_by_content(body, *schema);
      std::erase(features, label);
    }
    require<DataError>(!features.empty(), header.place(), ": no column is left for the features; ",
                       header.summary(),
                       header.size() == 1 ? "; cells must be separated by commas, semicolons or tabs" : "");
    if (schema != nullptr && expected(*schema) != 0) {
      require<DataError>(features.size() == expected(*schema), header.place(), ": the model has ",
                         expected(*schema), " features, but the table has ", features.size(),
                         ", and they cannot be matched by name");
    }
    if (header.present()) require_distinct_names();
  }

 private:
  static Index expected(const Schema& schema) {
    return schema.features != 0 ? schema.features : std::ssize(schema.feature_names);
  }

  Index free_column(const std::string& name) const {
    List<Index> columns = header_.find_all(name);
    std::erase_if(columns, [&](Index j) { return taken_[j] != 0; });
    return header_.only(columns);
  }

  void match_names(const Schema& schema) {
    for (const std::string& name : schema.feature_names) {
      const Index j = free_column(name);
      if (j < 0) {
        fail<DataError>(header_.place(), ": the column ", shown(name),
                        ", which the model needs, is missing; ", header_.summary());
      }
      taken_[j] = 1;
      features.push_back(j);
    }
  }

  void find_named_label(const Schema* schema) {
    // A model without feature names holds its label column's number, not a name.
    const bool named = schema != nullptr && !schema->feature_names.empty();
    if (named || (schema != nullptr && !is_number(schema->label_column)))
      label = free_column(schema->label_column);
    if (named && !schema->read_labels) return;
    for (Index j = 0, found = label; found < 0 && j < header_.size(); ++j) {
      if (taken_[j] != 0 || !is_label_name(folded(header_[j]))) continue;
      if (label >= 0) {
        fail<DataError>(header_.place(), ": both column ", label + 1, " (", shown(header_[label]),
                        ") and column ", j + 1, " (", shown(header_[j]),
                        ") could hold the labels; name the label column and ignore the other");
      }
      label = j;
    }
    if (label >= 0) taken_[label] = 1;
  }

  void take_the_rest(const List<Row>& body) {
    bool leading = header_.present();
    for (Index j = 0; j < header_.size(); ++j) {
      const std::string name = folded(header_[j]);
      leading = leading && name.empty();
      // pandas and R write the index without a name, and make one up when they read it back.
      const bool index = leading || name == "id" || name.starts_with("unnamed: 0") || name == "...1";
      if (taken_[j] != 0 || index) continue;
      const bool empty =
          std::all_of(body.begin(), body.end(), [j](const Row& row) { return row[j].empty(); });
      (empty && name.empty() ? blank : features).push_back(j);
    }
  }

  /// In a table that is matched by position: the spare column that holds the model's classes, or -1.
  Index find_label_by_content(const List<Row>& body, const Schema& schema) const {
    const bool any_width = expected(schema) == 0;
    if (!any_width && features.size() != expected(schema) + 1) return -1;
    std::unordered_set<std::string> classes;
    for (const std::string& name : schema.class_names) classes.insert(label_key(name));
    List<Index> best;
    Index most = body.size() / 2 + 1;
    for (const Index j : features) {
      const Index known = std::count_if(body.begin(), body.end(), [&](const Row& row) {
        return j < row.width && classes.contains(label_key(row.cells[j].text()));
      });
      const bool as_in_training =
          schema.feature_names.empty() && schema.label_column == std::to_string(j + 1);
      if (as_in_training && (2 * known > body.size() || (!any_width && !is_number(body[0][j])))) return j;
      if (known > most) best.clear();
      if (known >= most) best.push_back(j);
      most = std::max(most, known);
    }
    if (best.size() == 1) return best[0];
    if (best.empty() && any_width) return -1;
    fail<DataError>(header_.place(), ": the table has ", features.size(),
                    " columns, and it is not clear which of them is no ",
                    "feature of the model; give the number of the label column or of the column to ignore");
  }

  /// Prediction finds the features by their names.
  void require_distinct_names() const {
    std::unordered_map<std::string_view, Index> seen;
    if (label >= 0) seen[header_[label]] = label;
    for (const Index j : features) {
      if (header_[j].empty())
        fail<DataError>(header_.place(), ": column ", j + 1,
                        " has no name; name it or ignore it by its number");
      const auto [other, is_new] = seen.emplace(header_[j], j);
      if (!is_new) header_.only({other->second, j});
    }
  }

  const Header& header_;
  List<char> taken_;
};

}  // namespace lvq::io::detail
