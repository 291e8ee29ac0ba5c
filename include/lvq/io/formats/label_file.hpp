#pragma once

// Labels in a file of their own: .npy, IDX, or text with a label per line.

#include "lvq/io/formats/array_dataset.hpp"

namespace lvq::io::detail {

/// Entry i of a list of labels; empty for NaN.
inline std::string label_text(const StoredArray& array, Index i) {
  if (!array.is_text()) {
    const double value = array.number(i);
    if (!is_finite(value)) return {};
    if (value != std::floor(value) || std::abs(value) >= 0x1p53) {
      fail<DataError>(array.place(i, 0), ": the label ", value, " is not a whole number below 2^53");
    }
    return number_text(value);
  }
  const Index unit = array.kind == 'U' ? 4 : 1;
  std::string text;
  for (Index k = 0; k < array.item_size; k += unit) {
    const std::uint64_t code = array.unsigned_at(i * array.item_size + k, unit);
    if (unit == 1 || code > 0x10FFFF) {
      text += unit == 1 ? static_cast<char>(code) : '\xFF';  // never valid
    } else {
      append_utf8(text, static_cast<std::int32_t>(code));
    }
  }
  text.erase(text.find_last_not_of('\0') + 1);
  if (first_invalid(text) != npos) fail<DataError>(array.place(i, 0), ": the label is not UTF-8 text");
  return std::string(trim(text));
}

/// Gives the data, which have `samples` samples, their classes, and leaves out those without one.
template <class T>
void add_labels(Dataset<T>& data, Index samples, std::string_view bytes, std::string_view name,
                const Schema* schema) {
  List<std::string> labels;
  List<int> of_row;  // positions in `labels`, unless each row has its own
  Index header = 0;
  const bool is_array = is_npy(bytes) || is_idx(bytes);
  if (is_array) {
    const StoredArray array = stored_array(bytes, name);
    require<DataError>(array.cols() == 1, name, " must hold one label per sample, but its shape is ",
                       array.shape_text());
    require<DataError>(array.rows() == samples, name, " holds ", array.rows(), " labels, but there are ",
                       samples, " samples");
    const auto size = static_cast<std::size_t>(array.item_size);
    Words stored = collect_words(
        samples,
        [&](Index i) {
          return Cell{{array.data.data() + i * array.item_size, size}};
        },
        array.data.data() + array.data.size());
    for (const Word& word : stored.distinct) labels.push_back(label_text(array, word.first));
    of_row = std::move(stored.of_row);
  } else {
    const std::string_view text = utf8_text(bytes, name);
    Lines lines{text.substr(0, text.find_last_not_of("\r\n\t ") + 1)};
    for (std::string_view line; lines.next(line);) {
      const bool quoted = line.size() > 1 && line.starts_with('"') && line.find('"', 1) == line.size() - 1;
      if (!quoted && line.find_first_of(",;\t") != npos)
        fail<DataError>(name, ", line ", lines.number, ": expected one label, but found the cells ",
                        shown(line));
      if (lines.number <= samples + 1)
        labels.emplace_back(quoted ? trim(line.substr(1, line.size() - 2)) : line);
    }
    // One line too many is a header only if it is a word that is no label.
    header = Index{lines.number == samples + 1 && !is_number(labels[0]) &&
                   std::count(labels.begin(), labels.end(), labels[0]) == 1};
    require<DataError>(lines.number - header == samples, name, " holds ", lines.number,
                       " labels, but there are ", samples, " samples");
    labels.erase(labels.begin(), labels.begin() + header);
  }
  const auto place = [&](Index i) {
    return is_array ? concat(name, ", row ", i, " (counted from 0)")
                    : concat(name, ", line ", i + 1 + header);
  };
  const auto label = [&](Index i) { return Cell{labels[is_array ? of_row[i] : i]}; };
  set_classes(data, collect_words(samples, label), schema, place);
  leave_out_unlabelled(data);
}

}  // namespace lvq::io::detail
