#pragma once

// Vectorised operations on rows of n entries. An output may be one of the inputs.

#include "lvq/kernel/dispatch.hpp"

namespace lvq::kernel {

/// A search in fewer entries than this is faster without vectors.
inline constexpr Index shortest_row = 16;

template <class T>
T dot(const T* a, const T* b, Index n) {
  return dispatch([&](auto cpu) { return dot(cpu, a, b, n); });
}

template <class T>
double dot_in_double(const T* a, const T* b, Index n) {
  if constexpr (sizeof(T) == 8) {
    return dot(a, b, n);
  } else {
    return dispatch([&](auto cpu) { return dot_in_double(cpu, a, b, n); });
  }
}

template <class T>
T squared_norm(const T* a, Index n) {
  return dot(a, a, n);
}

template <class T>
T squared_distance(const T* a, const T* b, Index n) {
  return dispatch([&](auto cpu) { return squared_distance(cpu, a, b, n); });
}

/// out += factor * a
template <class T>
void add_scaled(T* out, T factor, const T* a, Index n) {
  dispatch([&](auto cpu) { add_scaled(cpu, out, factor, a, n); });
}

/// out += factor * (a - b)
template <class T>
void add_difference(T* out, T factor, const T* a, const T* b, Index n) {
  dispatch([&](auto cpu) { add_difference(cpu, out, factor, a, b, n); });
}

/// out = factor * (a - b)
template <class T>
void difference(T* out, T factor, const T* a, const T* b, Index n) {
  dispatch([&](auto cpu) { difference(cpu, out, factor, a, b, n); });
}

/// out = factor * a
template <class T>
void scale(T* out, T factor, const T* a, Index n) {
  dispatch([&](auto cpu) { scale(cpu, out, factor, a, n); });
}

/// As View::copy_to(), without a call for each row.
template <class T>
void copy_rows(ConstView<T> from, View<T> to) {
  dispatch([&](auto cpu) { copy_rows(cpu, from, to); });
}

template <class T>
void clear_rows(View<T> rows) {
  dispatch([&](auto cpu) { clear_rows(cpu, rows); });
}

/// out = a * b, entry by entry
template <class T>
void multiply_entries(T* out, const T* a, const T* b, Index n) {
  dispatch([&](auto cpu) { multiply_entries(cpu, out, a, b, n); });
}

/// The smallest of n >= 1 entries.
template <class T>
T least(const T* a, Index n) {
  if (n >= shortest_row) return dispatch([&](auto cpu) { return least(cpu, a, n); });
  T low = a[0];
  for (Index i = 1; i < n; ++i) low = a[i] < low ? a[i] : low;
  return low;
}

/// The largest magnitude.
template <class T>
T largest(const T* a, Index n) {
  return dispatch([&](auto cpu) { return largest(cpu, a, n); });
}

/// Brings each entry between its ends.
template <class T>
void clip(T* x, const T* low, const T* high, Index n) {
  dispatch([&](auto cpu) { clip(cpu, x, low, high, n); });
}

/// The position of the first entry that does not exceed the limit, or n.
template <class T>
Index first_at_most(const T* a, Index n, T limit) {
  if (n >= shortest_row) return dispatch([&](auto cpu) { return first_at_most(cpu, a, n, limit); });
  Index first = n;
  for (Index i = n - 1; i >= 0; --i) first = a[i] > limit ? first : i;  // with no branch to guess wrong
  return first;
}

/// The position of the first smallest of n >= 1 entries; some position even if they hold NaN.
template <class T>
Index argmin(const T* a, Index n) {
  return n == 1 ? 0 : first_at_most(a, n - 1, least(a, n));
}

/// The position of the one entry that does not exceed the limit; -1 if there are several, or none.
template <class T>
Index only_one_at_most(const T* a, Index n, T limit) {
  const Index first = first_at_most(a, n, limit), rest = n - first - 1;
  return rest >= 0 && first_at_most(a + first + 1, rest, limit) == rest ? first : -1;
}

/// Calls visit(i) for each entry that does not exceed the limit.
template <class T, class Visit>
void for_each_at_most(const T* a, Index n, T limit, const Visit& visit) {
  for (Index i = first_at_most(a, n, limit); i < n; i += 1 + first_at_most(a + i + 1, n - i - 1, limit))
    visit(i);
}

}  // namespace lvq::kernel
