#pragma once

// One sheet of an Excel workbook (.xlsx). A formula gives its saved value, and a date becomes text such as
// 2024-03-01, so that it cannot pass for a measurement.

#include <chrono>

#include "lvq/io/formats/rewritten.hpp"
#include "lvq/io/formats/xlsx_parts.hpp"
#include "lvq/io/packed.hpp"

namespace lvq::io::detail {

#if defined(LVQ_WITH_ARCHIVES)

class Workbook {
 public:
  Workbook(std::string_view bytes, const std::string& name, const SizeLimit& limit)
      : parts_(bytes, name, limit), packed_(bytes.size()), name_(name), limit_(limit) {
    const std::string book = target_of(links_of(""), "/officeDocument");
    require<FileError>(!book.ends_with(".bin"), name,
                       " is a binary workbook (.xlsb), which is not read; save it as .xlsx or CSV");
    pugi::xml_document document;
    const pugi::xml_node root = book.empty() ? pugi::xml_node() : parts_.load(book, document);
    require<FileError>(local_name(root.name()) == "workbook", name,
                       " is a document, but no workbook; save the table as .xlsx or CSV");
    from_1904_ = child_of(root, "workbookPr").attribute("date1904").as_bool();
    const Links links = links_of(book);
    for (const pugi::xml_node sheet : child_of(root, "sheets").children()) {
      const auto link = links.find(
          sheet.find_attribute([](pugi::xml_attribute a) { return local_name(a.name()) == "id"; }).value());
      if (link == links.end() || !link->second.type.ends_with("/worksheet")) continue;
      const std::string_view state = sheet.attribute("state").as_string("visible");
      sheets_.push_back({sheet.attribute("name").value(), link->second.target, state == "visible"});
    }
    if (const std::string part = target_of(links, "/sharedStrings"); !part.empty()) read_strings(part);
    if (const std::string part = target_of(links, "/styles"); !part.empty()) read_styles(part);
  }

  /// The sheet of that name or number; by default the first visible one that has several columns.
  RewrittenTable table(const std::string& wanted) const {
    List<std::string> names;
    for (const Sheet& sheet : sheets_) names.push_back(shown(sheet.name));
    if (!wanted.empty()) {
      for (const Sheet& sheet : sheets_) {
        if (folded(sheet.name) == folded(wanted)) return rewritten(sheet);
      }
      const Index number = to_count(wanted);
      require(number >= 1 && number <= sheets_.size(), name_, " has no `sheet` ", shown(wanted), "; it has ",
              listed(names, 8));
      return rewritten(sheets_[number - 1]);
    }
    for (Index k = 0, tried = 0; k < sheets_.size() && tried < 8; ++k) {
      if (!sheets_[k].visible) continue;
      ++tried;
      RewrittenTable table = rewritten(sheets_[k]);
      if (table.text.find(',') == npos && (table.text.empty() || k + 1 < sheets_.size())) continue;  // notes
      if (names.size() > 1)
        table.remarks.push_back(
            concat("Read the sheet ", names[k], " of ", listed(names), "; `sheet` names another."));
      return table;
    }
    fail<DataError>(name_, " has no table in its first visible sheets; give the `sheet` among ",
                    listed(names, 8));
  }

 private:
  struct Link {
    std::string type, target;
  };
  using Links = std::map<std::string, Link>;

  struct Sheet {
    std::string name, part;
    bool visible;
  };

  /// By their ids, with targets from the archive's root.
  Links links_of(const std::string& part) const {
    const std::string folder = part.substr(0, part.rfind('/') + 1);
    pugi::xml_document document;
    Links links;
    for (const pugi::xml_node link :
         parts_.load(concat(folder, "_rels/", part.substr(folder.size()), ".rels"), document).children()) {
      const std::string target = link.attribute("Target").value();
      links[link.attribute("Id").value()] = {link.attribute("Type").value(),
                                             target.starts_with('/') ? target.substr(1) : folder + target};
    }
    return links;
  }

  static std::string target_of(const Links& links, std::string_view type) {
    for (const auto& [id, link] : links) {
      if (link.type.ends_with(type)) return link.target;
    }
    return {};
  }

  /// Plain text, or runs of rich text; readings in phonetic script are left out. _x000D_ stands for a
  /// character.
  static std::string text_of(pugi::xml_node item) {
    std::string written, text;
    for (const pugi::xml_node node : item.children()) {
      const std::string_view name = local_name(node.name());
      if (name == "t" || name == "r") written += (name == "t" ? node : child_of(node, "t")).text().get();
    }
    for (std::size_t i = 0; i < written.size(); ++i) {
      const char* const at = written.data() + i;
      std::uint16_t code = 0;
      const bool escape = at[0] == '_' && written.size() - i >= 7 && at[1] == 'x' && at[6] == '_' &&
                          std::from_chars(at + 2, at + 6, code, 16).ptr == at + 6 && code != 0;
      escape ? append_utf8(text, code) : text.push_back(*at);
      if (escape) i += 6;
    }
    return text;
  }

  void read_strings(const std::string& part) {
    const auto write = [&](Sink sink) {
      parts_.each(part, "sst", "si", [&](pugi::xml_node item) { sink(text_of(item) + '\0'); });
    };
    strings_ = collect(write, packed_, name_, limit_);
    for (std::size_t at = 0; at < strings_.size(); at = strings_.find('\0', at) + 1) starts_.push_back(at);
  }

  /// Whether a format shows a day or a year. Quoted text, brackets and escaped letters do not count.
  static bool shows_date(std::string_view code) {
    for (std::size_t i = 0; i < code.size(); ++i) {
      if (code[i] == '"' || code[i] == '[') {
        i = std::min(code.find(code[i] == '[' ? ']' : '"', i + 1), code.size());
      } else if (code[i] == '\\' || code[i] == '_' || code[i] == '*') {
        ++i;
      } else if ((code[i] | 32) == 'd' || (code[i] | 32) == 'y') {
        return true;
      }
    }
    return false;
  }

  void read_styles(const std::string& part) {
    pugi::xml_document document;
    const pugi::xml_node root = parts_.load(part, document);
    std::map<int, bool> dates;
    for (const int built_in : {14, 15, 16, 17, 22, 27, 28, 29, 30, 31, 36, 50, 51, 54, 57, 58})
      dates[built_in] = true;
    for (const pugi::xml_node format : child_of(root, "numFmts").children())
      dates[format.attribute("numFmtId").as_int()] = shows_date(format.attribute("formatCode").value());
    for (const pugi::xml_node style : child_of(root, "cellXfs").children())
      is_date_.push_back(static_cast<char>(dates[style.attribute("numFmtId").as_int()]));
  }

  /// Days count from 1899-12-30, which is right from March 1900 on, or from 1904.
  std::string date_text(double days) const {
    using namespace std::chrono;
    const long long total = std::llround(days * 86400);
    const year_month_day date(sys_days(year(1899) / 12 / 30) +
                              std::chrono::days(static_cast<int>(total / 86400) + (from_1904_ ? 1462 : 0)));
    const auto two = [](long long value) { return concat(value < 10 ? "0" : "", value); };
    const std::string time =
        concat(' ', two(total / 3600 % 24), ':', two(total / 60 % 60), ':', two(total % 60));
    return concat(static_cast<int>(date.year()), '-', two(static_cast<unsigned>(date.month())), '-',
                  two(static_cast<unsigned>(date.day())), total % 86400 != 0 ? time : "");
  }

  std::string value_of(pugi::xml_node cell, const std::string& place) const {
    const std::string_view type = cell.attribute("t").value(), value = child_of(cell, "v").text().get();
    if (type == "inlineStr") return text_of(child_of(cell, "is"));
    if (value.empty()) {
      require<DataError>(
          type == "str" || child_of(cell, "f").empty(), place, ", cell ", shown(cell.attribute("r").value()),
          ": the formula has no saved value; open the workbook in a spreadsheet program and save it");
      return {};
    }
    if (type == "b") return value == "0" || value == "false" ? "FALSE" : "TRUE";
    if (type == "s") {
      const Index position = to_count(value);
      if (position < 0 || position >= starts_.size())
        parts_.refuse(concat("it has no shared text ", shown(value)));
      return strings_.c_str() + starts_[position];
    }
    const Index style = cell.attribute("s").as_uint();
    const bool date = (type.empty() || type == "n") && style < is_date_.size() && is_date_[style] != 0;
    const double days = date ? to_number(value).value_or(-1) : -1;
    return days >= 0 && days < 3e6 ? date_text(days) : std::string(value);
  }

  /// Rows and cells state their places, such as C7, or else follow the one before.
  void write_csv(const Sheet& sheet, const std::string& place, Sink sink) const {
    Index number = 0, written = 0, widest = 0;
    std::string line;
    parts_.each(sheet.part, "sheetData", "row", [&](pugi::xml_node row) {
      const Index stated = row.attribute("r").as_llong(number + 1);
      if (stated <= number || stated > Index{1} << 24U)
        parts_.refuse(concat("row ", stated, " follows row ", number));
      number = stated;
      line.clear();
      Index column = 0, commas = 0;
      for (const pugi::xml_node cell : row.children()) {
        if (local_name(cell.name()) != "c") continue;
        Index next = 0;
        for (const char* letter = cell.attribute("r").value(); is_upper(*letter) && next <= 16384; ++letter)
          next = 26 * next + *letter - 'A' + 1;
        if (next == 0) next = column + 1;
        if (next <= column || next > 16384)
          parts_.refuse(concat("the cells of row ", number, " are out of order or range"));
        column = next;
        const std::string value = value_of(cell, place);
        if (value.empty()) continue;
        if (commas == 0 && line.empty())
          sink(std::string(static_cast<std::size_t>(number - written - 1), '\n'));
        line.assign(static_cast<std::size_t>(column - 1 - commas), ',');
        append_cell(line, value);
        sink(line);
        commas = column - 1;
      }
      if (line.empty()) return;
      widest = std::max(widest, commas);
      sink(line.assign(static_cast<std::size_t>(widest - commas), ',') += '\n');
      written = number;
    });
  }

  RewrittenTable rewritten(const Sheet& sheet) const {
    const std::string place = concat(name_, ", sheet ", shown(sheet.name));
    return {collect([&](Sink sink) { write_csv(sheet, place, sink); }, packed_, name_, limit_), place, "row"};
  }

  WorkbookParts parts_;
  std::size_t packed_;
  std::string_view name_;
  SizeLimit limit_;
  List<Sheet> sheets_;
  std::string strings_;  ///< the shared texts, each ended by NUL
  List<std::size_t> starts_;
  List<char> is_date_;  ///< by style
  bool from_1904_ = false;
};

inline RewrittenTable xlsx_table(std::string_view bytes, const std::string& name,
                                 const ReadOptions& options) {
  return Workbook(bytes, name, size_limit(options)).table(options.sheet);
}

#else

inline RewrittenTable xlsx_table(std::string_view /*bytes*/, const std::string& name,
                                 const ReadOptions& /*options*/) {
  refuse_archive(name);
}

#endif

}  // namespace lvq::io::detail
