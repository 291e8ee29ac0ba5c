#pragma once

// DNA and RNA in FASTA: a line `>id label`, then lines of bases.

#include <bit>

#include "lvq/io/formats/sequence_set.hpp"

namespace lvq::io {
namespace detail {

/// The bases that an IUPAC code stands for: bits 0 to 3 are A, C, G and T. 0 for any other character.
inline unsigned bases_of(char code) {
  static constexpr auto table = [] {
    constexpr std::string_view codes = "ACMGRSVTWYHKDBN";
    std::array<unsigned char, 256> bases = {};
    for (unsigned char k = 1; const char upper : codes)
      bases.data()[upper + 0] = bases.data()[upper + 'a' - 'A'] = k++;
    bases['U'] = bases['u'] = bases['T'];
    return bases;
  }();
  return table[static_cast<unsigned char>(code)];
}

/// Gives the records one by one.
class FastaReader {
 public:
  List<std::string> ids, labels;

  FastaReader(std::string_view text, std::string_view name) : lines_{utf8_text(text, name)}, name_(name) {
    require<DataError>(next_line(), name, " is empty");
    require<DataError>(line_.front() == '>', name, ", line ", lines_.number,
                       ": expected a line '>id label', but found ", shown(line_));
  }

  const List<unsigned char>& bases() const { return bases_; }
  Index record() const { return record_lines_.size(); }
  std::string place(Index record) const {
    return concat(name_, ", line ", record_lines_[record], ", record ", record + 1);
  }

  bool next() {
    if (line_.empty()) return false;
    record_lines_.push_back(lines_.number);
    std::string_view title = trim(line_.substr(1));
    ids.emplace_back(take_until(title, " \t"));
    labels.emplace_back(trim(title));
    bases_.clear();
    while (next_line() && line_.front() != '>') read_bases();
    if (bases_.empty()) fail<DataError>(place(record() - 1), ": the sequence is empty");
    return true;
  }

 private:
  bool next_line() {
    while (lines_.next(line_)) {
      if (!line_.empty() && line_.front() != ';') return true;
    }
    line_ = {};
    return false;
  }

  void read_bases() {
    for (std::size_t i = 0; i < line_.size(); ++i) {
      if (line_[i] == ' ' || line_[i] == '\t') continue;
      const unsigned bases = bases_of(line_[i]);
      if (bases == 0) {
        fail<DataError>(name_, ", line ", lines_.number, ", record ", record(), ", base ", bases_.size() + 1,
                        ": ", shown(line_.substr(i)),
                        " does not start with a nucleotide code; gaps and proteins are not supported");
      }
      bases_.push_back(static_cast<unsigned char>(bases));
    }
  }

  Lines lines_;
  std::string_view name_;
  std::string_view line_;
  List<unsigned char> bases_;
  List<Index> record_lines_;
};

/// Whether the texts after the ids describe records and are no classes: few records share theirs with
/// another.
inline bool are_descriptions(const Words& labels, const Schema* schema) {
  const std::vector<std::string> none, &classes = schema != nullptr ? schema->class_names : none;
  const std::unordered_set<std::string_view> known(classes.begin(), classes.end());
  Index alone = 0, filled = 0;
  for (const Word& word : labels.distinct) {
    if (word.cell.raw.empty()) continue;
    if (known.contains(word.cell.raw)) return false;
    filled += word.count;
    alone += Index{word.count == 1};
  }
  return filled == 0 || (filled >= 5 && 2 * alone > filled);
}

/// Without `own_labels`, what follows the ids is skipped.
template <class T>
Dataset<T> read_fasta(std::string_view text, std::string_view name, const Schema* schema, bool own_labels) {
  FastaReader file(text, name);
  Dataset<T> data;
  data.sequences.reserve(4 * std::min<Index>(std::ssize(text), 1 << 26));
  std::array<std::array<T, 4>, 16> shares = {};
  for (unsigned bases = 1; bases < 16; ++bases) {
    for (unsigned c = 0; c < 4; ++c)
      shares[bases][c] = static_cast<T>(bases >> c & 1U) / static_cast<T>(std::popcount(bases));
  }
  for (List<T> steps; file.next();) {
    steps.resize(4 * file.bases().size());
    for (T* step = steps.data(); const unsigned bases : file.bases())
      step = std::copy_n(shares[bases].data(), 4, step);
    data.sequences.push_back(ConstView<T>(steps.data(), file.bases().size(), 4));
  }
  data.identifiers.push_back({"id", std::move(file.ids)});
  if (schema != nullptr) data.class_names = schema->class_names;
  const Words labels = collect_words(file.labels);
  if (own_labels && !are_descriptions(labels, schema)) {
    set_classes(data, labels, schema, [&](Index record) { return file.place(record); });
    leave_out_unlabelled(data);
  }
  require<DataError>(!own_labels || schema != nullptr || !data.y.empty(), name, " has no usable labels: ",
                     file.labels[0].empty() ? "little or nothing follows the ids"
                                            : concat("most headers differ, as descriptions such as ",
                                                     shown(file.labels[0]), " do"),
                     "; write each header as '>id label', or give `labels` a file with one label per line");
  fit_sequences_to(schema, data, name);
  return data;
}

}  // namespace detail

/// FASTA in memory, as the four channels A, C, G, T; an ambiguous base is spread evenly over its choices. The
/// ids become an identifier. `name` is for messages. With a schema the text is read for prediction. Throws
/// DataError.
template <class T>
Dataset<T> parse_fasta(std::string_view text, std::string_view name, const Schema* schema = nullptr) {
  return detail::read_fasta<T>(text, name, schema, true);
}

}  // namespace lvq::io
