#pragma once

// Collects a header from pieces of C, and counts the bytes of its constants. In a piece,
//
//     @          stands for the prefix
//     $name      for a variable's text
//     ?a?!b      at the start of a line keeps it only if a is true and b is not
//
// The user's names never pass through that.

#include <map>

#include "lvq/export/c_names.hpp"
#include "lvq/export/table.hpp"

namespace lvq::detail::c_export {

/// False if it is 0 or empty.
struct Variable {
  template <class Value>
  Variable(const Value& value) : text(concat(value)) {}
  std::string text;
};
using Variables = std::map<std::string, Variable, std::less<>>;

class CText {
 public:
  CText(std::string prefix, const Arithmetic& arithmetic, Variables everywhere = {})
      : prefix_(std::move(prefix)), arithmetic_(arithmetic), everywhere_(std::move(everywhere)) {
    everywhere_.insert({{"int", arithmetic.integer()}, {"f", arithmetic.doubles ? "" : "f"}});
  }

  void code(std::string_view piece, const Variables& variables = {}) {
    while (!piece.empty()) {
      std::string_view line = piece.substr(0, std::min(piece.find('\n'), piece.size() - 1) + 1);
      piece.remove_prefix(line.size());
      if (holds(line, variables)) expand(line, variables);
    }
  }

  bool integer() const { return arithmetic_.integer(); }

  void verbatim(std::string_view piece) { text += piece; }

  /// Defines PREFIX_name(i), of the C type `read_as`.
  void table(std::string_view name, std::string_view read_as, const Table& table) {
    const bool constant = table.constant();
    const std::string entry =
        constant ? literal(table.size() > 0 ? table[0] : 0, table.real)
                 : concat(array(concat(name, "_data"), table).read, "(@_", name, "_data + (i))");
    code(concat("#define @_", name, "(i) (", constant ? "(void)(i), " : "", '(', read_as, ')', entry, ")\n"));
  }

  struct Array {
    std::string type, read;  ///< an entry's type, and the macro that reads one from a pointer
  };

  /// Defines the array PREFIX_name.
  Array array(std::string_view name, const Table& table) {
    const Table::Type type = table.type(arithmetic_);
    code(concat("static const ", type.name, " @_", name, '[', table.size(), "] @_FLASH = {"));
    const Index per_line = table.real ? 6 : 20 / type.bytes;
    for (Index i = 0; i < table.size(); ++i)
      text += (i % per_line == 0 ? "\n  " : " ") + literal(table[i], table.real) + ',';
    text += "\n};\n";
    bytes += table.size() * type.bytes;
    return {type.name, table.real ? "@_READ_REAL" : concat('(', type.name, ")@_READ_", 8 * type.bytes)};
  }

  /// The shortest text that gives the same number again.
  std::string literal(double value, bool real) const {
    if (!real) return concat(static_cast<long long>(value), value >= 0x1p31 ? "u" : "");
    require(is_finite(arithmetic_.rounded(value)),
            "the model holds a number too large for the header's type");
    char digits[32];
    const auto end = [&](auto number) {
      return std::to_chars(digits, digits + 32, number, std::chars_format::scientific).ptr;
    };
    if (arithmetic_.doubles) return {digits, end(value)};
    return std::string(digits, end(static_cast<float>(value))) + 'f';
  }
  /// Of the arithmetic's own numbers.
  std::string number(double value) const {
    return literal(arithmetic_.rounded(value), !arithmetic_.integer());
  }

  /// True the first time that a name is asked for: for helpers that several stages need.
  bool first_use(const std::string& name) { return used_.insert(name).second; }

  std::string text;
  Index bytes = 0;

 private:
  /// Takes the name from the front of `rest`.
  const std::string& value_of(std::string_view& rest, const Variables& variables) const {
    const std::string name(rest.substr(0, rest.find_first_not_of("abcdefghijklmnopqrstuvwxyz_")));
    rest.remove_prefix(name.size());
    const auto found = variables.find(name);
    return (found != variables.end() ? found->second : everywhere_.at(name)).text;
  }

  /// Takes the conditions from the front of the line.
  bool holds(std::string_view& line, const Variables& variables) const {
    bool all = true;
    while (line.starts_with('?')) {
      const bool negated = line[1] == '!';
      line.remove_prefix(negated ? 2 : 1);
      const std::string& value = value_of(line, variables);
      all = all && (value.empty() || value == "0") == negated;
      if (line.starts_with(' ')) line.remove_prefix(1);
    }
    return all;
  }

  void expand(std::string_view line, const Variables& variables) {
    while (!line.empty()) {
      const char c = line[0];
      line.remove_prefix(1);
      if (c == '$') expand(value_of(line, variables), variables);
      if (c != '$') c == '@' ? text += prefix_ : text += c;
    }
  }

  std::string prefix_;
  Arithmetic arithmetic_;
  Variables everywhere_;
  std::set<std::string> used_;
};

}  // namespace lvq::detail::c_export
