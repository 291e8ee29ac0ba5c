#pragma once

// Weka's ARFF: a line `@attribute name type` per column, `@data`, and then rows, dense or sparse.

#include "lvq/io/formats/rewritten.hpp"

namespace lvq::io::detail {

class ArffReader {
 public:
  ArffReader(std::string_view text, std::string_view name) : lines_{utf8_text(text, name)}, name_(name) {
    while (true) {
      require<DataError>(next_line(), name, " has no @data line");
      const std::string key = folded(take_until(line_, " \t"));
      if (key == "@data") break;
      if (key == "@attribute") read_attribute();
      if (!key.starts_with('@')) refuse(shown(key), " comes before @data, but is no declaration");
    }
    if (attributes_.empty()) refuse("no @attribute comes before @data");
    if (!at_end()) refuse("the rows must start on the line after @data");
  }

  List<Kind> kinds() const {
    List<Kind> all;
    for (const Attribute& attribute : attributes_) all.push_back(attribute.kind);
    return all;
  }

  /// The header stands in the line of @data.
  void write_csv(Sink sink) {
    std::string row;
    for (const Attribute& attribute : attributes_) {
      append_cell(row, attribute.name);
      row += ',';
    }
    for (Index written = 0;;) {
      row.back() = '\n';
      sink(std::string(static_cast<std::size_t>(lines_.number - written - 1), '\n'));
      sink(row);
      written = lines_.number;
      if (!next_line()) return;
      row.clear();
      take('{') ? read_sparse(row) : read_dense(row);
      take(',');
      if (take('{') && (to_number(value("}")) != 1.0 || !take('}')))
        refuse("weights of rows are not read; remove them");
      if (!at_end()) refuse("the row has more than ", counted(attributes_.size(), "value"));
    }
  }

 private:
  struct Attribute {
    std::string name;
    Kind kind = Kind::unknown;
    std::string zero = {};  ///< what a sparse row means by leaving it out
    std::unordered_set<std::string> levels = {};
  };

  template <class... Parts>
  [[noreturn]] void refuse(const Parts&... cause) const {
    fail<DataError>(name_, ", line ", lines_.number, ": ", cause...);
  }

  bool at_end() { return (line_ = trim(line_)).empty() || line_.front() == '%'; }

  bool next_line() {
    while (lines_.next(line_)) {
      if (!at_end()) return true;
    }
    return false;
  }

  bool take(char wanted) {
    if (at_end() || line_.front() != wanted) return false;
    line_.remove_prefix(1);
    return true;
  }

  /// A value in either kind of quotes, or else up to one of `ends`. The gap `?` comes as empty text.
  std::string value(std::string_view ends) {
    if (at_end()) return {};
    std::string text;
    if (const char quote = line_.front(); quote == '\'' || quote == '"') {
      std::size_t i = 1;
      for (; i < line_.size() && line_[i] != quote; ++i) {
        const bool escaped = line_[i] == '\\' && i + 1 < line_.size();
        const char c = line_[escaped ? ++i : i];
        text += escaped && (c == 'n' || c == 'r' || c == 't') ? ' ' : c;
      }
      if (i == line_.size()) refuse("the quote that opens ", shown(line_.substr(1)), " is never closed");
      line_.remove_prefix(i + 1);
      return std::string(trim(text));
    }
    const auto end = std::find_first_of(line_.begin(), line_.end(), ends.begin(), ends.end());
    std::string_view bare(line_.begin(), end);
    bare = bare.substr(0, bare.find(" %"));
    line_.remove_prefix(bare.size());
    return trim(bare) == "?" ? "" : std::string(trim(bare));
  }

  void read_attribute() {
    Attribute& attribute = attributes_.emplace_back(Attribute{value(" \t{")});
    if (take('{')) {
      attribute.kind = Kind::category;
      attribute.levels.insert(normalised(attribute.zero = value(",}")));
      while (take(',')) attribute.levels.insert(normalised(value(",}")));
      if (!take('}')) refuse("the list of levels of ", shown(attribute.name), " is not closed");
      return;
    }
    const std::string type = folded(value(" \t[("));
    if (type == "relational")
      refuse("relational attributes are not read; series with several channels come as .ts files");
    if (!is_among(type, "numeric real integer string date"))
      refuse(shown(type), " is no type of an attribute");
    attribute.kind = type == "string" ? Kind::unknown : type == "date" ? Kind::date : Kind::number;
    if (attribute.kind == Kind::number) attribute.zero.push_back('0');
  }

  void append(std::string& row, const Attribute& attribute, const std::string& text) const {
    if (attribute.kind == Kind::category && !text.empty() && !attribute.levels.contains(normalised(text)))
      refuse(shown(text), " is not listed as a level of ", shown(attribute.name));
    append_cell(row, text);
    row += ',';
  }

  /// Commas separate the values, or else tabs or spaces do.
  void read_dense(std::string& row) {
    const bool commas = line_.find(',') != npos || attributes_.size() == 1;
    for (Index j = 0; j < attributes_.size(); ++j) {
      if (j > 0 && !take(',') && at_end())
        refuse("the row has ", counted(j, "value"), ", but there are ", attributes_.size(), " attributes");
      append(row, attributes_[j], value(commas ? "," : " \t"));
    }
  }

  /// {position value, position value}, with positions from 0 and rising.
  void read_sparse(std::string& row) {
    Index j = 0;
    while (!take('}')) {
      const Index position = to_count(value(" \t,}"));
      if (position < j || position >= attributes_.size())
        refuse("a sparse row needs rising positions below ", attributes_.size(), ", and a closing brace");
      for (; j < position; ++j) append(row, attributes_[j], attributes_[j].zero);
      append(row, attributes_[j++], value(",}"));
      take(',');
    }
    for (; j < attributes_.size(); ++j) append(row, attributes_[j], attributes_[j].zero);
  }

  Lines lines_;
  std::string_view name_;
  std::string_view line_;
  List<Attribute> attributes_;
};

inline RewrittenTable arff_table(std::string_view text, const std::string& name, const SizeLimit& limit) {
  const ArffReader start(text, name);
  return {
      collect([&](Sink sink) { ArffReader(start).write_csv(sink); }, text.size(), name, limit, text.size()),
      name, "line", start.kinds()};
}

}  // namespace lvq::io::detail
