#pragma once

// The names of a table's columns, and places in it for messages.

#include <unordered_map>

#include "lvq/io/table/start.hpp"

namespace lvq::io::detail {

/// A table's columns and their names, which are all empty if it has no header.
class Header {
 public:
  /// `unit` is what the file calls a line.
  Header(const Preview& table, TableStart start, std::string_view file, const char* unit)
      : file_(file), unit_(unit), line_(table.rows[start.row].line), present_(start.header) {
    if (present_) read_names(table, start.row);
    if (!present_) names_.resize(table.cells);
    while (present_ && first_named_ < size() && names_[first_named_].empty()) ++first_named_;
    by_key_.reserve(static_cast<std::size_t>(size()));
    for (Index j = 0; j < size(); ++j) {
      if (!names_[j].empty()) by_key_.emplace(folded(names_[j]), j);
    }
  }

  bool present() const { return present_; }
  /// The columns before it have no names.
  Index first_named() const { return first_named_; }
  Index size() const { return names_.size(); }
  const std::string& operator[](Index column) const { return names_[column]; }
  std::string place() const { return concat(file_, ", ", line_name(line_)); }
  std::string line_name(Index line) const { return concat(unit_, ' ', line); }

  /// A column without a name is called by its number.
  std::string title(Index column) const {
    return names_[column].empty() ? concat("column ", column + 1) : names_[column];
  }
  std::string quoted(Index column) const {
    return names_[column].empty() ? title(column) : shown(names_[column]);
  }

  std::string quoted(const List<Index>& columns) const {
    List<std::string> names;
    for (const Index j : columns) names.push_back(quoted(j));
    return listed(names);
  }

  std::string place(Index line, Index column) const {
    const bool named = column < size() && !names_[column].empty();
    return concat(file_, ", ", line_name(line), ", column ", column + 1,
                  named ? concat(" (", shown(names_[column]), ')') : "");
  }

  /// The columns with exactly this name or else with this name in another letter case.
  List<Index> find_all(const std::string& name) const {
    List<Index> exact, alike;
    const std::string wanted = normalised(trim(name));
    for (auto [at, end] = by_key_.equal_range(folded(wanted)); at != end; ++at)
      (names_[at->second] == wanted ? exact : alike).push_back(at->second);
    if (exact.empty()) exact = alike;
    std::sort(exact.begin(), exact.end());
    return exact;
  }

  /// The columns that the user means by a name or number.
  List<Index> resolve(const std::string& reference, const char* option) const {
    if (List<Index> named = find_all(reference); !named.empty()) return named;
    if (const Index number = to_count(reference); number >= 1 && number <= size()) return {number - 1};
    fail<OptionError>(place(), ": there is no column ", shown(reference), " for `", option, "`; ", summary());
  }

  /// The one column among those of a name, or -1.
  Index only(const List<Index>& columns) const {
    if (columns.size() > 1)
      fail<DataError>(place(line_, columns[1]), ": column ", columns[0] + 1, " has the same name");
    return columns.empty() ? -1 : columns[0];
  }

  std::string summary() const {
    if (!present_) return concat("the table has ", size(), " columns and no header");
    List<std::string> names;
    for (const std::string& name : names_) names.push_back(shown(name));
    return "the columns are " + listed(names, 8);
  }

 private:
  void read_names(const Preview& table, Index at) {
    Row row = table.rows[at];
    if (row.flaw != nullptr) fail<DataError>(place(line_, row.cells.size() - 1), ": ", row.flaw);
    if (row.text.starts_with("# ") && table.separator == ' ' && row.cells.size() > table.cells)
      row.cells.erase(row.cells.begin());
    if (row.cells.size() + 1 == table.width && has_row_names(table, at + 1)) names_.emplace_back();
    for (const Cell& cell : row.cells) names_.push_back(normalised(cell.text()));
  }

  /// R's write.table leaves the row names out of the header. They are distinct, and quoted, words or a count.
  static bool has_row_names(const Preview& table, Index first) {
    std::unordered_set<std::string_view> seen;
    for (Index i = first; i < table.rows.size(); ++i) {
      const Cell& cell = table.rows[i].cells[0];
      const bool name = !is_number(cell.raw) ||
                        to_count(cell.raw) == i - first + (table.rows[first][0] == "0" ? 0 : 1) ||
                        (cell.quoted && cell.raw.find_first_of(".,") == npos);
      if (!name || !seen.insert(cell.raw).second) return false;
    }
    return true;
  }

  std::string_view file_;
  const char* unit_;
  Index line_;
  bool present_;
  Index first_named_ = 0;
  List<std::string> names_;
  std::unordered_multimap<std::string, Index> by_key_;
};

}  // namespace lvq::io::detail
