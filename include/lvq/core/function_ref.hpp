#pragma once

#include <type_traits>
#include <utility>

namespace lvq {

template <class Signature>
class FunctionRef;

/// A callable argument that neither allocates nor makes its callee a template. It owns nothing.
template <class Result, class... Arguments>
class FunctionRef<Result(Arguments...)> {
 public:
  template <class F>
  requires std::is_invocable_v<const F&, Arguments...> FunctionRef(const F& callable)
      : callable_(&callable), call_([](const void* target, Arguments... arguments) -> Result {
          return (*static_cast<const F*>(target))(std::forward<Arguments>(arguments)...);
        }) {}

  Result operator()(Arguments... arguments) const {
    return call_(callable_, std::forward<Arguments>(arguments)...);
  }

 private:
  const void* callable_;
  Result (*call_)(const void*, Arguments...);
};

}  // namespace lvq
