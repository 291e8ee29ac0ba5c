#pragma once

// How an option is declared. The one line in a class's fields() gives its check, its place in model files,
// the program's flag, the Python keyword and the row in the manual:
//
//     archive("slope", slope, {"slope", "How steep the squashing is", lvq::above(0)});

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "lvq/core/error.hpp"
#include "lvq/core/finite.hpp"

namespace lvq {

/// A saved or given value. Truth values are the numbers 0 and 1.
using Field = std::variant<double, std::string, std::vector<double>, std::vector<std::string>>;
using Fields = std::map<std::string, Field>;

/// The numbers that an option takes. They must be finite unless `infinite` is set.
struct Limits {
  double low = -infinity, high = infinity;
  bool open_low = false, open_high = false, infinite = false;

  constexpr Limits at_most(double end) const { return {low, end, open_low, false}; }
  constexpr Limits below(double end) const { return {low, end, open_low, true}; }
  constexpr Limits or_infinity() const { return {low, high, open_low, false, true}; }

  bool admit(double value) const {
    if (!detail::is_finite(value)) return infinite && detail::same_bits(value, infinity);
    return (open_low ? value > low : value >= low) && (open_high ? value < high : value <= high);
  }

  /// Such as "> 0 and <= 1".
  std::string text() const {
    const auto end = [](double value) {
      return value == std::floor(value) ? detail::concat(static_cast<long long>(value))
                                        : detail::concat(value);
    };
    if (!detail::is_finite(low)) return "finite";
    if (!open_low && !open_high && detail::is_finite(high))
      return "between " + end(low) + " and " + end(high);
    return (open_low ? "> " : ">= ") + end(low) +
           (detail::is_finite(high) ? (open_high ? " and < " : " and <= ") + end(high) : "");
  }
};

constexpr Limits at_least(double low) { return {low}; }
constexpr Limits above(double low) { return {low, infinity, true}; }

struct Option {
  std::string_view flag = {};  ///< its name in the catalog; without one it is for C++ alone
  std::string_view help = {};  ///< one line; it states a default that depends on the data
  Limits limits = {};          ///< of a number, or of each number of a list
};

enum class OptionType { truth, whole, number, text, wholes, numbers, texts };

/// An option as the catalog lists it.
struct OptionInfo {
  std::string flag;
  std::string name;  ///< in C++
  std::string help;
  OptionType type = OptionType::number;
  Limits limits = {};
  std::vector<std::string> choices = {};
  std::optional<Field> usual = {};  ///< the default, unless that depends on the data

  std::string usual_text() const {
    if (!usual) return {};
    if (const auto* const number = std::get_if<double>(&*usual))
      return type == OptionType::truth ? (*number != 0 ? "yes" : "no") : detail::concat(*number);
    if (const auto* const words = std::get_if<std::vector<std::string>>(&*usual))
      return words->size() == 1 ? words->front() : "";
    return usual->index() == 1 ? std::get<std::string>(*usual) : "";
  }

  std::string values_text() const {
    std::string text;
    for (const std::string& choice : choices) text += (text.empty() ? "" : ", ") + choice;
    if (!text.empty()) return text;
    const char* const kinds[] = {"yes or no",     "whole number", "number", "text",
                                 "whole numbers", "numbers",      "texts"};
    return kinds[static_cast<int>(type)] + (detail::is_finite(limits.low) ? ' ' + limits.text() : "");
  }

  /// Makes this stand for another model's option of the same flag too.
  void merge(const OptionInfo& other) {
    if (usual != other.usual) usual.reset();
    for (const std::string& choice : other.choices) {
      if (std::find(choices.begin(), choices.end(), choice) == choices.end()) choices.push_back(choice);
    }
  }
};

}  // namespace lvq
