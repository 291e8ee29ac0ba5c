#pragma once

// How the programs print results and report mistakes.

#include <algorithm>
#include <functional>
#include <iostream>
#include <nlohmann/json.hpp>
#include <string>
#include <utility>

#include "lvq/core/error.hpp"

namespace program {

using Json = nlohmann::ordered_json;

/// Control characters could break the line or steer a terminal.
inline std::string printable(std::string text) {
  std::replace_if(
      text.begin(), text.end(), [](char c) { return static_cast<unsigned char>(c) < ' ' || c == 0x7F; }, '?');
  return text;
}

/// What a user should know, beside the result. It is printed if the command succeeds, since a mistake is one
/// line.
inline std::string& remarks() {
  static std::string lines;
  return lines;
}
/// Puts the program's flags in place of the library's names.
inline std::function<std::string(const std::string&)> spelled = [](const std::string& line) { return line; };
inline void remark(const std::string& line) { remarks() += printable(spelled(line)) + '\n'; }

inline std::string as_text(const Json& value) {
  if (value.is_string()) return printable(value.get<std::string>());
  if (value.is_number_float()) return lvq::detail::concat(value.get<double>());
  if (!value.is_structured()) return value.is_null() ? "-" : value.dump();
  std::string text;
  for (const auto& item : value.items()) {
    text += (text.empty() ? "" : "  ") + (value.is_object() ? item.key() + ' ' : "") + as_text(item.value());
  }
  return text;
}

/// As JSON, or a line per entry, with nested lists indented below it.
inline void print(const Json& result, bool as_json, std::ostream& out = std::cout) {
  std::cerr << std::exchange(remarks(), {});
  if (as_json) {
    out << result.dump() << '\n';
    return;
  }
  for (const auto& item : result.items()) {
    const Json& value = item.value();
    out << item.key() << ':';
    if (value.is_array() && !value.empty() && value.front().is_structured()) {
      for (const Json& row : value) out << "\n  " << as_text(row);
    } else {
      out << ' ' << as_text(value);
    }
    out << '\n';
  }
}

/// The exit status of `body`; any failure is one line on standard error, and status 1.
inline int run(const char* name, const std::function<int()>& body) {
  try {
    const int status = body();
    lvq::require(static_cast<bool>(std::cout.flush()), "cannot write to standard output");
    std::cerr << remarks();
    return status;
  } catch (const std::bad_alloc&) {
    std::cerr << name << ": there is not enough memory\n";
  } catch (const std::exception& error) {
    std::cerr << name << ": " << printable(error.what()) << '\n';
  }
  return 1;
}

}  // namespace program
