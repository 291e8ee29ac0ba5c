#pragma once

// What each of a table's columns is for, as far as the options, the model and the names say.

#include "lvq/io/table/kinds.hpp"

namespace lvq::io::detail {

enum class Role {
  open,     ///< a feature, unless its cells show it to be something else
  feature,  ///< the user or the model wants it
  label,
  aside,  ///< names or groups the rows, or is a date or free text; it is passed through
  spare,  ///< the model has no use for it
  ignored
};

struct Column {
  Role role = Role::open;
  bool categorical = false;
  bool grouping = false;  ///< by the user's wish
  bool blank = false;     ///< it has no name and no cell
  // The rest is found from the cells.
  bool identifier = false;
  bool running = false;
  Kind kind = Kind::number;
  Profile profile = {};
};

class Columns : public List<Column> {
 public:
  Index label = -1;
  /// The model's features in its order, if they were matched by name.
  List<Index> matched;

  Columns(const Header& header, const ReadOptions& options, const Schema* schema)
      : List(header.size()), header_(header) {
    each(options.ignore, "ignore", [](Column& column) { column.role = Role::ignored; });
    if (!options.label_column.empty()) {
      label = header.only(header.resolve(options.label_column, "label_column"));
      require((*this)[label].role == Role::open, header.place(), ": the label column ",
              shown(options.label_column), " is also ignored");
      (*this)[label].role = Role::label;
    }
    each(options.keep, "keep", [](Column& column) { column.role = Role::feature; });
    each(options.group, "group", [](Column& column) { column.grouping = true; });
    each(options.categorical, "categorical", [](Column& column) {
      column.categorical = true;
      if (!column.grouping) column.role = Role::feature;
    });
    if (schema != nullptr && !schema->feature_names.empty() && header.present()) match_names(*schema);
    for (Index j = 0; j < size() && schema != nullptr && schema->read_labels; ++j) {
      if ((*this)[j].role == Role::open && is_listed(header.title(j), schema->grouped_by))
        (*this)[j].grouping = true;
    }
    for (Column& column : *this) {
      if (column.grouping && column.role == Role::open) column.role = Role::aside;
    }
    if (label < 0) find_named_label(schema);
    if (label >= 0 && !options.labels.empty()) {
      fail(header.place(), ": labels come both from column ", label + 1, " and from ",
           input_name(options.labels), "; `ignore` the column or leave out the file");
    }
    if (!matched.empty()) spare_the_rest();
  }

  List<Index> with(Role role, Role other) const {
    List<Index> found;
    for (Index j = 0; j < size(); ++j) {
      if ((*this)[j].role == role || (*this)[j].role == other) found.push_back(j);
    }
    return found;
  }
  List<Index> with(Role role) const { return with(role, role); }

  void spare_the_rest() {
    for (const Index j : with(Role::open)) (*this)[j].role = Role::spare;
  }

  /// Prediction finds the features by their names.
  void require_distinct_names(const List<Index>& features) const {
    std::unordered_map<std::string_view, Index> seen;
    if (label >= 0) seen[header_[label]] = label;
    for (const Index j : features) {
      if (header_[j].empty())
        fail<DataError>(header_.place(), ": column ", j + 1,
                        " has no name; name it, or `ignore` it by its number");
      const auto [other, is_new] = seen.emplace(header_[j], j);
      if (!is_new) header_.only({other->second, j});
    }
  }

 private:
  void each(const std::vector<std::string>& names, const char* option, FunctionRef<void(Column&)> apply) {
    for (const std::string& name : names) {
      for (const Index j : header_.resolve(name, option)) {
        const Role role = (*this)[j].role;
        require(role != Role::label && (role != Role::ignored || option == std::string_view("ignore")),
                header_.place(), ": `", option, "` names ", header_.quoted(j), ", which ",
                role == Role::label ? "holds the labels" : "is ignored");
        apply((*this)[j]);
      }
    }
  }

  Index open_column(const std::string& name, Role or_else = Role::open) const {
    List<Index> found = header_.find_all(name);
    std::erase_if(found,
                  [&](Index j) { return (*this)[j].role != Role::open && (*this)[j].role != or_else; });
    return header_.only(found);
  }

  void match_names(const Schema& schema) {
    List<char> taken(size(), 0);
    for (const std::string& name : schema.feature_names) {
      const Index j = open_column(name, Role::feature);
      if (j < 0 || taken[j] != 0) {
        fail<DataError>(header_.place(), ": the column ", shown(name),
                        ", which the model needs, is missing; ", header_.summary());
      }
      taken[j] = 1;
      (*this)[j].role = Role::feature;
      matched.push_back(j);
    }
    for (const Index j : with(Role::feature))
      require(taken[j] != 0, header_.place(), ": ", header_.quoted(j),
              " cannot be a feature, since the model lacks it");
  }

  void find_named_label(const Schema* schema) {
    // A model without feature names holds its label column's number, not a name.
    const bool named = schema != nullptr && !schema->feature_names.empty();
    if (named || (schema != nullptr && !is_number(schema->label_column)))
      label = open_column(schema->label_column);
    for (Index j = 0, found = label; found < 0 && j < size() && !(named && !schema->read_labels); ++j) {
      if ((*this)[j].role != Role::open || !is_label_name(folded(header_[j]))) continue;
      if (label >= 0) {
        fail<DataError>(header_.place(), ": both column ", label + 1, " (", shown(header_[label]),
                        ") and column ", j + 1, " (", shown(header_[j]),
                        ") could hold the labels; give `label_column`, and `ignore` the other "
                        "unless it is a feature");
      }
      label = j;
    }
    if (label >= 0) (*this)[label].role = Role::label;
  }

  const Header& header_;
};

}  // namespace lvq::io::detail
