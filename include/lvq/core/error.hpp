#pragma once

// What the library throws, by what a caller can do about it. A message names the cause and the place, and
// puts an option's name between backticks, so that a front end can respell it as its own flag or keyword.

#include <charconv>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

namespace lvq {

/// The base of everything that the library throws.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An option or a call is impossible, by itself or for this model: change the call.
class OptionError : public Error {
 public:
  using Error::Error;
};

/// The samples or labels are unusable or ambiguous: mend the data.
class DataError : public Error {
 public:
  using Error::Error;
};

/// A file cannot be read or written, or is damaged.
class FileError : public Error {
 public:
  using Error::Error;
};

/// Training ran away: lower the rate.
class DivergenceError : public Error {
 public:
  using Error::Error;
};

namespace detail {

/// Text, a character, a number or anything with text(), as part of a message. It owns nothing.
class Piece {
 public:
  template <class Value>
  Piece(const Value& value) {
    if constexpr (std::is_convertible_v<const Value&, std::string_view>) {
      text_ = value;
    } else if constexpr (std::is_same_v<Value, char>) {
      text_ = {&value, 1};
    } else {
      value_ = &value;
      format_ = format<Value>;
    }
  }

  void append_to(std::string& text) const { format_ != nullptr ? text += format_(value_) : text += text_; }

 private:
  template <class Value>
  static std::string format(const void* erased) {
    const Value& value = *static_cast<const Value*>(erased);
    char digits[32];
    if constexpr (std::is_floating_point_v<Value>) {
      return {digits, std::to_chars(digits, digits + 32, double{value}, std::chars_format::general, 6).ptr};
    } else if constexpr (std::is_integral_v<Value>) {
      return std::to_string(value);
    } else {
      return value.text();
    }
  }

  std::string_view text_;
  const void* value_ = nullptr;
  std::string (*format_)(const void*) = nullptr;
};

[[gnu::noinline]] inline std::string join(std::initializer_list<Piece> pieces) {
  std::string text;
  for (const Piece& piece : pieces) piece.append_to(text);
  return text;
}

/// The parts as one text, whatever the locale.
template <class... Parts>
std::string concat(const Parts&... parts) {
  return join({parts...});
}

template <class Kind>
[[noreturn, gnu::cold, gnu::noinline]] void raise(std::initializer_list<Piece> message) {
  throw Kind(join(message));
}

template <class Kind = OptionError, class... Parts>
[[noreturn, gnu::always_inline]] inline void fail(const Parts&... message) {
  raise<Kind>({message...});
}

}  // namespace detail

/// Throws a `Kind` unless the condition holds. The message is put together only then.
template <class Kind = OptionError, class... Parts>
[[gnu::always_inline]] inline void require(bool condition, const Parts&... message) {
  if (!condition) detail::raise<Kind>({message...});
}

}  // namespace lvq
