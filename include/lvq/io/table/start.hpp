#pragma once

// Tells titles, the header and data apart.

#include <cmath>
#include <unordered_set>

#include "lvq/io/read_options.hpp"
#include "lvq/io/table/names.hpp"
#include "lvq/io/table/preview.hpp"

namespace lvq::io::detail {

/// The first row of the preview that is not a title, and whether it is a header.
struct TableStart {
  Index row;
  bool header;
};

/// Taking data for a header would drop a sample and the reverse would invent one, so a row that could be
/// either is an error.
class StartFinder {
 public:
  StartFinder(const Preview& preview, std::string_view name, const ReadOptions& options, const Schema* schema)
      : table_(preview), rows_(preview.rows), name_(name), header_(options.header) {
    const auto expect = [&](const std::string& column) {
      if (!column.empty() && !is_number(column)) names_.insert(folded(column));
    };
    expect(options.label_column);
    for (const auto* columns : {&options.ignore, &options.keep, &options.categorical, &options.group}) {
      for (const std::string& column : *columns) expect(column);
    }
    if (schema == nullptr) return;
    expect(schema->label_column);
    for (const std::string& column : schema->feature_names) expect(column);
    features_.insert(schema->feature_names.begin(), schema->feature_names.end());
    classes_.insert(schema->class_names.begin(), schema->class_names.end());
    for (const auto& levels : schema->levels) classes_.insert(levels.begin(), levels.end());
  }

  TableStart find() const {
    Index last = 0;  // nothing below the first row that looks like data is a header
    while (last + 1 < rows_.size() && !is_data(rows_[last])) ++last;
    if (header_.value_or(true)) {
      if (const Index row = header_in_words(last); row >= 0) return {row, true};
    }
    Index row = 0;
    while (row < last && is_title(rows_[row])) ++row;
    return {row, header_ ? *header_ : is_header_in_numbers(row)};
  }

 private:
  /// Whether the row has no word where the others have numbers, and has numbers or recurring words.
  bool is_data(const Row& row) const {
    if (row.cells.size() < table_.width || is_comment(row)) return false;
    Index numeric = 0, numbers = 0;
    for (Index j = 0; j < table_.width; ++j) {
      if (!table_.is_numeric(j)) continue;
      if (is_word(row[j])) return false;
      ++numeric;
      numbers += Index{is_number(row[j])};
    }
    return (2 * numbers > numeric && 2 * count_filled(row) > table_.width) || has_class(row, false);
  }

  static bool is_comment(const Row& row) { return row.text.starts_with("# ") || row.text.starts_with("% "); }

  bool is_title(const Row& row) const {
    // What starts with a digit and holds several may be a sample with the wrong separator.
    const bool figures = row[0].find_first_of("+-.0123456789") == 0 &&
                         std::count_if(row[0].begin(), row[0].end(), is_digit) >= table_.width - 1;
    if (is_comment(row)) return true;
    return table_.width > 1 && count_filled(row) == 1 && !has_number(row) && !figures &&
           !has_class(row, false);
  }

  /// The fullest row that has an expected name or, failing that, consists of words; -1 if there is none.
  Index header_in_words(Index last) const {
    Index best = -1;
    Index rival = -1;
    std::pair<bool, Index> best_rank;
    for (Index i = 0; i <= last; ++i) {
      const Row& row = rows_[i];
      // Between spaces, a title has many cells. NumPy writes the header as a comment.
      const Index cells = row.cells.size() - Index{table_.separator == ' ' && is_comment(row)};
      if ((table_.separator == ' ' || is_comment(row)) && cells != table_.cells && cells + 1 != table_.cells)
        continue;
      const std::pair rank(has_expected_name(row), std::min(cells, count_filled(row)));
      const bool wide = rank.second >= std::min<Index>(2, table_.width) && 2 * row.width > table_.width;
      if (row.flaw != nullptr || !wide || !(rank.first || is_wordy(row))) continue;
      if (has_class(row, i == last && has_number(row)) && (has_number(row) || !(rank.first || header_)))
        continue;
      if (best >= 0 && is_comment(rows_[best]) && !has_number(row) && rank >= best_rank) best = -1;
      if (best >= 0 && (rank < best_rank || (has_number(row) && !rank.first))) continue;
      rival = best >= 0 && rank == best_rank && row.line == rows_[best].line + 1 ? best : -1;
      best = i;
      best_rank = rank;
      if (!has_number(rows_[last]) && row.cells.size() >= table_.width && rank.second + 1 >= table_.width)
        break;
    }
    if (rival >= 0) {
      fail<DataError>(name_, ", lines ", rows_[rival].line, " and ", rows_[best].line,
                      ": both look like a header; keep only the one with the column names");
    }
    return best;
  }

  bool has_expected_name(const Row& row) const {
    std::unordered_set<std::string_view> features;  // numbers count as names only if all are there
    for (const Cell& cell : row.cells) {
      const std::string word = folded(cell.text());
      if (is_label_name(word) || names_.contains(word)) return true;
      if (features_.contains(cell.raw)) features.insert(cell.raw);
    }
    return !features.empty() && features.size() == features_.size();
  }

  bool is_wordy(const Row& row) const {
    Index words = 0;
    Index numbers = 0;
    for (const Cell& cell : row.cells) {
      numbers += Index{is_number(cell.raw)};
      words += Index{is_word(cell.raw)};
    }
    return numbers == 0 ? words > 0 : words > numbers + 1 && !is_number(row[row.width - 1]) && !is_data(row);
  }

  /// Whether the row's words are the model's or come again in their columns, as names seldom do. One such
  /// word is enough beside numbers; without them most must be, since a column `smoker` may hold `smoker`.
  bool has_class(const Row& row, bool search_whole_file) const {
    List<Index> columns;
    Index known = 0, categories = 0;
    for (Index j = 0; j < row.width; ++j) {
      if (table_.is_numeric(j) || row[j].empty() || is_number(row[j])) continue;
      if (is_image_name(row[j]) && is_image_name(rows_.back()[j])) return true;
      const bool recurs =
          classes_.contains(row[j]) || std::any_of(rows_.begin(), rows_.end(), [&](const Row& other) {
            return other.line > row.line && other[j] == row[j] && other.text != row.text;
          });
      known += Index{recurs};
      categories += Index{recurs || holds_classes(j, &row - rows_.data())};
      columns.push_back(j);
    }
    if (!has_number(row)) return 2 * known > categories;
    if (known > 0 || columns.empty() || !search_whole_file) return known > 0;
    CsvRows reader = table_.reader();
    for (Row other; reader.next(other);) {
      const auto end = std::lower_bound(columns.begin(), columns.end(), other.width);
      if (other.line > row.line &&
          std::any_of(columns.begin(), end, [&](Index j) { return other[j] == row[j]; }) && has_number(other))
        return true;
    }
    return false;
  }

  bool is_header_in_numbers(Index first) const {
    const Row& row = rows_[first];
    if (row.flaw != nullptr || row.width != table_.width || has_class(row, true)) return false;
    Index odd = -1;  // a column in which this row is unlike the others
    for (Index j = 0; j < row.width; ++j) {
      if (table_.is_numeric(j) ? is_word(row[j]) : holds_classes(j, first)) odd = j;
    }
    const Index counted = count_from_zero(row);
    const Index axis = axis_length(first);
    const bool fractions = std::any_of(rows_.begin() + first + 1, rows_.end(), [](const Row& other) {
      return std::any_of(other.cells.begin(), other.cells.end(), [](const Cell& cell) {
        return cell.raw.find_first_of(".,") != npos && is_number(cell.raw);
      });
    });
    if (counted >= 6 || (counted >= 3 && fractions) || (counted >= 2 && row[0].empty())) return true;
    if (axis >= 5 && odd >= 0) return true;
    if (odd < 0 && axis < 3 && counted < (fractions ? 2 : 3)) return false;
    fail<DataError>(name_, ", line ", row.line, odd < 0 ? "" : concat(", column ", odd + 1), ": ",
                    odd < 0                  ? "these numbers could be column names"
                    : table_.is_numeric(odd) ? why_no_number(row[odd])
                                             : concat(shown(row[odd]), " occurs only here"),
                    ", so the line may be a header or a sample; set `header` to say which");
  }

  /// Whether the column's words repeat below the row, as classes do and identifiers do not.
  bool holds_classes(Index column, Index first) const {
    std::unordered_set<std::string_view> seen;
    bool repeats = false;
    for (Index i = first + 1; i < rows_.size(); ++i) {
      if (rows_[i].text == rows_[first].text) continue;
      repeats = (!rows_[i][column].empty() && !seen.insert(rows_[i][column]).second) || repeats;
    }
    return repeats && !rows_[first][column].empty() && !seen.contains(rows_[first][column]);
  }

  /// How many numbers the row has if they are 0, 1, 2, ..., as pandas names columns; else 0.
  static Index count_from_zero(const Row& row) {
    Index count = 0;
    for (const Cell& cell : row.cells) {
      if (is_number(cell.raw) && cell.raw != std::to_string(count++)) return 0;
    }
    return count;
  }

  /// How many numbers the row has if, like wavelengths, they are ordered and far from those below; else 0.
  Index axis_length(Index first) const {
    List<double> axis;
    for (Index j = 0; j < table_.width; ++j) {
      const auto value = to_number_any_mark(rows_[first][j]);
      if (!value) continue;
      List<double> below;
      for (Index i = first + 1; i < rows_.size(); ++i) {
        if (const auto other = to_number_any_mark(rows_[i][j])) below.push_back(*other);
      }
      if (below.size() < 2) return 0;
      const auto [low, high] = std::minmax_element(below.begin(), below.end());
      if (std::abs(*value - *low) <= 6 * (*high - *low) || *value == *low) return 0;
      axis.push_back(*value);
    }
    const bool ordered =
        std::is_sorted(axis.begin(), axis.end()) || std::is_sorted(axis.rbegin(), axis.rend());
    return ordered && std::adjacent_find(axis.begin(), axis.end()) == axis.end() ? axis.size() : 0;
  }

  const Preview& table_;
  const List<Row>& rows_;
  std::string_view name_;
  std::optional<bool> header_;
  std::unordered_set<std::string> names_;
  std::unordered_set<std::string_view> features_;
  std::unordered_set<std::string_view> classes_;
};

}  // namespace lvq::io::detail
