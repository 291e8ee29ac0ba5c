#pragma once

// Reading Samples, however they are stored.

#include "lvq/core/buffer.hpp"
#include "lvq/core/parallel.hpp"
#include "lvq/core/samples.hpp"
#include "lvq/kernel/rows.hpp"

namespace lvq::detail {

template <class T>
[[gnu::noinline]] const T* widened_row(const Samples<T>& x, Index i, T* scratch) {
  const auto from = [&]<class Stored>(Stored /*type*/) {
    kernel::dispatch([&](auto cpu) {
      widen(cpu, scratch, static_cast<const Stored*>(x.address(i)), x.divisor(), x.cols());
    });
  };
  if (x.storage() == Storage::uint8) from(std::uint8_t{});
  if (x.storage() == Storage::float16) from(std::uint16_t{});
  if (x.storage() == Storage::float32) from(float{});
  if (x.storage() == Storage::float64) from(double{});
  return scratch;
}

/// Sample i: one row, or a sequence's steps. It is where it lies, or in `scratch`, which holds one row.
template <class T>
ConstView<T> row_of(const Samples<T>& x, Index i, T* scratch) {
  return {x.in_place() ? static_cast<const T*>(x.address(i)) : widened_row(x, i, scratch), x.length(i),
          x.cols()};
}

/// All rows, or all steps end to end.
template <class T>
Matrix<T> to_matrix(const Samples<T>& x) {
  Index rows = 0;
  for (Index i = 0; i < x.size(); ++i) rows += x.length(i);
  Matrix<T> all(rows, x.cols());
  for (Index i = 0, at = 0; i < x.size(); at += x.length(i++)) {
    const View<T> target = View<T>(all).middle_rows(at, x.length(i));
    if (const ConstView<T> sample = row_of(x, i, target.data); sample.data != target.data)
      sample.copy_to(target);
  }
  return all;
}

/// The entry's place, for a message. `at` counts through a sequence's steps.
template <class T>
std::string place_of(const Samples<T>& x, Index i, Index at) {
  if (x.ragged())
    return concat("sequence ", x.source(i), ", step ", at / x.cols(), ", channel ", at % x.cols());
  const bool named = x.facts() != nullptr && at < std::ssize(x.facts()->feature_names);
  return concat("row ", x.source(i), ", column ", at,
                named ? concat(" ('", x.facts()->feature_names.data()[at], "')") : "");
}

/// A Dataset's gaps are meant; in a bare matrix or an array of pixels, NaN is a mistake unless the model was
/// told.
template <class T>
bool declares_gaps(const Samples<T>& x) {
  return x.facts() != nullptr && x.facts()->image.empty() && x.in_place();
}

/// Throws unless the cell is a number, a gap that is allowed, or a level of its column.
template <class T>
void require_usable(const Samples<T>& x, Index i, Index at, T cell, bool gaps) {
  if (is_finite(cell)) return;
  const Index position = level_of(cell);
  const bool category = x.facts() != nullptr && x.facts()->is_category(at);
  if (category ? position < std::ssize(x.facts()->levels.data()[at]) && is_nan(cell)
               : position < 0 && is_nan(cell) && (gaps || declares_gaps(x)))
    return;
  if (position >= 0) {
    fail<DataError>(place_of(x, i, at),
                    " holds a category, not a number: pass the Dataset itself, which knows its levels");
  }
  fail<DataError>(place_of(x, i, at), " is ", cell, ": NaN and infinity are not allowed",
                  is_nan(cell) && !x.ragged() ? "; set `gaps` if NaN stands for a missing value" : "");
}

template <class T>
void require_labelled(const Samples<T>& x, Index labels) {
  require<DataError>(x.size() == labels, "there are ", x.size(), " samples but ", labels, " labels");
  require<DataError>(x.size() > 0, "there are no samples");
  require<DataError>(x.cols() > 0, "the samples have no features");
}

/// At most `count` of the positions below `size`, evenly spaced but for a jitter that defeats any period.
inline List<Index> spread_rows(Index size, Index count) {
  if (size <= count) return indices(size);
  List<Index> rows(count);
  for (Index i = 0; i < count; ++i) rows[i] = i * size / count + (i * 40503 >> 4) % (size / count);
  return rows;
}

}  // namespace lvq::detail
