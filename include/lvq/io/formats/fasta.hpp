#pragma once

#include <bit>

#include "lvq/io/table/labels.hpp"

namespace lvq::io {
namespace detail {

/// The bases that an IUPAC code stands for: bits 0 to 3 are A, C, G and T. 0 for any other character.
inline unsigned bases_of(char code) {
  if (code >= 'a' && code <= 'z') code = static_cast<char>(code - 'a' + 'A');
  const std::size_t at = std::string_view("ACMGRSVTWYHKDBN").find(code == 'U' ? 'T' : code);
  return at == npos ? 0 : static_cast<unsigned>(at) + 1;
}

/// Gives the records of a FASTA file one by one: a line `>id label`, then lines of bases.
class FastaReader {
 public:
  FastaReader(std::string_view text, std::string_view name) : lines_{utf8_text(text, name)}, name_(name) {
    require<DataError>(next_line(), name, " is empty");
    require<DataError>(line_.front() == '>', name, ", line ", lines_.number,
                       ": expected a line '>id label', but found ", shown(line_));
  }

  const List<unsigned char>& bases() const { return bases_; }
  std::string label() const { return std::string(label_); }
  Index record() const { return record_lines_.size(); }
  std::string place(Index record) const {
    return concat(name_, ", line ", record_lines_[record - 1], ", record ", record);
  }

  bool next() {
    if (line_.empty()) return false;
    record_lines_.push_back(lines_.number);
    label_ = trim(line_.substr(1));
    take_until(label_, " \t");
    label_ = trim(label_);
    bases_.clear();
    while (next_line() && line_.front() != '>') read_bases();
    if (bases_.empty()) fail<DataError>(place(record()), ": the sequence is empty");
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
  std::string_view label_;
  List<unsigned char> bases_;
  List<Index> record_lines_;
};

}  // namespace detail

/// DNA or RNA in FASTA, as the four channels A, C, G, T; an ambiguous base is spread evenly over its choices.
/// `name` is for messages. With a schema the text is read for prediction.
template <class T>
Dataset<T> parse_fasta(std::string_view text, std::string_view name, const Schema* schema = nullptr) {
  detail::FastaReader file(text, name);
  detail::require_width(schema, 4, "channels", name);
  detail::Labels labels(schema, [&](Index record) { return file.place(record); });
  Dataset<T> data;
  for (List<T> steps; file.next(); steps.clear()) {
    for (const unsigned bases : file.bases()) {
      const T share = 1 / static_cast<T>(std::popcount(bases));
      for (unsigned c = 0; c < 4; ++c) steps.push_back((bases >> c & 1U) != 0 ? share : 0);
    }
    data.sequences.push_back(ConstView<T>(steps.data(), file.bases().size(), 4));
    labels.add(file.label(), file.record());
  }
  labels.finish(data.y, data.class_names);
  return data;
}

}  // namespace lvq::io
