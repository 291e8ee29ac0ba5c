#pragma once

#include <charconv>
#include <functional>

#include "lvq/core/dataset.hpp"
#include "lvq/io/csv_field.hpp"

namespace cli {

/// CSV output: columns are declared first, and rows are then written a block at a time.
class Table {
 public:
  using Cell = std::function<void(lvq::Index row, std::string& line)>;

  /// The cell appends its field to the line.
  void add(const std::string& name, Cell cell) {
    header_ += (cells_.empty() ? "" : ",") + lvq::io::csv_field(name);
    cells_.push_back(std::move(cell));
  }

  void add_text(const std::string& name, const std::function<std::string(lvq::Index)>& text) {
    add(name, [text](lvq::Index i, std::string& line) { line += lvq::io::csv_field(text(i)); });
  }

  /// With all their digits, so that no radius is rounded up.
  void add_number(const std::string& name, const std::function<double(lvq::Index)>& number) {
    add(name, [number](lvq::Index i, std::string& line) {
      char text[32];
      const double value = number(i);
      const bool whole = std::abs(value) < 1e15 && value == std::floor(value);
      line.append(text, (whole ? std::to_chars(text, text + sizeof(text), static_cast<long long>(value))
                               : std::to_chars(text, text + sizeof(text), value))
                            .ptr);
    });
  }

  void add_numbers(const std::string& name, std::vector<double> values) {
    add_number(name, [values = std::move(values)](lvq::Index i) { return values.data()[i]; });
  }

  /// Row i of the table is row i modulo their number. They must outlive it.
  void add_identifiers(const std::vector<lvq::Identifier>& identifiers) {
    for (const lvq::Identifier& id : identifiers)
      add_text(id.name, [&id](lvq::Index i) { return id.cells.data()[i % std::ssize(id.cells)]; });
  }

  std::string header() const { return header_ + '\n'; }

  std::string rows(lvq::Index first, lvq::Index end) const {
    std::string text;
    for (lvq::Index i = first; i < end; ++i) {
      for (const Cell& cell : cells_) {
        cell(i, text);
        text += &cell == &cells_.back() ? '\n' : ',';
      }
    }
    return text;
  }

 private:
  std::string header_;
  std::vector<Cell> cells_;
};

}  // namespace cli
