#pragma once

// A class lists its settings once, in `void fields(const Archive&)`. Whoever holds the Archive decides what
// happens to them: they are saved, loaded, checked, listed, or set by flag.

#include <cmath>
#include <cstdint>

#include "lvq/core/image_shape.hpp"
#include "lvq/core/matrix.hpp"
#include "lvq/core/option.hpp"

namespace lvq {

/// All that a model is, in a form that needs no file format. Numbers in `fields` are finite.
template <class T>
struct Record {
  Fields fields;
  std::map<std::string, Matrix<T>> tensors;
};

/// `archive(name, value)` is a plain field, which is only saved and loaded; `archive(name, value, option)`
/// declares an option. Loading throws FileError, and checking and setting throw OptionError.
class Archive {
 public:
  static Archive writing(Fields& fields) { return {Mode::writing, nullptr, &fields}; }
  static Archive reading(const Fields& fields) { return {Mode::reading, &fields}; }
  static Archive checking() { return {Mode::checking}; }
  static Archive listing(std::vector<OptionInfo>& options) {
    return {Mode::listing, nullptr, nullptr, &options};
  }
  /// Sets each option whose flag is in `given`, and erases that from `unused`.
  static Archive setting(const Fields& given, Fields& unused) { return {Mode::setting, &given, &unused}; }

  bool loading() const { return mode_ == Mode::reading; }
  bool saves() const { return mode_ == Mode::writing; }
  bool lists() const { return mode_ == Mode::listing; }
  bool checks() const { return mode_ == Mode::checking; }
  bool is_given(std::string_view flag) const { return mode_ == Mode::setting && find(flag) != nullptr; }
  bool has(std::string_view name) const {
    return loading() && find(detail::concat(prefix_, name)) != nullptr;
  }

  Archive within(std::string_view group) const {
    Archive inner = *this;
    inner.prefix_ = detail::concat(prefix_, group, '.');
    return inner;
  }

  /// A number, truth value or text, or a vector or optional of those; also a Box, an ImageShape, a small
  /// matrix of doubles, a map from labels, or an enumerator for which names_of() lists the names in order.
  template <class Value>
  void operator()(std::string_view name, Value& value, const Option& option = {}) const {
    Slot slot = {name, option, type_of(value), encode(value), is_optional<Value>, choices_of(value)};
    if (exchange(slot)) decode(slot, value);
  }

  /// Saves these fields, or loads all that are within this group.
  void all(Fields& fields) const {
    for (auto at = fields.begin(); saves() && at != fields.end(); ++at)
      (*target_)[prefix_ + at->first] = at->second;
    if (!loading()) return;
    for (auto at = source_->lower_bound(prefix_); at != source_->end() && at->first.starts_with(prefix_);
         ++at)
      fields[at->first.substr(prefix_.size())] = at->second;
  }

  /// A name, which must be among the choices if there are any.
  void choice(std::string_view name, std::string& value, const std::vector<std::string>& names,
              const Option& option) const {
    Slot slot = {name, option, OptionType::text, value, false, names};
    if (exchange(slot)) decode(slot, value);
  }

 private:
  enum class Mode { writing, reading, checking, listing, setting };

  struct Slot {
    std::string_view name;
    Option option;
    OptionType type;
    std::optional<Field> value;
    bool optional = false;
    std::vector<std::string> choices = {};
  };

  Archive(Mode mode, const Fields* source = nullptr, Fields* target = nullptr,
          std::vector<OptionInfo>* options = nullptr)
      : mode_(mode), source_(source), target_(target), options_(options) {}

  const Field* find(std::string_view key) const {
    const auto found = source_->find(std::string(key));
    return found == source_->end() ? nullptr : &found->second;
  }

  template <class... Parts>
  [[noreturn]] void refuse(const Slot& slot, const Parts&... why) const {
    const std::string cause = detail::concat(why...);
    if (loading()) detail::fail<FileError>("field ", prefix_, slot.name, cause);
    detail::fail('`', mode_ == Mode::setting ? slot.option.flag : slot.name, '`', cause);
  }

  /// True if the slot now holds a value for the caller to take.
  [[gnu::cold]] bool exchange(Slot& slot) const {
    const std::string flag(slot.option.flag);
    if (lists() && !flag.empty()) {
      options_->push_back({flag, std::string(slot.name), std::string(slot.option.help), slot.type,
                           slot.option.limits, slot.choices, slot.value});
    }
    if (checks() && flag.empty() && !detail::is_finite(slot.option.limits.low))
      return false;  // a plain field
    if (lists() || (mode_ == Mode::setting && !is_given(flag))) return false;
    if (source_ != nullptr) {
      const Field* const found = find(loading() ? detail::concat(prefix_, slot.name) : flag);
      if (found == nullptr && !slot.optional) refuse(slot, " is missing");
      slot.value = found != nullptr ? std::optional(*found) : std::nullopt;
      if (!loading()) target_->erase(flag);
    }
    if (slot.value) check(slot, *slot.value);
    if (slot.value && mode_ == Mode::writing) (*target_)[detail::concat(prefix_, slot.name)] = *slot.value;
    return source_ != nullptr;
  }

  [[gnu::cold]] void check(const Slot& slot, Field& value) const {
    using enum OptionType;
    const bool list = slot.type >= wholes, wordy = slot.type == text || slot.type == texts;
    if (list && value.index() == 0) value = std::vector{std::get<double>(value)};
    if (list && value.index() == 1) value = std::vector{std::get<std::string>(value)};
    const auto* const row = std::get_if<std::vector<double>>(&value);
    if (slot.type == texts && row != nullptr && row->empty()) value = std::vector<std::string>();
    const bool digits = slot.type == whole && value.index() == 1;  // of a number that a double cannot hold
    if (value.index() != (list ? 2U : 0U) + (wordy ? 1U : 0U) && !digits)
      refuse(slot, " must be ", list ? "a list of " : "a ", wordy ? "text" : "number", list ? "s" : "");
    if (const auto* const word = std::get_if<std::string>(&value); word != nullptr && !slot.choices.empty()) {
      if (std::find(slot.choices.begin(), slot.choices.end(), *word) != slot.choices.end()) return;
      std::string all;
      for (const std::string& name : slot.choices) all += (all.empty() ? "" : ", ") + name;
      refuse(slot, " must be one of ", all, ", but is '", word->substr(0, 60), '\'');
    }
    if (wordy || digits) return;
    for (const double entry : list ? std::get<2>(value) : std::vector{std::get<0>(value)}) {
      if (!slot.option.limits.admit(entry))
        refuse(slot, " must be ", slot.option.limits.text(), ", but is ", entry);
    }
  }

  template <class Value>
  static constexpr bool is_optional = requires(Value value) {
    value.has_value();
  };

  template <class Value>
  static std::vector<std::string> choices_of(const Value& value) {
    if constexpr (std::is_enum_v<Value>) return names_of(value);
    if constexpr (is_optional<Value>) return choices_of(typename Value::value_type{});
    return {};
  }

  template <class Value>
  static OptionType type_of(const Value& /*value*/) {
    using enum OptionType;
    if constexpr (std::is_arithmetic_v<Value>) {
      return std::is_same_v<Value, bool> ? truth : (std::is_integral_v<Value> ? whole : number);
    } else if constexpr (std::is_same_v<Value, std::string> || std::is_enum_v<Value>) {
      return text;
    } else if constexpr (is_optional<Value>) {
      return type_of(typename Value::value_type{});
    } else if constexpr (requires(Value list) { list.emplace_back(); }) {
      const OptionType item = type_of(typename Value::value_type{});
      return item == text ? texts : (item == number ? numbers : wholes);
    } else {
      return std::is_same_v<Value, ImageShape> ? wholes : numbers;
    }
  }

  template <class Value>
  static std::optional<Field> encode(const Value& value) {
    using Numbers = std::vector<double>;
    if constexpr (std::is_same_v<Value, std::uint64_t>) {
      return value < (1ULL << 40U) ? Field(static_cast<double>(value)) : Field(std::to_string(value));
    } else if constexpr (std::is_arithmetic_v<Value>) {
      return static_cast<double>(value);
    } else if constexpr (is_optional<Value>) {
      return value ? encode(*value) : std::nullopt;
    } else if constexpr (std::is_same_v<Value, std::string>) {
      return value;
    } else if constexpr (std::is_enum_v<Value>) {
      return names_of(value).at(static_cast<std::size_t>(value));
    } else if constexpr (std::is_base_of_v<std::vector<std::string>, Value>) {
      return std::vector<std::string>(value);
    } else if constexpr (std::is_same_v<Value, Box>) {
      return Numbers{value.low, value.high};
    } else if constexpr (std::is_same_v<Value, ImageShape>) {
      return encode(std::vector{value.height, value.width, value.channels});
    } else if constexpr (std::is_same_v<Value, Matrix<double>>) {  // its width, and then its entries
      Numbers all(value.data(), value.data() + value.size());
      all.insert(all.begin(), static_cast<double>(value.cols()));
      return all;
    } else if constexpr (requires { typename Value::mapped_type; }) {
      Numbers all;
      for (const auto& [label, item] : value)
        all.insert(all.end(), {static_cast<double>(label), static_cast<double>(item)});
      return all;
    } else {
      return Numbers(value.begin(), value.end());
    }
  }

  template <class Value>
  void decode(const Slot& slot, Value& value) const {
    if constexpr (is_optional<Value>) {
      value.reset();
      if (slot.value) decode(slot, value.emplace());
    } else if (slot.value) {
      decode_field(slot, *slot.value, value);
    }
  }

  template <class Value>
  void decode_field(const Slot& slot, const Field& field, Value& value) const {
    if constexpr (std::is_same_v<Value, std::string>) {
      value = std::get<std::string>(field);
    } else if constexpr (std::is_enum_v<Value>) {
      const auto& names = slot.choices;
      value = static_cast<Value>(std::find(names.begin(), names.end(), std::get<1>(field)) - names.begin());
    } else if constexpr (std::is_base_of_v<std::vector<std::string>, Value>) {
      value = std::get<std::vector<std::string>>(field);
    } else if constexpr (std::is_arithmetic_v<Value>) {
      const auto* const digits = std::get_if<std::string>(&field);
      if (digits == nullptr) value = narrow<Value>(slot, std::get<double>(field));
      if (digits == nullptr) return;
      if constexpr (std::is_same_v<Value, std::uint64_t>) {
        const char* const end = digits->data() + digits->size();
        const auto [last, error] = std::from_chars(digits->data(), end, value);
        if (error == std::errc() && last == end) return;
      }
      refuse(slot, " must be a whole number in range, but is '", digits->substr(0, 60), '\'');
    } else {
      decode_numbers(slot, std::get<std::vector<double>>(field), value);
    }
  }

  template <class Value>
  void decode_numbers(const Slot& slot, const List<double>& all, Value& value) const {
    if constexpr (std::is_same_v<Value, Box>) {
      if (all.size() != 2) refuse(slot, " must be two numbers: the low and the high end");
      value = {all[0], all[1]};
    } else if constexpr (std::is_same_v<Value, ImageShape>) {
      if (all.size() != 2 && all.size() != 3) refuse(slot, " must be a height, a width and perhaps channels");
      value = {narrow<Index>(slot, all[0]), narrow<Index>(slot, all[1]),
               all.size() == 3 ? narrow<Index>(slot, all[2]) : 1};
      if (!value.empty() && !value.valid()) refuse(slot, " is no image shape: ", value);
    } else if constexpr (std::is_same_v<Value, Matrix<double>>) {
      const Index cols = all.empty() ? -1 : narrow<Index>(slot, all[0]), entries = all.size() - 1;
      if (cols > 0 ? entries % cols != 0 : entries != 0) refuse(slot, " is no matrix");
      value = cols > 0 ? ConstView<double>(all.data() + 1, entries / cols, cols).copy() : Matrix<double>();
    } else if constexpr (requires { typename Value::mapped_type; }) {
      if (all.size() % 2 != 0) refuse(slot, " must hold pairs");
      value.clear();
      for (Index i = 0; i < all.size(); i += 2)
        value[narrow<int>(slot, all[i])] = narrow<typename Value::mapped_type>(slot, all[i + 1]);
    } else {
      value.clear();
      for (const double number : all) value.push_back(narrow<typename Value::value_type>(slot, number));
    }
  }

  template <class Number>
  Number narrow(const Slot& slot, double value) const {
    if constexpr (std::is_integral_v<Number>) {
      using Range = std::numeric_limits<Number>;
      if (value != std::floor(value) || value < std::max(-0x1p53, static_cast<double>(Range::min())) ||
          value > std::min(0x1p53, static_cast<double>(Range::max())))
        refuse(slot, " must be a whole number in range, but is ", value);
    }
    return static_cast<Number>(value);
  }

  Mode mode_;
  const Fields* source_;
  Fields* target_;
  std::vector<OptionInfo>* options_;
  std::string prefix_;
};

}  // namespace lvq
