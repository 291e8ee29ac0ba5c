#pragma once

// How the first pass reads each column. It goes by the first rows, and a wrong guess costs only time.

#include "lvq/io/table/label_guess.hpp"

namespace lvq::io::detail {

class Plan {
 public:
  List<ColumnPass> passes;
  /// The likely features, each of which gets a column of the matrix, and that column for each of the table's,
  /// or -1.
  List<Index> slots, slot_of;
  /// Those that are read as numbers.
  List<Index> numbers;

  /// `levels` are the model's, or null in training.
  Plan(Table& table, Columns& columns, bool labels, const std::vector<std::vector<std::string>>* levels)
      : passes(table.columns()),
        slots(columns.matched),
        slot_of(table.columns(), -1),
        table_(table),
        columns_(columns) {
    List<Use> uses(table.columns());
    parallel_each(uses.size(), 100, [&](Index j) { uses[j] = use_of(j, labels); });
    for (Index f = 0; levels != nullptr && f < std::min(slots.size(), std::ssize(*levels)); ++f) {
      if (!levels->data()[f].empty()) uses[slots[f]] = Use::text;
    }
    if (levels == nullptr && columns.label < 0) expect_guess(uses);
    for (Index j = 0; j < uses.size(); ++j) {
      if (columns.matched.empty() && (uses[j] == Use::numbers || uses[j] == Use::text)) slots.push_back(j);
      if (uses[j] == Use::text || uses[j] == Use::other_text) table.want_text(passes[j], j);
      passes[j].watched = columns[j].blank = uses[j] == Use::blank;
    }
    for (Index slot = 0; slot < slots.size(); ++slot) {
      slot_of[slots[slot]] = slot;
      if (uses[slots[slot]] != Use::numbers) continue;
      passes[slots[slot]].slot = slot;
      numbers.push_back(slots[slot]);
    }
  }

  /// After the first pass.
  void read_late_words() {
    List<Index> late;
    for (Index j = 0; j < passes.size(); ++j) {
      if (!passes[j].has_words) continue;
      late.push_back(j);
      columns_[j].blank = false;
    }
    table_.read_text(late);
  }

 private:
  enum class Use : char {
    none,
    blank,
    numbers,
    text,
    other_text
  };  // the last is text that is likely no feature

  Use use_of(Index j, bool labels) const {
    const Column& column = columns_[j];
    if (column.role == Role::ignored) return Use::none;
    if (column.role == Role::label) return labels ? Use::other_text : Use::none;
    if (column.role == Role::aside) return Use::other_text;
    const auto rows = table_.first_rows();
    const bool words = column.categorical || column.grouping || table_.declared(j) == Kind::category ||
                       table_.declared(j) == Kind::date ||
                       std::any_of(rows.begin(), rows.end(), [j](const Row& row) { return is_word(row[j]); });
    if (column.role == Role::feature) return words ? Use::text : Use::numbers;
    if (table_.header[j].empty() && table_.starts_blank(j)) return Use::blank;
    if (is_row_index(table_, j) || has_identifier_name(table_, j) || may_be_running(table_, j))
      return Use::other_text;
    if (!words) return column.role == Role::spare ? Use::none : Use::numbers;
    return column.role == Role::spare || starts_distinct(j) ? Use::other_text : Use::text;
  }

  bool starts_distinct(Index j) const {
    const auto rows = table_.first_rows();
    if (rows.size() < 100) return false;
    const Words words = collect_words(std::ssize(rows), [&](Index i) { return Cell{rows.data()[i][j]}; });
    return 10 * words.distinct.size() > 9 * std::ssize(rows);
  }

  /// The guess at the label will look at the first and the last column.
  void expect_guess(List<Use>& uses) const {
    List<Index> open = columns_.with(Role::open);
    std::erase_if(open, [&](Index j) { return uses[j] != Use::numbers && uses[j] != Use::text; });
    if (open.empty()) return;
    if (!starts_as_measurement(table_, open.front())) uses[open.front()] = Use::text;
    if (!starts_as_measurement(table_, open.back())) uses[open.back()] = Use::other_text;
  }

  Table& table_;
  Columns& columns_;
};

}  // namespace lvq::io::detail
