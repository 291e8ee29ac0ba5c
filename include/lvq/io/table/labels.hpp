#pragma once

// From the labels that any format gives as text to classes, and what becomes of samples that have none.

#include "lvq/io/read_options.hpp"
#include "lvq/io/table/levels.hpp"

namespace lvq::io::detail {

/// Names a sample, counted from 0, in a message.
using Place = FunctionRef<std::string(Index)>;

inline bool reads_labels(const Schema* schema) { return schema == nullptr || schema->read_labels; }

/// Sets class_names and y, which is -1 where a label is missing. Classes that were merged by mistake could
/// not be told apart again, so spellings that differ only in case or notation are refused.
template <class T>
void set_classes(Dataset<T>& data, const Words& labels, const Schema* schema, Place place,
                 bool declared = false) {
  if (schema != nullptr) data.class_names = schema->class_names;
  if (!reads_labels(schema)) return;
  const Levels classes(labels, data.class_names, declared);
  if (classes.doubtful >= 0) {
    const Word& word = labels.distinct[classes.doubtful];
    const int other = classes.of_word[classes.doubtful];
    const std::string text = word.cell.text(), &name = classes.names[other];
    fail<DataError>(place(word.first), ": the label ", shown(text), " differs from ", shown(name),
                    other < std::ssize(data.class_names) ? " (a class of the model)" : "", " only in ",
                    folded(text) == folded(name) ? "letter case or spacing" : "notation",
                    "; spell them alike or rename one");
  }
  data.class_names = classes.names;
  data.y.clear();
  reserve_large(data.y, labels.of_row.size());
  for (const int word : labels.of_row) data.y.push_back(classes.of_word[word]);

  const Index missing = std::count(data.y.begin(), data.y.end(), -1);
  if (missing == std::ssize(data.y)) {
    if (schema == nullptr) fail<DataError>(place(0), ": the label is missing, as are all others");
    data.y.clear();
  } else if (missing > 0) {
    List<std::string> spellings;
    for (Index w = 0; w < labels.distinct.size(); ++w) {
      const std::string_view text = labels.distinct[w].cell.raw;
      if (classes.of_word[w] < 0 && !text.empty()) spellings.push_back(shown(text));
    }
    data.remarks.push_back(concat("Left out ", counted(missing, "row"), " without a label",
                                  spellings.empty() ? "" : " (such as " + listed(spellings) + ")", '.'));
  }
  if (classes.by_case && schema == nullptr) data.remarks.emplace_back("Letter case tells the classes apart.");
}

/// Removes the entries of samples without a label.
template <class Item>
void keep_labelled(std::vector<Item>& items, const std::vector<int>& y) {
  if (y.empty()) return;
  std::vector<Item> kept;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (y[i] >= 0) kept.push_back(std::move(items[i]));
  }
  items = std::move(kept);
}

inline bool has_unlabelled(const std::vector<int>& y) { return std::find(y.begin(), y.end(), -1) != y.end(); }

/// Renames groups 0, 1, ... in the order of their first rows, and returns how many there are.
inline int renumber(std::vector<int>& groups) {
  List<int> numbers(groups.empty() ? 0 : *std::max_element(groups.begin(), groups.end()) + 1, -1);
  int count = 0;
  for (int& group : groups) {
    if (numbers[group] < 0) numbers[group] = count++;
    group = numbers[group];
  }
  return count;
}

inline Index bytes_of(Storage type) {
  return type == Storage::uint8 ? 1 : type == Storage::float16 ? 2 : type == Storage::float32 ? 4 : 8;
}

/// Stored rows are copied for this, so they must then fit into memory.
template <class T>
void leave_out_unlabelled(Dataset<T>& data) {
  if (!has_unlabelled(data.y)) return;
  List<Index> rows = indices(std::ssize(data.y));
  keep_labelled(rows, data.y);
  if (data.x.rows() > 0) data.x = select_rows(data.x, rows);
  if (data.sequences.size() > 0) data.sequences = select_rows(data.sequences, rows);
  if (data.stored.rows > 0) {
    const Index width = data.stored.cols * bytes_of(data.stored.type);
    const auto copy = std::make_shared<List<char>>(rows.size() * width);
    for (Index i = 0; i < rows.size(); ++i)
      std::copy_n(static_cast<const char*>(data.stored.data) + rows[i] * width, width,
                  copy->data() + i * width);
    data.stored = {copy->data(), rows.size(), data.stored.cols, data.stored.type, data.stored.divisor, copy};
  }
  for (Identifier& identifier : data.identifiers) keep_labelled(identifier.cells, data.y);
  keep_labelled(data.groups, data.y);
  renumber(data.groups);
  std::erase(data.y, -1);
}

}  // namespace lvq::io::detail
