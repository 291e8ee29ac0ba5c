#pragma once

#include <sstream>
#include <stdexcept>
#include <string>

namespace lvq {

/// Everything that the library throws.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The parts, streamed one after another, whatever the global locale.
template <class... Parts>
std::string concat(const Parts&... parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  (text << ... << parts);
  return text.str();
}

template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(const Parts&... message) {
  throw Error(concat(message...));
}

/// The message is put together only when the condition fails.
template <class... Parts>
void require(bool condition, const Parts&... message) {
  if (!condition) fail<std::decay_t<const Parts>...>(message...);
}

}  // namespace lvq
