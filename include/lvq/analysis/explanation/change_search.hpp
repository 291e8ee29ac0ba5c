#pragma once

// The shortest change of a row's numbers that alters its class, in Euclidean length among the scaled
// features.
//
// Against each of the nearest rivals, it steps to the nearest point of the box at which the linearised lead
// is zero, until that settles: the first step is exact for a plane, and the limit is a locally nearest point
// of any smooth boundary. The columns that add little are then left alone. Last, it walks along the change,
// rounding every value as it will be printed, until the model itself gives another class. Nothing unchecked
// comes out.

#include "lvq/analysis/explanation/feature_space.hpp"
#include "lvq/analysis/statistics.hpp"

namespace lvq {

struct CellChange {
  Index column = 0;
  double from = 0, to = 0;  ///< in the user's units
};

struct RowChange {
  List<CellChange> cells = {};  ///< the largest first
  int label = 0;                ///< that the changed row gets
  double length = infinity;     ///< in scaled units, from the clipped values
};

namespace detail {

/// The shortest e between `low` and `high` with g.e = -need, which is clamp(-l g) for some l; or else the
/// corner that comes nearest, and then it returns false. Newton's method finds l from below, as the gain is
/// concave in it.
template <class T>
bool shortest_step(const T* g, double need, const T* low, const T* high, T* e, Index n) {
  double l = 0;
  for (int round = 0; round < 50; ++round) {
    double left = need, slope = 0;
    for (Index f = 0; f < n; ++f) {
      const double free = -l * g[f], move = std::clamp<double>(free, low[f], high[f]);
      e[f] = static_cast<T>(move);
      left += g[f] * move;
      if (g[f] > 0 ? free > low[f] : free < high[f]) slope += double{g[f]} * g[f];
    }
    if (left <= 1e-5 * need) return true;
    if (slope == 0) return false;
    l += left / slope;
  }
  return true;
}

template <class T>
class ChangeSearch {
 public:
  /// `x` are the rows in the user's columns and `z` their features. `rivals` has a row of classes for each.
  ChangeSearch(const FeatureSpace<T>& space, const Matrix<T>& x, const Matrix<T>& z,
               const List<Contest>& contests, const Matrix<Index>& rivals, const List<char>& fixed,
               std::optional<Index> most)
      : space_(space),
        input_(space.input),
        ranges_(space.model.provenance().ranges),
        x_(x),
        z_(z),
        contests_(contests),
        rivals_(rivals),
        fixed_(fixed),
        most_(most),
        n_(z.cols()),
        low_(z.rows(), n_),
        high_(z.rows(), n_),
        found_(z.rows()) {}

  /// Values stay within the range of training if that is enough. Rows without a change have no cells.
  List<RowChange> run() {
    constexpr Index usual_columns = 20;
    for (const bool usual : {true, false}) {
      const List<Index> rows = unsolved();
      if (rows.empty() || (usual && ranges_.empty() && input_.is_table())) continue;
      for (const Index i : rows) set_box(i, usual);
      List<Contest> pairs = contests_;
      const Matrix<T> whole = against_nearest(rows, pairs);
      offer_thinned(rows, pairs, whole, most_.value_or(usual_columns));
      if (!most_ && n_ > usual_columns) offer_thinned(unsolved(), pairs, whole, n_);
      if (!most_) walk(unsolved(), whole);
      if (space_.landmarks.size() > 0) towards_prototypes(space_.smooth ? unsolved() : rows);
      if (usual && n_ <= 256) at_random(unsolved());
    }
    return std::move(found_);
  }

 private:
  List<Index> unsolved() const {
    List<Index> rows = indices(z_.rows());
    std::erase_if(rows, [&](Index i) { return !found_[i].cells.empty(); });
    return rows;
  }

  /// Just as the input map computes it.
  T scaled(double value, Index f) const {
    const T z = (static_cast<T>(value) - input_.center()(f)) * input_.factor()(f);
    return input_.low().size() > 0 ? std::clamp(z, input_.low()(f), input_.high()(f)) : z;
  }

  /// The usual range of an image's pixels is that of its own.
  void set_box(Index i, bool usual) {
    constexpr T anywhere = 1e4;
    std::fill_n(&low_(i, 0), n_, T{0});
    std::fill_n(&high_(i, 0), n_, T{0});
    double darkest = infinity, brightest = -infinity;
    for (Index j = 0; j < x_.cols() && ranges_.empty(); ++j) {
      darkest = x_(i, j) < darkest ? x_(i, j) : darkest;
      brightest = x_(i, j) > brightest ? x_(i, j) : brightest;
    }
    for (Index j = 0; j < x_.cols(); ++j) {
      const Index f = input_.code(j).first;
      if (fixed_[j] != 0 || !input_.is_number(f) || !is_finite(x_(i, j))) continue;
      const bool clips = input_.low().size() > 0;
      const T reach = anywhere * (1 + std::abs(z_(i, f)));
      const T low =
          usual ? scaled(ranges_.empty() ? darkest : ranges_.low[j], f) : (clips ? input_.low()(f) : -reach);
      const T high = usual ? scaled(ranges_.empty() ? brightest : ranges_.high[j], f)
                           : (clips ? input_.high()(f) : reach);
      low_(i, f) = std::min(T{0}, low - z_(i, f));
      high_(i, f) = std::max(T{0}, high - z_(i, f));
    }
  }

  /// Moves each of those rows of `e` to the boundary with its rival, and returns the squared lengths, which
  /// are huge where it fell short. With `thin`, the zeros of `e` stay.
  List<double> settle(List<Index> rows, const List<Contest>& pairs, Matrix<T>& e, bool thin) const {
    constexpr int most_steps = 16;
    List<double> squares(z_.rows(), infinity), pace(z_.rows(), 1.0), last_move = squares, leads;
    const Matrix<T> start = thin ? e : Matrix<T>();
    Buffer<T> buffer, scratch(3, n_);
    T *const target = scratch.data(), *const low = target + n_, *const high = low + n_;
    for (int step = 0; step < most_steps && !rows.empty(); ++step) {
      const View<T> points = buffer.shape(rows.size(), n_);
      for (Index r = 0; r < rows.size(); ++r) {
        for (Index f = 0; f < n_; ++f) points(r, f) = z_(rows[r], f) + e(rows[r], f);
      }
      const Matrix<T> slopes = space_.slopes(points, select_rows(pairs, rows), leads);
      List<Index> moving;
      for (Index r = 0; r < rows.size(); ++r) {
        const Index i = rows[r];
        for (Index f = 0; f < n_; ++f) {
          low[f] = thin && start(i, f) == 0 ? 0 : low_(i, f);
          high[f] = thin && start(i, f) == 0 ? 0 : high_(i, f);
        }
        const double need = leads[r] - kernel::dot(&slopes(r, 0), &e(i, 0), n_);
        const bool reaches = shortest_step(&slopes(r, 0), need, low, high, target, n_);
        const double move = kernel::squared_distance(target, &e(i, 0), n_);
        if (move > 0.5 * last_move[i]) pace[i] /= 2;  // it swings across a sharp bend
        last_move[i] = move;
        kernel::add_difference(&e(i, 0), static_cast<T>(pace[i]), target, &e(i, 0), n_);
        const double square = kernel::squared_norm(&e(i, 0), n_);
        squares[i] = reaches ? square + move : 1e100 * (1 + std::abs(leads[r]));
        if (move > 1e-3 * square) moving.push_back(i);
      }
      rows = std::move(moving);
    }
    return squares;
  }

  /// Sets each pair's rival to the one whose boundary is nearest.
  Matrix<T> against_nearest(const List<Index>& rows, List<Contest>& pairs) const {
    Matrix<T> best = Matrix<T>::Zero(z_.rows(), n_), e = best;
    List<double> shortest(z_.rows(), infinity);
    List<Contest> tried = pairs;
    for (Index place = 0; place < rivals_.cols(); ++place) {
      for (const Index i : rows) tried[i].rival = rivals_(i, place);
      View<T>(e).fill(0);
      const List<double> squares = settle(rows, tried, e, false);
      for (const Index i : rows) {
        if (!(squares[i] < shortest[i])) continue;
        shortest[i] = squares[i];
        pairs[i] = tried[i];
        std::copy_n(&e(i, 0), n_, &best(i, 0));
      }
    }
    return best;
  }

  /// Zeroes all but the largest entries: at most `count`, and no more than hold that share of the squares.
  void keep_largest(T* e, Index count, double share) const {
    Buffer<T> buffer(1, n_);
    T* const sizes = buffer.data();
    std::transform(e, e + n_, sizes, [](T move) { return std::abs(move); });
    std::sort(sizes, sizes + n_, std::greater());
    Index kept = 0;
    for (double left = share * kernel::squared_norm(e, n_); kept < std::min(count, n_) && left > 0; ++kept)
      left -= double{sizes[kept]} * sizes[kept];
    const T least = sizes[std::max<Index>(kept, 1) - 1];
    Index ties = std::count(sizes, sizes + kept, least);
    for (Index f = 0; f < n_; ++f) {
      if (std::abs(e[f]) < least || (std::abs(e[f]) == least && ties-- <= 0)) e[f] = 0;
    }
  }

  /// Against a plane, 95 % of the squares give a change that is 2.6 % longer.
  void offer_thinned(const List<Index>& rows, const List<Contest>& pairs, Matrix<T> e, Index count) {
    for (const Index i : rows) keep_largest(&e(i, 0), count, 0.95);
    settle(rows, pairs, e, true);
    walk(rows, e);
  }

  /// For a CBC, the nearest component of another class.
  Index rival_landmark(Index i) const {
    if (space_.has_prototypes()) return contests_[i].rival_prototype;
    List<double> squares(space_.owners.size(), infinity);
    for (Index k = 0; k < squares.size(); ++k) {
      if (space_.owners[k] != contests_[i].winner)
        squares[k] = kernel::squared_distance(&space_.landmarks(k, 0), &z_(i, 0), n_);
    }
    return kernel::argmin(squares.data(), squares.size());
  }

  /// For where the gradient misleads: at corners, or far from all prototypes.
  void towards_prototypes(const List<Index>& rows) {
    Matrix<T> e(z_.rows(), n_);
    for (const Index i : rows) {
      kernel::difference(&e(i, 0), T{1}, &space_.landmarks(rival_landmark(i), 0), &z_(i, 0), n_);
      kernel::clip(&e(i, 0), &low_(i, 0), &high_(i, 0), n_);
      if (most_) keep_largest(&e(i, 0), *most_, 2);
    }
    walk(rows, e);
  }

  /// The last resort, for a class that only holds an island. Every row gets the same draws.
  void at_random(const List<Index>& rows) {
    Matrix<T> e(z_.rows(), n_);
    for (int draw = 0; draw < 48 && !rows.empty(); ++draw) {
      const Matrix<T> places = Random(0).fork(draw).uniform<T>(1, n_, 0, 1);
      for (const Index i : rows) {
        for (Index f = 0; f < n_; ++f) e(i, f) = low_(i, f) + places(f) * (high_(i, f) - low_(i, f));
        if (most_) keep_largest(&e(i, 0), *most_, 2);
      }
      walk(rows, e, 1);
    }
  }

  /// The last digit of a column that is printed.
  double step_of(Index j) const {
    return ranges_.empty() || !(ranges_.step[j] > 0) ? decade_of(input_.scale()(input_.code(j).first) / 300.0)
                                                     : ranges_.step[j];
  }

  /// Row i after t times the change, rounded; returns the cells that differ if those are wanted.
  List<CellChange> round_change(Index i, const T* e, double t, T* out, bool listed) const {
    List<CellChange> cells;
    std::copy_n(&z_(i, 0), n_, out);
    for (Index f = 0; f < n_; ++f) {
      if (e[f] == 0) continue;
      const Index j = input_.column_of(f);
      const double move = std::clamp<double>(t * e[f], low_(i, f), high_(i, f)), step = step_of(j),
                   scale = input_.scale()(f);
      if (std::abs(move) * scale < step / 2) continue;
      const double to = times_step(std::round(((z_(i, f) + move) * scale + input_.center()(f)) / step), step);
      out[f] = scaled(to, f);
      if (listed && out[f] != z_(i, f)) cells.push_back({j, x_(i, j), to + 0.0});
    }
    return cells;
  }

  /// The multiples of a change that are known to keep the class, and to alter it.
  struct Bracket {
    Index row = 0;
    double unit = 1, keeps = 0, alters = infinity, next = 1.01;
    Index winner = 0;

    /// False once it has closed, or has grown in vain.
    bool note(bool altered, double farthest) {
      (altered ? alters : keeps) = next;
      next = !is_finite(alters) ? 4 * next - 3 : (alters == 1.01 ? 0.99 : (keeps + alters) / 2);
      return is_finite(alters) ? alters - keeps > 0.021 * alters && alters > 1e-6 : next < farthest;
    }
  };

  /// Finds the least multiple of each change that alters the class, and keeps it if it is the shortest so
  /// far.
  void walk(const List<Index>& rows, const Matrix<T>& e, double farthest = 200) {
    List<Bracket> open;
    for (const Index i : rows) {
      double steps = 0;  // that the change is long in the column where it is longest
      for (Index f = 0; f < n_; ++f) {
        if (e(i, f) != 0)
          steps = std::max(steps, std::abs(e(i, f)) * input_.scale()(f) / step_of(input_.column_of(f)));
      }
      if (steps > 0) open.push_back({i, std::max(1.0, 0.5 / steps)});
    }
    Buffer<T> buffer;
    while (!open.empty()) {
      const View<T> points = buffer.shape(open.size(), n_);
      for (Index r = 0; r < open.size(); ++r)
        round_change(open[r].row, &e(open[r].row, 0), open[r].unit * open[r].next, points.row(r), false);
      List<char> altered(open.size(), 0);
      space_.model.visit_distances(Samples<T>::of_features(points), [&](Index r, const T* distances,
                                                                        Index c) {
        const Index own = contests_[open[r].row].winner;
        // By a hair more than the rounding of another batch or processor could undo.
        altered[r] =
            space_.rule.cost(c, distances[c]) < (1 - 2e-5) * space_.rule.cost(own, distances[own]) ? 1 : 0;
        if (altered[r] != 0) open[r].winner = c;
      });
      List<Bracket> still;
      for (Index r = 0; r < open.size(); ++r) {
        if (open[r].note(altered[r] != 0, farthest)) {
          still.push_back(open[r]);
        } else if (is_finite(open[r].alters)) {
          keep(open[r], &e(open[r].row, 0), points.row(r));
        }
      }
      open = std::move(still);
    }
  }

  void keep(const Bracket& closed, const T* e, T* point) {
    const Index i = closed.row;
    List<CellChange> cells = round_change(i, e, closed.unit * closed.alters, point, true);
    const double length = std::sqrt(kernel::squared_distance(point, &z_(i, 0), n_));
    if (!(length < found_[i].length)) return;
    const auto rank = [&](const CellChange& cell) {
      const Index f = input_.code(cell.column).first;
      return std::pair(-std::abs(point[f] - z_(i, f)), f);
    };
    std::sort(cells.begin(), cells.end(),
              [&](const CellChange& a, const CellChange& b) { return rank(a) < rank(b); });
    found_[i] = {std::move(cells), space_.model.labels()[closed.winner], length};
  }

  const FeatureSpace<T>& space_;
  const InputMap<T>& input_;
  const ColumnRanges& ranges_;
  const Matrix<T>&x_, &z_;
  const List<Contest>& contests_;
  const Matrix<Index>& rivals_;
  const List<char>& fixed_;  // by column
  std::optional<Index> most_;
  Index n_;
  Matrix<T> low_, high_;  // of each row's change
  List<RowChange> found_;
};

}  // namespace detail
}  // namespace lvq
