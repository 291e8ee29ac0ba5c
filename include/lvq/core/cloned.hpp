#pragma once

#include <memory>

namespace lvq::detail {

/// Owns an object of any class derived from Interface, and copies it through clone().
template <class Interface>
class Cloned {
 public:
  Cloned() = default;
  Cloned(std::unique_ptr<Interface> object) : object_(std::move(object)) {}
  Cloned(const Cloned& other) : object_(other.object_ ? other.object_->clone() : nullptr) {}
  Cloned(Cloned&&) noexcept = default;
  Cloned& operator=(Cloned other) noexcept {
    object_.swap(other.object_);
    return *this;
  }
  ~Cloned() = default;

  Interface* operator->() { return object_.get(); }
  const Interface* operator->() const { return object_.get(); }
  Interface& operator*() { return *object_; }
  const Interface& operator*() const { return *object_; }

 private:
  std::unique_ptr<Interface> object_;
};

}  // namespace lvq::detail
