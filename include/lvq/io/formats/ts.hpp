#pragma once

#include <unordered_set>

#include "lvq/io/rounding.hpp"
#include "lvq/io/table/labels.hpp"

namespace lvq::io {
namespace detail {

/// Gives the records of a UEA .ts file one by one: `1,2,3:4,5,6:label` has two channels and three steps.
class TsReader {
 public:
  TsReader(std::string_view text, std::string_view name) : lines_{utf8_text(text, name)}, name_(name) {
    for (std::string_view line; next_line(line);) {
      if (!read_header_line(line)) return;
    }
    fail<DataError>(name, " has no @data line");
  }

  bool labelled() const { return labelled_.value_or(false); }
  Index channels() const { return channels_; }
  Index steps() const { return values_.size() / channels_; }
  double operator()(Index step, Index channel) const { return values_[channel * steps() + step]; }
  std::string label() const { return std::string(label_); }
  Index record() const { return record_lines_.size(); }

  std::string place(Index record) const {
    return concat(name_, ", line ", record_lines_[record - 1], ", record ", record);
  }
  std::string place(Index step, Index channel) const {
    return concat(place(record()), ", channel ", channel + 1, ", step ", step + 1);
  }

  bool next() {
    std::string_view line;
    if (!next_line(line)) return false;
    record_lines_.push_back(lines_.number);
    if (labelled()) take_label(line);
    const Index channels = std::count(line.begin(), line.end(), ':') + 1;
    if (channels_ == 0) channels_ = channels;
    if (channels != channels_)
      fail<DataError>(place(record()), ": expected ", channels_, " channels, but found ", channels);
    values_.clear();
    Index length = 0;
    for (Index c = 0; c < channels; ++c) {
      const Index count = read_channel(trim(take_until(line, ":")), c);
      if (c > 0 && count != length) {
        fail<DataError>(place(record()), ": channel ", c + 1, " has ", count, " steps, but channel 1 has ",
                        length);
      }
      length = count;
    }
    if (equal_length_ && length_ == 0) length_ = length;
    if (equal_length_ && length != length_) {
      fail<DataError>(place(record()), " has ", length, " steps, but @equalLength promises ", length_);
    }
    return true;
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
    line = trim(line);
    const std::string value = folded(take_until(line, " \t"));
    const auto flag = [&] {
      require<DataError>(value == "true" || value == "false", here, written, " must be true or false, not ",
                         shown(value));
      return value == "true";
    };
    const auto count = [&] {
      const double number = to_number(value).value_or(-1);
      require<DataError>(number >= 0 && number < 1e9 && number == std::floor(number), here, written,
                         " must be a count, not ", shown(value));
      return static_cast<Index>(number);
    };
    if (key == "@data") {
      require<DataError>(value.empty(), here, "the records must start on the line after @data");
      require<DataError>(labelled_.has_value(), here, "a @classLabel line must come before @data");
      return false;
    }
    if (key == "@timestamps") {
      require<DataError>(
          !flag(), here,
          "time stamps are not supported, so record 1 cannot be read; resample to equal steps");
    } else if (key == "@targetlabel") {
      require<DataError>(!flag(), here,
                         "regression targets are not supported, so record 1 cannot be read; use @classLabel");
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
    } else {
      require<DataError>(
          key == "@problemname" || key == "@missing", here, shown(written),
          key.starts_with('@') ? " is not a supported header" : " comes before @data, but is no header");
    }
    return true;
  }

  void take_label(std::string_view& line) {
    const std::size_t colon = line.rfind(':');
    if (colon == npos) fail<DataError>(place(record()), ": the label is missing");
    label_ = trim(line.substr(colon + 1));
    line = line.substr(0, colon);
    if (label_.empty() || label_ == "?") {
      label_ = {};
    } else if (!declared_.empty() && !declared_.contains(label_key(label_))) {
      fail<DataError>(place(record()), ": the label ", shown(label_), " is not listed under @classLabel");
    }
  }

  Index read_channel(std::string_view text, Index channel) {
    if (text.empty()) fail<DataError>(place(record()), ": channel ", channel + 1, " is empty");
    const Index count = std::count(text.begin(), text.end(), ',') + 1;
    for (Index t = 0; t < count; ++t) {
      const std::string_view field = trim(take_until(text, ","));
      const std::optional<double> value = to_number(field);
      if (!value) fail<DataError>(place(t, channel), ": ", why_no_number(field));
      values_.push_back(*value);
    }
    return count;
  }

  Lines lines_;
  std::string_view name_;
  std::optional<bool> labelled_;
  std::unordered_set<std::string> declared_;
  Index channels_ = 0;
  Index length_ = 0;
  bool equal_length_ = false;
  List<Index> record_lines_;
  List<double> values_;
  std::string_view label_;
};

}  // namespace detail

/// A .ts file of the UEA archive in memory; `name` is for messages. With a schema it is read for prediction.
template <class T>
Dataset<T> parse_ts(std::string_view text, std::string_view name, const Schema* schema = nullptr) {
  detail::TsReader file(text, name);
  require<DataError>(file.labelled() || schema != nullptr, name, " has no labels: @classLabel is false");
  detail::Labels labels(schema, [&](Index record) { return file.place(record); });
  List<detail::Rounding> rounding;
  Dataset<T> data;
  for (List<T> steps; file.next(); steps.clear()) {
    rounding.resize(file.channels());
    for (Index t = 0; t < file.steps(); ++t) {
      for (Index c = 0; c < file.channels(); ++c) {
        const double value = file(t, c);
        if (!detail::fits<T>(value))
          detail::fail<DataError>(file.place(t, c), ": ", detail::why_too_large(value));
        steps.push_back(rounding[c].round<T>(value));
      }
    }
    data.sequences.push_back(ConstView<T>(steps.data(), file.steps(), file.channels()));
    labels.add(file.label(), file.record());
  }
  require<DataError>(file.record() > 0, name, " has no records after @data");
  detail::require_width(schema, file.channels(), "channels", name);
  for (Index c = 0; c < rounding.size() && schema == nullptr; ++c) {
    if (rounding[c].harmful()) detail::fail<DataError>(name, ", channel ", c + 1, ": ", rounding[c].why());
  }
  labels.finish(data.y, data.class_names);
  return data;
}

}  // namespace lvq::io
