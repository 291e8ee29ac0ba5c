#pragma once

#include <unordered_map>

#include "lvq/io/table/start.hpp"

namespace lvq::io::detail {

/// A table's columns and their names, which are all empty if it has no header.
class Header {
 public:
  Header(const Preview& table, TableStart start, std::string_view file)
      : file_(file), line_(table.rows[start.row].line), present_(start.header) {
    if (!present_) {
      names_.resize(table.width);
      return;
    }
    const Row& row = table.rows[start.row];
    if (row.flaw != nullptr) fail<DataError>(place(line_, row.cells.size() - 1), ": ", row.flaw);
    if (row.cells.size() + 1 == table.width && has_row_names(table, start.row + 1)) names_.emplace_back();
    const Index width = std::max(row.width, std::min(row.cells.size(), table.width));
    for (Index j = 0; j < width; ++j) names_.push_back(row.cells[j].text());
    for (Index j = 0; j < size(); ++j) {
      exact_[names_[j]].push_back(j);
      any_case_[folded(names_[j])].push_back(j);
    }
  }

  bool present() const { return present_; }
  Index size() const { return names_.size(); }
  const std::string& operator[](Index column) const { return names_[column]; }
  std::string place() const { return concat(file_, ", line ", line_); }

  std::string place(Index line, Index column) const {
    const bool named = column < size() && !names_[column].empty();
    return concat(file_, ", line ", line, ", column ", column + 1,
                  named ? concat(" (", shown(names_[column]), ')') : "");
  }

  /// The columns with exactly this name or else with this name in another letter case.
  List<Index> find_all(const std::string& name) const {
    if (name.empty()) return {};
    if (const auto found = exact_.find(name); found != exact_.end()) return found->second;
    const auto found = any_case_.find(folded(trim(name)));
    return found != any_case_.end() ? found->second : List<Index>();
  }

  /// The columns that the user means by a name or number.
  List<Index> resolve(const std::string& reference, const char* purpose) const {
    if (List<Index> named = find_all(reference); !named.empty()) return named;
    const double number = to_number(reference).value_or(0);
    if (number >= 1 && number <= static_cast<double>(size()) && number == std::floor(number)) {
      return {static_cast<Index>(number) - 1};
    }
    fail<DataError>(place(), ": there is no column ", shown(reference), ' ', purpose, "; ", summary());
  }

  /// The one column among those of a name, or -1.
  Index only(const List<Index>& columns) const {
    if (columns.size() > 1)
      fail<DataError>(place(line_, columns[1]), ": column ", columns[0] + 1, " has the same name");
    return columns.empty() ? -1 : columns[0];
  }

  std::string summary() const {
    if (!present_) return concat("the table has ", size(), " columns and no header");
    std::string text = "the columns are ";
    for (Index j = 0; j < std::min<Index>(size(), 8); ++j)
      text += concat(j > 0 ? ", " : "", shown(names_[j]));
    return size() > 8 ? concat(text, " and ", size() - 8, " more") : text;
  }

 private:
  /// R's write.table leaves the row names out of the header. They are distinct, and quoted, words or 1, 2, 3.
  static bool has_row_names(const Preview& table, Index first) {
    std::unordered_set<std::string_view> seen;
    for (Index i = first; i < table.rows.size(); ++i) {
      const Cell& cell = table.rows[i].cells[0];
      const bool name = !is_number(cell.raw) || cell.raw == std::to_string(i - first + 1) ||
                        (cell.quoted && cell.raw.find_first_of(".,") == npos);
      if (!name || !seen.insert(cell.raw).second) return false;
    }
    return true;
  }

  std::string_view file_;
  Index line_;
  bool present_;
  List<std::string> names_;
  std::unordered_map<std::string, List<Index>> exact_;
  std::unordered_map<std::string, List<Index>> any_case_;
};

}  // namespace lvq::io::detail
