#pragma once

#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "lvq/core/error.hpp"
#include "lvq/core/finite.hpp"
#include "lvq/core/image_shape.hpp"

namespace lvq {

using Field = std::variant<double, std::string, std::vector<double>, std::vector<std::string>>;
using Fields = std::map<std::string, Field>;

/// All that a model is, in a form that needs no file format. Numbers in `fields` are finite.
template <class T>
struct Record {
  Fields fields;
  std::map<std::string, Matrix<T>> tensors;
};

/// Copies named values to or from Fields, so that a class lists its settings once for both directions:
///   void fields(const Archive& archive) { archive("rank", rank); }
class Archive {
 public:
  static Archive writing(Fields& fields) { return {&fields, &fields, ""}; }
  static Archive reading(const Fields& fields) { return {&fields, nullptr, ""}; }

  bool loading() const { return target_ == nullptr; }
  bool has(const std::string& name) const { return source_->contains(prefix_ + name); }
  Archive within(const std::string& group) const { return {source_, target_, prefix_ + group + "."}; }

  void operator()(const std::string& name, std::string& value) const { copy(name, value); }
  void operator()(const std::string& name, std::vector<std::string>& values) const { copy(name, values); }

  template <class Number>
  requires std::is_arithmetic_v<Number>
  void operator()(const std::string& name, Number& value) const {
    auto stored = static_cast<double>(value);
    require(is_finite(stored), prefix_, name, " must be finite to be saved");
    copy(name, stored);
    value = narrow<Number>(name, stored);
  }

  template <class Number>
  void operator()(const std::string& name, std::vector<Number>& values) const {
    std::vector<double> stored(values.begin(), values.end());
    copy(name, stored);
    values.clear();
    for (const double value : stored) values.push_back(narrow<Number>(name, value));
  }

  template <class Value>
  void operator()(const std::string& name, std::optional<Value>& value) const {
    if (loading()) value = has(name) ? std::optional<Value>(Value{}) : std::nullopt;
    if (value) (*this)(name, *value);
  }

  /// A small matrix, stored as its width and then its entries.
  void operator()(const std::string& name, Matrix<double>& matrix) const {
    List<double> stored = {static_cast<double>(matrix.cols())};
    stored.insert(stored.end(), matrix.data(), matrix.data() + matrix.size());
    copy<std::vector<double>>(name, stored);
    const Index cols = stored.empty() ? -1 : narrow<Index>(name, stored[0]), entries = stored.size() - 1;
    require(cols > 0 ? entries % cols == 0 : entries == 0, "field ", prefix_, name, " is no matrix");
    matrix = cols > 0 ? ConstView<double>(stored.data() + 1, entries / cols, cols).copy() : Matrix<double>();
  }

  void operator()(const std::string& name, std::map<int, int>& map) const {
    List<int> stored;
    for (const auto& [key, value] : map) stored.insert(stored.end(), {key, value});
    (*this)(name, stored);
    require(stored.size() % 2 == 0, "field ", prefix_, name, " must hold pairs");
    map.clear();
    for (Index i = 0; i < stored.size(); i += 2) map[stored[i]] = stored[i + 1];
  }

  void operator()(const std::string& name, Box& box) const { tuple(name, box.low, box.high); }
  void operator()(const std::string& name, ImageShape& shape) const {
    tuple(name, shape.height, shape.width, shape.channels);
    require(shape.empty() || shape.valid(), prefix_, name, " is no image shape: ", shape);
  }

  /// An enumerator, stored by name; `names` follows the enumeration's order.
  template <class Enum>
  void operator()(const std::string& name, Enum& value, const List<std::string>& names) const {
    std::string stored = names[static_cast<Index>(value)];
    copy(name, stored);
    const auto found = std::find(names.begin(), names.end(), stored);
    require(found != names.end(), "field ", prefix_, name, " has the unknown value '", stored, "'");
    value = static_cast<Enum>(found - names.begin());
  }

 private:
  Archive(const Fields* source, Fields* target, std::string prefix)
      : source_(source), target_(target), prefix_(std::move(prefix)) {}

  template <class Stored>
  void copy(const std::string& name, Stored& value) const {
    if (!loading()) {
      target_->insert_or_assign(prefix_ + name, Field(value));
      return;
    }
    require(has(name), "field ", prefix_, name, " is missing");
    const Field& field = source_->at(prefix_ + name);
    const auto* numbers = std::get_if<std::vector<double>>(&field);
    if (std::is_same_v<Stored, std::vector<std::string>> && numbers != nullptr && numbers->empty()) {
      value = {};  // an empty list has no element type in a file
      return;
    }
    require(std::holds_alternative<Stored>(field), "field ", prefix_, name, " has the wrong type");
    value = std::get<Stored>(field);
  }

  template <class... Numbers>
  void tuple(const std::string& name, Numbers&... values) const {
    std::vector<double> stored = {static_cast<double>(values)...};
    copy(name, stored);
    require(stored.size() == sizeof...(values), "field ", prefix_, name, " has the wrong length");
    auto next = stored.begin();
    ((values = narrow<Numbers>(name, *next++)), ...);
  }

  template <class Number>
  Number narrow(const std::string& name, double value) const {
    if constexpr (std::is_integral_v<Number>) {
      using Limits = std::numeric_limits<Number>;
      require(value == std::floor(value) && value >= std::max(-0x1p40, static_cast<double>(Limits::min())) &&
                  value <= std::min(0x1p40, static_cast<double>(Limits::max())),
              "field ", prefix_, name, " holds ", value, ", which is not a whole number in range");
    }
    return static_cast<Number>(value);
  }

  const Fields* source_;
  Fields* target_;
  std::string prefix_;
};

}  // namespace lvq
