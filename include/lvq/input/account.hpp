#pragma once

// What an input map does to some rows, in sentences for the user: nothing is filled, coded or clipped
// unnoticed.

#include "lvq/input/mapper.hpp"

namespace lvq::detail {

template <class T>
class InputAccount {
 public:
  InputAccount(const InputMap<T>& map, const Samples<T>& x, const std::vector<std::string>& names)
      : map_(map), names_(names), gaps_(map.columns(), 0), new_levels_(map.columns(), 0) {
    if (!map.is_table() && !declares_gaps(x) && !map.takes_gaps()) return;
    const Mapper<T> mapper(map, x);
    Buffer<T> scratch(1, x.cols());
    List<std::pair<double, double>> usual(map.columns(), {-infinity, infinity});  // values that need no look
    for (Index j = 0; j < map.columns(); ++j) {
      const Index f = map.code(j).first;
      const auto end = [&](T limit) { return double{map.center()(f)} + 3 * double{limit} / map.factor()(f); };
      if (map.low().size() > 0 && map.low()(f) < map.high()(f))
        usual[j] = {end(map.low()(f)), end(map.high()(f))};
      if (map.code(j).is_category()) usual[j] = {0, 0};
    }
    for (Index i = 0; i < x.size(); ++i) {
      const ConstView<T> sample = row_of(x, i, scratch.data());
      for (Index at = 0, size = sample.rows * sample.cols; at < size; at += map.columns()) {
        const T* const row = sample.data + at;
        for (Index j = 0, end = std::min(map.columns(), size - at); j < end; ++j) {
          if (!is_finite(row[j]) || row[j] <= usual[j].first || row[j] >= usual[j].second)
            look_at(mapper, i, j, row[j]);
        }
      }
    }
  }

  std::vector<std::string> of_training() const {
    std::vector<std::string> lines;
    List<Index> levels(map_.columns(), 0), gaps = gaps_, constant(map_.columns(), 0);
    for (Index j = 0; j < map_.columns(); ++j) {
      levels[j] = std::ssize(map_.code(j).levels);
      const Index f = map_.code(j).first;
      constant[j] = map_.is_number(f) && map_.low().size() > 0 && map_.low()(f) == map_.high()(f) ? 1 : 0;
    }
    add(lines, "coded as categories, with their levels: ", levels);
    add(lines, "filled or marked gaps in ", gaps);
    add(lines, "gave no code to cells of rare levels in ", new_levels_);
    add(lines, "left out for being constant: ", constant, false);
    add_wild(lines);
    return lines;
  }

  std::vector<std::string> of_prediction() const {
    std::vector<std::string> lines;
    List<Index> fresh = gaps_;
    for (Index j = 0; j < map_.columns(); ++j) {
      const ColumnCode& code = map_.code(j);
      if (code.marks_gaps || (code.is_category() && code.levels[0].empty())) fresh[j] = 0;
    }
    add(lines, "took new categories for unknown in ", new_levels_);
    add(lines, "filled gaps where training had none, in ", fresh);
    add_wild(lines);
    return lines;
  }

 private:
  struct Wild {
    double size;
    Index row, column;
    T value;
  };

  void look_at(const Mapper<T>& mapper, Index i, Index j, T cell) {
    if (!is_finite(cell) && level_of(cell) < 0) {
      ++gaps_[j];
    } else if (map_.code(j).is_category()) {
      new_levels_[j] += mapper.level_at(i, j, cell) < 0 ? 1 : 0;
    } else if (const Index f = map_.code(j).first; map_.low().size() > 0 && map_.low()(f) < map_.high()(f)) {
      const double z = (double{cell} - map_.center()(f)) * map_.factor()(f),
                   size = z / (z < 0 ? map_.low()(f) : map_.high()(f));
      if (!(size > 4)) return;
      ++wild_count_;
      wildest_.insert(
          std::find_if(wildest_.begin(), wildest_.end(), [&](const Wild& w) { return w.size < size; }),
          {size, i, j, cell});
      wildest_.resize(std::min<Index>(wildest_.size(), 4));
    }
  }

  std::string name(Index j) const {
    return j < std::ssize(names_) ? names_.data()[j].substr(0, 40) : concat("channel ", j + 1);
  }

  void add(std::vector<std::string>& lines, const char* start, const List<Index>& counts,
           bool with_counts = true) const {
    constexpr Index shown = 6;
    std::string text;
    Index columns = 0;
    for (Index j = 0; j < counts.size(); ++j) {
      if (counts[j] > 0 && ++columns <= shown)
        text += concat(columns > 1 ? ", " : "", name(j), with_counts ? concat(" (", counts[j], ')') : "");
    }
    if (columns > 0)
      lines.push_back(start + text +
                      (columns > shown ? concat(" and ", columns - shown, " more columns") : ""));
  }

  /// Those at least four times as far out as the limit.
  void add_wild(std::vector<std::string>& lines) const {
    if (wild_count_ == 0) return;
    std::string text = concat("clipped ", wild_count_, wild_count_ == 1 ? " wild value: " : " wild values: ");
    for (Index i = 0; i < wildest_.size(); ++i)
      text += concat(i > 0 ? ", " : "", name(wildest_[i].column), " = ", wildest_[i].value, " in row ",
                     wildest_[i].row + 1);
    lines.push_back(text + (wild_count_ > wildest_.size() ? ", ..." : ""));
  }

  const InputMap<T>& map_;
  const std::vector<std::string>& names_;
  List<Index> gaps_, new_levels_;
  List<Wild> wildest_;
  Index wild_count_ = 0;
};

}  // namespace lvq::detail
