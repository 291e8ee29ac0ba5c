#pragma once

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <numeric>
#include <utility>
#include <vector>

#include "lvq/core/function_ref.hpp"

namespace lvq {

using Index = std::ptrdiff_t;

/// A std::vector that counts in signed indices, as Eigen does.
template <class T>
class List : public std::vector<T> {
  using Base = std::vector<T>;

 public:
  List() = default;
  List(Base items) : Base(std::move(items)) {}
  List(std::initializer_list<T> items) : Base(items) {}
  explicit List(Index count) : Base(static_cast<std::size_t>(count)) {}
  List(Index count, const T& value) : Base(static_cast<std::size_t>(count), value) {}

  Index size() const { return static_cast<Index>(Base::size()); }
  void resize(Index count) { Base::resize(static_cast<std::size_t>(count)); }
  decltype(auto) operator[](Index i) { return Base::operator[](static_cast<std::size_t>(i)); }
  decltype(auto) operator[](Index i) const { return Base::operator[](static_cast<std::size_t>(i)); }
};

namespace detail {

/// 0, 1, ..., count - 1.
inline List<Index> indices(Index count) {
  List<Index> all(count);
  std::iota(all.begin(), all.end(), Index{0});
  return all;
}

/// A stable sort that is compiled once, for all the orders that are not worth a template of their own.
inline void sort_by(List<Index>& items, FunctionRef<bool(Index, Index)> before) {
  std::stable_sort(items.begin(), items.end(), before);
}

constexpr Index ceil_div(Index a, Index b) { return (a + b - 1) / b; }

}  // namespace detail
}  // namespace lvq
