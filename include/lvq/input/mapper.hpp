#pragma once

#include <cstdlib>

#include "lvq/input/input_map.hpp"

namespace lvq::detail {

/// An InputMap at work on some rows, whose levels it matches to the map's by name. Both must outlive it.
/// For plain numbers it allocates nothing.
template <class T>
class Mapper {
 public:
  Mapper(const InputMap<T>& map, const Samples<T>& x) : map_(&map), x_(x) {
    if (!map.plain() && !x.are_features()) match_levels();
  }

  const InputMap<T>& map() const { return *map_; }
  const Samples<T>& samples() const { return x_; }

  /// Writes row i's features, meanwhile fetching an `upcoming` row. Throws DataError for an unusable cell.
  void operator()(Index i, T* out, Index upcoming) const {
    if (x_.are_features()) return row_of(x_, i, out).copy_to({out, 1, x_.cols()});
    if (map_->plain() && standardise(row_of(x_, i, out).data, out, x_.address(upcoming))) return;
    cell_by_cell(i, out);
  }

  /// Maps as many rows as `out` has, from `first` on.
  View<T> rows(Index first, View<T> out) const {
    if (together([&](Index i) { return first + i; }, out)) return out;
    for (Index i = 0; i < out.rows; ++i)
      (*this)(first + i, out.row(i), std::min(first + i + 2, x_.size() - 1));
    return out;
  }

  /// Maps row(i) to row i of `out`, if those are short rows of finite numbers: a call for each would cost
  /// more than its work.
  template <class Row>
  bool together(const Row& row, View<T> out) const {
    constexpr Index group = 128, line = 64 / sizeof(T);
    if (out.cols > 64 || !map_->plain() || !x_.in_place() || x_.are_features()) return false;
    for (Index first = 0; first < out.rows; first += group) {
      const View<T> some = out.middle_rows(first, std::min(group, out.rows - first));
      const T* from[group];
      for (Index i = 0; i < some.rows; ++i) from[i] = static_cast<const T*>(x_.address(row(first + i)));
      for (Index i = 0; i < some.rows; ++i) {
        for (Index j = 0; j < out.cols + line - 1; j += line)
          __builtin_prefetch(from[i] + std::min(j, out.cols - 1));
      }
      if (!standardise(from, some, some.data)) return false;
    }
    return true;
  }

  Matrix<T> all() const {
    Matrix<T> features(x_.size(), map_->features());
    parallel_for(x_.size(), grain_for(features.cols()), [&](Index begin, Index end) {
      rows(begin, View<T>(features).middle_rows(begin, end - begin));
    });
    return features;
  }

  /// For a plain map: the features of a row that may not be one of the samples. False if one is not finite.
  bool standardise(const T* row, T* out, const void* upcoming) const {
    return standardise(&row, {out, 1, map_->features()}, upcoming);
  }

  /// The cell's position among the map's levels of that column, or -1.
  Index level_at(Index i, Index column, T cell) const {
    const Match& match = matches_[column];
    if (!is_finite(cell)) return match.by_position[level_of(cell) + 1];
    if (match.by_value.empty()) {
      fail<DataError>(place_of(x_, i, column), " is the number ", cell,
                      ", but the model has a category there: pass a Dataset with its levels");
    }
    for (const auto& [value, position] : match.by_value) {
      if (value == cell) return position;
    }
    return -1;
  }

  /// Turns the gradient by row i's features into that by its columns. A level, a gap and a clipped value have
  /// none.
  void unscale_gradient(Index i, const T* features, const T* gradient, T* out) const {
    const InputMap<T>& m = *map_;
    if (x_.are_features()) return kernel::scale(out, T{1}, gradient, m.features());
    if (m.plain() && m.low().size() == 0 && !m.takes_gaps() && !declares_gaps(x_))
      return kernel::multiply_entries(out, gradient, m.factor().data(), m.features());
    Buffer<T> scratch(1, m.columns());
    const T* const row = row_of(x_, i, scratch.data()).data;
    if (m.plain() && m.low().size() > 0 && is_finite(kernel::squared_norm(row, m.columns()))) {
      kernel::multiply_entries(out, gradient, m.factor().data(), m.features());
      return kernel::dispatch([&](auto cpu) {
        clear_clipped(cpu, out, features, m.low().data(), m.high().data(), m.features());
      });
    }
    for (Index j = 0; j < m.columns(); ++j) {
      const Index f = m.code(j).first;
      const bool clipped = m.low().size() > 0 && (features[f] <= m.low()(f) || features[f] >= m.high()(f));
      out[j] = m.is_number(f) && is_finite(row[j]) && !clipped ? gradient[f] * m.factor()(f) : 0;
    }
  }

 private:
  struct Match {
    List<Index> by_position;             // of the gap, and then of each of the samples' levels
    List<std::pair<T, Index>> by_value;  // of the levels that are numeric codes
  };

  bool standardise(const T* const* rows, const View<T>& out, const void* upcoming) const {
    const InputMap<T>& m = *map_;
    const kernel::ColumnScales<T> scales = {m.center().data(), m.factor().data(),
                                            m.low().size() > 0 ? m.low().data() : nullptr, m.high().data()};
    return is_finite(kernel::dispatch([&](auto cpu) {
      return scale_rows(cpu, rows, scales, out, upcoming, static_cast<int>(x_.storage()));
    }));
  }

  [[gnu::cold]] void match_levels() {
    matches_.resize(map_->columns());
    for (Index j = 0; j < map_->columns(); ++j) {
      const List<std::string> known = map_->code(j).levels;
      const auto position = [&](const std::string& name) {
        const Index at = std::find(known.begin(), known.end(), name) - known.begin();
        return at < known.size() ? at : -1;
      };
      matches_[j].by_position = {position("")};
      if (x_.facts() != nullptr && x_.facts()->is_category(j)) {
        for (const std::string& name : x_.facts()->levels.data()[j])
          matches_[j].by_position.push_back(position(name));
      }
      for (Index k = 0; k < known.size(); ++k) {
        long long code = 0;
        const char* const end = known[k].data() + known[k].size();
        if (!known[k].empty() && std::from_chars(known[k].data(), end, code).ptr == end)
          matches_[j].by_value.emplace_back(static_cast<T>(code), k);
      }
    }
  }

  [[gnu::noinline]] void cell_by_cell(Index i, T* out) const {
    const InputMap<T>& m = *map_;
    Buffer<T> scratch(x_.in_place() ? 0 : 1, m.columns());
    const T* const row = row_of(x_, i, scratch.data()).data;
    for (Index j = 0; j < m.columns(); ++j) {
      const ColumnCode& code = m.code(j);
      const bool number = is_finite(row[j]);
      if (!number) require_usable(x_, i, j, row[j], m.takes_gaps());
      T* const own = out + code.first;
      if (code.is_category()) {
        const Index position = level_at(i, j, row[j]), first = code.levels.size() == 2 ? 1 : 0;
        for (Index k = 0; k < code.features(); ++k)
          own[k] = position < 0 ? m.center()(code.first + k) : (position == first + k ? 1 : 0);
        continue;
      }
      if (!number && level_of(row[j]) >= 0)
        fail<DataError>(place_of(x_, i, j), " holds a category, but the model has numbers there");
      own[0] = number ? row[j] : m.fill(j);
      if (code.marks_gaps) own[1] = number ? 0 : 1;
    }
    standardise(out, out, out);
    require<DataError>(is_finite(kernel::squared_norm(out, m.features())), "row ", x_.source(i),
                       " holds values too large for the model's scalar type");
  }

  const InputMap<T>* map_;
  Samples<T> x_;
  List<Match> matches_;
};

}  // namespace lvq::detail
