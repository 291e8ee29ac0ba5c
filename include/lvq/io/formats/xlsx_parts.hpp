#pragma once

// The XML parts of a workbook's zip archive. A large part is parsed a megabyte at a time, so that memory does
// not depend on how far it swells. It needs LVQ_WITH_ARCHIVES.

#if defined(LVQ_WITH_ARCHIVES)

#include <pugixml.hpp>

#include "lvq/io/packed.hpp"

namespace lvq::io::detail {

/// Writers choose their own prefixes for namespaces, so names are compared without them.
inline std::string_view local_name(std::string_view name) { return name.substr(name.find(':') + 1); }

inline pugi::xml_node child_of(pugi::xml_node parent, std::string_view name) {
  return parent.find_child([name](pugi::xml_node node) { return local_name(node.name()) == name; });
}

class WorkbookParts {
 public:
  WorkbookParts(std::string_view bytes, std::string_view name, const SizeLimit& limit)
      : bytes_(bytes), name_(name), limit_(limit), members_(members_of(bytes, name)) {
    for (std::string& member : members_) member = folded(member);
  }

  [[noreturn]] void refuse(const std::string& cause) const { fail<FileError>(name_, " is damaged: ", cause); }

  /// A part that is small by nature. Returns its root.
  pugi::xml_node load(const std::string& part, pugi::xml_document& document) const {
    const SizeLimit small = {largest_piece, " for a workbook's index or styles; save the sheet as CSV"};
    std::string text;
    unpack_member(bytes_, name_, find(part), limit_.bytes < small.bytes ? limit_ : small,
                  [&](std::string_view block) { text += block; });
    parse(document, text, part);
    return document.document_element();
  }

  /// Visits each element `item` inside the element `list`.
  void each(const std::string& part, std::string_view list, std::string_view item,
            FunctionRef<void(pugi::xml_node)> visit) const {
    std::string text;
    bool inside = false, done = false;
    const auto flush = [&] {
      if (const std::size_t open = inside ? npos : find_tag(text, "<", list); open != npos) {
        const std::size_t close = text.find('>', open);
        inside = close != npos;
        done = inside && text[close - 1] == '/';
        if (inside) text.erase(0, close + 1);
      }
      if (!inside || done) return;
      std::size_t end = find_tag(text, "</", list);
      done = end != npos;
      if (!done && (end = find_tag(text, "<", item, true)) == npos) return;
      pugi::xml_document piece;
      parse(piece, std::string_view(text).substr(0, end), part);
      for (const pugi::xml_node node : piece.children()) {
        if (local_name(node.name()) == item) visit(node);
      }
      text.erase(0, end);
    };
    std::size_t fresh = 0;
    unpack_member(bytes_, name_, find(part), limit_, [&](std::string_view block) {
      if (done) return;
      text += block;
      if ((fresh += block.size()) < (1U << 20U)) return;
      fresh = 0;
      flush();
      if (text.size() > largest_piece) refuse(concat(shown(part), " has an element of over 8 MB"));
    });
    if (!done) flush();
    if (!done) refuse(concat(shown(part), " ends too early"));
  }

 private:
  static constexpr std::size_t largest_piece = std::size_t{8} << 20U;

  Index find(const std::string& part) const {
    const auto found = std::find(members_.begin(), members_.end(), folded(part));
    if (found == members_.end()) refuse(concat("it lacks ", shown(part)));
    return found - members_.begin();
  }

  void parse(pugi::xml_document& document, std::string_view text, const std::string& part) const {
    constexpr unsigned options = pugi::parse_default | pugi::parse_fragment | pugi::parse_ws_pcdata_single;
    const pugi::xml_parse_result result =
        document.load_buffer(text.data(), text.size(), options, pugi::encoding_utf8);
    if (result.status == pugi::status_out_of_memory) throw std::bad_alloc();
    if (!result) refuse(concat(shown(part), " is no XML: ", result.description()));
  }

  /// Where the first or last tag of that name starts, with any prefix; `opening` is "<" or "</".
  static std::size_t find_tag(std::string_view text, std::string_view opening, std::string_view name,
                              bool last = false) {
    for (std::size_t at = last ? text.rfind(name) : text.find(name); at != npos && at > 0;
         at = last ? text.rfind(name, at - 1) : text.find(name, at + 1)) {
      if (text.substr(at + name.size(), 1).find_first_of(" \t\r\n/>") != 0) continue;
      std::size_t start = at;
      if (text[start - 1] == ':') {
        for (--start; start > 0 && (is_letter(text[start - 1]) || is_digit(text[start - 1]));) --start;
      }
      if (text.substr(0, start).ends_with(opening)) return start - opening.size();
    }
    return npos;
  }

  std::string_view bytes_, name_;
  SizeLimit limit_;
  List<std::string> members_;
};

}  // namespace lvq::io::detail

#endif
