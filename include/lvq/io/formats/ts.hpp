#pragma once

// The .ts files of the UEA archive, aeon and sktime: lines such as `@classLabel true a b`, then `@data`, and
// then a record per line, with its label after the last colon. Tags that we do not know are skipped.

#include "lvq/io/formats/sequence_set.hpp"
#include "lvq/io/formats/ts_record.hpp"
#include "lvq/io/rounding.hpp"

namespace lvq::io {
namespace detail {

class TsReader {
 public:
  List<std::string> labels;

  TsReader(std::string_view text, std::string_view name) : lines_{utf8_text(text, name)}, name_(name) {
    for (std::string_view line; next_line(line);) {
      if (!read_header_line(line)) return;
    }
    fail<DataError>(name, " has no @data line");
  }

  bool labelled() const { return labelled_.value_or(false); }
  std::string place(Index record) const {
    return concat(name_, ", line ", record_lines_[record], ", record ", record + 1);
  }
  std::string place() const { return place(record_lines_.size() - 1); }

  std::optional<TsRecord> next() {
    std::string_view line;
    if (!next_line(line)) return {};
    record_lines_.push_back(lines_.number);
    labels.emplace_back(labelled() ? take_label(line) : "");
    TsRecord record(line, stamped_, [this] { return place(); });
    const Index steps = record.values.rows(), channels = record.values.cols();
    if (channels_ == 0) channels_ = channels;
    if (channels != channels_)
      fail<DataError>(place(), ": expected ", channels_, " channels, but found ", channels);
    if (record.length() == 0) fail<DataError>(place(), ": all values are missing");
    if (equal_length_ && length_ == 0) length_ = steps;
    if (equal_length_ && !stamped_ && steps != length_)
      fail<DataError>(place(), " has ", steps, " steps, but @equalLength promises ", length_);
    return record;
  }

 private:
  bool next_line(std::string_view& line) {
    while (lines_.next(line)) {
      if (!line.empty() && line.front() != '#' && line.front() != '%') return true;
    }
    return false;
  }

  /// False at @data.
  bool read_header_line(std::string_view line) {
    const std::string here = concat(name_, ", line ", lines_.number, ": ");
    const std::string_view written = take_until(line, " \t");
    const std::string key = folded(written);
    require<DataError>(key.starts_with('@'), here, shown(written), " comes before @data, but is no header");
    line = trim(line);
    const std::string value = folded(take_until(line, " \t"));
    const auto flag = [&] {
      require<DataError>(value == "true" || value == "false", here, written, " must be true or false, not ",
                         shown(value));
      return value == "true";
    };
    const auto count = [&] {
      require<DataError>(to_count(value) >= 0, here, written, " must be a count, not ", shown(value));
      return to_count(value);
    };
    if (key == "@data") {
      require<DataError>(value.empty(), here, "the records must start on the line after @data");
      require<DataError>(labelled_.has_value(), here, "a @classLabel line must come before @data");
      return false;
    }
    if (key == "@timestamps") {
      stamped_ = flag();
    } else if (key == "@targetlabel") {
      require<DataError>(!flag(), here, "regression targets are not supported; use @classLabel");
      labelled_ = labelled();
    } else if (key == "@classlabel") {
      labelled_ = flag();
      while (!(line = trim(line)).empty()) declared_.insert(label_key(take_until(line, " \t")));
    } else if (key == "@univariate") {
      if (flag() && channels_ == 0) channels_ = 1;
    } else if (key == "@dimensions" || key == "@dimension") {
      channels_ = count();
    } else if (key == "@equallength") {
      equal_length_ = flag();
    } else if (key == "@serieslength") {
      length_ = value == "-1" ? 0 : count();
    }
    return true;
  }

  /// Empty if it is missing.
  std::string_view take_label(std::string_view& line) const {
    const std::size_t colon = line.rfind(':');
    if (colon == npos) fail<DataError>(place(), ": the label is missing");
    const std::string_view label = trim(line.substr(colon + 1));
    line = line.substr(0, colon);
    if (declared_.contains(label_key(label))) return label;
    if (means_missing(label)) return {};
    if (!declared_.empty())
      fail<DataError>(place(), ": the label ", shown(label), " is not listed under @classLabel");
    return label;
  }

  Lines lines_;
  std::string_view name_;
  std::optional<bool> labelled_;
  std::unordered_set<std::string> declared_;
  Index channels_ = 0;
  Index length_ = 0;
  bool equal_length_ = false;
  bool stamped_ = false;
  List<Index> record_lines_;
};

}  // namespace detail

/// A .ts file in memory; `name` is for messages. With a schema it is read for prediction. Gaps inside a
/// record stay gap(), and those at its end shorten it. Throws DataError.
template <class T>
Dataset<T> parse_ts(std::string_view text, std::string_view name, const Schema* schema = nullptr) {
  detail::TsReader file(text, name);
  require<DataError>(file.labelled() || schema != nullptr, name, " has no labels: @classLabel is false");
  List<detail::Rounding> rounding;
  Dataset<T> data;
  bool uneven = false;
  while (const auto record = file.next()) {
    Matrix<T> steps(record->length(), record->values.cols());
    rounding.resize(steps.cols());
    for (Index t = 0; t < steps.rows(); ++t) {
      for (Index c = 0; c < steps.cols(); ++c) {
        const double value = record->values(t, c);
        if (!detail::is_nan(value) && !detail::fits<T>(value))
          detail::fail<DataError>(file.place(), ", channel ", c + 1, ", step ", t + 1, ": ",
                                  detail::why_too_large(value));
        steps(t, c) = detail::is_nan(value) ? gap<T>() : rounding[c].round<T>(value);
      }
    }
    data.sequences.push_back(ConstView<T>(steps));
    uneven = uneven || record->uneven;
  }
  require<DataError>(data.sequences.size() > 0, name, " has no records after @data");
  for (Index c = 0; c < rounding.size() && schema == nullptr; ++c) {
    if (rounding[c].harmful()) detail::fail<DataError>(name, ", channel ", c + 1, ": ", rounding[c].why());
  }
  if (uneven) data.remarks.emplace_back("The time stamps are unevenly spaced; only their order is used.");
  detail::set_classes(
      data, detail::collect_words(file.labels), schema, [&](Index i) { return file.place(i); }, true);
  detail::leave_out_unlabelled(data);
  detail::fit_sequences_to(schema, data, name);
  return data;
}

}  // namespace lvq::io
