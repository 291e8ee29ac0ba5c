#pragma once

// Samples with all that is known of them: names, categories, labels and groups. `fit` and `predict` take one
// as it is. lvq::io::read_dataset fills one from a file; by hand:
//
//     lvq::Dataset<float> data;
//     data.add_numbers("age", {61, 47, lvq::gap<double>()});
//     data.add_categories("smoker", {"yes", "no", "no"});
//     data.set_labels({"ill", "well", "well"});

#include <map>
#include <string>
#include <vector>

#include "lvq/core/cells.hpp"
#include "lvq/core/image_shape.hpp"
#include "lvq/core/sequences.hpp"
#include "lvq/core/stored_rows.hpp"

namespace lvq {

template <class T>
class Samples;

/// What a Dataset knows beside its numbers.
struct DataFacts {
  std::vector<std::string> class_names;
  /// Empty unless the data are a table with a header.
  std::vector<std::string> feature_names;
  /// The name of the table's label column, or its number if it has no name.
  std::string label_column;
  ImageShape image;
  /// For each column, the levels that its cells stand for (see level()); none for a column of numbers.
  /// It may be empty if all columns are.
  std::vector<std::vector<std::string>> levels;
  /// Empty, or for each row a number from 0: rows with the same one, such as a subject's visits, are never
  /// split.
  std::vector<int> groups;
  std::string grouped_by;  ///< the names of the columns that gave the groups

  bool is_category(Index column) const {
    return column < std::ssize(levels) && !levels.data()[column].empty();
  }
};

/// A column that names the rows and is no feature.
struct Identifier {
  std::string name;
  std::vector<std::string> cells;
};

namespace detail {

/// Whether the name is among those of a list such as DataFacts::grouped_by.
inline bool is_listed(const std::string& name, const std::string& list) {
  return (", " + list + ", ").find(", " + name + ", ") != std::string::npos;
}

/// Sets `names` to the distinct texts, sorted, and returns each text's position among them.
inline std::vector<int> number_texts(const std::vector<std::string>& texts, std::vector<std::string>& names) {
  names = texts;
  std::sort(names.begin(), names.end());
  names.erase(std::unique(names.begin(), names.end()), names.end());
  std::vector<int> positions;
  positions.reserve(texts.size());
  for (const std::string& text : texts)
    positions.push_back(static_cast<int>(std::lower_bound(names.begin(), names.end(), text) - names.begin()));
  return positions;
}

}  // namespace detail

template <class T>
struct Dataset : DataFacts {
  /// One of these three is filled. Cells of `x` may be gap() or level(), and steps of `sequences` gap().
  Matrix<T> x;
  Sequences<T> sequences;
  StoredRows stored;
  /// Positions in class_names; empty if there are no labels.
  std::vector<int> y;
  std::vector<Identifier> identifiers;
  /// What the reader decided or left out, a sentence each.
  std::vector<std::string> remarks;

  Samples<T> samples() const { return *this; }

  /// These throw DataError unless there is a cell for each row of the columns so far.
  void add_numbers(const std::string& name, const std::vector<double>& cells) {
    add_column(name, std::ssize(cells));
    for (Index i = 0; i < x.rows(); ++i) x(i, x.cols() - 1) = static_cast<T>(cells.data()[i]);
  }

  /// An empty text is a gap.
  void add_categories(const std::string& name, const std::vector<std::string>& cells) {
    add_column(name, std::ssize(cells));
    const List<int> positions = detail::number_texts(cells, levels.back());
    const int gaps = !cells.empty() && levels.back().front().empty() ? 1 : 0;
    levels.back().erase(levels.back().begin(), levels.back().begin() + gaps);
    for (Index i = 0; i < x.rows(); ++i) x(i, x.cols() - 1) = level<T>(positions[i] - gaps);
  }

  void set_labels(const std::vector<std::string>& labels) { y = detail::number_texts(labels, class_names); }

 private:
  void add_column(const std::string& name, Index rows) {
    require<DataError>(x.cols() == 0 || rows == x.rows(), "the column '", name, "' has ", rows,
                       " cells, but those before it have ", x.rows());
    x.conservativeResize(rows, x.cols() + 1);
    feature_names.push_back(name);
    levels.resize(static_cast<std::size_t>(x.cols()));
  }
};

}  // namespace lvq

#include "lvq/core/samples.hpp"
