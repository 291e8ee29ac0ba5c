#pragma once

// Finds the label column of a table that does not name it.

#include "lvq/io/table/identifiers.hpp"
#include "lvq/io/table/levels.hpp"

namespace lvq::io::detail {

/// Whether the first rows already show too many different fractions for classes.
inline bool starts_as_measurement(const Table& table, Index column) {
  std::unordered_set<std::string_view> fractions;
  for (const Row& row : table.first_rows()) {
    const std::optional<double> value = to_number_any_mark(row[column]);
    if (value && *value != std::floor(*value)) fractions.insert(row[column]);
  }
  return fractions.size() > 8;
}

/// The UCR archive names its files NAME_TRAIN and NAME_TEST, and writes the label first.
inline bool has_ucr_name(std::string_view name) {
  return name.find("_TRAIN") != npos || name.find("_TEST") != npos;
}

/// For training. The last column is the custom, and stands if it looks like classes and no other looks more
/// so.
class LabelGuess {
 public:
  LabelGuess(Table& table, Columns& columns) : table_(table), columns_(columns) {
    for (const Index j : columns.with(Role::open, Role::spare)) {
      const Column& column = columns[j];
      if (!column.blank && (!is_no_feature(column) || (!column.running && hint(j) == 2)))
        candidates_.push_back(j);
    }
    if (candidates_.empty()) return;
    List<Index> wanted;
    for (const Index j : candidates_) {
      if ((j == candidates_.front() || j == candidates_.back() || hint(j) > 0) && !table.has_text(j) &&
          !starts_as_measurement(table, j))
        wanted.push_back(j);
    }
    table.read_text(wanted);
    for (const Index j : wanted) examine(table, j, columns[j]);
    for (const Index j : candidates_) text_columns_ += Index{has_words(j)};
  }

  /// -1 if there is no column at all.
  Index find() const {
    if (candidates_.empty()) return -1;
    const Index first = candidates_.front(), last = candidates_.back();
    const int standing = last_standing();
    if (!table_.header.present() && first != last && looks_like_classes(first)) {
      const bool fewer = profile(first).distinct() < profile(last).distinct() && profile(last).words == 0;
      if (standing <= 1 || (has_ucr_name(table_.source.name) && fewer)) return first;
    }
    List<Index> rivals;
    for (const Index j : candidates_) {
      if (j != last && rival_standing(j) > standing) rivals.push_back(j);
    }
    if (rivals.empty() && standing > 0) return last;
    List<Index> named = rivals;
    std::erase_if(named, [&](Index j) { return hint(j) < 2; });
    if (named.size() == 1 && standing <= 1) return named[0];
    const std::string name = table_.header[last].empty() ? "" : concat('(', table_.header.quoted(last), ") ");
    const char* const flaw = !table_.has_text(last) || profile(last).words == 0 ? "measurements" : "names";
    fail<DataError>(table_.header.place(), ": the last column ", name,
                    standing > 0 ? "may hold the labels"
                    : table_.has_text(last) && profile(last).filled == 0
                        ? "is empty"
                        : concat("looks more like ", flaw, " than classes"),
                    rivals.empty() ? ""
                                   : concat(standing > 0 ? ", but so may " : "; the labels may be in ",
                                            table_.header.quoted(rivals)),
                    "; name the labels' column with `label_column`");
  }

  /// A column whose name and cells both say so, or -1.
  Index find_certain() const {
    const auto certain = [&](Index j) { return hint(j) == 2 && looks_like_classes(j); };
    if (std::count_if(candidates_.begin(), candidates_.end(), certain) != 1) return -1;
    return *std::find_if(candidates_.begin(), candidates_.end(), certain);
  }

 private:
  const Profile& profile(Index j) const { return columns_[j].profile; }
  bool has_words(Index j) const { return profile(j).words > 0; }
  int hint(Index j) const { return ColumnName(table_.header[j]).label_hint(); }

  bool looks_like_classes(Index j) const {
    const Profile& cells = profile(j);
    if (!table_.has_text(j) || cells.distinct() < 2 || cells.fractions > 8 || columns_[j].kind == Kind::date)
      return false;
    if (cells.fractions > 0 && 2 * cells.distinct() > cells.filled) return false;
    return cells.distinct() <= std::max<Index>(20, 2 * cells.filled / 3);
  }

  /// 0 rules it out. Words and two values make better classes than codes 1..k, and those better than other
  /// numbers.
  int last_standing() const {
    const Index j = candidates_.back();
    const Profile& cells = profile(j);
    if (!looks_like_classes(j)) return cells.distinct() == 1 && cells.fractions == 0 ? 1 : 0;
    const bool codes = cells.distinct() <= 10 ||
                       (cells.low <= 1 && cells.high - cells.low < 1.2 * static_cast<double>(cells.numbers));
    const ColumnName name(table_.header[j]);
    if (name.is_measurement() && cells.words == 0 && cells.distinct() > 2) return codes ? 1 : 0;
    if (name.is_background()) return 2;
    return (cells.words > 0 || cells.distinct() == 2 ? 6 : codes ? 4 : 2) + 3 * name.label_hint();
  }

  int rival_standing(Index j) const {
    const ColumnName name(table_.header[j]);
    if (!looks_like_classes(j) || name.is_background() || (name.is_measurement() && profile(j).words == 0))
      return 0;
    if (name.label_hint() == 2) return 7;
    const bool only_text = has_words(j) && text_columns_ == 1;
    if (j == candidates_.front() && only_text) return 5;
    const bool few = profile(j).distinct() <= 10 || has_words(j);
    return name.label_hint() == 1 || only_text || (j == candidates_.front() && few) ? 3 : 0;
  }

  Table& table_;
  const Columns& columns_;
  List<Index> candidates_;
  Index text_columns_ = 0;
};

/// For prediction, among columns that are matched by position: the one that holds the model's classes, or -1.
/// If several do, it is the one that held them in training; else that too is -1.
inline Index find_label_by_content(const Table& table, const List<Index>& candidates, const Schema& schema,
                                   bool sure) {
  const auto key = [](std::string_view text) {
    const std::optional<double> value = to_number_any_mark(text);
    return value ? number_text(*value) : label_key(text);
  };
  std::unordered_set<std::string> classes;
  for (const std::string& name : schema.class_names) classes.insert(key(name));
  const auto rows = table.first_rows();
  List<Index> best;
  Index most = 1;
  for (const Index j : candidates) {
    Index known = 0, filled = 0;
    for (const Row& row : rows) {
      filled += Index{!means_missing(row[j])};
      known += Index{j < row.width && classes.contains(key(row.cells[j].text()))};
    }
    const bool as_in_training = schema.feature_names.empty() && schema.label_column == std::to_string(j + 1);
    if (as_in_training && (2 * known > filled || (sure && !table.preview.is_numeric(j)))) return j;
    if (2 * known <= filled) continue;
    if (known > most) best.clear();
    if (known >= most) best.push_back(j);
    most = std::max(most, known);
  }
  return best.size() == 1 ? best[0] : -1;
}

}  // namespace lvq::io::detail
